// Gives each pixel of ground its colour and its surface, once, from the depth that the ground pass left.
#import lib/fullscreen
#import lib/surface
#import lib/view
#if ARRAYS
#import materials/arrays
#endif
#if BUILT_IN
#import materials/built_in
#endif
#if CHAIN
#import materials/chain
#endif
#if TILES
#import materials/tiles
#endif
#if DRAPE
#import materials/drape
#endif

var g_depth: texture_2d<u32>;

struct Painted {
    @location(0) color: vec4f,
    @location(1) surface: vec2u,
}

/// A pixel's step on the ground's plane, for a step `shift` of its ray. Unlike differences between
/// pixels, this does not jump at a ridge and does not depend on the mesh.
fn step_on_plane(ray: vec3f, shift: vec3f, normal: vec3f, depth_m: f32) -> vec3f {
    let facing = dot(normal, ray);
    return (shift - ray * (dot(normal, shift) / (max(abs(facing), 0.02) * select(1.0, -1.0, facing < 0.0)))) * depth_m;
}

@fragment
fn main(at: Fullscreen) -> Painted {
    let depth_m = bitcast<f32>(textureLoad(g_depth, vec2i(at.pixel.xy), 0).x);
    let ray = pixel_ray(view, at.pixel.xy);
    let place = place_of(ray * depth_m);
    let slopes = slopes_at(place);
    let normal = normalize(vec3f(-slopes, 1.0));
    let dx = step_on_plane(ray, view.right / view.focal_px.x, normal, depth_m);
    let dy = step_on_plane(ray, view.down / view.focal_px.y, normal, depth_m);
    let painted = paint(Spot(ray * depth_m, dx, dy, slopes, normal, place.at));

    var surface = Surface(painted.normal, painted.label, 1.0, 1.0, KIND_UNLIT_GROUND);
#if LIGHTMAP
    let light = light_at(place);
    surface = Surface(painted.normal, painted.label, light.sun, light.sky, KIND_SOLID);
#endif
    return Painted(vec4f(painted.color, painted.specular), pack_surface(surface));
}
