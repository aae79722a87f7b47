// The true height under a pixel, from the full-resolution samples and not from the mesh.
#import terrain/heights

fn elevation_m(point_from_eye: vec3f) -> f32 {
    let cells = from_eye_sample(point_from_eye);
    let cell = clamp(view.eye_sample + vec2i(floor(cells)), vec2i(0), grid.last - 1);
    let z = ground_z(cell, saturate(cells - vec2f(cell - view.eye_sample)));
    return true_height_m(in_samples(point_from_eye), select(z, view.eye_z_m + point_from_eye.z, is_void(z)));
}
