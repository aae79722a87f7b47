// The z-buffer again, less the cut-outs. Only they have written a surface so far.
#import lib/gbuffer
#import lib/fullscreen
#import lib/projection

@fragment
fn main(at: Fullscreen) -> @builtin(frag_depth) f32 {
    let depth_m = depth_at_m(vec2i(at.pixel.xy));
    let is_ground = depth_m > 0.0 && textureLoad(g_surface, vec2i(at.pixel.xy), 0).y == 0u;
    return select(0.0, z_of(view, depth_m), is_ground);
}
