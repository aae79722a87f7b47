// The heights that a build pass works on: the overview, or a window round one patch.
#import lib/diamond
#import shared/grid

var<uniform> sheet: Sheet;
var sheet_heights: texture_2d<u32>;

/// `at` is in the sheet's texels. Past the sheet or the terrain, the nearest edge repeats.
fn sheet_height_m(at: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(sheet_heights, clamp(at, sheet_first(), sheet_last()), 0).x);
}

fn sheet_first() -> vec2i {
    return max(-sheet.origin, vec2i(0));
}

fn sheet_last() -> vec2i {
    return min((grid.last >> vec2u(sheet.level)) - sheet.origin, sheet.size - 1);
}

/// From the sheet's texels to the terrain's samples.
fn sheet_to_samples(at: vec2f) -> vec2f {
    return (at + vec2f(sheet.origin)) * f32(1u << sheet.level);
}
