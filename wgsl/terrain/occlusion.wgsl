// Tests against what has been drawn so far.
#import lib/projection

var hi_z: texture_2d<u32>;  // for each 4 x 4 pixels, as float bits less one, so the sky is largest

const MOST_BLOCKS = 256;

/// True only if everything in the pixels `first` to `last`, inclusive, is nearer than `depth_m`.
fn is_occluded(first: vec2i, last: vec2i, depth_m: f32) -> bool {
    let corner = first >> vec2u(2u);
    let end = last >> vec2u(2u);
    let limit = bitcast<u32>(depth_m * 0.998);
    var block = corner;
    var hidden = (end.x - corner.x + 1) * (end.y - corner.y + 1) <= MOST_BLOCKS;
    loop {
        hidden &= textureLoad(hi_z, block, 0).x < limit;
        block = select(block + vec2i(1, 0), vec2i(corner.x, block.y + 1), block.x >= end.x);
        if !hidden || block.y > end.y {
            break;
        }
    }
    return hidden;
}
