// Hashes and noise that give the same values on every device.

fn hash(seed: u32) -> u32 {
    var x = seed * 0x9e3779b1u;
    x = (x ^ (x >> 15u)) * 0x85ebca6bu;
    return x ^ (x >> 13u);
}

/// From 0 to 1, smooth, with features one unit wide. It repeats every 64 units.
fn value_noise(at: vec2f) -> f32 {
    let cell = vec2u(vec2i(floor(at)));
    let corners = ((cell.x + vec4u(0u, 1u, 0u, 1u)) & vec4u(63u)) + 64u * ((cell.y + vec4u(0u, 0u, 1u, 1u)) & vec4u(63u));
    let mixed = (corners + 1u) * 0x9e3779b1u;
    let values = vec4f(vec4i(((mixed ^ (mixed >> vec4u(15u))) * 0x85ebca6bu) >> vec4u(16u))) / 65535.0;
    let t = fract(at) * fract(at) * (3.0 - 2.0 * fract(at));
    let rows = mix(values.xz, values.yw, t.x);
    return mix(rows.x, rows.y, t.y);
}
