// The tops of clouds, in place of the plain round a range that voids have torn. They show through the voids too.
// Part of lighting/atmosphere.

fn over_cloud_sea(sky: vec3f, direction: vec3f, rise: f32) -> vec3f {
    let down = max(-direction.z, 1e-3);
    let away_m = abs(view.eye_z_m - light.edge_haze_top_m) / down;
    let at = in_samples(direction * away_m) * grid.cell_m * (1.3 * light.clouds_per_m);
    let level = rough_log2(away_m * view.metres_per_pixel * light.clouds_per_m * 333.0 * inverseSqrt(down));
    let shaded = billows(at + 0.008 * light.sun_heading, level) - billows(at, level);
    let lit = saturate(0.76 - 2.4 * shaded);
    let under = max(-rise, 0.0);
    return mix(sky, light.plain * mix(vec3f(0.4, 0.46, 0.56), vec3f(1.15), lit), under / (under + light.plain_haze));
}

fn billows(at: vec2f, level: f32) -> f32 {
    return textureSampleLevel(variation_map, repeating, at, max(level, 0.5)).z + 0.2 * textureSampleLevel(variation_map, repeating, 3.0 * at, max(level + 1.6, 0.5)).w;
}
