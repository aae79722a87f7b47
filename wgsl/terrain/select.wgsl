// Walks down the diamonds, one size a dispatch. Each thread completes one node and queues its children.
#import terrain/priority
#import terrain/tally
#if DETAIL
#import terrain/detail/skyline
#endif

var nodes: texture_storage_2d<r32uint, read_write>;
var<storage, read_write> next_dispatch: array<atomic<u32>>;
var<uniform> walk: Walk;

const WORKGROUP = 64u;

fn load_word(node: u32, word: u32) -> u32 {
    return textureLoad(nodes, node_texel(textureDimensions(nodes), node, word)).x;
}

fn store_word(node: u32, word: u32, value: u32) {
    textureStore(nodes, node_texel(textureDimensions(nodes), node, word), vec4u(value));
}

fn load_z(node: u32, vertex: u32) -> f32 {
    return bitcast<f32>(load_word(node, NODE_Z + vertex));
}

fn store_z(node: u32, vertices: vec4u, z: vec4f) {
    store_word(node, NODE_Z + vertices.x, bitcast<u32>(z.x));
    store_word(node, NODE_Z + vertices.y, bitcast<u32>(z.y));
    store_word(node, NODE_Z + vertices.z, bitcast<u32>(z.z));
    store_word(node, NODE_Z + vertices.w, bitcast<u32>(z.w));
}

fn store_ranks(node: u32, word: u32, ranks: vec4u) {
    let packed = pack_ranks(ranks);
    store_word(node, word, packed.x);
    store_word(node, word + 1u, packed.y);
}

/// Where the centres of diamonds are drawn, given the true and the drawn heights of their hypotenuses' middles.
/// The morphed ground is a weighted mean of meshes that all keep the error bound, so it keeps the bound too.
fn morph(z: vec4f, ranks: vec4u, middle: vec4f, drawn_middle: vec4f) -> vec4f {
    let unsplit = 1.0 - vec4f(min(ranks, vec4u(lod.morphed_rank))) / f32(lod.morphed_rank);
    return select(z + (drawn_middle - middle) - unsplit * (z - middle), z, min(z, middle) < vec4f(-1e20));
}

/// What a node takes over from its parent.
struct Start {
    centre: vec2i,
    rank: u32,
    drawn_corners: vec4f,
    replaced: i32,  // the parent's triangles in this quadrant
}

fn start_of(node: u32, s: i32) -> Start {
    let link = load_word(node, NODE_CHILDREN);
    let parent = link >> 2u;
    let quadrant = link & 3u;
    let way = vertex_offset(rim_vertex(2u * quadrant));
    let first = u32(way.x > 0) + 3u * u32(way.y > 0);
    let ranks = load_word(parent, NODE_QUADRANT_RANKS + (quadrant >> 1u));
    let halves = (load_word(parent, NODE_STATE) >> 16u) & dot(select(vec4u(0u), QUADRANT_HALVES, vec4u(quadrant) == vec4u(0u, 1u, 2u, 3u)), vec4u(1u));
    return Start(
        unpack_centre(load_word(parent, NODE_CENTRE), load_word(parent, NODE_CENTRE_HIGH)) + way * s,
        (ranks >> (16u * (quadrant & 1u))) & 0xffffu,
        vec4f(load_z(parent, first), load_z(parent, first + 1u), load_z(parent, first + 4u), load_z(parent, first + 3u)),
        i32(countOneBits(halves)),
    );
}

/// Which triangles lie in a quadrant that is in view, and have no void at a corner.
fn open_triangles(seen: vec4<bool>, centre_z: f32, corners: vec4f, sides: vec4f) -> u32 {
    let corner = corners > vec4f(-1e20);
    let whole = bits_of((seen | seen.yzwx) & corner & corner.yzwx, SIDE_TRIANGLES);
    let halves = bits_of(seen & corner, QUADRANT_HALVES) & bits_of(sides > vec4f(-1e20), SIDE_HALVES);
    return select(whole | halves, 0u, is_void(centre_z));
}

/// Appends a node for each quadrant in `wanted`, and returns the word for NODE_CHILDREN.
fn queue_children(node: u32, wanted: u32, ranks: vec4u, level_end: u32) -> u32 {
    if wanted == 0u {
        return 0u;
    }
    let count = countOneBits(wanted);
    let first = level_end + atomicAdd(&tally.level_nodes[walk.depth + 1u], count);
    let room = lod.node_room;
    var child = first;
    for (var rest = wanted; rest != 0u && child < room; rest &= rest - 1u) {
        store_word(child, NODE_CHILDREN, (node << 2u) | firstTrailingBit(rest));
        child++;
    }
    if first + count > room {
        atomicMax(&tally.floor_bin, bin_of(max(max(ranks.x, ranks.y), max(ranks.z, ranks.w))));
        atomicStore(&tally.out_of_nodes, 1u);
    }
    let groups = (min(child, room) - level_end + WORKGROUP - 1u) / WORKGROUP;
    if groups > atomicLoad(&next_dispatch[3u * walk.depth + 3u]) {
        atomicMax(&next_dispatch[3u * walk.depth + 3u], groups);
    }
    return (first << 4u) | wanted;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let level = level_nodes(walk.depth, lod.node_room);
    let node = level.x + id.x;
    if node >= level.y {
        return;
    }
    // The first node is twice the size of the root diamond, which is its south-west quadrant.
    let top = walk.depth == 0u;
    let s = (grid.root_half_side * STEPS_A_CELL) >> walk.depth;
    let size = firstTrailingBit(u32(s));
    var start = start_of(node, s);
    if top {
        start = Start(vec2i(s), RANK_FORCED, vec4f(0.0), 0);
    }
    let centre = start.centre;
    let window = step_window(centre, size);
    let centre_z = step_z(window, centre);

    var corners: vec4f;
    var sides: vec4f;
    var side_ranks: vec4u;
    var side_ratios: vec4f;
    for (var i = 0u; i < 4u; i++) {
        let lane = vec4u(i) == vec4u(0u, 1u, 2u, 3u);
        let way = vertex_offset(rim_vertex(2u * i + 1u)) * s;
        let z = step_z(window, centre + way);
        var side = split_priority(window, centre + way, s, z);
        // A diamond on a page's border waits for both pages, so that the two sides agree.
        side.rank = select(0u, side.rank, step_window(centre + 2 * way, size).level == window.level);
        corners = select(corners, vec4f(step_z(window, centre + vertex_offset(rim_vertex(2u * i)) * s)), lane);
        sides = select(sides, vec4f(z), lane);
        side_ranks = select(side_ranks, vec4u(select(side.rank, RANK_FORCED, top)), lane);
        side_ratios = select(side_ratios, vec4f(side.ratio), lane);
    }

    let drawn_corners = select(start.drawn_corners, corners, top);
    let drawn_sides = morph(sides, side_ranks, 0.5 * (corners + corners.yzwx), 0.5 * (drawn_corners + drawn_corners.yzwx));
    let rising = ((centre.x ^ centre.y) & (2 * s)) == 0;
    let ends = select(corners.yw, corners.xz, rising);
    let drawn_ends = select(drawn_corners.yw, drawn_corners.xz, rising);
    let drawn_centre = morph(vec4f(centre_z), vec4u(start.rank), vec4f(0.5 * (ends.x + ends.y)), vec4f(0.5 * (drawn_ends.x + drawn_ends.y))).x;
    let shifts = max(abs(drawn_corners - corners), abs(drawn_sides - sides));
    let shift_m = max(max(max(shifts.x, shifts.y), max(shifts.z, shifts.w)), abs(drawn_centre - centre_z));

    var seen = vec4<bool>(true);
    var quadrant_ranks = vec4u(0u);
    var worst = 0.0;
    for (var i = 0u; i < 4u && s > 1; i++) {
        let lane = vec4u(i) == vec4u(0u, 1u, 2u, 3u);
        let at = centre + vertex_offset(rim_vertex(2u * i)) * (s / 2);
        let finer = step_window(at, size - 1u);
        var quadrant = split_priority(finer, at, s / 2, step_z(finer, at));
        quadrant.box.extent_m.z += shift_m;
        let there = resolves(finer, size - 1u);
        let visible = step_overlaps_grid(at, s / 2) && (!there || in_view(quadrant.box));
#if DETAIL
        let rim = select(vec4f(0.0), max(corners, max(sides, sides.wxyz)), lane);
        let top_z = max(dot(rim, vec4f(1.0)), centre_z) + quadrant.error_m;
        let is_hidden = is_under_skyline(step_from_eye(lod_view, at, top_z), quadrant.box.extent_m.xy, lod.hiding_margin);
        quadrant.rank = select(quadrant.rank, 0u, is_hidden && quadrant.is_whole);
        quadrant.ratio = select(quadrant.ratio, 0.0, is_hidden && quadrant.is_whole);
#endif
        seen = select(seen, vec4<bool>(visible), lane);
        quadrant_ranks = select(quadrant_ranks, vec4u(select(0u, quadrant.rank, visible && there)), lane);
        worst = max(worst, select(0.0, quadrant.ratio, visible && there && quadrant.rank <= lod.morphed_rank));
    }

    let open = open_triangles(seen, centre_z, corners, sides);
    let children = queue_children(node, bits_of(quadrant_ranks > vec4u(16u * atomicLoad(&tally.floor_bin)), SIDE_TRIANGLES), quadrant_ranks, level.y);
    store_word(node, NODE_CENTRE, pack_centre(centre).x);
#if SUBCELL_LEVELS
    store_word(node, NODE_CENTRE_HIGH, pack_centre(centre).y);
#endif
    store_word(node, NODE_STATE, start.rank | (open << 16u));
    store_word(node, NODE_CHILDREN, children);
    store_word(node, NODE_Z + 4u, bitcast<u32>(drawn_centre));
    store_ranks(node, NODE_SIDE_RANKS, side_ranks);
    store_ranks(node, NODE_QUADRANT_RANKS, quadrant_ranks);
    store_z(node, vec4u(0u, 2u, 8u, 6u), drawn_corners);
    store_z(node, vec4u(1u, 5u, 7u, 3u), drawn_sides);

    let unfinished = select(vec4f(0.0), side_ratios, (seen | seen.yzwx) & (side_ranks <= vec4u(lod.morphed_rank)));
    note_error(max(worst, max(max(unfinished.x, unfinished.y), max(unfinished.z, unfinished.w))));
    if rising && (centre.x & (2 * s)) == 0 {  // one node in four
        note_distance(step_from_eye(lod_view, centre, 0.0).xy);
    }
    let own_gain = i32(countOneBits(open & 15u)) - start.replaced;
    let side_gains = vec4i(countOneBits((vec4u(open) >> vec4u(4u, 6u, 8u, 10u)) & vec4u(3u))) - vec4i((vec4u(open) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u));
#if MAY_CUT
    count_split(start.rank, own_gain);
    count_split(side_ranks.x, side_gains.x);
    count_split(side_ranks.y, side_gains.y);
    count_split(side_ranks.z, side_gains.z);
    count_split(side_ranks.w, side_gains.w);
#else
    count_split(RANK_FORCED, own_gain + dot(select(vec4i(0), side_gains, side_ranks > vec4u(0u)), vec4i(1)));
#endif
}
