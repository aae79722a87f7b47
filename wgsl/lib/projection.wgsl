// The camera's projection: a perspective, or under ORTHOGRAPHIC parallel rays that start on the eye's plane.
// A position named `*_from_eye` is in metres along the world's axes, from the eye.
#import lib/bent

var<uniform> view: View;

const NEAR_M = 0.02;

/// `rest_m` is an offset from the sample.
fn from_eye(camera: View, cell_m: vec2f, sample: vec2i, rest_m: vec2f, z: f32) -> vec3f {
    return vec3f(vec2f(sample - camera.eye_sample) * cell_m + rest_m, z - camera.eye_z_m) - camera.eye_rest_m;
}

/// Metres along the view axis.
fn depth_of(camera: View, point_from_eye: vec3f) -> f32 {
    return dot(point_from_eye, camera.forward);
}

/// How many times smaller things look at a depth than at one metre.
fn shrinking(camera: View, depth_m: f32) -> f32 {
#if ORTHOGRAPHIC
    return camera.range_m;
#else
    return depth_m;
#endif
}

fn pixel_size_m(camera: View, depth_m: f32) -> f32 {
    return shrinking(camera, depth_m) * camera.metres_per_pixel;
}

/// From where a point seems to be seen, to the point. Detail and haze go by its length.
fn sight_line(camera: View, point_from_eye: vec3f) -> vec3f {
#if ORTHOGRAPHIC
    return camera.forward * camera.range_m;
#else
    return point_from_eye;
#endif
}

fn distance_of(camera: View, point_from_eye: vec3f) -> f32 {
    return length(sight_line(camera, point_from_eye));
}

/// Back along the point's sight line, and of unit length.
fn to_eye(camera: View, point_from_eye: vec3f) -> vec3f {
    return -normalize(sight_line(camera, point_from_eye));
}

struct Ray {
    origin: vec3f,  // from the eye, at a depth of 0
    direction: vec3f,  // scaled to one metre of depth
}

fn pixel_ray(camera: View, pixel: vec2f) -> Ray {
#if BENT
    let tangent = (pixel + nudge_px(camera, pixel) - camera.centre_px) / camera.focal_px;
#else
    let tangent = (pixel - camera.centre_px) / camera.focal_px;
#endif
#if ORTHOGRAPHIC
    return Ray((camera.right * tangent.x + camera.down * tangent.y) * camera.range_m, camera.forward);
#else
    return Ray(vec3f(0.0), camera.forward + camera.right * tangent.x + camera.down * tangent.y);
#endif
}

fn point_on(ray: Ray, depth_m: f32) -> vec3f {
    return ray.origin + ray.direction * depth_m;
}

fn unproject(camera: View, pixel: vec2f, depth_m: f32) -> vec3f {
    return point_on(pixel_ray(camera, pixel), depth_m);
}

/// Homogeneous: the pixel times w, the depth, and w.
fn project(camera: View, point_from_eye: vec3f) -> vec4f {
    let depth_m = depth_of(camera, point_from_eye);
    let w = shrinking(camera, depth_m);
    let across = vec2f(dot(point_from_eye, camera.right), dot(point_from_eye, camera.down));
    return vec4f(across * camera.focal_px + camera.centre_px * w, depth_m, w);
}

/// Reversed Z, which in a perspective has no far plane.
fn clip_position(camera: View, point_from_eye: vec3f) -> vec4f {
    let point = project(camera, point_from_eye);
    let clip = point.xy * (2.0 / camera.size_px) - point.w;
#if ORTHOGRAPHIC
    return vec4f(vec2f(clip.x, -clip.y) / point.w, 1.0 - point.z / camera.far_m, 1.0);
#else
    return vec4f(clip.x, -clip.y, NEAR_M, point.w);
#endif
}

/// What a fragment writes as its depth under LOG_DEPTH: 1 at the near plane, and 0 past a million km.
fn log_depth(depth_m: f32) -> f32 {
    return clamp(1.0 - log2(depth_m / NEAR_M) / 37.0, 1e-6, 1.0);
}

/// What the z-buffer holds for a depth.
fn z_of(camera: View, depth_m: f32) -> f32 {
#if LOG_DEPTH
    return log_depth(depth_m);
#else
#if ORTHOGRAPHIC
    return clamp(1.0 - depth_m / camera.far_m, 1e-6, 1.0);
#else
    return min(NEAR_M / depth_m, 1.0);
#endif
#endif
}

/// A measure of depth that is linear across the picture on any plane, and its own inverse.
fn nearness(camera: View, depth_m: f32) -> f32 {
#if ORTHOGRAPHIC
    return camera.far_m - depth_m;
#else
    return 1.0 / depth_m;
#endif
}

/// By how much the nearness `near` changes for a step in depth, as a share of the distance.
fn nearness_scale(camera: View, near: f32) -> f32 {
#if ORTHOGRAPHIC
    return camera.range_m;
#else
    return near;
#endif
}

/// How far from its centre's `pixel` a ball can show, if no part of it is nearer than `nearest_m`.
fn ball_reach_px(camera: View, pixel: vec2f, radius_m: f32, nearest_m: f32) -> vec2f {
#if ORTHOGRAPHIC
    return camera.focal_px * radius_m / camera.range_m;
#else
    return (camera.focal_px + abs(pixel - camera.centre_px)) * radius_m / nearest_m;
#endif
}
