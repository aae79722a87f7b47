// A diamond is the two right triangles on one hypotenuse. Its centre is a sample whose coordinates are both
// multiples of its half-size s. If both are odd multiples it is a square; if one is, it stands on a corner,
// with its hypotenuse along that axis.

/// Stands for NaN, which fast shader arithmetic may not keep.
const VOID = -1e30;

fn is_void(height: f32) -> bool {
    return height < -1e20;
}

/// Each field covers those of the diamond's four children.
struct Bounds {
    error_m: f32,  // the largest vertical gap between the unsplit triangles and the samples under them
    spread_m: f32,  // how far those samples are above or below the centre, at most
    ragged: bool,  // the rim of a void or the terrain's outline passes through
}

/// Keeps the top bits of each float, rounding up.
fn pack_bounds(bounds: Bounds) -> u32 {
    let error = (bitcast<u32>(bounds.error_m) + 0xffffu) & 0x7fff0000u;
    let spread = (bitcast<u32>(bounds.spread_m) + 0x7fffu) >> 15u;
    return (u32(bounds.ragged) << 31u) | error | spread;
}

fn unpack_bounds(word: u32) -> Bounds {
    return Bounds(bitcast<f32>(word & 0x7fff0000u), bitcast<f32>((word & 0xffffu) << 15u), word >= 0x80000000u);
}

fn is_square(centre: vec2i, s: i32) -> bool {
    return (centre.x & centre.y & s) != 0;
}

/// Whether the diamond has any area in common with the grid whose north-east sample is `last`.
fn overlaps_grid(centre: vec2i, s: i32, last: vec2i) -> bool {
    let beyond = max(centre - last, vec2i(0));
    let distance = select(beyond.x + beyond.y, max(beyond.x, beyond.y), is_square(centre, s));
    return distance < s && all(centre >= vec2i(0));
}
