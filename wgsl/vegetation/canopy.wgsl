// Adds one species of tree to the canopy map.
#import lib/fullscreen
#import vegetation/habitat

@fragment
fn main(at: Fullscreen) -> @location(0) vec4f {
    let place = vec2f(at.uv.x, 1.0 - at.uv.y) * vec2f(grid.last);
    let z = ground_z(vec2i(place), fract(place));
    let foot = from_eye(view, grid.cell_m, vec2i(place), fract(place) * grid.cell_m, select(z, 0.0, is_void(z)));
    return species.crown * mapped_density(place, z) * soil_at(place, foot, z).weight;
}
