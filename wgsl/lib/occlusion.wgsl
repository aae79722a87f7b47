// Tests against what has been drawn so far.

const MOST_TEXELS = 384;

/// True only if the texels `first` to `last`, inclusive, are all nearer than `depth_m`. They hold depths as float
/// bits, and 0 for the sky. What shows is mostly found to at the first texel.
fn is_occluded(depths: texture_2d<u32>, first: vec2i, last: vec2i, depth_m: f32) -> bool {
    let limit = bitcast<u32>(depth_m * 0.998);
    var texel = first;
    var hidden = (last.x - first.x + 1) * (last.y - first.y + 1) <= MOST_TEXELS;
    loop {
        hidden &= textureLoad(depths, texel, 0).x - 1u < limit;
        texel = select(texel + vec2i(1, 0), vec2i(first.x, texel.y + 1), texel.x >= last.x);
        if !hidden || texel.y > last.y {
            break;
        }
    }
    return hidden;
}
