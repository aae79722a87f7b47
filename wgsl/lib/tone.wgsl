// From radiance to the picture and back. Part of lighting/atmosphere, whose `light` has the exposure.
#import lib/srgb

/// Narkowicz's fit of the ACES film curve.
fn film(radiance: vec3f) -> vec3f {
    let x = max(radiance, vec3f(0.0));
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

/// A softer toe than film alone has, so that shadows keep their detail.
const TOE = 0.012;

/// Display values. A square root stands for the sRGB curve, which the film curve is tuned to suit.
fn on_film(radiance: vec3f) -> vec3f {
    return sqrt(film(radiance + TOE * radiance / (radiance + TOE)));
}

#if LINEAR
// For the array `radiance`, the picture holds the light itself, in halves.
fn to_display(radiance: vec3f) -> vec3f {
    return clamp(radiance, vec3f(0.0), vec3f(65000.0));
}

fn from_display(display: vec3f) -> vec3f {
    return display;
}
#else
#if MAP_LOOK
fn to_display(radiance: vec3f) -> vec3f {
    return srgb_of_linear(saturate(radiance * light.exposure));
}

fn from_display(display: vec3f) -> vec3f {
    return linear_of_srgb(display) / light.exposure;
}
#else
fn to_display(radiance: vec3f) -> vec3f {
    return on_film(radiance * light.exposure);
}

fn from_display(display: vec3f) -> vec3f {
    let y = min(display * display, vec3f(0.99));
    let a = 2.51 - 2.43 * y;
    let b = 0.03 - 0.59 * y;
    let lifted = (sqrt(b * b + 0.56 * a * y) - b) / (2.0 * a);
    return 0.5 / light.exposure * (lifted - 2.0 * TOE + sqrt(lifted * lifted + 4.0 * TOE * TOE));
}
#endif
#endif
