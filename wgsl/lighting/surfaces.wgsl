// The light of one surface, for the passes that have it at hand and for the one that reads the G-buffer.
#import lighting/atmosphere
#import lighting/cast_shadows

/// A texel of the scene. `color.a` is the specular strength.
fn lit_surface(color: vec4f, surface: Surface, point_from_eye: vec3f, is_cutout: bool) -> vec4f {
    var clouded = surface;
    clouded.sun *= sun_past_weather(point_from_eye);
    let under = overhung(color, clouded, point_from_eye, is_cutout);
    let radiance = shade(under.color, under.surface, to_eye(view, point_from_eye));
    return vec4f(to_display(hazed(radiance, point_from_eye)), saturate(under.visible_sun) * SUN_IN_ALPHA);
}
