// Builds the bounds of every diamond of one size and kind in a rectangle, from those of the size below.
#import terrain/region

var<uniform> job: BoundsJob;
var region_bounds: texture_storage_2d<r32uint, read_write>;

fn texel_of(at: vec2i) -> vec2i {
    return clamp((at >> vec2u(region.level)) - region.origin, vec2i(0), region.size - 1);
}

fn on_grid(at: vec2i) -> bool {
    return all(at >= vec2i(0)) && all(at <= grid.last);
}

fn height_m(at: vec2i) -> f32 {
    return select(VOID, bitcast<f32>(textureLoad(region_heights, texel_of(at), 0).x), on_grid(at));
}

fn bounds_of(centre: vec2i, s: i32) -> Bounds {
    let stored = select(0x80000000u, textureLoad(region_bounds, texel_of(centre)).x, all(centre <= grid.stored_last));
    return unpack_bounds(select(0u, stored, overlaps_grid(centre, s, grid.last)));
}

/// A diamond's corners are its centre plus and minus these: `along` its hypotenuse and `across` it.
struct Axes {
    along: vec2i,
    across: vec2i,
}

fn axes_of(centre: vec2i, s: i32) -> Axes {
    let rising = ((centre.x ^ centre.y) & (2 * s)) == 0;
    let straight = select(vec2i(0, 1), vec2i(1, 0), (centre.x & s) != 0);
    let along = select(straight, vec2i(1, select(-1, 1, rising)), is_square(centre, s));
    return Axes(along, vec2i(-along.y, along.x));
}

/// The largest gap between the diamond's two triangles and the samples under them. It is exact where
/// `job.stride` is 1. Elsewhere it is the gap at that stride plus the error of the mesh of that stride.
fn largest_gap_m(centre: vec2i, axes: Axes, corners: vec4f) -> f32 {
    let steps = job.half_size / job.stride;
    let scale = 1.0 / f32(dot(axes.along, axes.along) * steps);
    // Heights are taken over the highest corner's, which keeps their precision however high the ground lies.
    let datum = max(max(corners.x, corners.y), max(corners.z, corners.w));
    let over = select(corners - datum, vec4f(VOID), corners < vec4f(-1e20));
    let middle = 0.5 * (over.x + over.y);
    var gap = 0.0;
    var finer = 0.0;
    for (var y = -steps; y <= steps; y++) {
        let width = steps - abs(y) * i32(job.squares == 0u);
        for (var x = -width; x <= width; x++) {
            let at = centre + vec2i(x, y) * job.stride;
            let along = f32(dot(vec2i(x, y), axes.along)) * scale;
            let across = f32(dot(vec2i(x, y), axes.across)) * scale;
            let apex = select(over.w, over.z, across > 0.0);
            let plane = middle + along * (over.x - middle) + abs(across) * (apex - middle);
            let height = height_m(at);
            let here = abs(height - datum - plane);
            gap = max(gap, select(here, 0.0, is_void(height) || is_void(-here)));
        }
#if STRIDED
        // The cells between this row and the next, as far out as the diamond touches them.
        let half = job.stride / 2;
        let cells = select(max(width, width + sign(-2 * y - 1) * i32(job.squares == 0u)), 0, y == steps);
        for (var x = -cells; x < cells; x++) {
            finer = max(finer, bounds_of(centre + vec2i(x, y) * job.stride + half, half).error_m);
        }
#endif
    }
    return gap + finer;
}

/// Whether the outline passes through one of the two triangles, not just along the hypotenuse.
fn is_cut(centre: vec2i, s: i32, axes: Axes) -> bool {
    let hypotenuse_out = any(centre + abs(axes.along) * s > grid.last);
    let apex_out = (centre + abs(axes.across) * s > grid.last) & (centre != grid.last);
    return hypotenuse_out || any(apex_out);
}

/// What a diamond's centre and four corners tell, as `axes` order them. `error_m` is left at 0.
fn own_bounds(centre: vec2i, s: i32, axes: Axes, height: f32, corners: vec4f) -> Bounds {
    let voids = corners < vec4f(-1e20);
    let inside = vec4<bool>(true, true, on_grid(centre + axes.across * s), on_grid(centre - axes.across * s));
    let spreads = select(abs(corners - height), vec4f(0.0), voids | vec4<bool>(is_void(height)));
    let ragged = is_cut(centre, s, axes) || any(inside & (voids != vec4<bool>(is_void(height))));
    return Bounds(0.0, max(max(spreads.x, spreads.y), max(spreads.z, spreads.w)), ragged);
}

fn with_child(bounds: Bounds, height: f32, child: Bounds, child_height: f32) -> Bounds {
    let reach = select(abs(child_height - height) + child.spread_m, 0.0, is_void(min(height, child_height)));
    return Bounds(max(bounds.error_m, child.error_m), max(bounds.spread_m, reach), bounds.ragged || child.ragged);
}

fn store(centre: vec2i, s: i32, bounds: Bounds) {
    if all(centre <= job.last) {
        textureStore(region_bounds, texel_of(centre), vec4u(select(0u, pack_bounds(bounds), overlaps_grid(centre, s, grid.last))));
    }
}

fn gap_at_middle_m(height: f32, ends: vec2f) -> f32 {
    return select(0.5 * abs((height - ends.x) + (height - ends.y)), 0.0, is_void(min(height, min(ends.x, ends.y))));
}

/// The smallest diamond on one side of a square, which has the true heights of its corners.
fn finest_side(square: vec2i, way: vec2i, height: f32, middle: f32, ends: vec2f) -> Bounds {
    let centre = square + way;
    let corners = vec4f(ends, height_m(centre + way), middle);
    var bounds = own_bounds(centre, 1, Axes(abs(way.yx), way), height, corners);
    bounds.error_m = gap_at_middle_m(height, ends);
    return unpack_bounds(select(0u, pack_bounds(bounds), overlaps_grid(centre, 1, grid.last)));
}

/// Three quarters of all diamonds are the smallest of the two kinds. One thread builds a square of 2 x 2 cells
/// and its south and west sides, from thirteen samples.
@compute @workgroup_size(32, 2)
fn finest(@builtin(global_invocation_id) id: vec3u) {
    let centre = job.first + 2 * vec2i(id.xy) + 1;
    let height = height_m(centre);
    // Anticlockwise, from the south-west and from the south.
    let corners = vec4f(height_m(centre - 1), height_m(centre + vec2i(1, -1)), height_m(centre + 1), height_m(centre + vec2i(-1, 1)));
    let sides = vec4f(height_m(centre - vec2i(0, 1)), height_m(centre + vec2i(1, 0)), height_m(centre + vec2i(0, 1)), height_m(centre - vec2i(1, 0)));
    let south = finest_side(centre, vec2i(0, -1), sides.x, height, corners.xy);
    let west = finest_side(centre, vec2i(-1, 0), sides.w, height, corners.wx);

    let axes = axes_of(centre, 1);
    let ordered = select(corners.ywzx, corners.zxwy, axes.along.y > 0);
    var bounds = own_bounds(centre, 1, axes, height, ordered);
    // The gaps at the sides are the children's own.
    bounds.error_m = gap_at_middle_m(height, ordered.xy);
    bounds = with_child(with_child(bounds, height, south, sides.x), height, west, sides.w);
    bounds = with_child(bounds, height, finest_side(centre, vec2i(1, 0), sides.y, height, corners.yz), sides.y);
    bounds = with_child(bounds, height, finest_side(centre, vec2i(0, 1), sides.z, height, corners.zw), sides.z);
    store(centre - vec2i(0, 1), 1, south);
    store(centre - vec2i(1, 0), 1, west);
    store(centre, 1, bounds);
}

@compute @workgroup_size(32, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let s = job.half_size;
    // Squares are on every other row and column; the others on every row, in alternate columns.
    let row = job.first.y + i32(id.y << job.squares) + i32(job.squares);
    let centre = vec2i(job.first.x + 2 * i32(id.x) + i32(job.squares == 1u || (row & 1) == 0), row) * s;
    let axes = axes_of(centre, s);
    let height = height_m(centre);
    let corners = vec4f(
        height_m(centre + axes.along * s),
        height_m(centre - axes.along * s),
        height_m(centre + axes.across * s),
        height_m(centre - axes.across * s),
    );
    var bounds = own_bounds(centre, s, axes, height, corners);
    bounds.error_m = largest_gap_m(centre, axes, corners);
    let child_size = s >> (1u - job.squares);
    var offset = (axes.along + axes.across) * s / 2;
    for (var i = 0; i < 4; i++) {
        bounds = with_child(bounds, height, bounds_of(centre + offset, child_size), height_m(centre + offset));
        offset = vec2i(-offset.y, offset.x);
    }
    store(centre, s, bounds);
}
