// Averages each FACTOR x FACTOR pixels of a supersampled picture, in linear light.
#import lib/fullscreen
#import lib/srgb

var magnified: texture_2d<f32>;

@fragment
fn main(at: Fullscreen) -> @location(0) vec4f {
    let side = i32(FACTOR);
    var sum = vec3f(0.0);
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            sum += linear_of_srgb(textureLoad(magnified, vec2i(at.pixel.xy) * side + vec2i(x, y), 0).rgb);
        }
    }
    return vec4f(srgb_of_linear(sum / f32(side * side)), 0.0);
}
