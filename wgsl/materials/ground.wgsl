// Gives each pixel of ground its colour and its surface, once, from the depth that the ground pass left.
// Where one pass does that, it lights the pixel too, and the G-buffer's targets may then be left out.
#import lib/fullscreen
#import lib/gbuffer
#import materials/kinds/{KIND}
#if LIGHTS
#import lighting/surfaces
#endif
#if OVERLAYS
#import overlays/paint
#endif

struct Textured {
#if LIGHTS
    @location(0) scene: vec4f,
    @location(1) color: vec4f,
    @location(2) surface: vec2u,
#else
    @location(0) color: vec4f,
    @location(1) surface: vec2u,
#endif
}

@fragment
fn main(at: Fullscreen) -> Textured {
    let depth_m = depth_at_m(vec2i(at.pixel.xy));
    let place = place_of(unproject(view, at.pixel.xy, depth_m));
    let point = surface_point(at.pixel.xy, depth_m, place);
    var material = sample_material(point);
#if OVERLAYS
    let coat = coat_of_ground(Spot(point.from_eye, point.dx, point.dy), point.slopes);
    material.color *= 1.0 - coat.color.a;
    material.specular *= 1.0 - coat.color.a;
    material.label = select(coat.label, material.label, coat.label == 0u);
#if ADDS_OVERLAYS
    material.color += coat.color.rgb;  // in one of the passes that add up
#endif
#endif

    var surface = Surface(material.normal, material.label, 1.0, 1.0, KIND_SOLID);
#if READS_LIGHTMAP
    let ground = light_at(place);
    surface = Surface(material.normal, material.label, ground.sun, ground.sky, KIND_SOLID);
#if DETAIL
    surface.sun *= relief.sun;
    surface.sky *= relief.sky;
#endif
#endif
    var out: Textured;
    out.color = vec4f(material.color, material.specular);
    out.surface = pack_surface(surface);
#if LIGHTS
#if OVERLAYS
    surface.normal = normalize(mix(surface.normal, point.normal, coat.color.a));  // paint hides a texture's relief
#endif
    out.scene = lit_surface(saturate(out.color + vec4f(filtering, 0.0)), surface, point.from_eye, false);
#endif
    return out;
}
