// The ground's slopes and light at any place, from the full-resolution heights and never from the mesh.
#import lib/sweep
#import shared/grid
#import shared/samplers
#if PAGED
#import shared/pages
#endif

var<uniform> view: View;
var slope_map: texture_2d<f32>;
var lightmap: texture_2d<f32>;
var slope_patches: texture_2d<f32>;
var light_patches: texture_2d<f32>;

struct Place {
    at: vec2f,  // in samples
    level: f32,  // of the maps, at which a texel is about a pixel
#if PAGED
    patch_uv: vec4f,  // in the patches of the levels on either side of that
    patch_shares: vec2f,  // of those two; the overview has the rest
#endif
}

fn place_of(point_from_eye: vec3f) -> Place {
    let from_sample = (point_from_eye.xy + view.eye_rest_m.xy) / grid.cell_m;
    let pixel_m = abs(dot(point_from_eye, view.forward)) * view.metres_per_pixel;
    var place: Place;
    place.at = vec2f(view.eye_sample) + from_sample;
    place.level = max(rough_log2(pixel_m / min(grid.cell_m.x, grid.cell_m.y)) + view.map_bias, 0.0);
#if PAGED
    let fine = page_at(vec2i(place.at), u32(place.level));
    let coarse = page_at(vec2i(place.at), u32(place.level) + 1u);
    let t = fract(place.level);
    place.patch_uv = vec4f(patch_uv(fine, from_sample), patch_uv(coarse, from_sample));
    place.patch_shares = select(vec2f(0.0), vec2f(1.0 - t, t), vec2u(fine.level, coarse.level) < vec2u(grid.overview_level));
#endif
    return place;
}

#if PAGED
fn patch_uv(page: Page, from_sample: vec2f) -> vec2f {
    let cells = (vec2f(view.eye_sample - (page.first << vec2u(page.level))) + from_sample) / f32(1u << page.level);
    return atlas_uv(page.slot + 1, clamp(cells, vec2f(0.0), vec2f(f32(1u << grid.patch_bits))), grid.atlas_px);
}

fn with_patches(overview: vec4f, patches: texture_2d<f32>, place: Place) -> vec4f {
    return overview * (1.0 - place.patch_shares.x - place.patch_shares.y)
        + textureSampleLevel(patches, clamping, place.patch_uv.xy, 0.0) * place.patch_shares.x
        + textureSampleLevel(patches, clamping, place.patch_uv.zw, 0.0) * place.patch_shares.y;
}
#endif

fn overview_at(map: texture_2d<f32>, place: Place) -> vec4f {
    return textureSampleLevel(map, clamping, place.at / grid.map_samples, place.level - f32(grid.overview_level));
}

/// dz/dx and dz/dy of the drawn ground.
fn slopes_at(place: Place) -> vec2f {
    var slopes = overview_at(slope_map, place);
#if PAGED
    slopes = with_patches(slopes, slope_patches, place);
#endif
    return slopes.xy / max(slopes.w, 1e-4);
}

struct GroundLight {
    sun: f32,  // the visible share
    sky: f32,
    shadow_top_m: f32,  // above the ground; what stands taller is in the sun
}

fn light_at(place: Place) -> GroundLight {
    var light = overview_at(lightmap, place);
#if PAGED
    light = with_patches(light, light_patches, place);
#endif
    return GroundLight(light.x, light.y, light.z * light.z * SHADOW_TOP_M);
}

/// The visible share of the sun, `height_m` above the ground.
fn sun_above(light: GroundLight, height_m: f32) -> f32 {
    return max(light.sun, saturate((height_m - light.shadow_top_m) / (0.5 + 0.15 * light.shadow_top_m)));
}
