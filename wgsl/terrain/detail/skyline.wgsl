// For an eye over the ground, how high the nearer ground stands in each direction and at each distance.
// The walk stops where that hides a diamond. On foot most are hidden, and the relief would multiply them.
#import terrain/subcell

const BEARINGS = 512;
const RINGS = 128;
const RINGS_A_DOUBLING = 9.0;
const FIRST_RING_M = 2.0;
const WIDEST = 1.6;  // the tangent of the outermost bearings, from the view's heading
const NO_SKYLINE = -1e9;

// Tangents of elevation, by ring and bearing. After `widen`, the least within 2, 5, 11 and 23 bearings.
var<storage, read_write> crests: array<f32>;
var<storage, read_write> skyline: array<vec4f>;

/// Ahead and to the right, along the ground.
fn heading_axes() -> mat2x2f {
    let ahead = normalize(lod_view.forward.xy + vec2f(1e-9, 0.0));
    return mat2x2f(ahead, vec2f(ahead.y, -ahead.x));
}

/// A ray that passes under the ground at one ring has met it before, unless it went in through a void.
@compute @workgroup_size(64)
fn march(@builtin(global_invocation_id) id: vec3u) {
    let ring = id.y;
    let way = heading_axes() * vec2f(1.0, WIDEST * ((f32(id.x) + 0.5) * (2.0 / f32(BEARINGS)) - 1.0));
    let ahead_m = FIRST_RING_M * exp2(f32(ring) / RINGS_A_DOUBLING);
    let from_sample = (way * ahead_m + lod_view.eye_rest_m.xy) / grid.cell_m;
    let cell = lod_view.eye_sample + vec2i(floor(from_sample));
    let window = window_at(cell, 0u);
    let is_known = window.level == 0u && all(cell >= vec2i(0)) && all(cell < grid.last);
    let z = detailed_z(window, cell, fract(from_sample), lod_view.datum_m);
    let crest = select((z + lod_view.datum_from_eye_m) / ahead_m, VOID, is_void(z));
    crests[ring * u32(BEARINGS) + id.x] = select(NO_SKYLINE, crest, is_known);
}

@compute @workgroup_size(64)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    var highest = NO_SKYLINE;
    var is_open = false;
    for (var at = id.x; at < u32(RINGS * BEARINGS); at += u32(BEARINGS)) {
        is_open = is_open || is_void(crests[at]);
        highest = select(max(highest, crests[at]), highest, is_open);
        crests[at] = highest;
    }
}

/// A thread takes four bearings, which share all but one of their neighbours at each step aside.
@compute @workgroup_size(64)
fn widen(@builtin(global_invocation_id) id: vec3u) {
    let first = 4u * id.x;
    let at = id.y * u32(BEARINGS) + first;
    var left = vec4f(crests[at], crests[at + 1u], crests[at + 2u], crests[at + 3u]);
    var right = left;
    var least = left;
    var within_2 = left;
    var within_5 = left;
    var within_11 = left;
    for (var aside = 1u; aside <= 23u; aside++) {
        left = vec4f(crests[at - min(aside, first)], left.xyz);
        right = vec4f(right.yzw, crests[at + min(3u + aside, u32(BEARINGS) - 1u - first)]);
        least = min(least, min(left, right));
        within_2 = select(within_2, least, aside == 2u);
        within_5 = select(within_5, least, aside == 5u);
        within_11 = select(within_11, least, aside == 11u);
    }
    let by_bearing = transpose(mat4x4f(within_2, within_5, within_11, least));
    skyline[at] = by_bearing[0];
    skyline[at + 1u] = by_bearing[1];
    skyline[at + 2u] = by_bearing[2];
    skyline[at + 3u] = by_bearing[3];
}

/// Whether a square's ground, of which `top_from_eye` is over the middle and nowhere lower, is more than
/// `margin` (a tangent) under the skyline.
fn is_under_skyline(top_from_eye: vec3f, half_m: vec2f, margin: f32) -> bool {
    let seen = top_from_eye.xy * heading_axes();
    let radius_m = length(half_m);
    let nearest_m = max(seen.x - radius_m, 1e-3);
    let per_tangent = 0.5 * f32(BEARINGS) / WIDEST;
    let tangent = seen.y / max(seen.x, 1e-3);
    let bearing = tangent * per_tangent + 0.5 * f32(BEARINGS);
    let aside = radius_m * sqrt(1.0 + tangent * tangent) / nearest_m * per_tangent + 1.0;
    let ring = floor(log2(nearest_m / FIRST_RING_M) * RINGS_A_DOUBLING);
    let crest = skyline[clamp(i32(ring), 0, RINGS - 1) * BEARINGS + clamp(i32(bearing), 0, BEARINGS - 1)];
    let fitting = select(vec4f(NO_SKYLINE), crest, vec4f(aside) <= vec4f(2.0, 5.0, 11.0, 23.0));
    let rise = max(top_from_eye.z / nearest_m, top_from_eye.z / (seen.x + radius_m));
    let is_covered = ring >= 0.0 && abs(tangent) * per_tangent + aside < 0.5 * f32(BEARINGS);
    return is_covered && rise + margin * (1.0 + rise * rise) < max(max(fitting.x, fitting.y), max(fitting.z, fitting.w));
}
