// How much a diamond wants to be split, and whether it is in view.
#import terrain/node
#import lib/projection
#import terrain/subcell

var<uniform> lod: Lod;

struct Box {
    centre_from_eye: vec3f,
    extent_m: vec3f,
}

struct Diamond {
    rank: u32,
    ratio: f32,  // its error over the error allowed
    box: Box,  // round its own two triangles and the ground under them
    error_m: f32,
    is_whole: bool,  // no rim passes through
}

fn depth_inside(plane: vec4f, box: Box) -> f32 {
    return dot(plane.xyz, box.centre_from_eye) + dot(abs(plane.xyz), box.extent_m) + plane.w;
}

fn in_view(box: Box) -> bool {
    let sides = min(depth_inside(lod.planes[0], box), depth_inside(lod.planes[1], box));
    return min(sides, min(depth_inside(lod.planes[2], box), depth_inside(lod.planes[3], box))) >= 0.0;
}

/// A lower bound on the depth of any point in `box` that is in view, or `error_m` above or below one that is.
fn nearest_depth_m(box: Box, error_m: f32) -> f32 {
    let along_axis = dot(lod_view.forward, box.centre_from_eye) - dot(abs(lod_view.forward), box.extent_m);
    let distance = length(max(abs(box.centre_from_eye) - box.extent_m, vec3f(0.0)));
    return max(max(along_axis, (distance - error_m) * lod.corner_cosine - error_m), 1e-6);
}

/// The most pixels that a vertical metre covers in `box`, if it were a metre deep. Under the eye that is next
/// to none, and the floor keeps the heights there about as true as elsewhere.
fn pixels_per_slope(box: Box, nearest_m: f32) -> f32 {
#if ORTHOGRAPHIC
    return lod.pixels_per_slope;
#else
    let leans = mat2x2f(lod.lean_across, lod.lean_down);
    let most = abs(box.centre_from_eye.xy * leans) + box.extent_m.xy * mat2x2f(abs(leans[0]), abs(leans[1]));
    return clamp(length(most) / shrinking(lod_view, nearest_m), 0.7 * lod.pixels_per_slope, lod.pixels_per_slope);
#endif
}

fn rank_of(ratio: f32) -> u32 {
    let above = max(bitcast<u32>(ratio * lod.morph_ratio), 0x3f800000u) - 0x3f800000u;
    return min((above + 0x1fffu) >> 13u, 0xfff0u);
}

/// The rank is never below a child's, because errors and boxes both nest: that is what prevents cracks.
/// Both get a little slack with size, so that rounding cannot turn a tie the wrong way.
fn split_priority(window: Window, centre: vec2i, s: i32, z: f32) -> Diamond {
    let bounds = step_bounds(window, centre, s);
    let square = is_square(centre, s);
    let half_m = f32(s) * step_m();
    let span = grid.z_range_m;
    let middle = select(z, 0.5 * (span.x + span.y) - lod_view.datum_m * grid.exaggeration, bounds.ragged);
    let spread = select(bounds.spread_m, 0.5 * (span.y - span.x) + 3e-7 * max(-span.x, span.y) + subcell_spread_m(), bounds.ragged);
    let centre_from_eye = step_from_eye(lod_view, centre, middle);

    // Descendants reach 3 s from the centre of a square, and 2 s from that of any other diamond.
    let reach = select(2.0, 3.0, square);
    let family = Box(centre_from_eye, vec3f(half_m * (reach + select(0.003, 0.005, square)), spread + 1e-3 * reach * half_m.x));
    let rim_px = select(0.0, 2.0 * max(half_m.x, half_m.y) / lod_view.metres_per_pixel, bounds.ragged && !SPLITS_ALL_RIMS);
    let nearest_m = nearest_depth_m(family, bounds.error_m);
    let pixels = max(bounds.error_m * pixels_per_slope(family, nearest_m), rim_px);
    let slack = 1.0 + 2e-5 * f32(2u * firstTrailingBit(u32(s)) + u32(square));
    let ratio = slack * max(
        pixels / shrinking(lod_view, nearest_m) * lod.per_pixel_error,
        bounds.error_m * lod.per_max_error,
    );
    let exists = step_overlaps_grid(centre, s) && (bounds.ragged || !is_void(z));
    var diamond = Diamond(rank_of(ratio), ratio, Box(centre_from_eye, vec3f(half_m, spread)), bounds.error_m, !bounds.ragged);
    diamond.rank = select(diamond.rank, RANK_FORCED, bounds.ragged && SPLITS_ALL_RIMS);
    diamond.rank = select(0u, diamond.rank, exists);
    diamond.ratio = select(0.0, ratio, exists);
    return diamond;
}
