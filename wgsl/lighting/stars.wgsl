// The stars of the night.
#import lib/noise

/// One star in each cell of a lattice round the sky, a few of them bright.
fn starlight(direction: vec3f) -> f32 {
    let cell = floor(direction * 60.0);
    let key = vec3u(vec3i(cell) + 64);
    let random = unpack4x8unorm(hash(hash(key.x + (key.y << 8u) + (key.z << 16u))));
    let off = direction - normalize(cell + 0.25 + 0.5 * random.xyz);
    let width = clamp(0.6 * view.metres_per_pixel, 3e-4, 2e-3);
    return exp(-dot(off, off) / (width * width)) * (0.015 + 0.7 * pow(random.w, 14.0)) * min(8e-4 / width, 1.0);
}
