// Hints of far ranges in the mist round hilly land, which would otherwise pass for a sea. They keep under the
// horizon, so they never add to a skyline.
#import lighting/atmosphere

/// The crest of a range, within its band, by the bearing.
fn crest(bearing: vec2f, range: f32) -> f32 {
    let along = bearing.x * vec4f(0.8, -1.1, 4.3, -8.1) + bearing.y * vec4f(0.6, 1.9, -3.2, -9.7);
    let waves = abs(fract(along * (22.0 / (range + 3.0)) + range * vec4f(0.37, 0.61, 0.83, 0.29)) - 0.5);
    return range - 0.05 + dot(waves, vec4f(1.05, 0.7, 0.25, 0.12));
}

/// `over_plain`, darker under each crest and paler at its foot. Near the terrain, it is all mist.
fn over_ranges(sky: vec3f, direction: vec3f, rise: f32) -> vec3f {
    let down = max(-rise, 0.0);
    let bands = 3.6 * sqrt(down / (view.horizon_dip + 1e-4));
    let bearing = direction.xy * inverseSqrt(dot(direction.xy, direction.xy) + 1e-9);
    let under = bands - vec2f(crest(bearing, floor(bands)), crest(bearing, floor(bands) - 1.0));
    let dark = saturate(1.0 - 0.6 * under);
    let relief = mix(dark.y, dark.x, saturate(22.0 * under.x)) - 0.55;

    let on_floor = direction * ((view.eye_z_m - light.haze_floor_m) / max(-direction.z, 1e-3));
    let outside = abs(in_samples(on_floor) / vec2f(grid.last) - 0.5) - 0.5;
    // From low down they would be too thin to draw, and from high up too large.
    let fitting = saturate(min(30.0 * view.horizon_dip - 0.3, 2.4 - 12.0 * down - 5.0 * view.horizon_dip));
    let shown = light.ranges * fitting * saturate(3.0 * max(outside.x, outside.y));
    return mix(sky, light.plain, saturate(down / (down + light.plain_haze) * (1.0 + shown * relief)));
}
