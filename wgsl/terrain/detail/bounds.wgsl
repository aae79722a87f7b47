// What the relief adds to the bounds of a diamond. wgterrain/heightfield/detail/bounds.py explains the terms.
#import terrain/detail/strengths
#import terrain/steps

// The codes of the finest blocks, and under them each level's most over 2 x 2 blocks, from each block on.
var roughness_map: texture_2d<u32>;

/// The most in the blocks within `reach` steps of a place. A smaller square inside that one never gets more.
fn roughness_round(centre: vec2i, reach: i32) -> vec4f {
    let finest = grid.roughness_bits + SUBCELL_BITS;
    let is_small = 2 * reach <= 1 << finest;
    // Otherwise the square meets two to four blocks a side.
    let level = min(max(firstLeadingBit(u32(reach)), finest) - finest, grid.roughness_top);
    let side = 1 << grid.roughness_top;
    let last = vec2i((side >> level) - 1);
    let top = vec2i(0, select(3 * side - ((2 * side) >> level), 0, is_small));
    let low = min(max(centre - reach, vec2i(0)) >> vec2u(finest + level), last) + top;
    let high = max(min(((centre + reach - 1) >> vec2u(finest + level)) - i32(!is_small), last) + top, low);
    let codes = max(
        max(textureLoad(roughness_map, low, 0), textureLoad(roughness_map, high, 0)),
        max(textureLoad(roughness_map, vec2i(low.x, high.y), 0), textureLoad(roughness_map, vec2i(high.x, low.y), 0)),
    );
    let shares = select(vec4f(0.0), exp2((vec4f(codes) - 132.0) / 11.0), codes > vec4u(0u));
    return shares * vec4f(1.0, vec3f(max(grid.cell_m.x, grid.cell_m.y)));
}

/// As drawn: the relief's share in the error, and how far it can take the descendants above or below the centre.
fn detail_bounds(centre: vec2i, s: i32) -> vec2f {
    let square = is_square(centre, s);
    let reach = select(2, 3, square) * s;
    let roughness = roughness_round(centre, reach);
    let strengths = vec2f(gully_strengths(roughness.xxxx).x, lump_strengths(roughness.xxxx).x);
    let rank = min(2u * firstTrailingBit(u32(s)) + u32(square), 2u * SUBCELL_BITS - 1u);
    let factors = grid.detail_factors[rank];
    let swell_m = max(min(factors.z * roughness.z, factors.w * roughness.y), roughness.y * f32(rank >= 2u * SUBCELL_BITS - 2u));
    let error_m = (dot(factors.xy, strengths) + swell_m) * grid.exaggeration;
    let tilt_m = 4.0 * grid.drop_per_m2 * length(vec2f(grid.last) * grid.cell_m) * max(grid.cell_m.x, grid.cell_m.y);
    let rise_m = (roughness.w + dot(grid.detail_steepening, strengths)) * grid.exaggeration + tilt_m;
    return vec2f(error_m, rise_m * min(f32(reach) / f32(STEPS_A_CELL), 2.0));
}
