// Puts the finished picture, which holds sRGB values, on the window.
#import lib/fullscreen
#import shared/samplers

var picture: texture_2d<f32>;

fn for_target(srgb: vec3f) -> vec4f {
#if SRGB_TARGET
    return vec4f(select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045)), 1.0);
#else
    return vec4f(srgb, 1.0);
#endif
}

/// For a picture of any size. Software takes longer over a sample at a given level than over this one.
@fragment
fn stretch(at: Fullscreen) -> @location(0) vec4f {
    return for_target(textureSample(picture, clamping, at.uv).rgb);
}

/// For a picture of FACTOR times the window's size, 1 included.
@fragment
fn shrink(at: Fullscreen) -> @location(0) vec4f {
    let first = vec2i(at.pixel.xy) * FACTOR;
    var sum = vec3f(0.0);
    for (var i = 0; i < FACTOR * FACTOR; i++) {
        let srgb = textureLoad(picture, first + vec2i(i % FACTOR, i / FACTOR), 0).rgb;
        sum += srgb * srgb;
    }
    return for_target(sqrt(sum / f32(FACTOR * FACTOR)));
}
