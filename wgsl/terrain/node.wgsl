// The selected mesh is a list of nodes. A node is a square diamond that is split: nine vertices,
//
//     6 7 8     four sides (south, east, north, west), each the hypotenuse of a smaller diamond,
//     3 4 5     and four quadrants (south-west, south-east, north-east, north-west), each a square diamond.
//     0 1 2
//
// It can draw twelve triangles, all with a corner at vertex 4. Numbers 0 to 3 lie on the sides that are not
// split. Numbers 4 + 2 i and 5 + 2 i are the halves of side i, in quadrants i and i + 1, unless those are nodes.
#import lib/lists
#import terrain/steps

const NODE_WORDS = 16u + u32(SUBCELL_LEVELS > 0);
const NODE_CENTRE = 0u;  // in steps; its sixteen low bits on each axis
const NODE_STATE = 1u;  // its own rank; above that, which triangles are in view and have no void
const NODE_CHILDREN = 2u;  // which quadrants are nodes; above that, the first of those nodes
const NODE_SIDE_RANKS = 3u;  // two words
const NODE_QUADRANT_RANKS = 5u;  // two words
const NODE_Z = 7u;  // nine words, over the view's datum
const NODE_CENTRE_HIGH = NODE_WORDS - 1u;  // the other bits, where a cell has several steps

// A rank is a split priority on a logarithmic scale, with 1024 steps to a doubling. At 0 a diamond is not
// split. From 1 to `lod.morphed_rank`, which is the threshold, its centre moves out to its true height.
const RANK_FORCED = 0xffffu;

fn node_texel(size: vec2u, node: u32, word: u32) -> vec2u {
    return list_texel(size, NODE_WORDS, node) + vec2u(word, 0u);
}

/// Ranks are counted, and a budget cuts them, in bins of sixteen.
fn bin_of(rank: u32) -> u32 {
    return (rank + 15u) >> 4u;
}

fn pack_centre(centre: vec2i) -> vec2u {
    let bits = vec2u(centre - 1);
    return vec2u((bits.x & 0xffffu) | (bits.y << 16u), (bits.x >> 16u) | (bits.y & 0xffff0000u));
}

fn unpack_centre(low: u32, high: u32) -> vec2i {
    var bits = vec2u(low & 0xffffu, low >> 16u);
#if SUBCELL_LEVELS
    bits |= vec2u(high << 16u, high & 0xffff0000u);
#endif
    return vec2i(bits) + 1;
}

fn half_side_of(centre: vec2i) -> i32 {
    return centre.x & -centre.x;
}

fn pack_ranks(ranks: vec4u) -> vec2u {
    return ranks.xz | (ranks.yw << vec2u(16u));
}

fn unpack_ranks(words: vec2u) -> vec4u {
    return (words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
}

/// From -1 to 1 on each axis.
fn vertex_offset(vertex: u32) -> vec2i {
    let row = (vertex * 11u) >> 5u;
    return vec2i(vec2u(vertex - 3u * row, row)) - 1;
}

/// The vertices round the rim, anticlockwise from the south-west: corners are even, and sides odd.
fn rim_vertex(index: u32) -> u32 {
    return (0x36785210u >> (4u * (index & 7u))) & 15u;
}

/// A triangle's two vertices on the rim, anticlockwise.
fn triangle_rim(triangle: u32) -> vec2u {
    let first = select(triangle - 4u, 2u * triangle, triangle < 4u);
    return vec2u(rim_vertex(first), rim_vertex(first + select(1u, 2u, triangle < 4u)));
}

fn bits_of(flags: vec4<bool>, values: vec4u) -> u32 {
    return dot(select(vec4u(0u), values, flags), vec4u(1u));
}

const SIDE_TRIANGLES = vec4u(1u, 2u, 4u, 8u);
const SIDE_HALVES = vec4u(0x030u, 0x0c0u, 0x300u, 0xc00u);
const QUADRANT_HALVES = vec4u(0x810u, 0x060u, 0x180u, 0x600u);
