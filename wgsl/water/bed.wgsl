// The ground under a place on the water.
#import terrain/heights
#import terrain/holes
#import water/plane

/// The drawn height of the ground under or over a point. VOID off the terrain, and in its voids and holes.
fn bed_z(point_from_eye: vec3f) -> f32 {
    let from_sample = clamp(from_eye_sample(point_from_eye), vec2f(-1e9), vec2f(1e9));
    let cell = view.eye_sample + vec2i(floor(from_sample));
    let inside = clamp(cell, vec2i(0), grid.last - 1);
    let z = ground_z(inside, fract(from_sample));
    return select(z, VOID, any(cell != inside) || is_hole(vec2f(view.eye_sample) + from_sample));
}

/// How far a point is above the ground.
fn over_bed_m(point_from_eye: vec3f, bed: f32) -> f32 {
    return (view.eye_z_m - bed) + view.eye_rest_m.z + point_from_eye.z;
}
