// The frame's G-buffer, for the passes that read it.
#import lib/surface

var g_color: texture_2d<f32>;  // albedo, and specular strength
var g_surface: texture_2d<u32>;
var g_depth: texture_2d<u32>;  // metres along the view axis, as float bits, of which the lowest marks a cut-out

/// 0 for the sky.
fn depth_at_m(pixel: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(g_depth, pixel, 0).x);
}

fn is_cutout_depth(depth_m: f32) -> bool {
    return (bitcast<u32>(depth_m) & 1u) != 0u;
}

fn surface_at(pixel: vec2i) -> Surface {
    return unpack_surface(textureLoad(g_surface, pixel, 0).xy);
}
