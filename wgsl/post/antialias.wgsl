// Smooths the scene's stair-stepped edges, after the manner of Lottes's FXAA. The edges are found in the depth,
// so ridges and foliage are smoothed and textures stay sharp.
#import lib/gbuffer
#import lib/projection
#import lib/fullscreen
#import lib/samplers

var lit: texture_2d<f32>;

fn near_pixel(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(view.size_px) - 1);
}

/// Linear across a plane; 0 for the sky.
fn nearness_at(pixel: vec2i) -> f32 {
    let depth_m = depth_at_m(near_pixel(pixel));
    return select(nearness(view, depth_m), 0.0, depth_m == 0.0);
}

/// Marks the pixels on either side of a jump in depth, in the z-buffer, which the frame is done with.
/// Of a pixel's four neighbours, two are in its own quad, and come as derivatives.
@fragment
fn find_edges(at: Fullscreen) -> @builtin(frag_depth) f32 {
    let pixel = vec2i(at.pixel.xy);
    let here = nearness_at(pixel);
    let inward = 1 - 2 * (pixel & vec2i(1));
    let outer = vec2f(nearness_at(pixel - vec2i(inward.x, 0)), nearness_at(pixel - vec2i(0, inward.y)));
    let bend = abs(outer - here + vec2f(dpdxFine(here), dpdyFine(here)) * vec2f(inward));
    return f32(max(bend.x, bend.y) > 0.012 * nearness_scale(view, here));
}

fn color_at(pixel: vec2f) -> vec3f {
    return textureSampleLevel(lit, clamping, pixel / view.size_px, 0.0).rgb;
}

fn luma_at(pixel: vec2f) -> f32 {
    return dot(color_at(pixel), vec3f(0.3, 0.55, 0.15));
}

@fragment
fn blend_edges(at: Fullscreen) -> @location(0) vec4f {
    let pixel = at.pixel.xy;
    let corners = vec4f(
        luma_at(pixel + vec2f(-0.5, -0.5)),
        luma_at(pixel + vec2f(0.5, -0.5)),
        luma_at(pixel + vec2f(-0.5, 0.5)),
        luma_at(pixel + vec2f(0.5, 0.5)),
    );
    let gradient = vec2f(dot(corners, vec4f(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)));
    let along = vec2f(-gradient.y, gradient.x) / max(length(gradient), 1e-4);
    // The nearer an edge is to an axis, the longer its steps, and the further along it the blend reaches.
    let reach = along * clamp(0.5 / (min(abs(along.x), abs(along.y)) + 0.05), 1.0, 3.0);
    let near = 0.5 * (color_at(pixel + 0.4 * reach) + color_at(pixel - 0.4 * reach));
    let wide = 0.5 * near + 0.25 * (color_at(pixel + 1.2 * reach) + color_at(pixel - 1.2 * reach));
    let luma = dot(wide, vec3f(0.3, 0.55, 0.15));
    let strayed = all(vec4f(luma) < corners) || all(vec4f(luma) > corners);
    return vec4f(select(wide, near, strayed), 0.0);
}
