// Makes mip levels, and brings layers to one size.
#import lib/fullscreen

var source: texture_2d<f32>;
var clamping: sampler;
var repeating: sampler;

@fragment
fn halve(at: Fullscreen) -> @location(0) vec4f {
    return textureSampleLevel(source, clamping, at.uv, 0.0);
}

@fragment
fn stretch(at: Fullscreen) -> @location(0) vec4f {
    return textureSample(source, repeating, at.uv);
}
