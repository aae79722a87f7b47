// Carries each depth along its own surface to the ray that lib/bent.wgsl gives its pixel.
#import lib/projection
#import lib/fullscreen

var centred_depth: texture_2d<u32>;

fn depth_bits(pixel: vec2i) -> u32 {
    return textureLoad(centred_depth, clamp(pixel, vec2i(0), vec2i(view.size_px) - 1), 0).x;
}

fn nearness_at(pixel: vec2i) -> f32 {
    let depth_m = bitcast<f32>(depth_bits(pixel));
    return select(nearness(view, depth_m), 0.0, depth_m == 0.0);
}

/// The step to the next pixel that way, and how far the two after it stray from its line. A cut-out is no part of
/// the ground's line.
fn step_and_bend(pixel: vec2i, way: vec2i) -> vec2f {
    let near = vec3f(nearness_at(pixel + way), nearness_at(pixel + 2 * way), nearness_at(pixel + 3 * way));
    let steps = near - vec3f(nearness_at(pixel), near.xy);
    let is_other = ((depth_bits(pixel) ^ depth_bits(pixel + way)) & 1u) != 0u;
    return vec2f(steps.x, select(max(abs(steps.y - steps.x), abs(steps.z - steps.x)), 1e30, is_other));
}

/// From the side that is straighter, and 0 if neither is a plane: a step never reaches across an edge.
/// Three ridges, one behind another, are often evenly spaced by chance, and so it takes four pixels to tell.
fn nearness_per_px(pixel: vec2i, way: vec2i) -> f32 {
    let before = step_and_bend(pixel, -way) * vec2f(-1.0, 1.0);
    let after = step_and_bend(pixel, way);
    let side = select(after, before, before.y < after.y);
    return select(0.0, side.x, side.y < 0.05 * abs(side.x) && abs(side.x) < nearness_at(pixel));
}

@fragment
fn main(at: Fullscreen) -> @location(0) u32 {
    let pixel = vec2i(at.pixel.xy);
    let slopes = vec2f(nearness_per_px(pixel, vec2i(1, 0)), nearness_per_px(pixel, vec2i(0, 1)));
    let near = nearness_at(pixel);
    let depth_m = nearness(view, max(near + dot(slopes, nudge_px(view, at.pixel.xy)), 0.5 * near));
    let bits = depth_bits(pixel);
    return select((bitcast<u32>(depth_m) & ~1u) | (bits & 1u), 0u, bits == 0u);
}
