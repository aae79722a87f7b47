// Camera arithmetic. A position named `*_from_eye` is in metres along the world's axes, from the eye.

const NEAR_M = 0.02;

/// `rest_m` is an offset from the sample.
fn from_eye(camera: View, cell_m: vec2f, sample: vec2i, rest_m: vec2f, z: f32) -> vec3f {
    return vec3f(vec2f(sample - camera.eye_sample) * cell_m + rest_m, z - camera.eye_z_m) - camera.eye_rest_m;
}

/// The ray through a pixel, scaled to a depth of one metre.
fn pixel_ray(camera: View, pixel: vec2f) -> vec3f {
    let tangent = (pixel - camera.centre_px) / camera.focal_px;
    return camera.forward + camera.right * tangent.x + camera.down * tangent.y;
}

/// The pixel times the depth, and the depth.
fn project(camera: View, point_from_eye: vec3f) -> vec3f {
    let depth = dot(point_from_eye, camera.forward);
    let across = vec2f(dot(point_from_eye, camera.right), dot(point_from_eye, camera.down));
    return vec3f(across * camera.focal_px + camera.centre_px * depth, depth);
}

/// Reversed Z with no far plane.
fn clip_position(camera: View, point_from_eye: vec3f) -> vec4f {
    let point = project(camera, point_from_eye);
    let clip = point.xy * (2.0 / camera.size_px) - point.z;
    return vec4f(clip.x, -clip.y, NEAR_M, point.z);
}

/// What a fragment writes as its depth under LOG_DEPTH: 1 at the near plane, and 0 past a million km.
fn log_depth(depth_m: f32) -> f32 {
    return clamp(1.0 - log2(depth_m / NEAR_M) / 37.0, 1e-6, 1.0);
}
