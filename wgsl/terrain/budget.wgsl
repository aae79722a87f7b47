// Turns a triangle budget into a higher threshold, from the walk's histogram of ranks.
#import terrain/tally

var<uniform> lod: Lod;
var<storage, read_write> selection: Selection;
var<storage, read_write> node_dispatch: array<u32>;
var<storage, read_write> draws: array<u32>;
var<storage, read_write> even_dispatches: array<u32>;
var<storage, read_write> odd_dispatches: array<u32>;

const THREADS = 64u;
const BINS_A_THREAD = FORCED_BIN / THREADS;

var<workgroup> sums: array<vec2i, THREADS>;  // of each thread's bins from the top: the total, and its peak

struct Cut {
    bin: u32,  // splits of this bin and below are left out
    triangles: i32,
}

fn gain_of(bin: u32) -> i32 {
    return atomicLoad(&tally.gains[bin]);
}

fn sum_bins(thread: u32) {
    var sum = vec2i(0, -0x7fffffff);
    for (var i = 0u; i < BINS_A_THREAD; i++) {
        sum.x += gain_of(FORCED_BIN - 1u - thread * BINS_A_THREAD - i);
        sum.y = max(sum.y, sum.x);
    }
    sums[thread] = sum;
    workgroupBarrier();
}

/// Takes the forced splits, and then bin after bin until the next would go over `limit`.
fn cut_for(limit: i32) -> Cut {
    let lowest = min(atomicLoad(&tally.floor_bin), FORCED_BIN - 1u);
    var cut = Cut(FORCED_BIN - 1u, gain_of(FORCED_BIN));
    for (var i = 0u; cut.bin >= lowest + BINS_A_THREAD && cut.triangles + sums[i].y <= limit; i++) {
        cut = Cut(cut.bin - BINS_A_THREAD, cut.triangles + sums[i].x);
    }
    while cut.bin > lowest && cut.triangles + gain_of(cut.bin) <= limit {
        cut = Cut(cut.bin - 1u, cut.triangles + gain_of(cut.bin));
    }
    return cut;
}

/// Between two depths of the walk: stops it from following splits that cannot be afforded.
/// Splits that leave the view take triangles away again, hence the generous limit.
@compute @workgroup_size(THREADS)
fn prune(@builtin(local_invocation_index) thread: u32) {
    sum_bins(thread);
    if thread == 0u {
        atomicStore(&tally.floor_bin, cut_for(lod.budget + lod.budget / 8 + 4096).bin);
    }
}

fn clear_dispatches() {
    for (var at = 0u; at < arrayLength(&even_dispatches); at += 3u) {
        even_dispatches[at] = 0u;
        odd_dispatches[at] = 0u;
    }
}

/// Between two walks, when the pool can grow no more. A walk that runs out of nodes drops whichever come last,
/// so it is tried again from the top with another floor. If the first walk fitted, the rest have no work.
@compute @workgroup_size(1)
fn retry() {
    let overflowed = atomicLoad(&tally.out_of_nodes) != 0u;
    let last = tally.search;
    clear_dispatches();
    if !overflowed && last.retries == 0u {
        return;
    }
    let too_low = select(last.too_low_bin, last.tried_bin, overflowed);
    let floor_bin = min(too_low + max((FORCED_BIN / 2u) >> last.retries, FINEST_SEARCH_BINS), FORCED_BIN - 1u);
    tally.search = Search(last.retries + 1u, floor_bin, too_low);
    start_tally(floor_bin);
    even_dispatches[0] = 1u;
}

/// The last distance bins of the nearest two `shares` of the nodes.
fn distance_quantiles(shares: vec2f) -> vec2u {
    var total = 0u;
    for (var bin = 0u; bin < DISTANCE_BINS; bin++) {
        total += atomicLoad(&tally.distances[bin]);
    }
    var ends = vec2u(0u);
    for (var sum = 0u; f32(sum) < shares.y * f32(total); ends.y++) {
        ends.x = select(ends.x, ends.y, f32(sum) < shares.x * f32(total));
        sum += atomicLoad(&tally.distances[ends.y]);
    }
    return vec2u(ends.x, max(ends.y, 1u) - 1u);
}

@compute @workgroup_size(THREADS)
fn settle(@builtin(local_invocation_index) thread: u32) {
    sum_bins(thread);
    if thread == 0u {
        let cut = cut_for(lod.budget);
        let count = level_nodes(MOST_DEPTHS - 1u, lod.node_room).y;
        selection.cut_rank = 16u * cut.bin;
        selection.triangles = u32(cut.triangles);
        selection.nodes = count;
        selection.worst_ratio = bitcast<f32>(atomicLoad(&tally.worst_ratio));
        let lacked_nodes = atomicLoad(&tally.out_of_nodes) != 0u || (tally.search.retries > 0u && cut.bin == tally.search.tried_bin);
        selection.out_of_nodes = u32(lacked_nodes) + u32(atomicLoad(&tally.floor_bin) == FORCED_BIN);
        // A valley's sides, which end the first band, hide most of a view; from the air only far ground is hidden.
        selection.band_ends = distance_quantiles(vec2f(0.12, 0.66));
        node_dispatch[0] = select(0u, (count + 63u) / 64u, cut.triangles <= lod.triangle_room);
        // Ready for the draws and for the next walk. A write from the CPU would cost more than all of this.
        for (var at = 0u; at < arrayLength(&draws); at += 5u) {
            draws[at] = 0u;
        }
        clear_dispatches();
        even_dispatches[0] = 1u;
    }
}
