// What every material is given, and what it gives back. Each file of kinds/ declares
// `sample_material(point: SurfacePoint) -> MaterialSample`.
#import terrain/maps

var<uniform> layers: Layers;

/// A pixel's piece of ground.
struct SurfacePoint {
    from_eye: vec3f,
    dx: vec3f,  // to the same plane, one pixel right and one down
    dy: vec3f,
    slopes: vec2f,
    normal: vec3f,
    at: vec2f,  // in samples
}

struct MaterialSample {
    color: vec3f,
    specular: f32,
    normal: vec3f,
    label: u32,
}

/// What filtering adds to the colour that is lit, where the G-buffer keeps that of the pixel's centre.
var<private> filtering: vec3f;

/// Slides a `shift` across the picture along the ray, onto the ground's plane. Unlike differences between
/// pixels, this does not jump at a ridge and does not depend on the mesh.
fn onto_plane(ray: vec3f, shift: vec3f, normal: vec3f) -> vec3f {
    let facing = dot(normal, ray);
    return shift - ray * (dot(normal, shift) / (max(abs(facing), 0.02) * select(1.0, -1.0, facing < 0.0)));
}

fn surface_point(pixel: vec2f, depth_m: f32, place: Place) -> SurfacePoint {
    let ray = pixel_ray(view, pixel);
    let slopes = slopes_at(place);
    let normal = normalize(vec3f(-slopes, 1.0));
    let dx = onto_plane(ray.direction, view.right / view.focal_px.x, normal) * shrinking(view, depth_m);
    let dy = onto_plane(ray.direction, view.down / view.focal_px.y, normal) * shrinking(view, depth_m);
#if DETAIL
    relief = relief_at(point_on(ray, depth_m), slopes);
    return SurfacePoint(point_on(ray, depth_m), dx, dy, relief.coarse_slopes, normalize(vec3f(-relief.slopes, 1.0)), place.at);
#else
    return SurfacePoint(point_on(ray, depth_m), dx, dy, slopes, normal, place.at);
#endif
}

/// In a map that covers the terrain edge to edge.
fn map_footprint(point: SurfacePoint) -> Footprint {
    let per_m = vec2f(1.0, -1.0) / (vec2f(grid.last) * grid.cell_m);
    return Footprint(map_uv(point.at), point.dx.xy * per_m, point.dy.xy * per_m);
}

/// In a layer that is laid flat, with the top of its image to the north.
fn layer_footprint(point: SurfacePoint, placement: vec4f) -> Footprint {
    let per_m = vec2f(placement.w, -placement.w);
    return Footprint(placement.xy * vec2f(1.0, -1.0) + point.from_eye.xy * per_m, point.dx.xy * per_m, point.dy.xy * per_m);
}
