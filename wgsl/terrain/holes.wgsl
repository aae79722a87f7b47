// Where the ground is cut away: by the terrain's opacity map, or by a hole in a tile map.
#import terrain/grid
#import lib/samplers

var opacity_map: texture_2d<f32>;
var hole_tiles: texture_2d<i32>;  // a tile map, in which a hole is negative

/// `at` is in samples.
fn is_hole(at: vec2f) -> bool {
    var hole = false;
#if HOLES
#if OPACITY
    hole |= textureSampleLevel(opacity_map, clamping, map_uv(at), 0.0).x < 0.5;
#endif
#if TILE_HOLES
    let size = vec2i(textureDimensions(hole_tiles));
    hole |= textureLoad(hole_tiles, clamp(vec2i(map_uv(at) * vec2f(size)), vec2i(0), size - 1), 0).x < 0;
#endif
#endif
    return hole;
}
