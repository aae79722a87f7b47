// Sorts the pixels into sky, cut-outs and ground, as `Mask` in render/gbuffer.py has them.
#import lib/fullscreen
#import lib/gbuffer

@fragment
fn main(at: Fullscreen) -> @builtin(frag_depth) f32 {
    let depth_m = depth_at_m(vec2i(at.pixel.xy));
    return select(f32(depth_m > 0.0), 0.25, is_cutout_depth(depth_m));
}
