// A layer of cumulus, as it is seen from below and as it shades the ground. Lengths are repeats of its pattern.

const CLOUD_BASE = 0.1;  // over the highest ground
const CLOUD_SLICES = 12;

/// Positive in a cloud, and greater where it is taller. render/lighting/weather.py has the same sum.
/// Its billows differ at each share of the way `up`.
fn cloud_excess(at: vec2f, up: f32, level: f32) -> f32 {
    let broad = textureSampleLevel(variation_map, repeating, at, max(level, 1.0)).z;
    let fine = textureSampleLevel(variation_map, repeating, 4.0 * at + up * vec2f(0.11, 0.07), max(level + 2.0, 0.5)).w;
    return 0.8 * broad + 0.2 * fine - light.cloud_threshold;
}

fn in_cloud_pattern(point_from_eye: vec3f) -> vec2f {
    return in_samples(point_from_eye) * grid.cell_m * light.clouds_per_m + fract(view.time_s * vec2f(-1.5e-3, -0.6e-3));
}

/// How far under the clouds' base a point is.
fn under_clouds(point_from_eye: vec3f) -> f32 {
    return CLOUD_BASE + (grid.z_range_m.y - view.eye_z_m - point_from_eye.z) * light.clouds_per_m;
}

/// The share of the sun that the clouds leave.
fn sun_past_clouds(point_from_eye: vec3f) -> f32 {
    let sunward = light.to_sun.xy * under_clouds(point_from_eye) / max(light.to_sun.z, 0.2);
    let line = sight_line(view, point_from_eye);
    let texels = pixel_size_m(view, length(line)) * inverseSqrt(abs(line.z) / length(line) + 0.06) * light.clouds_per_m * 256.0;
    let soft = 0.085 + 0.04 * texels;
    let excess = cloud_excess(in_cloud_pattern(point_from_eye) + sunward, 0.0, rough_log2(texels + 1e-6));
    return 1.0 - light.cloud_shadows * smoothstep(-soft, soft, excess);
}

/// `clear` behind the clouds, which stay overhead however high the eye is. `rise` is 0 at the horizon.
fn under_cumulus(clear: vec3f, direction: vec3f, rise: f32) -> vec3f {
    let eye = in_cloud_pattern(vec3f(0.0));
    let run = direction.xy * (clamp(under_clouds(vec3f(0.0)), CLOUD_BASE, 1.6 * CLOUD_BASE) * 1.1 / (rise + 0.1));
    let level = rough_log2(length(run) * view.metres_per_pixel * 130.0 / (rise + 0.1) + 1e-6);
    let sunward = dot(direction, light.to_sun);
    let lining = 0.12 / (1.12 - sunward);
    let side = light.cloud_sun * (1.0 - 0.3 * sunward) + 0.7 * light.sky;
    let base = 0.2 * light.cloud_sun + 0.62 * light.sky;
    let wisps = 0.085 * (textureSampleLevel(variation_map, repeating, 11.0 * (eye + run), level + 3.5).xy - 0.5);
    var seen = vec3f(0.0);
    var left = 1.0;
    for (var slice = 0; slice < CLOUD_SLICES; slice++) {
        let up = f32(slice) / f32(CLOUD_SLICES);
        let excess = cloud_excess(eye + run * (1.0 + 0.17 * up), up, level) + mix(wisps.x, wisps.y, up);
        // Flat below and domed above.
        let opacity = 0.55 * smoothstep(0.0, 0.14, excess + 0.04 - 0.3 * up * up - 0.05 * saturate(1.0 - 8.0 * up));
        let thin = 1.0 / (1.0 + 14.0 * max(excess, 0.0));
        let lit = saturate(1.5 * up + 0.55 * thin * thin);
        seen += left * opacity * (mix(base * (0.62 + 0.6 * thin), side, lit) + light.cloud_sun * (lining * thin * thin));
        left *= 1.0 - opacity;
    }
    return mix(clear, seen + left * clear, rise / (rise + 0.035) * smoothstep(0.0, 0.04, rise));
}
