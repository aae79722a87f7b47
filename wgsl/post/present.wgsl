// Puts the finished picture, which holds sRGB values, on the window.
#import lib/fullscreen
#import lib/srgb
#import lib/samplers

var picture: texture_2d<f32>;

fn for_target(srgb: vec3f) -> vec4f {
#if SRGB_TARGET
    return vec4f(linear_of_srgb(srgb), 1.0);
#else
    return vec4f(srgb, 1.0);
#endif
}

@fragment
fn copy(at: Fullscreen) -> @location(0) vec4f {
    return for_target(textureLoad(picture, vec2i(at.pixel.xy), 0).rgb);
}

/// Software takes longer over a sample at a given level than over this one.
@fragment
fn stretch(at: Fullscreen) -> @location(0) vec4f {
    return for_target(textureSample(picture, clamping, at.uv).rgb);
}

/// For a picture of FACTOR times the window's size.
@fragment
fn shrink(at: Fullscreen) -> @location(0) vec4f {
    let first = vec2i(at.pixel.xy) * FACTOR;
    var sum = vec3f(0.0);
    for (var i = 0; i < FACTOR * FACTOR; i++) {
        sum += linear_of_srgb(textureLoad(picture, first + vec2i(i % FACTOR, i / FACTOR), 0).rgb);
    }
    return for_target(srgb_of_linear(sum / f32(FACTOR * FACTOR)));
}
