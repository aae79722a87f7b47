// One image over the whole terrain, times a grey detail texture whose mean is 1.
#import materials/image_pages

var drape_image: texture_2d<f32>;
var drape_detail: texture_2d<f32>;
var drape_patches: texture_2d<f32>;

fn paint(spot: Spot) -> Paint {
    var color = sample_map(drape_image, map_footprint(spot));
#if IMAGE_PAGED
    let place = image_place(spot);
    let fine = textureSampleLevel(drape_patches, clamping, place.uv.xy, 0.0);
    color = mix_pages(place, color, fine, textureSampleLevel(drape_patches, clamping, place.uv.zw, 0.0));
#endif
#if DETAIL
    color *= sample_layer(drape_detail, layer_footprint(spot, layers.placement[0])).x * layers.detail_gain;
#endif
    return Paint(color.rgb, 0.0, spot.normal, 1u);
}
