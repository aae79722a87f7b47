// Layers that are painted by hand. They take their shares, and the rules or the weights keep what is left.
#import materials/point

var paint_maps: texture_2d_array<f32>;  // four layers a map, and a texel a sample, north first

/// Column i holds layers 4 i to 4 i + 3. They sum to 1 at most, but for rounding.
fn paint_at(point: SurfacePoint) -> mat4x4f {
    let texel = 1.0 / vec2f(textureDimensions(paint_maps));
    let per_m = vec2f(1.0, -1.0) * texel / grid.cell_m;
    let uv = (vec2f(point.at.x, f32(grid.last.y) - point.at.y) + 0.5) * texel;
    let at = Footprint(uv, point.dx.xy * per_m, point.dy.xy * per_m);
    var paint: mat4x4f;
    paint[0] = sample_maps(paint_maps, 0u, at);
#if PAINT_OVER_4
    paint[1] = sample_maps(paint_maps, 1u, at);
#endif
#if PAINT_OVER_8
    paint[2] = sample_maps(paint_maps, 2u, at);
#endif
#if PAINT_OVER_12
    paint[3] = sample_maps(paint_maps, 3u, at);
#endif
    return paint;
}

fn painted_share(paint: mat4x4f) -> f32 {
    return dot(paint[0] + paint[1] + paint[2] + paint[3], vec4f(1.0));
}

fn under_paint(coverage: mat4x4f, point: SurfacePoint) -> mat4x4f {
    let paint = paint_at(point);
    let painted = painted_share(paint);
    return coverage * saturate(1.0 - painted) + paint * (1.0 / max(painted, 1.0));
}
