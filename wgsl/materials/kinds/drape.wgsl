// One image over the whole terrain, times a grey detail texture whose mean is 1.
#import materials/image_pages

var drape_image: texture_2d<f32>;
var drape_detail: texture_2d<f32>;
var image_pages: texture_2d<f32>;

fn sample_material(point: SurfacePoint) -> MaterialSample {
    var color = sample_map(drape_image, map_footprint(point));
#if IMAGE_PAGED
    let overview = color;
    let taps = image_taps(point);
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let place = image_place(point, tap, taps);
        color += from_pages(place, overview, sample_atlas(image_pages, place.uv.xy), sample_atlas(image_pages, place.uv.zw));
    }
#endif
#if DETAIL
    color *= sample_layer(drape_detail, layer_footprint(point, layers.placement[0])).x * layers.detail_gain;
#endif
    return MaterialSample(color.rgb, 0.0, point.normal, 1u);
}
