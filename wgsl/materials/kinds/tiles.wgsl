// A tile map. Each mip level of the atlas is a grid of its own, made tile by tile, and a sample is kept half a
// texel inside its tile: nothing bleeds at any level. Level 0 is on the left, and the others stack beside it.
#import materials/point

var tile_atlas: texture_2d<f32>;
var tile_index: texture_2d<i32>;
var tile_means: texture_2d<f32>;  // the map with a texel a tile, clear in holes

fn tile_level(tile: vec2f, within: vec2f, level: u32) -> vec3f {
    let full = vec2u(layers.tile_px);
    var top = 0u;
    for (var above = 1u; above < level; above++) {
        top += max(full.y >> above, 1u);
    }
    let origin = vec2f(vec2u(select(0u, full.x, level > 0u), top)) * vec2f(layers.tile_grid);
    let size = vec2f(max(full >> vec2u(level), vec2u(1u)));
    let texel = origin + tile * size + clamp(within * size, vec2f(0.5), size - 0.5);
    return textureSampleLevel(tile_atlas, clamping, texel / vec2f(textureDimensions(tile_atlas)), 0.0).rgb;
}

fn sample_material(point: SurfacePoint) -> MaterialSample {
    let at = map_footprint(point);
    let map_size = vec2f(textureDimensions(tile_index));
    let cell = clamp(floor(at.uv * map_size), vec2f(0.0), map_size - 1.0);
    let number = max(textureLoad(tile_index, vec2i(cell), 0).x, 0);
    let tile = vec2f(vec2i(number % layers.tile_grid.x, number / layers.tile_grid.x));
    // The footprint is that of the whole map, so it does not jump at a tile's border.
    let level = clamp(mip_level(at, map_size * layers.tile_px), 0.0, layers.tile_levels - 1.0);
    var within = at.uv * map_size - cell;
#if NEAREST
    within = select(within, (floor(within * layers.tile_px) + 0.5) / layers.tile_px, level == 0.0);
#endif
    let color = mix(tile_level(tile, within, u32(level)), tile_level(tile, within, u32(ceil(level))), fract(level));
    // Where a pixel spans tiles, the one under its centre would sparkle. Software skips a loop, but no branch.
    let span = max(length(at.dx * map_size), length(at.dy * map_size));
    for (var far = saturate(2.0 * span - 1.0); far > 0.0; far = 0.0) {
        let mean = textureSampleLevel(tile_means, clamping, at.uv, log2(span) + 0.5);
        filtering = (mean.rgb / max(mean.a, 1e-3) - color) * far;
    }
    return MaterialSample(color, 0.0, point.normal, u32(number) + 1u);
}
