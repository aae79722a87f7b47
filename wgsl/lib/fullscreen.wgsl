struct Fullscreen {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) uv: vec2f,
}

/// One triangle over the whole target, at the sky's depth: a depth test of "greater-equal" then keeps the sky,
/// and "less" keeps everything else. Instance i is at a depth of i / 4, for a z-buffer that holds a mask.
@vertex
fn fullscreen(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Fullscreen {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Fullscreen(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.25 * f32(instance), 1.0), uv);
}
