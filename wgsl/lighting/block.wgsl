// Seen from outside, the terrain is a block that stands on a plain.
#import lighting/atmosphere

fn block_size_m() -> f32 {
    return length(vec2f(grid.last) * grid.cell_m);
}

fn block_base_z() -> f32 {
    return min(grid.z_range_m.x, light.haze_floor_m) - 0.01 * block_size_m();
}

/// The shade of the terrain's block on the plain that it stands on.
fn block_shade(ray: Ray) -> f32 {
    let half_m = 0.5 * vec2f(grid.last) * grid.cell_m;
    let depth_m = (view.eye_z_m + ray.origin.z - block_base_z()) / max(-ray.direction.z, 1e-6);
    let outside_m = abs(from_centre_m(in_samples(point_on(ray, depth_m)))) - half_m;
    let away = length(max(outside_m, vec2f(0.0))) / (0.05 * length(half_m));
    return 0.5 * f32(depth_m > 0.0 && away > 0.0) / (1.0 + away * (1.0 + away));
}
