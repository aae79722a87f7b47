// One image over the whole terrain, times a grey detail texture whose mean is 1.
#import materials/spot

var drape_image: texture_2d<f32>;
var drape_detail: texture_2d<f32>;

fn paint(spot: Spot) -> Paint {
    var color = sample_map(drape_image, map_footprint(spot)).rgb;
#if DETAIL
    color *= sample_layer(drape_detail, layer_footprint(spot, layers.placement[0])).x * layers.detail_gain;
#endif
    return Paint(color, 0.0, spot.normal, 1u);
}
