// The relief between the samples. wgterrain/heightfield/detail/surface.py is the same, function by function.
// A vector over a cell's corners runs south-west, south-east, north-west, north-east.
#import terrain/detail/strengths

var sample_slopes: texture_2d<u32>;  // two halves, wherever `ground_heights` has the finest level
var detail_patterns: texture_2d<f32>;  // the gullies, and under them the lumps

/// `rest` is cells past `cell`, and a cell has 1 << `bits` texels. `top` is the pattern's first row.
fn read_pattern(cell: vec2i, rest: vec2f, bits: u32, top: i32) -> vec4f {
    let within = rest * f32(1 << bits);
    let first = (cell << vec2u(bits)) + vec2i(within);
    let falls = (first.x ^ first.y) & 1;
    let t = vec2f(abs(f32(falls) - fract(within.x)), fract(within.y));
    let start = (first + vec2i(falls, 0)) & vec2i(PATTERN_SIDE - 1);
    let end = (first + vec2i(1 - falls, 1)) & vec2i(PATTERN_SIDE - 1);
    let a = textureLoad(detail_patterns, start + vec2i(0, top), 0);
    let b = textureLoad(detail_patterns, select(vec2i(start.x, end.y), vec2i(end.x, start.y), t.x > t.y) + vec2i(0, top), 0);
    let c = textureLoad(detail_patterns, end + vec2i(0, top), 0);
    return a + max(t.x, t.y) * (b - a) + min(t.x, t.y) * (c - b);
}

fn patterned_m(east: vec4f, north: vec4f, weights: vec4f, cell: vec2i, rest: vec2f) -> f32 {
    let slopes = sqrt(east * east + north * north);
    let straight = east * east - north * north;
    let slanting = 2.0 * east * north;
    let gullies = gully_strengths(slopes) * weights / (abs(straight) + abs(slanting) + 1e-12);
    let none = vec4f(0.0);
    let ways = gullies * mat4x4f(max(straight, none), max(-straight, none), max(slanting, none), max(-slanting, none));
    var lumps_m = grid.detail_m.y * read_pattern(cell, rest, 8u, PATTERN_SIDE).x;
#if FINEST_BAND
    lumps_m += grid.detail_m.z * read_pattern(cell, rest, 12u, PATTERN_SIDE).x;
#endif
    return grid.detail_m.x * dot(ways, read_pattern(cell, rest, 4u, 0)) + dot(lump_strengths(slopes), weights) * lumps_m;
}

/// The smooth surface over the triangles. `east` and `north` are in metres a cell.
fn swell_m(heights: vec4f, east: vec4f, north: vec4f, is_inner: vec4<bool>, rest: vec2f, north_east: f32) -> f32 {
    let is_whole = min(heights.xzxy, heights.ywzw) > vec4f(-1e20);  // the south, north, west and east edges
    let chords = select(vec4f(0.0), heights.ywzw - heights.xzxy, is_whole);
    let t = rest.xxyy;
    let bows = t * (1.0 - t) * ((vec4f(east.xz, north.xy) - chords) * (1.0 - t) - (vec4f(east.yw, north.zw) - chords) * t);
    let shares = select(vec4f(0.0), vec4f(1.0 - rest.y, rest.y, 1.0 - rest.x, rest.x), is_whole & (is_inner.xzxy | is_inner.ywzw));
    return dot(bows, shares) + select(0.0, chords.y - chords.x, all(is_whole)) * (rest.x * rest.y - north_east);
}

/// The drawn height over that of a true height, or VOID, at `rest` (0 to 1) into a cell of the finest level.
/// On the cell's west and south edges only those edges' samples count, so the others need not be in the window.
fn detailed_z(window: Window, cell: vec2i, rest: vec2f, datum_m: f32) -> f32 {
    let texel = cell + window.offset;
    let heights = bitcast<vec4f>(vec4u(
        textureLoad(ground_heights, texel, 0).x,
        textureLoad(ground_heights, texel + vec2i(1, 0), 0).x,
        textureLoad(ground_heights, texel + vec2i(0, 1), 0).x,
        textureLoad(ground_heights, texel + vec2i(1, 1), 0).x,
    ));
    let south = vec4f(unpack2x16float(textureLoad(sample_slopes, texel, 0).x), unpack2x16float(textureLoad(sample_slopes, texel + vec2i(1, 0), 0).x));
    let above = vec4f(unpack2x16float(textureLoad(sample_slopes, texel + vec2i(0, 1), 0).x), unpack2x16float(textureLoad(sample_slopes, texel + vec2i(1, 1), 0).x));
    let east = vec4f(south.xz, above.xz);
    let north = vec4f(south.yw, above.yw);
    let x = cell.x + vec4i(0, 1, 0, 1);
    let y = cell.y + vec4i(0, 0, 1, 1);
    let is_inner = min(min(x, y), min(grid.last.x - x, grid.last.y - y)) > vec4i(0);
    let is_ground = heights > vec4f(-1e20);

    let north_east = select(min(rest.x, rest.y), max(rest.x + rest.y - 1.0, 0.0), ((cell.x ^ cell.y) & 1) != 0);
    let shares = vec4f(1.0 - rest.x - rest.y + north_east, rest - north_east, north_east);
    let from_middle = mat2x4f((vec4f(x) - 0.5 * f32(grid.last.x)) * grid.cell_m.x, (vec4f(y) - 0.5 * f32(grid.last.y)) * grid.cell_m.y);
    let drop_m = grid.drop_per_m2 * dot(shares, from_middle[0] * from_middle[0] + from_middle[1] * from_middle[1]);
    let weights = vec2f(1.0 - rest.x, rest.x).xyxy * vec2f(1.0 - rest.y, rest.y).xxyy;
    let rise_m = swell_m(heights, east * grid.cell_m.x, north * grid.cell_m.y, is_inner, rest, north_east)
        + patterned_m(east, north, select(vec4f(0.0), weights, is_inner & is_ground), cell, rest);
    let z = (dot(shares, select(vec4f(0.0), heights - datum_m, is_ground)) + rise_m) * grid.exaggeration - drop_m;
    return select(z, VOID, any(!is_ground & (shares > vec4f(1e-6))));
}
