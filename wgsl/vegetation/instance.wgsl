// One copy of a plant or a prop, as a frame places it.
#import lib/lists

var<uniform> batch: InstanceBatch;

/// The lists that name instances. An entry has an instance's index, a stand-in's bits and a caster's cascade.
const LIST_MESHES = 0u;
const LIST_QUADS = 1u;
const LIST_CASTING = 2u;  // added to either
const LIST_MIRRORED = 4u;  // likewise
const CASCADE_SHIFT = 29u;

/// A stand-in is a plant's next form, which widens inside the present one until they can change places unseen.
const NARROWING_SHIFT = 22u;  // five bits, of which 0 is the full width
const NEXT_TURN = 0x8000000u;  // of the impostor's two nearest pictures, the further
const NEXT_ROW = 0x10000000u;

/// Quads in one instance of a draw.
const QUADS_A_GROUP = 128u;

struct Instance {
    foot: vec3f,  // from the eye
    scale: f32,
    turn: u32,  // the model's x axis, as two snorms
    bend: u32,  // how far the top leans, in heights, as two halves
    looks: u32,  // half the tint, and a quarter of the width over the height's scale, as unorms
    exposure: u32,  // the ground's sun and sky, a quarter of the crowns overhead, and the blending, as unorms
    ground_slopes: u32,  // two halves. A prop keeps its tilt in `bend` and here
    shadow_top_m: f32,
    label: u32,  // and for a tuft that blends, the root of the ground's colour in 5, 6 and 5 bits above it
    number: u32,  // in the array `instance`
}

fn instance_texel(size: vec2u, index: u32) -> vec2u {
    return list_texel(size, 3u, index);
}

/// The buffer has a part for what is seen, what is mirrored and what casts. In each, the meshes' list grows from
/// the start, and the quads' from the end.
fn list_slot(list: u32, index: u32, words: u32) -> u32 {
    let is_casting = (list & LIST_CASTING) != 0u;
    let start = select(select(0u, batch.capacity, list >= LIST_MIRRORED), batch.mirrored_end, is_casting);
    let end = select(select(batch.capacity, batch.mirrored_end, list >= LIST_MIRRORED), words, is_casting);
    return select(start + index, end - 1u - index, (list & 1u) == LIST_QUADS);
}
