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

/// From the side that is straighter, and 0 if neither is a surface: a step never reaches across an edge.
fn nearness_per_px(pixel: vec2i, way: vec2i) -> f32 {
    let near = vec2f(nearness_at(pixel - way), nearness_at(pixel + way));
    let steps = near - nearness_at(pixel);
    let bends = abs(vec2f(nearness_at(pixel - 2 * way), nearness_at(pixel + 2 * way)) - near - steps);
    let step = select(steps.y, -steps.x, bends.x < bends.y);
    return select(0.0, step, min(bends.x, bends.y) < 0.5 * abs(step) && abs(step) < nearness_at(pixel));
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
