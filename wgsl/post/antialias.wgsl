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

/// A whole number, so that sums and differences of it are exact.
fn luma_of(color: vec3f) -> f32 {
    return round(dot(color, vec3f(300.0, 550.0, 150.0)));
}

fn luma_at(pixel: vec2i) -> f32 {
    return luma_of(textureLoad(lit, near_pixel(pixel), 0).rgb);
}

/// The mean luma round each of a pixel's corners: the one away from its quad's middle, the two beside that, and
/// the middle. Five of the nine pixels come from the rest of the quad.
fn corner_lumas(pixel: vec2i, inward: vec2i) -> vec4f {
    let here = luma_at(pixel);
    let outer = vec3f(luma_at(pixel - vec2i(inward.x, 0)), luma_at(pixel - vec2i(0, inward.y)), luma_at(pixel - inward));
    let columns = vec2f(here + outer.y, 2.0 * here + dpdyFine(here) * f32(inward.y));
    let row = here + outer.x;
    let inner = 2.0 * columns + dpdxFine(columns) * f32(inward.x);
    return 0.25 * vec4f(row + outer.y + outer.z, inner.x, 2.0 * row + dpdyFine(row) * f32(inward.y), inner.y);
}

@fragment
fn blend_edges(at: Fullscreen) -> @location(0) vec4f {
    let pixel = at.pixel.xy;
    let inward = 1 - 2 * (vec2i(pixel) & vec2i(1));
    let corners = corner_lumas(vec2i(pixel), inward);
    let gradient = vec2f(dot(corners, vec4f(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0))) * vec2f(inward);
    let along = vec2f(-gradient.y, gradient.x) / max(length(gradient), 0.1);
    // The nearer an edge is to an axis, the longer its steps, and the further along it the blend reaches.
    let reach = along * clamp(0.5 / (min(abs(along.x), abs(along.y)) + 0.05), 1.0, 3.0);
    let near = 0.5 * (color_at(pixel + 0.4 * reach) + color_at(pixel - 0.4 * reach));
    let wide = 0.5 * near + 0.25 * (color_at(pixel + 1.2 * reach) + color_at(pixel - 1.2 * reach));
    let luma = luma_of(wide);
    let strayed = all(vec4f(luma) < corners) || all(vec4f(luma) > corners);
    return vec4f(select(wide, near, strayed), 0.0);
}
