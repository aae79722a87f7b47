// One image over the whole terrain, times a grey detail texture whose mean is 1.
#import materials/image_pages

var drape_image: texture_2d<f32>;
var drape_detail: texture_2d<f32>;
var image_pages: texture_2d<f32>;

#if NEAREST
/// Moves a point to the centre of its texel, wherever texels are larger than pixels.
fn on_texel(point: SurfacePoint) -> SurfacePoint {
#if IMAGE_PAGED
    let size = layers.image_px;
#else
    let size = vec2f(textureDimensions(drape_image));
#endif
    let texel = vec2f(grid.last) / size;
    let is_large = mip_level(map_footprint(point), size) <= 0.0;
    var moved = point;
    moved.at = select(point.at, (floor(point.at / texel) + 0.5) * texel, is_large);
    moved.dx *= select(1.0, 1e-3, is_large);
    moved.dy *= select(1.0, 1e-3, is_large);
    return moved;
}
#endif

fn sample_material(given: SurfacePoint) -> MaterialSample {
#if NEAREST
    let point = on_texel(given);
#else
    let point = given;
#endif
    var color = sample_map(drape_image, map_footprint(point));
#if IMAGE_PAGED
    let overview = color;
    let taps = image_taps(point);
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let place = image_place(point, tap, taps);
        color += from_pages(place, overview, sample_atlas(image_pages, place.uv.xy), sample_atlas(image_pages, place.uv.zw));
    }
#endif
#if HAS_DRAPE_DETAIL
    color *= sample_layer(drape_detail, layer_footprint(given, layers.placement[0])).x * layers.detail_gain;
#endif
    return MaterialSample(color.rgb, 0.0, point.normal, 1u);
}
