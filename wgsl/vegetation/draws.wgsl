// Turns the lengths of a batch's lists into its indirect draws: the quads', then each part's; seen, casting and mirrored.
#import vegetation/instance

var<storage> list_counts: array<u32>;
var<storage, read_write> batch_draws: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) first: u32) {
    for (var draw = first; 5u * draw < arrayLength(&batch_draws); draw += 8u) {
        let count = list_counts[2u * (draw % 3u) + select(LIST_MESHES, LIST_QUADS, draw < 3u)];
        batch_draws[5u * draw + 1u] = select(count, (count + QUADS_A_GROUP - 1u) / QUADS_A_GROUP, draw < 3u);
    }
}
