// Writes the indices of one band's triangles, less the nodes that cannot show. An index is 16 node + vertex.
#import terrain/bands
#import terrain/mesh
#import lib/gbuffer
#import lib/occlusion

var<uniform> band: Band;
var<storage, read_write> indices: array<u32>;
var<storage, read_write> draws: array<atomic<u32>>;
var<storage, read_write> footprints: array<NodeFootprint>;

/// The rasteriser snaps vertices to 1/256 pixel at best and 1/16 at worst.
const SNAP_PX = 0.07;

/// Where a node lies in the picture. The first band works it out for the others.
struct NodeFootprint {
    triangles: u32,  // and its band above them
    first: u32,  // pixels, inclusive: x, and y above it
    last: u32,
    nearest_m: f32,
}

fn footprint_of(node: u32, triangles: u32) -> NodeFootprint {
    let centre = node_centre(node);
    var low = vec3f(1e30);
    var high = vec2f(-1e30);
    for (var vertex = 0u; vertex < 9u; vertex++) {
        let point = vertex_from_eye(view, node, centre, vertex);
        let seen = project(view, point);
        low = select(min(low, vec3f(seen.xy / seen.w, seen.z)), low, is_void(point.z));
        high = select(max(high, seen.xy / seen.w), high, is_void(point.z));
    }
    let first = vec2i(clamp(ceil(low.xy - 0.5 - SNAP_PX), vec2f(0.0), view.size_px));
    let last = vec2i(clamp(floor(high - 0.5 + SNAP_PX), vec2f(-1.0), view.size_px - 1.0));
    let is_ahead = low.z >= NEAR_M;
    let bin = distance_bin(step_from_eye(view, centre, 0.0).xy);
    let later = select(0u, dot(vec2u(vec2u(bin) > selection.band_ends), vec2u(1u)), is_ahead);
    let shown = select(0u, triangles, all(first <= last) || !is_ahead);
    return NodeFootprint(shown | (later << 12u), u32(first.x | (first.y << 16u)), u32(last.x | (last.y << 16u)), low.z);
}

fn in_band(footprint: NodeFootprint) -> u32 {
    return select(0u, footprint.triangles & 0xfffu, footprint.triangles >> 12u == band.index);
}

fn write_indices(node: u32, triangles: u32) {
    if triangles == 0u {
        return;
    }
    var at = atomicAdd(&draws[5u * band.index], 3u * countOneBits(triangles));
    for (var rest = triangles; rest != 0u && at + 3u <= arrayLength(&indices); rest &= rest - 1u) {
        let rim = triangle_rim(firstTrailingBit(rest));
        indices[at] = 16u * node + 4u;
        indices[at + 1u] = 16u * node + rim.x;
        indices[at + 2u] = 16u * node + rim.y;
        at += 3u;
    }
}

@compute @workgroup_size(64)
fn every(@builtin(global_invocation_id) id: vec3u) {
    write_indices(id.x, select(0u, triangles_of(id.x), id.x < selection.nodes));
}

@compute @workgroup_size(64)
fn first_band(@builtin(global_invocation_id) id: vec3u) {
    if id.x < selection.nodes {
        let footprint = footprint_of(id.x, triangles_of(id.x));
        footprints[id.x] = footprint;
        write_indices(id.x, in_band(footprint));
    }
}

@compute @workgroup_size(64)
fn later_band(@builtin(global_invocation_id) id: vec3u) {
    let footprint = footprints[id.x];
    if id.x < selection.nodes && in_band(footprint) != 0u {
        let words = vec2u(footprint.first, footprint.last);
        let pixels = vec4i((words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu));
        write_indices(id.x, select(in_band(footprint), 0u, is_occluded(g_depth, pixels.xy, pixels.zw, footprint.nearest_m)));
    }
}
