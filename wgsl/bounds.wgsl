// Builds the bounds of every diamond of one size and kind in a rectangle, from those of the size below.
#import shared/sheet

var<uniform> job: BoundsJob;
var sheet_bounds: texture_storage_2d<r32uint, read_write>;

fn texel_of(at: vec2i) -> vec2i {
    return clamp((at >> vec2u(sheet.level)) - sheet.origin, vec2i(0), sheet.size - 1);
}

fn on_grid(at: vec2i) -> bool {
    return all(at >= vec2i(0)) && all(at <= grid.last);
}

fn height_m(at: vec2i) -> f32 {
    return select(VOID, bitcast<f32>(textureLoad(sheet_heights, texel_of(at), 0).x), on_grid(at));
}

fn bounds_of(centre: vec2i, s: i32) -> Bounds {
    let stored = select(0x80000000u, textureLoad(sheet_bounds, texel_of(centre)).x, all(centre <= grid.stored_last));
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
    let middle = 0.5 * (corners.x + corners.y);
    var gap = 0.0;
    var finer = 0.0;
    for (var y = -steps; y <= steps; y++) {
        let width = steps - abs(y) * i32(job.squares == 0u);
        for (var x = -width; x <= width; x++) {
            let at = centre + vec2i(x, y) * job.stride;
            let along = f32(dot(vec2i(x, y), axes.along)) * scale;
            let across = f32(dot(vec2i(x, y), axes.across)) * scale;
            let apex = select(corners.w, corners.z, across > 0.0);
            let plane = middle + along * (corners.x - middle) + abs(across) * (apex - middle);
            let height = height_m(at);
            let here = abs(height - plane);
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

@compute @workgroup_size(32, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let s = job.half_size;
    // Squares are on every other row and column; the others on every row, in alternate columns.
    let row = job.first.y + i32(id.y << job.squares) + i32(job.squares);
    let centre = vec2i(job.first.x + 2 * i32(id.x) + i32(job.squares == 1u || (row & 1) == 0), row) * s;
    if any(centre > job.last) {
        return;
    }
    let axes = axes_of(centre, s);
    let height = height_m(centre);
    let corners = vec4f(
        height_m(centre + axes.along * s),
        height_m(centre - axes.along * s),
        height_m(centre + axes.across * s),
        height_m(centre - axes.across * s),
    );
    let voids = corners < vec4f(-1e20);
    let inside = vec4<bool>(true, true, on_grid(centre + axes.across * s), on_grid(centre - axes.across * s));
    let spreads = select(abs(corners - height), vec4f(0.0), voids);

    var bounds: Bounds;
    bounds.ragged = is_cut(centre, s, axes) || any(inside & (voids != vec4<bool>(is_void(height))));
    bounds.spread_m = max(max(spreads.x, spreads.y), max(spreads.z, spreads.w));
#if FINEST
    let gap = abs(height - 0.5 * (corners.x + corners.y));
    bounds.error_m = select(gap, 0.0, is_void(height) || any(voids.xy));
#else
    bounds.error_m = largest_gap_m(centre, axes, corners);
    let child_size = s >> (1u - job.squares);
    var offset = (axes.along + axes.across) * s / 2;
    for (var i = 0; i < 4; i++) {
        let child = bounds_of(centre + offset, child_size);
        let child_height = height_m(centre + offset);
        let reach = abs(child_height - height) + child.spread_m;
        bounds.error_m = max(bounds.error_m, child.error_m);
        bounds.spread_m = max(bounds.spread_m, select(reach, 0.0, is_void(child_height)));
        bounds.ragged |= child.ragged;
        offset = vec2i(-offset.y, offset.x);
    }
#endif
    bounds.spread_m = select(bounds.spread_m, 0.0, is_void(height));
    textureStore(sheet_bounds, texel_of(centre), vec4u(select(0u, pack_bounds(bounds), overlaps_grid(centre, s, grid.last))));
}
