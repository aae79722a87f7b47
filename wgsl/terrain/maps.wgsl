// The ground's slopes and light at any place, from the full-resolution heights and never from the mesh.
#import terrain/sweep
#import terrain/grid
#import lib/samplers
#import terrain/store

var slope_map: texture_2d<f32>;
var lightmap: texture_2d<f32>;

struct Place {
    at: vec2f,  // in samples
    level: f32,  // of the maps, at which a texel is about a pixel
    pages: MapPages,
}

fn place_of(point_from_eye: vec3f) -> Place {
    let at = in_samples(point_from_eye);
    let pixel_m = pixel_size_m(view, abs(depth_of(view, point_from_eye)));
    let level = brilinear(max(rough_log2(pixel_m / min(grid.cell_m.x, grid.cell_m.y)) + view.map_bias, 0.0));
    return Place(at, level, map_pages(at, from_eye_sample(point_from_eye), level));
}

fn overview_at(map: texture_2d<f32>, place: Place) -> vec4f {
    return textureSampleLevel(map, clamping, place.at / grid.map_samples, place.level - f32(grid.overview_level));
}

/// dz/dx and dz/dy of the drawn ground.
fn slopes_at(place: Place) -> vec2f {
    let slopes = with_slope_pages(overview_at(slope_map, place), place.pages);
    return slopes.xy / max(slopes.w, 1e-4);
}

struct GroundLight {
    sun: f32,  // the visible share
    sky: f32,
    shadow_top_m: f32,  // above the ground; what stands taller is in the sun
}

fn light_at(place: Place) -> GroundLight {
    let light = with_light_pages(overview_at(lightmap, place), place.pages);
    return GroundLight(light.x, light.y, light.z * light.z * SHADOW_TOP_M);
}

/// The visible share of the sun, `height_m` above the ground.
fn sun_above(light: GroundLight, height_m: f32) -> f32 {
    return max(light.sun, saturate((height_m - light.shadow_top_m) / (0.5 + 0.15 * light.shadow_top_m)));
}
