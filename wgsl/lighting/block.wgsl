// Seen from outside, the terrain is a block that stands on a plain.
#import lighting/atmosphere

fn block_size_m() -> f32 {
    return length(vec2f(grid.last) * grid.cell_m);
}

fn block_base_z() -> f32 {
    return min(grid.z_range_m.x, light.haze_floor_m) - 0.01 * block_size_m();
}
