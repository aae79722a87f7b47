// The z-buffer again, less the cut-outs. Only they have written a surface so far.
#import lib/fullscreen
#import lib/view

var g_surface: texture_2d<u32>;
var g_depth: texture_2d<u32>;

@fragment
fn main(at: Fullscreen) -> @builtin(frag_depth) f32 {
    let depth_m = bitcast<f32>(textureLoad(g_depth, vec2i(at.pixel.xy), 0).x);
    let is_ground = depth_m > 0.0 && textureLoad(g_surface, vec2i(at.pixel.xy), 0).y == 0u;
#if LOG_DEPTH
    return select(0.0, log_depth(depth_m), is_ground);
#else
    return select(0.0, min(NEAR_M / depth_m, 1.0), is_ground);
#endif
}
