// From true heights to the drawn world, and from the eye to the grid.
#import lib/projection

var<uniform> grid: Grid;

/// Metres from the terrain's centre to a place given in samples.
fn from_centre_m(at: vec2f) -> vec2f {
    return (at - 0.5 * vec2f(grid.last)) * grid.cell_m;
}

fn curvature_drop_m(at: vec2f) -> f32 {
    let offset = from_centre_m(at);
    return grid.drop_per_m2 * dot(offset, offset);
}

/// A void stays a void.
fn drawn_z(at: vec2f, height_m: f32) -> f32 {
    return height_m * grid.exaggeration - curvature_drop_m(at);
}

fn true_height_m(at: vec2f, z: f32) -> f32 {
    return (z + curvature_drop_m(at)) / grid.exaggeration;
}

/// In cells, from the eye's sample.
fn from_eye_sample(point_from_eye: vec3f) -> vec2f {
    return (point_from_eye.xy + view.eye_rest_m.xy) / grid.cell_m;
}

/// Where a point is, in samples. Far from the origin that is too coarse to draw with.
fn in_samples(point_from_eye: vec3f) -> vec2f {
    return vec2f(view.eye_sample) + from_eye_sample(point_from_eye);
}

fn relief_uv(at: vec2f) -> vec2f {
    return (at + grid.relief_margin) / grid.relief_samples;
}

/// Where a place is in a map that covers the terrain edge to edge, north first.
fn map_uv(at: vec2f) -> vec2f {
    let share = at / vec2f(grid.last);
    return vec2f(share.x, 1.0 - share.y);
}
