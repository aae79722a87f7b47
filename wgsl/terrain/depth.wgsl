// Draws the selected triangles' depth alone. Small triangles would shade each pixel several times over,
// so colour and normal wait for the material pass.
#import terrain/mesh
#import terrain/holes

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) projected: vec4f,
}

struct Depth {
    @location(0) view_depth: u32,
#if LOG_DEPTH
    @builtin(frag_depth) z: f32,
#endif
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let node = index >> 4u;
    let point = vertex_from_eye(view, node, node_centre(node), index & 15u);
    return Corner(clip_position(view, point), project(view, point));
}

@fragment
fn main(at: Corner) -> Depth {
    // The rasteriser's snapping leaves the interpolated point on the triangle but a little off the pixel's
    // centre. Nearness is linear across the picture, so it can be carried the rest of the way.
    let near = nearness(view, at.projected.z);
    let rest = dot(vec2f(dpdx(near), dpdy(near)), at.clip.xy - at.projected.xy * (1.0 / at.projected.w));
    let depth_m = nearness(view, near + select(0.0, rest, abs(rest) < 1e-3 * abs(near)));
#if HOLES
    if is_hole(in_samples(unproject(view, at.clip.xy, depth_m))) {
        discard;
    }
#endif
    var out: Depth;
    out.view_depth = bitcast<u32>(depth_m) & ~1u;
#if LOG_DEPTH
    out.z = log_depth(depth_m);
#endif
    return out;
}
