// Where the water is, and what it does to light.

var<uniform> water: Water;

#import lib/projection
#import lighting/atmosphere
#import terrain/grid

const WATER_ALBEDO = vec3f(0.004, 0.03, 0.042);  // of the deep
const SILT_ALBEDO = vec3f(0.03, 0.15, 0.13);  // of the first few metres, where glacial flour glows
const LOSS_PER_M = vec3f(0.33, 0.13, 0.12);

/// The surface's drawn height at a place given in samples.
fn water_z(at: vec2f) -> f32 {
    return drawn_z(at, water.level_m);
}

/// The depth at which `ray` meets the surface, from above or below, or 0 if it is missed.
/// Curvature makes it a paraboloid.
fn water_crossing(ray: Ray) -> f32 {
    let way = ray.direction;
    let height = water.eye_height_m + ray.origin.z - dot(water_slopes(0.5 * ray.origin), ray.origin.xy);
    let climb = way.z - dot(water_slopes(ray.origin), way.xy);
    let square = climb * climb - 4.0 * grid.drop_per_m2 * dot(way.xy, way.xy) * height;
    let closing = sqrt(max(square, 0.0)) - sign(height) * climb;
    return select(0.0, 2.0 * abs(height) / closing, square >= 0.0 && closing > 1e-9);
}

/// dz/dx and dz/dy of the still surface.
fn water_slopes(point_from_eye: vec3f) -> vec2f {
    return water.eye_slopes - 2.0 * grid.drop_per_m2 * point_from_eye.xy;
}

/// The share of light that is left after `path_m` of water.
fn water_clearness(path_m: f32) -> vec3f {
    return exp(-LOSS_PER_M * path_m);
}

fn water_albedo(depth_m: f32) -> vec3f {
    return mix(WATER_ALBEDO, SILT_ALBEDO, 1.0 / (1.0 + depth_m * (0.1 + 0.016 * depth_m)));
}

/// The light that enters the water. Scattering blurs shadows in it.
fn water_light(sun: f32) -> vec3f {
    return light.sky + light.sun * max(light.to_sun.z, 0.0) * mix(0.2, 1.0, sun);
}

/// The water's own radiance, seen from the side at a depth.
fn water_section(depth_m: f32, facing: vec3f) -> vec3f {
    let direct = light.sun * 0.35 * max(dot(facing, light.to_sun), 0.0);
    return water_albedo(0.5 * depth_m) * (0.8 * water_light(1.0) + direct);
}
