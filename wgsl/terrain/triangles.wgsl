// Writes the indices of one band's triangles, less those that cannot show. An index is 16 node + vertex.
#import terrain/bands
#import terrain/mesh
#import terrain/occlusion

var<uniform> band: Band;
var<storage, read_write> indices: array<u32>;
var<storage, read_write> draws: array<atomic<u32>>;

/// The rasteriser snaps vertices to 1/256 pixel at best and 1/16 at worst.
const SNAP_PX = 0.07;

/// The corners are as `project` gives them.
fn may_show(a: vec4f, b: vec4f, c: vec4f) -> bool {
    let nearest = min(a.z, min(b.z, c.z));
    let p = a.xy / a.w;
    let q = b.xy / b.w;
    let r = c.xy / c.w;
    let first = vec2i(clamp(ceil(min(p, min(q, r)) - 0.5 - SNAP_PX), vec2f(0.0), view.size_px));
    let last = vec2i(clamp(floor(max(p, max(q, r)) - 0.5 + SNAP_PX), vec2f(-1.0), view.size_px - 1.0));
    var shows = all(first <= last);
    if shows && band.index > 0u {
        shows = !is_occluded(first, last, nearest);
    }
    return shows || nearest < NEAR_M;
}

fn shown_of(node: u32, triangles: u32) -> u32 {
    let centre = node_centre(node);
    let from_eye_m = step_from_eye(view, centre, node_z(node, 4u));
    let in_band = dot(vec2u(vec2u(distance_bin(from_eye_m.xy)) > selection.band_ends), vec2u(1u)) == band.index;
    let middle = project(view, from_eye_m);
    var shown = 0u;
    for (var rest = select(0u, triangles, in_band); rest != 0u; rest &= rest - 1u) {
        let rim = triangle_rim(firstTrailingBit(rest));
        let b = project(view, vertex_from_eye(view, node, centre, rim.x));
        let c = project(view, vertex_from_eye(view, node, centre, rim.y));
        shown |= select(0u, rest & ~(rest - 1u), may_show(middle, b, c));
    }
    return shown;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let node = id.x;
    var triangles = select(0u, triangles_of(node), node < selection.nodes);
#if CULL
    triangles = shown_of(node, triangles);
#endif
    if triangles == 0u {
        return;
    }
    var at = atomicAdd(&draws[5u * band.index], 3u * countOneBits(triangles));
    for (; triangles != 0u && at + 3u <= arrayLength(&indices); triangles &= triangles - 1u) {
        let rim = triangle_rim(firstTrailingBit(triangles));
        indices[at] = 16u * node + 4u;
        indices[at + 1u] = 16u * node + rim.x;
        indices[at + 2u] = 16u * node + rim.y;
        at += 3u;
    }
}
