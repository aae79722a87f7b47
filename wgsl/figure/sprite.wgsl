// One sprite, over a viewport of its own size. The instance's number is its opacity, out of 255.
#import lib/srgb

var sprite: texture_2d<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) opacity: f32,
}

@vertex
fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) opacity: u32) -> Corner {
    let uv = 2.0 * vec2f(vec2u(index & 1u, index >> 1u));
    return Corner(vec4f((2.0 * uv - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), uv, f32(opacity) / 255.0);
}

@fragment
fn main(at: Corner) -> @location(0) vec4f {
    let texel = textureLoad(sprite, vec2i(at.uv * vec2f(textureDimensions(sprite))), 0);
#if SRGB_TARGET
    return vec4f(linear_of_srgb(texel.rgb), texel.a * at.opacity);
#else
    return vec4f(texel.rgb, texel.a * at.opacity);
#endif
}
