// Finds the selected triangle under a pixel by walking the nodes, so the views need no second draw of the mesh.
#import terrain/maps
#import terrain/mesh
#import terrain/priority

struct Facet {
    to_edge_px: f32,
    width_px: f32,  // the least of its three heights on screen
    splits_left: u32,  // to reach half a step
    diamond: vec2i,  // the centre of the diamond that would split it
    diamond_half_side: i32,
}

/// How far a point is from the line through two others, on screen. All are as `project` gives them, with the
/// origin moved to the pixel, so an end behind the eye needs no clipping.
fn from_line_px(point: vec3f, a: vec3f, b: vec3f) -> f32 {
    let line = cross(a, b - a);
    return abs(dot(line, point)) / max(length(line.xy) * abs(point.z), 1e-30);
}

fn corner_from_pixel(node: u32, centre: vec2i, vertex: u32, pixel: vec2f) -> vec3f {
    let point = project(view, vertex_from_eye(view, node, centre, vertex));
    return vec3f(point.xy - pixel * point.w, point.w);
}

fn facet_at(point_from_eye: vec3f, pixel: vec2f) -> Facet {
    let from_sample = from_eye_sample(point_from_eye);
    let cell = clamp(view.eye_sample + vec2i(floor(from_sample)), vec2i(0), grid.last - 1);
    let leaf = leaf_over(cell, fract(from_sample));
    let node = leaf.node;
    let centre = leaf.centre;
    let quadrant = leaf.quadrant;
    let s = half_side_of(centre);
    let at = abs(steps_to(centre, view.eye_sample, from_sample));
    let side = (quadrant + select(0u, 3u, (at.x > at.y) == ((quadrant & 1u) == 0u))) & 3u;
    let is_half = (bits_of(are_split(node, NODE_SIDE_RANKS), SIDE_TRIANGLES) & (1u << side)) != 0u;
    let rim = triangle_rim(select(side, 4u + 2u * side + u32(side != quadrant), is_half));

    let a = corner_from_pixel(node, centre, 4u, pixel);
    let b = corner_from_pixel(node, centre, rim.x, pixel);
    let c = corner_from_pixel(node, centre, rim.y, pixel);
    let here = vec3f(0.0, 0.0, 1.0);
    let half_side = select(s, s / 2, is_half);
    return Facet(
        min(from_line_px(here, a, b), min(from_line_px(here, b, c), from_line_px(here, c, a))),
        min(from_line_px(c, a, b), min(from_line_px(a, b, c), from_line_px(b, c, a))),
        2u * firstTrailingBit(u32(s)) + u32(!is_half),
        centre + vertex_offset(rim_vertex(select(2u * side + 1u, 2u * quadrant, is_half))) * half_side,
        half_side,
    );
}

/// The error of leaving the triangle whole, over the error allowed.
fn priority_of(facet: Facet) -> f32 {
    let s = max(facet.diamond_half_side, 1);
    let window = step_window(facet.diamond, firstTrailingBit(u32(s)));
    return select(split_priority(window, facet.diamond, s, step_z(window, facet.diamond)).ratio, 0.0, facet.splits_left == 0u);
}
