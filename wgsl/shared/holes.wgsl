// Where the ground is cut away: by the terrain's opacity map, or by a hole in a tile map.
#import shared/grid
#import shared/samplers

var opacity_map: texture_2d<f32>;
var tile_index: texture_2d<i32>;

fn tile_at(uv: vec2f) -> i32 {
    let size = vec2i(textureDimensions(tile_index));
    return textureLoad(tile_index, clamp(vec2i(uv * vec2f(size)), vec2i(0), size - 1), 0).x;
}

/// `at` is in samples.
fn is_hole(at: vec2f) -> bool {
    var hole = false;
#if OPACITY
    hole |= textureSampleLevel(opacity_map, clamping, map_uv(at), 0.0).x < 0.5;
#endif
#if TILE_HOLES
    hole |= tile_at(map_uv(at)) < 0;
#endif
    return hole;
}
