// Adds one species of tree to the canopy map.
#import lib/fullscreen
#import vegetation/habitat

@fragment
fn main(texel: Fullscreen) -> @location(0) vec4f {
    let at = vec2f(texel.uv.x, 1.0 - texel.uv.y) * vec2f(grid.last);
    let z = ground_z(vec2i(at), fract(at));
    let foot = from_eye(view, grid.cell_m, vec2i(at), fract(at) * grid.cell_m, select(z, 0.0, is_void(z)));
    return species.crown * mapped_density(at, z) * soil_at(at, foot).weight;
}
