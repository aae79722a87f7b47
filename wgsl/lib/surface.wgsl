// The G-buffer's surface target: a normal in one word; a label, the light that arrives and a kind in the other.

const KIND_SOLID = 0u;
const KIND_FOLIAGE = 2u;  // thin: light shines through

/// The scene's alpha is the visible share of the sun, out of 253. Above that are decoration, and then the sky.
const NO_SURFACE = 254.0 / 255.0;
const OPEN_SKY = 1.0;
const SUN_IN_ALPHA = 253.0 / 255.0;

struct Surface {
    normal: vec3f,
    label: u32,
    sun: f32,
    sky: f32,
    kind: u32,
}

/// A cut-out's colour is kept as its square root, which software handles in half the time of sRGB.
const CUTOUT_SPECULAR = 0.03;
const ROOT_STEPS = vec3f(2047.0, 2047.0, 1023.0);

fn pack_root_color(root: vec3f) -> u32 {
    let steps = vec3i(saturate(root) * ROOT_STEPS + 0.5);
    return u32(steps.x | (steps.y << 11u) | (steps.z << 22u));
}

fn unpack_root_color(word: u32) -> vec3f {
    let root = vec3f(vec3i((vec3u(word) >> vec3u(0u, 11u, 22u)) & vec3u(2047u))) / ROOT_STEPS;
    return root * root;
}

/// The octahedral encoding (Cigolle et al. 2014) mirrors the lower half of an octahedron into the corners of a square.
fn octahedral_wrap(v: vec2f) -> vec2f {
    return (1.0 - abs(v.yx)) * select(vec2f(-1.0), vec2f(1.0), v >= vec2f(0.0));
}

fn pack_surface(surface: Surface) -> vec2u {
    let n = surface.normal / dot(abs(surface.normal), vec3f(1.0));
    let flat = vec2u(select(octahedral_wrap(n.xy), n.xy, n.z >= 0.0) * 32767.0 + 32768.5);
    let light = vec2u(saturate(vec2f(surface.sun, surface.sky)) * vec2f(255.0, 63.0) + 0.5);
    return vec2u(flat.x | (flat.y << 16u), surface.label | (light.x << 16u) | (light.y << 24u) | (surface.kind << 30u));
}

fn unpack_surface(words: vec2u) -> Surface {
    let flat = (vec2f(vec2i(vec2u(words.x & 0xffffu, words.x >> 16u))) - 32768.0) / 32767.0;
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let light = vec2f(vec2i(vec2u(words.y >> 16u, words.y >> 24u) & vec2u(255u, 63u))) / vec2f(255.0, 63.0);
    return Surface(normalize(vec3f(select(octahedral_wrap(flat), flat, z >= 0.0), z)), words.y & 0xffffu, light.x, light.y, words.y >> 30u);
}
