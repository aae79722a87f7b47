// The samplers, and filtering for ground that is seen at a slant.

var clamping: sampler;
var repeating: sampler;
var clamping_oblique: sampler;
var repeating_oblique: sampler;

/// A pixel's extent in a texture.
struct Footprint {
    uv: vec2f,
    dx: vec2f,
    dy: vec2f,
}

/// Without anisotropy, the long axis would blur slanted ground and the short one would make it sparkle.
/// This lies between, and is the usual level where the ground faces the camera.
fn mip_level(footprint: Footprint, size: vec2f) -> f32 {
    let dx = footprint.dx * size;
    let dy = footprint.dy * size;
    let long = max(dot(dx, dx), dot(dy, dy));
    return brilinear(0.5 * rough_log2(max(abs(dx.x * dy.y - dx.y * dy.x), long / 12.0)));
}

/// Blends two mip levels only near the border between them, as most GPUs' samplers do by themselves.
/// Software then reads one level for most pixels, which takes half the time.
fn brilinear(level: f32) -> f32 {
#if SOFTWARE
    return floor(level) + saturate(6.0 * fract(level) - 2.5);
#else
    return level;
#endif
}

/// Exact at powers of two and straight between them.
fn rough_log2(x: f32) -> f32 {
    return f32(bitcast<i32>(x) - 0x3f800000) / 8388608.0;
}

fn sample_map(map: texture_2d<f32>, at: Footprint) -> vec4f {
#if ANISOTROPIC
    return textureSampleGrad(map, clamping_oblique, at.uv, at.dx, at.dy);
#else
    return textureSampleLevel(map, clamping, at.uv, mip_level(at, vec2f(textureDimensions(map))));
#endif
}

fn sample_maps(maps: texture_2d_array<f32>, index: u32, at: Footprint) -> vec4f {
#if ANISOTROPIC
    return textureSampleGrad(maps, clamping_oblique, at.uv, index, at.dx, at.dy);
#else
    return textureSampleLevel(maps, clamping, at.uv, index, mip_level(at, vec2f(textureDimensions(maps))));
#endif
}

fn sample_layer(layer: texture_2d<f32>, at: Footprint) -> vec4f {
#if ANISOTROPIC
    return textureSampleGrad(layer, repeating_oblique, at.uv, at.dx, at.dy);
#else
    return textureSampleLevel(layer, repeating, at.uv, mip_level(at, vec2f(textureDimensions(layer))));
#endif
}

fn sample_layers(all_layers: texture_2d_array<f32>, index: u32, at: Footprint) -> vec4f {
#if ANISOTROPIC
    return textureSampleGrad(all_layers, repeating_oblique, at.uv, index, at.dx, at.dy);
#else
    return textureSampleLevel(all_layers, repeating, at.uv, index, mip_level(at, vec2f(textureDimensions(all_layers))));
#endif
}
