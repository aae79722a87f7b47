// Lays the water over the lit scene, and makes it the surface of the G-buffer's pixels that it covers.
#import lib/fullscreen
#import water/plane
#import terrain/maps
#import water/shelf
#import water/ripples
#import lighting/cast_shadows
#if OVERLAYS
#import overlays/paint
#endif

var dry_scene: texture_2d<f32>;
var dry_depth: texture_2d<u32>;
var reflection_picture: texture_2d<f32>;  // alpha: the share of the sight line that lies beyond the water

const NO_BED_M = 1e12;  // behind the water is sky, where the colour target holds what earlier frames left
const SILT_TINT = vec3f(1.45, 1.2, 0.8);  // of what settles on the bed

const SAND_ALBEDO = vec3f(0.15, 0.125, 0.075);  // of an invented bed
const MAP_SHALLOWS = vec3f(0.55, 0.76, 0.86);
const MAP_DEEP = vec3f(0.24, 0.47, 0.72);

struct Wet {
    @location(0) scene: vec4f,
    @location(2) color: vec4f,  // to be blended: alpha is how much of the bed's colour stays
    @location(3) surface: vec2u,
    @location(1) depth: u32,
}

fn dry_depth_m(pixel: vec2f) -> f32 {
    let depth_m = bitcast<f32>(textureLoad(dry_depth, vec2i(pixel), 0).x);
    return select(depth_m, NO_BED_M, depth_m == 0.0);
}

/// Marks the pixels where the water's level is in front, so that a depth test keeps the rest of the work to them.
/// The mesh may lie a part of a pixel above ground that is at the level, and the true heights then decide.
@fragment
fn mark(at: Fullscreen) -> @builtin(frag_depth) f32 {
    let ray = pixel_ray(view, at.pixel.xy);
    let depth_m = water_crossing(ray);
    let dry_m = dry_depth_m(at.pixel.xy);
    let steep = ray.direction.z * ray.direction.z / dot(ray.direction, ray.direction);
    let slack_m = pixel_size_m(view, dry_m) * select(0.6 + steep, 0.0, (bitcast<u32>(dry_m) & 1u) != 0u);
    var is_wet = depth_m > 0.0 && (depth_m - dry_m) * max(abs(ray.direction.z), 1e-4) < slack_m;
#if !SEA
    let place = in_samples(point_on(ray, depth_m));
    is_wet &= all(place >= vec2f(-1.0)) && all(place <= vec2f(grid.last + 1));
#endif
    return f32(is_wet);
}

/// The visible share of the sun on the surface.
fn sun_on_water(point_from_eye: vec3f, bed: Bed) -> f32 {
    let past_ground = mix(f32(light.to_sun.z > 0.0), sun_above(light_at(place_of(point_from_eye)), bed.over_m), bed.inside);
    return past_ground * sun_past_weather(point_from_eye) * sun_past_cutouts(point_from_eye, vec3f(0.0));
}

/// Schlick's, for water.
fn fresnel(cosine: f32) -> f32 {
    let away = 1.0 - saturate(cosine);
    return 0.025 + 0.975 * away * away * away * away * away;
}

/// The land and sky that the ripples bring to a pixel, haze included, and how much of that is land.
/// `turn` is what they add to the mirrored ray.
fn reflection(pixel: vec2f, turn: vec3f) -> vec4f {
    let texel = pixel / REFLECTION_SCALE + water.reflection_origin;
    let size = vec2f(textureDimensions(reflection_picture));
    let still = textureSampleLevel(reflection_picture, clamping, texel / size, 0.0);
    let flipped = vec3f(turn.xy, -turn.z);
    let wanted = vec2f(dot(flipped, view.right), dot(flipped, view.down)) * view.focal_px * (still.a / REFLECTION_SCALE);
    let shift = wanted * inverseSqrt(1.0 + dot(wanted, wanted) / (REFLECTION_MARGIN * REFLECTION_MARGIN));
    let moved = textureSampleLevel(reflection_picture, clamping, (texel + shift) / size, 0.0);
    // Where the shift has left the water, the reflection has nothing.
    let mirrored = mix(still, moved, saturate(moved.a * 24.0));
    return vec4f(from_display(mirrored.rgb), saturate(8.0 - 8.0 * mirrored.a));
}

/// Sunlight mirrored by facets whose slopes scatter about the normal's, as a share of the sun's.
fn glint(normal: vec3f, eyeward: vec3f, roughness: f32) -> f32 {
    let halfway = normalize(light.to_sun + eyeward);
    let tilt = halfway.xy / max(halfway.z, 1e-3) - normal.xy / normal.z;
#if SEA
    let spread = roughness + 0.012;  // waves finer than the map's
#else
    let spread = roughness + 8e-5;  // the sun's disc
#endif
    let lobe = 1.0 / (1.0 + dot(tilt, tilt) / (3.0 * spread));
    return fresnel(dot(halfway, eyeward)) * lobe * lobe * lobe * lobe / (10.0 * spread * max(eyeward.z, 0.12 + 12.0 * spread));
}

@fragment
fn from_above(at: Fullscreen) -> Wet {
    let ray = pixel_ray(view, at.pixel.xy);
    let depth_m = water_crossing(ray);
    let point = point_on(ray, depth_m);
    let bed = bed_under(point);
    if !bed.is_covered {
        discard;
    }
    let eyeward = -normalize(ray.direction);
    let up = normalize(vec3f(-water_slopes(point), 1.0));
    let cosine = max(dot(eyeward, up), 1e-4);
    let pixel_m = pixel_size_m(view, depth_m);
    let ripples = ripples_at(point.xy, pixel_m, cosine);
    let normal = normalize(up - vec3f(ripples.slopes, 0.0));
    let sun = sun_on_water(point, bed);

    // Refraction steepens the sight line, so what lies behind is dimmed by its depth, not by its distance.
    let deep_m = bed.deep_m;
    let drawn_m = max((dry_depth_m(at.pixel.xy) - depth_m) * length(ray.direction) * cosine, 0.0);
    let behind_m = select(deep_m, drawn_m / grid.exaggeration + max(deep_m - bed.over_m / grid.exaggeration, 0.0), bed.is_known);
    let clear = water_clearness(clamp(behind_m, 0.0, 1e3) * (2.6 - 0.6 * cosine));
    let lapping_m = 0.012 * ripples.focus + 0.3 * ripples.slopes.x;
    let wet = select(1.0, smoothstep(0.0, 0.06 + 0.03 * pixel_m, min(deep_m, behind_m) * grid.exaggeration - abs(lapping_m)), bed.is_known);

    // Of rough water one sees mostly the facets that lean this way. They mirror higher sky, and less of it.
    let lean = sqrt(ripples.roughness);
    let mirrored = reflect(-eyeward, normal);
    let blur = lean / (lean + 0.03);
    let high_sky = sky_radiance(normalize(mirrored + vec3f(0.0, 0.0, 5.0 * lean)));
    var around = high_sky;
#if MIRRORS
    let picture = reflection(at.pixel.xy, (mirrored - reflect(-eyeward, up)) * length(ray.direction));
#if SEA
    around = mix(high_sky, picture.rgb, 0.5 * water.mirroring * picture.a);  // waves leave no trace of clouds
#else
    around = mix(picture.rgb, high_sky, blur * blur * smoothstep(0.0, 0.6, ripples.gust + 2.0 * cosine));
#endif
#endif
    let shine = fresnel(dot(eyeward, normal) + 1.2 * lean) * wet;

    // The bed and the reflection have their haze already.
    let focused = 1.0 + ripples.focus * sun * smoothstep(0.0, 0.5, deep_m) * saturate(2.0 * light.to_sun.z);
    let sky = sky_radiance(-eyeward);
    let haze = haze_to(point, sky);
    let veils = shrouded(Air(vec3f(1.0), vec3f(0.0)), point, sky, smoothstep(0.0, 1.0, 1.0 - bed.inside));
    let air = Air(veils.kept * haze.kept, through(veils, haze.added));
    let lit = water_light(sun);
    let seen = max(from_display(textureLoad(dry_scene, vec2i(at.pixel.xy), 0).rgb) - air.added, vec3f(0.0));
    let under = select(SAND_ALBEDO * lit * air.kept, seen, bed.is_known);
    let silted = mix(under, dot(under, vec3f(0.3, 0.55, 0.15)) * SILT_TINT, 0.7 * wet * deep_m / (deep_m + 0.06));
    let passed = mix(vec3f(1.0), clear * (0.72 * focused), wet);
    var foam = wet * (1.0 - wet) * saturate(0.35 + 1.5 * ripples.focus);
#if SEA
    foam += wet * surf(deep_m, pixel_m, ripples);
#endif
    let albedo = water_albedo(deep_m) * (1.0 - clear) + 0.3 * foam;
    let body = through(air, albedo * lit) + silted * passed;
    let sparkle = light.sun * air.kept * veils.kept * veils.kept * (glint(normal, eyeward, ripples.roughness) * sun * wet);
#if MAP_LOOK
    let tint = mix(MAP_SHALLOWS, MAP_DEEP, deep_m / (deep_m + 12.0));
    var radiance = through(air, tint * (0.6 + 0.4 * sun));
    var color = vec4f(tint, 0.0);
#else
    var radiance = mix(body, through(veils, around), shine) + sparkle;
    var color = vec4f(albedo, select(passed.g / focused, 0.0, !bed.is_known || dry_depth_m(at.pixel.xy) == NO_BED_M));
#endif
    var label = water.label;
#if OVERLAYS
    let coat = coat_of_plane(ray, depth_m, up);
    let paint = shade(vec4f(coat.color.rgb / max(coat.color.a, 1e-6), 0.0), Surface(up, 0u, sun, 1.0, KIND_SOLID), eyeward);
    radiance = mix(radiance, through(air, paint), coat.color.a);
    color = color * (1.0 - coat.color.a) + vec4f(coat.color.rgb, 0.0);
    label = select(coat.label, label, coat.label == 0u);
#endif

    return Wet(
        vec4f(to_display(radiance), sun * SUN_IN_ALPHA),
        color,
        pack_surface(Surface(normal, label, sun, 1.0, KIND_SOLID)),
        bitcast<u32>(depth_m),
    );
}

/// What is left of `radiance` after a path through the water from an eye within it.
fn murky(radiance: vec3f, direction: vec3f, path_m: f32) -> vec3f {
    let eye_m = -water.eye_height_m / grid.exaggeration;
    let sunward = max(dot(direction, light.to_sun), 0.0);
    let glow = water_albedo(eye_m + 5.0 - 5.0 * direction.z) * water_light(1.0) * (1.0 + 0.6 * direction.z + 0.4 * sunward);
    return mix(glow, radiance, water_clearness(0.4 * min(path_m, 1e3)));
}

/// The scene for an eye under water.
@fragment
fn murk(at: Fullscreen) -> @location(0) vec4f {
    let ray = pixel_ray(view, at.pixel.xy);
    let point = point_on(ray, dry_depth_m(at.pixel.xy));
    let under_m = clamp((-water.eye_height_m - point.z) / grid.exaggeration, 0.0, 1e3);
    let pixel_m = pixel_size_m(view, min(depth_of(view, point), 1e3));
    let focus = ripples_at(clamp(point.xy, vec2f(-1e3), vec2f(1e3)), pixel_m, 0.3).focus;
    let dry = textureLoad(dry_scene, vec2i(at.pixel.xy), 0);
    let lit = from_display(dry.rgb) * water_clearness(0.6 * under_m) * (0.8 + focus * dry.a);
    return vec4f(to_display(murky(lit, normalize(ray.direction), length(point))), dry.a);
}

/// The sky shows within Snell's window, and beyond it the surface mirrors the deep.
@fragment
fn from_below(at: Fullscreen) -> Wet {
    let ray = pixel_ray(view, at.pixel.xy);
    let depth_m = water_crossing(ray);
    let point = point_on(ray, depth_m);
    let bed = bed_under(point);
    if !bed.is_covered {
        discard;
    }
    let direction = normalize(ray.direction);
    let ripples = ripples_at(point.xy, pixel_size_m(view, depth_m), direction.z);
    let normal = normalize(vec3f(water_slopes(point) + 3.0 * ripples.slopes, -1.0));
    let sun = sun_on_water(point, bed);
    let leaving = refract(direction, normal, 1.33);
    let outside = cloudy_sky(normalize(leaving + vec3f(0.0, 0.0, 1e-3)), vec3f(0.0), 0.0);
    let deep = murky(vec3f(0.0), reflect(direction, normal), 1e3) * (1.6 + ripples.focus);
    let radiance = mix(outside, deep, fresnel(-dot(leaving, normal)));
    return Wet(
        vec4f(to_display(murky(radiance, direction, length(point))), sun * SUN_IN_ALPHA),
        vec4f(water_albedo(bed.deep_m), 0.0),
        pack_surface(Surface(normal, water.label, sun, 1.0, KIND_SOLID)),
        bitcast<u32>(depth_m),
    );
}
