// The water's small waves: one map of slopes, laid three times at different sizes and drifting different ways.
#import water/plane

var ripple_map: texture_2d<f32>;  // slopes, their square, and the light that they focus

/// The map holds slopes in standard deviations, up to this many either way.
const RIPPLE_RANGE = 3.0;

struct Ripples {
    slopes: vec2f,
    roughness: f32,  // the mean square of the slopes that are too fine for the pixel
    focus: f32,  // of sunlight on the bed, about 0
    gust: f32,  // from 0 in a calm page to 1 in a ruffled one
}

/// `placing` is the eye in repeats, and the map's x axis in repeats a metre.
fn placed(placing: vec4f, from_eye: vec2f) -> vec2f {
    return placing.xy + vec2f(dot(from_eye, placing.zw), dot(from_eye, vec2f(-placing.w, placing.z)));
}

/// The slopes, the square of those that filtering took out, and the focus.
fn ripple_layer(placing: vec4f, from_eye: vec2f, level_m: f32) -> vec4f {
    let per_m = length(placing.zw);
    let level = level_m + rough_log2(per_m * f32(textureDimensions(ripple_map).x));
    let texel = textureSampleLevel(ripple_map, repeating, placed(placing, from_eye), level);
    let slopes = (texel.xy - 128.0 / 255.0) * (2.0 * RIPPLE_RANGE);
    let axis = placing.zw / per_m;
    let lost = max(texel.z * RIPPLE_RANGE * RIPPLE_RANGE - dot(slopes, slopes), 0.0);
    return vec4f(slopes.x * axis + slopes.y * vec2f(-axis.y, axis.x), lost, texel.w - 0.25);
}

/// A pixel covers `across_m` of the water one way, and that over `cosine` the other.
fn ripples_at(from_eye: vec2f, across_m: f32, cosine: f32) -> Ripples {
    let level_m = rough_log2(across_m * max(0.62 / max(cosine, 0.01), 1.0));
    let gust_level = level_m + rough_log2(length(water.ripples[3].zw) * 512.0);
    // Gusts are drawn out along the wind.
    let wind = textureSampleLevel(variation_map, repeating, placed(water.ripples[3], from_eye) * vec2f(1.0, 3.0), gust_level);
#if SEA
    let gust = 1.0;
#else
    let gust = smoothstep(0.46, 1.1, 0.75 * wind.w + 0.25 * wind.z);
#endif
#if SEA
    let steepness = vec3f(0.05, 0.05, 0.04) * (0.8 + 0.4 * wind.z);
#else
    let steepness = mix(vec3f(0.014, 0.008, 0.004), vec3f(0.055, 0.028, 0.011), gust);
#endif
    let fine = ripple_layer(water.ripples[0], from_eye, level_m);
    let middle = ripple_layer(water.ripples[1], from_eye, level_m);
    let broad = ripple_layer(water.ripples[2], from_eye, level_m);
    return Ripples(
        fine.xy * steepness.x + middle.xy * steepness.y + broad.xy * steepness.z,
        dot(vec3f(fine.z, middle.z, broad.z), steepness * steepness),
        fine.w + 0.6 * middle.w,
        gust,
    );
}

/// The share of foam where waves run into a sea's shallows. From afar their lines merge into one.
fn surf(deep_m: f32, pixel_m: f32, ripples: Ripples) -> f32 {
    let shoaling = saturate(1.0 - deep_m / 1.6);
    let behind_crest = fract(2.2 * deep_m + 0.14 * view.time_s + 3.0 * ripples.slopes.x);
    let crest = saturate(1.0 - 2.5 * behind_crest + 2.0 * ripples.focus);
    return shoaling * mix(1.6 * crest * crest, 0.35, saturate(0.25 * pixel_m));
}
