// What the relief does to a pixel's slopes and light. Its patterns are filtered to the pixel, whatever the mesh.
#import terrain/detail/strengths
#import lib/samplers

// For each way of falling and then for the lumps: the slopes, the horizon's towards the sun, and the height.
var detail_looks: texture_2d_array<f32>;

const LUMPS = 4;

struct Relief {
    coarse_slopes: vec2f,  // as drawn, with the gullies
    slopes: vec2f,  // and with the lumps
    sun: f32,  // the visible shares
    sky: f32,
}

var<private> relief: Relief;  // of the pixel, once `surface_point` has found it

/// `from_sample` is in cells from the eye's sample, and `level` is the mip level at one texel a cell.
fn looks_of(layer: i32, from_sample: vec2f, bits: u32, level: f32) -> vec4f {
    let texel = vec2f((view.eye_sample << vec2u(bits)) & vec2i(PATTERN_SIDE - 1)) + from_sample * f32(1 << bits);
    let stored = textureSampleLevel(detail_looks, repeating, (texel + 0.5) / f32(PATTERN_SIDE), layer, level + f32(bits));
    return stored * (255.0 / 127.0) - 128.0 / 127.0;
}

/// `slopes` are those of the samples, as drawn.
fn relief_at(point_from_eye: vec3f, slopes: vec2f) -> Relief {
    let facing = abs(dot(normalize(vec3f(-slopes, 1.0)), to_eye(view, point_from_eye)));
    let pixel_m = pixel_size_m(view, abs(depth_of(view, point_from_eye)));
    let level = rough_log2(pixel_m * inverseSqrt(max(facing, 0.03) * grid.cell_m.x * grid.cell_m.y));
    return filtered_relief(point_from_eye, slopes, brilinear(level));
}

fn filtered_relief(point_from_eye: vec3f, slopes: vec2f, level: f32) -> Relief {
    let from_sample = from_eye_sample(point_from_eye);
    let rise = (slopes + 2.0 * grid.drop_per_m2 * from_centre_m(in_samples(point_from_eye))) / grid.exaggeration;
    let slope = vec4f(length(rise));

    let ways = vec2f(rise.x * rise.x - rise.y * rise.y, 2.0 * rise.x * rise.y);
    let shares = abs(ways) * (gully_strengths(slope).x / (abs(ways.x) + abs(ways.y) + 1e-12));
    let gullies = grid.looks_gains.x * (looks_of(i32(ways.x < 0.0), from_sample, 4u, level) * shares.x
        + looks_of(2 + i32(ways.y < 0.0), from_sample, 4u, level) * shares.y);
    var lumps = grid.looks_gains.y * looks_of(LUMPS, from_sample, 8u, level);
#if FINEST_BAND
    lumps += grid.looks_gains.z * looks_of(LUMPS, from_sample, 12u, level);
#endif
    lumps *= lump_strengths(slope).x;

    // The sun is hidden where the relief lifts the horizon over it. The lightmap has what the samples hide.
    let clearance = grid.to_sun.z - dot(slopes, grid.to_sun.xy);
    let horizon = max(gullies.z, dot(gullies.xy, grid.to_sun.xy) + lumps.z);
    let sun = saturate(1.0 + (max(clearance, 0.0) - horizon) / (0.015 + 0.3 * max(horizon, 0.0)));
    let hollow = min(gullies.w + lumps.w, 0.0) * inverseSqrt(1.0 + dot(slopes, slopes));
    return Relief(slopes + gullies.xy, slopes + gullies.xy + lumps.xy, sun, 1.0 / (1.0 - 0.45 * hollow));
}
