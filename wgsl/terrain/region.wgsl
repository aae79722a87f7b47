// The heights that a build pass works on: the overview, or a window round one page.
#import terrain/diamond
#import terrain/grid

var<uniform> region: Region;
var region_heights: texture_2d<u32>;

/// `at` is in the region's texels. Past the region or the terrain, the nearest edge repeats.
fn region_height_m(at: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(region_heights, clamp(at, region_first(), region_last()), 0).x);
}

fn region_first() -> vec2i {
    return max(-region.origin, vec2i(0));
}

fn region_last() -> vec2i {
    return min((grid.last >> vec2u(region.level)) - region.origin, region.size - 1);
}

/// From the region's texels to the terrain's samples.
fn region_to_samples(at: vec2f) -> vec2f {
    return (at + vec2f(region.origin)) * f32(1u << region.level);
}
