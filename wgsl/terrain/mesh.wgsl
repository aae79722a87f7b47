// Reads the selected mesh.
#import terrain/diamond
#import terrain/node
#import lib/projection
#import terrain/grid

var nodes: texture_2d<u32>;
var<storage> selection: Selection;

fn node_word(node: u32, word: u32) -> u32 {
    return textureLoad(nodes, node_texel(textureDimensions(nodes), node, word), 0).x;
}

fn node_centre(node: u32) -> vec2i {
    return unpack_centre(node_word(node, NODE_CENTRE), node_word(node, NODE_CENTRE_HIGH));
}

fn node_z(node: u32, vertex: u32) -> f32 {
    return bitcast<f32>(node_word(node, NODE_Z + vertex));
}

fn vertex_from_eye(camera: View, node: u32, centre: vec2i, vertex: u32) -> vec3f {
    return step_from_eye(camera, centre + vertex_offset(vertex) * half_side_of(centre), node_z(node, vertex));
}

/// Which of four diamonds stay split under the budget. `word` is NODE_SIDE_RANKS or NODE_QUADRANT_RANKS.
fn are_split(node: u32, word: u32) -> vec4<bool> {
    return unpack_ranks(vec2u(node_word(node, word), node_word(node, word + 1u))) > vec4u(selection.cut_rank);
}

/// One bit for each of a node's triangles that is part of the mesh.
fn triangles_of(node: u32) -> u32 {
    let state = node_word(node, NODE_STATE);
    let sides = are_split(node, NODE_SIDE_RANKS);
    let halves = bits_of(sides, SIDE_HALVES) & ~bits_of(are_split(node, NODE_QUADRANT_RANKS), QUADRANT_HALVES);
    return select(0u, (state >> 16u) & (bits_of(!sides, SIDE_TRIANGLES) | halves), (state & 0xffffu) > selection.cut_rank);
}

struct Leaf {
    node: u32,
    centre: vec2i,
    quadrant: u32,
}

/// The smallest node of the mesh over the place `rest` (0 to 1) into a cell, and its quadrant that holds the place.
fn leaf_over(cell: vec2i, rest: vec2f) -> Leaf {
    let step = cell * STEPS_A_CELL + min(vec2i(rest * f32(STEPS_A_CELL)), vec2i(STEPS_A_CELL - 1));
    var node = 0u;
    var centre = vec2i(grid.root_half_side * STEPS_A_CELL);
    var quadrant = 0u;
    for (var depth = 0; depth < 32; depth++) {
        let east = step.x >= centre.x;
        quadrant = select(u32(east), 3u - u32(east), step.y >= centre.y);
        let children = node_word(node, NODE_CHILDREN);
        if (children & bits_of(are_split(node, NODE_QUADRANT_RANKS), SIDE_TRIANGLES) & (1u << quadrant)) == 0u {
            break;
        }
        node = (children >> 4u) + countOneBits(children & ((1u << quadrant) - 1u));
        centre += vertex_offset(rim_vertex(2u * quadrant)) * (half_side_of(centre) / 2);
    }
    return Leaf(node, centre, quadrant);
}

/// The height of the mesh as drawn, at `rest` (0 to 1) into the cell north-east of `cell`, or VOID.
/// Out of view the mesh is coarse.
fn mesh_z(cell: vec2i, rest: vec2f) -> f32 {
    let leaf = leaf_over(cell, rest);
    let node = leaf.node;
    let centre = leaf.centre;
    let quadrant = leaf.quadrant;
    let at = abs(steps_to(centre, cell, rest)) / f32(half_side_of(centre));
    let side = (quadrant + select(0u, 3u, (at.x > at.y) == ((quadrant & 1u) == 0u))) & 3u;
    let ends = node_z(node, rim_vertex(2u * side)) + node_z(node, rim_vertex(2u * side + 2u));
    let split = (bits_of(are_split(node, NODE_SIDE_RANKS), SIDE_TRIANGLES) & (1u << side)) != 0u;
    let z = vec3f(
        node_z(node, 4u),
        select(0.5 * ends, node_z(node, rim_vertex(2u * side + 1u)), split),
        node_z(node, rim_vertex(2u * quadrant)),
    );
    let level = z.x + max(at.x, at.y) * (z.y - z.x) + min(at.x, at.y) * (z.z - z.y);
    return select(level + view.datum_m * grid.exaggeration, VOID, is_void(min(z.x, min(z.y, z.z))));
}
