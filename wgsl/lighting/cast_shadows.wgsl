// What plants and props do to the light of a point, if the scene has any.
#import lib/surface
#if CAST_SHADOWS
#import vegetation/cast_shadows
#else
fn sun_past_cutouts(point_from_eye: vec3f, lift: vec3f) -> f32 {
    return 1.0;
}

fn overhung(color: vec4f, surface: Surface, point_from_eye: vec3f, is_cutout: bool) -> Overhung {
    return Overhung(color, surface, surface.sun);
}
#endif

struct Overhung {
    color: vec4f,
    surface: Surface,  // whose sun includes what shines through leaves
    visible_sun: f32,
}
