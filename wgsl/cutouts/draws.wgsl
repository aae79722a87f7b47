// Turns the lengths of a flock's lists into its indirect draws: the quads', then each part's; seen, then casting.
#import cutouts/instance

var<storage> list_counts: array<u32>;
var<storage, read_write> flock_draws: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) first: u32) {
    for (var draw = first; 5u * draw < arrayLength(&flock_draws); draw += 8u) {
        let count = list_counts[LIST_CASTING * (draw & 1u) + select(LIST_MESHES, LIST_QUADS, draw < 2u)];
        flock_draws[5u * draw + 1u] = select(count, (count + BATCH - 1u) / BATCH, draw < 2u);
    }
}
