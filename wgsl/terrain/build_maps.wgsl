// The maps that shading reads, one texel a cell: the ground's slopes, and its lightmap.
#import lib/fullscreen
#import terrain/sweep
#import lib/samplers
#import terrain/region

var<uniform> sweep: Sweep;
var<uniform> placing: Placing;
var swept: texture_2d<f32>;
var relief_map: texture_2d<f32>;
var finer_slopes: texture_2d<f32>;
var finer_light: texture_2d<f32>;

struct Maps {
    @location(0) slopes: vec4f,  // dz/dx and dz/dy, times alpha, which is 0 in a void
    @location(1) light: vec4f,  // the visible shares of sun and sky, and the root of the shadow's height
}

/// The mean of two rises, of those that have no void at an end; and whether there is one.
fn mean_rise(starts: vec2f, ends: vec2f) -> vec2f {
    let valid = min(starts, ends) > vec2f(-1e20);
    let count = dot(vec2f(valid), vec2f(1.0));
    return vec2f(dot(select(vec2f(0.0), ends - starts, valid), vec2f(1.0)) / max(count, 1.0), min(count, 1.0));
}

fn slopes_of(cell: vec2i, middle: vec2f) -> vec4f {
    let h = vec4f(
        region_height_m(cell),
        region_height_m(cell + vec2i(1, 0)),
        region_height_m(cell + vec2i(0, 1)),
        region_height_m(cell + vec2i(1, 1)),
    );
    let east = mean_rise(h.xz, h.yw);
    let north = mean_rise(h.xy, h.zw);
    let slopes = vec2f(east.x, north.x) * grid.exaggeration / (grid.cell_m * f32(1u << region.level));
    let curved = slopes - 2.0 * grid.drop_per_m2 * from_centre_m(middle);
    return vec4f(clamp(curved, vec2f(-6e4), vec2f(6e4)), 0.0, 1.0) * (east.y * north.y);
}

/// Between the two swept lines that pass the cell's middle, unless one of them leaves the ground there.
fn shadow_of(cell: vec2i) -> vec2f {
    let at = sweep_axes(sweep, cell);
    let across = 0.5 - fract(sweep_drift(sweep, f32(at.x) + 0.5));
    let row = at.y + i32(floor(across));
    let a = textureLoad(swept, sweep_axes(sweep, vec2i(at.x, row)) + 1, 0);
    let b = textureLoad(swept, sweep_axes(sweep, vec2i(at.x, row + 1)) + 1, 0);
    return mix(a.xy, b.xy, select(f32(b.z > a.z), fract(across), a.z == b.z));
}

@fragment
fn main(at: Fullscreen) -> Maps {
    let cell = max(min(vec2i(at.pixel.xy) + placing.to_region, region_last() - 1), region_first());
    let middle = region_to_samples(vec2f(cell) + 0.5);
    var shadow = vec2f(1.0, 0.0);
#if SUN_SHADOWS
    shadow = shadow_of(cell);
#endif
    let sky = textureSampleLevel(relief_map, clamping, relief_uv(middle), 0.0).x;
    return Maps(slopes_of(cell, middle), vec4f(shadow.x, sky, shadow.y, 1.0));
}

@fragment
fn halve(at: Fullscreen) -> Maps {
    return Maps(textureSampleLevel(finer_slopes, clamping, at.uv, 0.0), textureSampleLevel(finer_light, clamping, at.uv, 0.0));
}
