// Averages each FACTOR x FACTOR pixels of a supersampled picture, in linear light. The alpha is the share of sky.
#import lib/fullscreen
#import lib/srgb
#import lib/surface

var magnified: texture_2d<f32>;

@fragment
fn main(at: Fullscreen) -> @location(0) vec4f {
    let side = i32(FACTOR);
    var sum = vec4f(0.0);
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            let texel = textureLoad(magnified, vec2i(at.pixel.xy) * side + vec2i(x, y), 0);
            sum += vec4f(linear_of_srgb(texel.rgb), f32(texel.a > 0.5 * (NO_SURFACE + OPEN_SKY)));
        }
    }
    return vec4f(srgb_of_linear(sum.rgb / f32(side * side)), sum.a / f32(side * side));
}
