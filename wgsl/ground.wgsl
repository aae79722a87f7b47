// Draws the selected triangles' depth alone. Small triangles would shade each pixel several times over,
// so colour and normal wait for the material pass.
#import shared/mesh
#import shared/holes

var<uniform> view: View;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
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
    return Corner(clip_position(view, point), point);
}

@fragment
fn main(at: Corner) -> Depth {
    // The rasteriser's snapping leaves the interpolated point on the triangle but a little off the pixel's
    // ray. Where that ray meets the triangle's plane is on both.
    let normal = cross(dpdx(at.from_eye), dpdy(at.from_eye));
    let ray = pixel_ray(view, at.clip.xy);
    let rough = dot(at.from_eye, view.forward);
    let off_plane = dot(normal, at.from_eye - ray * rough);
    let facing = dot(normal, ray);
    let depth_m = rough + select(0.0, off_plane / facing, abs(off_plane) < 1e-3 * rough * abs(facing));
#if HOLES
    if is_hole(vec2f(view.eye_sample) + (at.from_eye.xy + view.eye_rest_m.xy) / grid.cell_m) {
        discard;
    }
#endif
    var out: Depth;
    out.view_depth = bitcast<u32>(depth_m);
#if LOG_DEPTH
    out.z = log_depth(depth_m);
#endif
    return out;
}
