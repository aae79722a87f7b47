// What the kinds of overlay share. render/overlays/layers.py fills the uniform.

var<uniform> painting: Painting;

/// The paint on a pixel.
struct Coat {
    color: vec4f,  // premultiplied
    label: u32,  // 0 for none
    strokes: f32,  // the share that lines cover, which contours pass under
}

/// A pixel on the ground, and the way to the next one to the right and below.
struct Spot {
    from_eye: vec3f,
    dx: vec3f,
    dy: vec3f,
}

/// The share of a pixel that a line covers, whose middle is `distance_px` away.
fn line_cover(distance_px: f32, half_width_px: f32) -> f32 {
    return saturate(min(half_width_px + 0.5 - distance_px, 2.0 * half_width_px));
}

/// Premultiplied. Mixed in linear light alone, a dark line would look thinner than it is, and beaded.
fn inked(color: vec3f, cover: f32) -> vec4f {
    let darkness = max(1.0 - 1.5 * sqrt(dot(color, vec3f(0.2, 0.7, 0.1))), 0.0);
    return vec4f(color, 1.0) * (cover + darkness * cover * (1.0 - cover));
}

fn coated(under: Coat, color: vec4f, label: u32, is_labelled: bool, strokes: f32) -> Coat {
    let left = 1.0 - color.a;
    return Coat(color + under.color * left, select(under.label, label, is_labelled), strokes + under.strokes * left);
}
