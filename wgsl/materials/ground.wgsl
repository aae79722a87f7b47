// Gives each pixel of ground its colour and its surface, once, from the depth that the ground pass left.
#import lib/fullscreen
#import lib/gbuffer
#import materials/kinds/{KIND}

struct Textured {
    @location(0) color: vec4f,
    @location(1) surface: vec2u,
}

@fragment
fn main(at: Fullscreen) -> Textured {
    let depth_m = depth_at_m(vec2i(at.pixel.xy));
    let place = place_of(unproject(view, at.pixel.xy, depth_m));
    let material = sample_material(surface_point(at.pixel.xy, depth_m, place));

    var surface = Surface(material.normal, material.label, 1.0, 1.0, KIND_UNLIT_GROUND);
#if READS_LIGHTMAP
    let light = light_at(place);
    surface = Surface(material.normal, material.label, light.sun, light.sky, KIND_SOLID);
#endif
    return Textured(vec4f(material.color, material.specular), pack_surface(surface));
}
