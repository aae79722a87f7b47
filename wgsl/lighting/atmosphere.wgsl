// The sky, the light that it and the sun give, and haze.
#import lib/variation
#import lib/surface
#import lib/tone
#import terrain/grid
#import lib/samplers
#if CLOUD_SEA
#import lighting/cloud_sea
#endif
#if CLOUDS
#import lighting/clouds
#endif
#if EDGE_HAZE
#import lighting/edge
#endif
#if STARS
#import lighting/stars
#endif
#if FOG
#import lighting/fog
#endif

var<uniform> light: Light;
// Across: from the sun's bearing round to its opposite. Down: horizon to zenith. Alpha is lighting/edge's.
var sky_map: texture_2d<f32>;

/// From 0 at the horizon, which sinks as the eye rises, to 1 at the zenith.
fn rise_of(direction: vec3f) -> f32 {
    return direction.z + view.horizon_dip * (1.0 - direction.z);
}

/// The clear sky's radiance. Below the horizon it is the horizon's.
fn sky_radiance(direction: vec3f) -> vec3f {
    let level = max(length(direction.xy), 1e-6);
    let away = 0.5 - 0.5 * dot(direction.xy, light.sun_heading) / level;
    return textureSampleLevel(sky_map, clamping, sqrt(max(vec2f(away, rise_of(direction)), vec2f(0.0))), 0.0).rgb;
}

/// Under the horizon lies a far plain, which shows through the haze as the eye looks further down.
fn over_plain(sky: vec3f, rise: f32) -> vec3f {
    let down = max(-rise, 0.0);
    return mix(sky, light.plain, down / (down + light.plain_haze));
}

/// The light that the plain keeps where the terrain's block would take `shade` of it.
fn plain_light(shade: f32) -> f32 {
#if ON_PLAIN
    return 1.0 - shade;
#else
    return 1.0;
#endif
}

/// The sun's disc, and the stars.
fn beyond_air(direction: vec3f) -> vec3f {
    let rise = rise_of(direction);
    var beyond = 30.0 * light.sun * smoothstep(-5e-5, -3e-5, dot(direction, light.to_sun) - 1.0) * smoothstep(-0.004, 0.002, rise);
#if STARS
    beyond += light.stars * starlight(direction) * smoothstep(0.0, 0.15, rise);
#endif
    return beyond;
}

/// The plain colour that takes the place of the sky's display values, if there is one.
fn or_background(sky: vec3f) -> vec3f {
#if BACKGROUND
    return light.background;
#else
    return sky;
#endif
}

/// The sky with its clouds and the sun's glow. `beyond` is the light of the sun's disc and the stars.
/// As `space` goes to 1, the air becomes a bright band along the horizon.
fn cloudy_sky(direction: vec3f, beyond: vec3f, space: f32) -> vec3f {
    let rise = max(rise_of(direction), 0.0);
    let on_ceiling = direction.xy / (rise + 0.12);
    let uv = vec2f(dot(on_ceiling, vec2f(0.05, 0.028)), dot(on_ceiling, vec2f(-0.05, 0.09))) + (light.cirrus_start + view.time_s * 3e-4);
    let broad = textureSampleLevel(variation_map, repeating, uv + 0.3, 0.0);
    let fine = textureSampleLevel(variation_map, repeating, uv * 5.7 + 0.03 * broad.yz, 0.0);
    let density = smoothstep(0.56, 0.95, 0.72 * broad.x + 0.32 * fine.y) * smoothstep(0.01, 0.2, rise);

    let off_sun = 1.0 - dot(direction, light.to_sun);
    let clear = sky_radiance(direction);
    let cloud = light.cloud_sun * (0.55 + 0.25 * fine.z + 0.05 / (0.05 + off_sun)) + 0.55 * light.sky + 0.25 * clear;
    let glow = light.sun * (2e-4 / (2e-4 + off_sun) + 6e-4 / (8e-3 + off_sun)) * smoothstep(-0.03, 0.01, rise_of(direction));
    let air = mix(clear, cloud, light.high_clouds * density * (1.0 - space)) + glow * f32(clear.b > 0.0);
    let thin = 1.0 / (1.0 + space * 20.0 * rise);
    var sky = air * (thin * thin * thin) * vec3f(thin * thin, thin, 1.0) + beyond;
#if CLOUDS
    sky = mix(under_cumulus(sky, direction, rise), sky, space);
#endif
    return sky;
}

/// The share of the sun that the weather leaves.
fn sun_past_weather(point_from_eye: vec3f) -> f32 {
#if CLOUDS
    return sun_past_clouds(point_from_eye);
#else
    return 1.0;
#endif
}

/// What the way to the eye does to light.
struct Air {
    kept: vec3f,
    added: vec3f,
}

fn through(air: Air, radiance: vec3f) -> vec3f {
    return air.kept * radiance + air.added;
}

/// `air` behind a veil, which has a radiance and an opacity.
fn veiled(air: Air, veil: vec4f) -> Air {
    return Air(air.kept * (1.0 - veil.a), mix(air.added, veil.rgb, veil.a));
}

/// Haze thins with height, and scatters blue the most.
fn haze_to(point_from_eye: vec3f, sky: vec3f) -> Air {
    let line = sight_line(view, point_from_eye);
    let distance = length(line);
#if ORTHOGRAPHIC
    let ends = point_from_eye.z - vec2f(line.z, 0.0);
#else
    let ends = vec2f(0.0, point_from_eye.z);
#endif
    let heights = max(view.eye_z_m + ends - light.haze_floor_m, vec2f(0.0)) / light.haze_height_m;
    let low = 1.0 + min(heights.x, heights.y);
    let density = 1.0 / (low * (1.0 + max(heights.x, heights.y)));
    let depth = min(distance * density * light.haze_per_m, light.most_haze) * vec3f(0.55, 0.9, 1.6);
    let clear = 1.0 / (1.0 + depth * (1.0 + 0.5 * depth));
    return Air(clear, sky * (1.0 - clear));
}

/// `air` behind the edge's mist and the fog. `sky` lies behind the point, which is at `least` that far into the mist.
fn shrouded(air: Air, point_from_eye: vec3f, sky: vec3f, least: f32) -> Air {
    var seen = air;
#if EDGE_HAZE
    seen = veiled(seen, edge_mist(point_from_eye, sky, least));
#endif
#if FOG
    seen = veiled(seen, fog_to(point_from_eye, sky));
#endif
    return seen;
}

fn air_to(point_from_eye: vec3f) -> Air {
    let sky = sky_radiance(-to_eye(view, point_from_eye));
    return shrouded(haze_to(point_from_eye, sky), point_from_eye, sky, 0.0);
}

/// What reaches the eye of a point's `radiance`.
fn hazed(radiance: vec3f, point_from_eye: vec3f) -> vec3f {
    return through(air_to(point_from_eye), radiance);
}

#if MAP_LOOK
/// A hillshade, under which lit level ground keeps its colour. As in a GIS, display values follow the cosine
/// of the sun. The sky models what is in shadow, and slopes that face the sun pale and never clip.
fn shade(color: vec4f, surface: Surface, eyeward: vec3f) -> vec3f {
    let n = surface.normal;
    let facing = select(max(dot(n, light.to_sun), 0.0), light.to_sun.z, surface.kind == KIND_FOLIAGE);
    let gain = surface.sun * facing / max(light.to_sun.z, 1e-3);
    // No slope is paler under a low sun than under one at 45 degrees.
    let direct = min(gain, 1.0) + max(gain - 1.0, 0.0) * saturate(0.414 * light.to_sun.z / (1.001 - light.to_sun.z));
    let shadow = (0.24 + 0.18 * n.z + 0.12 * dot(n.xy, light.sun_heading)) * (0.5 + 0.5 * surface.sky);
    let unlit = saturate(1.0 - direct);
    let lit = color.rgb * pow(max(direct + shadow * unlit * unlit, 0.02), 2.2);
    let over = max(lit - color.rgb, vec3f(0.0));
    let share = over / max(0.8 - 0.8 * color.rgb, vec3f(1e-4));
    return min(lit, color.rgb) + over * inverseSqrt(1.0 + share * share);
}
#else
/// The light that a surface sends towards the eye. `color.a` is its specular strength.
fn shade(color: vec4f, surface: Surface, eyeward: vec3f) -> vec3f {
    let n = surface.normal;
    let facing = dot(n, light.to_sun);
    let backlit = saturate(-dot(eyeward, light.to_sun));
    let through = 0.22 + 0.3 * abs(facing) + 0.3 * max(facing, 0.0) + 0.55 * backlit * backlit * backlit;
    let direct = select(max(facing, 0.0), through, surface.kind == KIND_FOLIAGE);

    let from_sky = light.sky * (0.55 + 0.45 * n.z) + light.sunward_sky * dot(n.xy, light.sun_heading);
    let around = max(from_sky, vec3f(0.0)) * (0.15 + 1.05 * surface.sky) + light.bounce * (1.15 - 0.5 * n.z - 0.5 * surface.sky);

    // A lobe with the long tail of GGX.
    let off_mirror = 1.0 - dot(n, normalize(light.to_sun + eyeward));
    let lobe = 0.035 / (0.035 + off_mirror);
    let glint = color.a * 1.6 * lobe * lobe * max(facing, 0.0);
    return color.rgb * around + (color.rgb * direct + glint) * light.sun * surface.sun;
}
#endif
