// The sky, the light that it and the sun give, and haze.
#import lib/variation
#import lib/surface
#import lib/tone
#import terrain/grid
#import lib/samplers

var<uniform> light: Light;
var sky_map: texture_2d<f32>;  // across: from the sun's bearing round to its opposite; down: horizon to zenith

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

/// The sky with its high clouds and the sun's glow, but not its disc.
fn cloudy_sky(direction: vec3f) -> vec3f {
    let rise = max(rise_of(direction), 0.0);
    let on_ceiling = direction.xy / (rise + 0.12);
    let uv = vec2f(dot(on_ceiling, vec2f(0.05, 0.028)), dot(on_ceiling, vec2f(-0.05, 0.09))) + view.time_s * 3e-4;
    let broad = textureSampleLevel(variation_map, repeating, uv + 0.3, 0.0);
    let fine = textureSampleLevel(variation_map, repeating, uv * 5.7 + 0.03 * broad.yz, 0.0);
    let density = smoothstep(0.56, 0.95, 0.72 * broad.x + 0.32 * fine.y) * smoothstep(0.01, 0.2, rise);

    let off_sun = 1.0 - dot(direction, light.to_sun);
    let clear = sky_radiance(direction);
    let cloud = light.cloud_sun * (0.55 + 0.25 * fine.z + 0.05 / (0.05 + off_sun)) + 0.55 * light.sky + 0.25 * clear;
    let glow = light.sun * (2e-4 / (2e-4 + off_sun) + 6e-4 / (8e-3 + off_sun)) * smoothstep(-0.03, 0.01, rise_of(direction));
    return mix(clear, cloud, 0.8 * density) + glow;
}

/// What reaches the eye of `radiance`, through air that thins with height and scatters blue the most.
fn hazed(radiance: vec3f, point_from_eye: vec3f) -> vec3f {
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
    let depth = distance * density * light.haze_per_m * vec3f(0.55, 0.9, 1.6);
    let clear = 1.0 / (1.0 + depth * (1.0 + 0.5 * depth));
    return mix(sky_radiance(-to_eye(view, point_from_eye)), radiance, clear);
}

/// The light that a surface sends towards the eye. `color.a` is its specular strength.
fn shade(color: vec4f, surface: Surface, eyeward: vec3f) -> vec3f {
    let n = surface.normal;
    let facing = dot(n, light.to_sun);
    let backlit = saturate(-dot(eyeward, light.to_sun));
    let through = 0.22 + 0.3 * abs(facing) + 0.3 * max(facing, 0.0) + 0.55 * backlit * backlit * backlit;
    let direct = select(max(facing, 0.0), through, surface.kind == KIND_FOLIAGE);

    let from_sky = light.sky * (0.55 + 0.45 * n.z) + light.sunward_sky * dot(n.xy, light.sun_heading);
    let around = max(from_sky, vec3f(0.0)) * surface.sky * surface.sky + light.bounce * (1.15 - 0.5 * n.z - 0.5 * surface.sky);

    // A lobe with the long tail of GGX.
    let off_mirror = 1.0 - dot(n, normalize(light.to_sun + eyeward));
    let lobe = 0.035 / (0.035 + off_mirror);
    let glint = color.a * 1.6 * lobe * lobe * max(facing, 0.0);
    return color.rgb * around + (color.rgb * direct + glint) * light.sun * surface.sun;
}
