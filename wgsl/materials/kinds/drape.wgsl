// One image over the whole terrain, times a grey detail texture whose mean is 1.
#import materials/image_pages

var drape_image: texture_2d<f32>;
var drape_detail: texture_2d<f32>;
var image_pages: texture_2d<f32>;

fn sample_material(point: SurfacePoint) -> MaterialSample {
    var color = sample_map(drape_image, map_footprint(point));
#if IMAGE_PAGED
    let place = image_place(point);
    let fine = textureSampleLevel(image_pages, clamping, place.uv.xy, 0.0);
    color = mix_pages(place, color, fine, textureSampleLevel(image_pages, clamping, place.uv.zw, 0.0));
#endif
#if DETAIL
    color *= sample_layer(drape_detail, layer_footprint(point, layers.placement[0])).x * layers.detail_gain;
#endif
    return MaterialSample(color.rgb, 0.0, point.normal, 1u);
}
