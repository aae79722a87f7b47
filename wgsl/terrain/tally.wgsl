// What the walk counts, for the budget and the statistics.
#import terrain/node
#import terrain/bands

const FORCED_BIN = 4096u;
const MOST_DEPTHS = 32u;

/// A bisection for the lowest floor at which the nodes fit their buffer.
struct Search {
    retries: u32,
    tried_bin: u32,
    too_low_bin: u32,
}

struct Tally {
    floor_bin: atomic<u32>,  // the walk left out some splits of this bin, so the cut must be here or above
    out_of_nodes: atomic<u32>,
    worst_ratio: atomic<u32>,  // as float bits
    search: Search,
    level_nodes: array<atomic<u32>, MOST_DEPTHS>,  // at each depth below the first
    distances: array<atomic<u32>, DISTANCE_BINS>,
    gains: array<atomic<i32>, 4097>,  // the triangles that the splits of each bin add to the mesh
}

var<storage, read_write> tally: Tally;

/// Forgets a walk. The first of a frame starts from a cleared buffer instead.
fn start_tally(floor_bin: u32) {
    atomicStore(&tally.floor_bin, floor_bin);
    atomicStore(&tally.out_of_nodes, 0u);
    atomicStore(&tally.worst_ratio, 0u);
    for (var i = 0u; i <= FORCED_BIN; i++) {
        atomicStore(&tally.level_nodes[i % MOST_DEPTHS], 0u);
        atomicStore(&tally.distances[i % DISTANCE_BINS], 0u);
        atomicStore(&tally.gains[i], 0);
    }
}

/// The first node at a depth, and the one after its last.
fn level_nodes(depth: u32, room: u32) -> vec2u {
    var span = vec2u(0u, 1u);
    for (var above = 1u; above <= depth; above++) {
        span = vec2u(span.y, min(span.y + atomicLoad(&tally.level_nodes[above]), room));
    }
    return span;
}

fn count_split(rank: u32, gain: i32) {
    if rank > 0u && gain != 0 {
        atomicAdd(&tally.gains[bin_of(rank)], gain);
    }
}

fn note_error(ratio: f32) {
    if bitcast<u32>(ratio) > atomicLoad(&tally.worst_ratio) {
        atomicMax(&tally.worst_ratio, bitcast<u32>(ratio));
    }
}

fn note_distance(from_eye_m: vec2f) {
    atomicAdd(&tally.distances[distance_bin(from_eye_m)], 1u);
}
