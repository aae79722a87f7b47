// The mist in which the land ends. Part of lighting/atmosphere.

/// How far ground has melted into the plain: where the sight line is low, has come far, and is about to leave
/// the terrain. Summits and a skyline stay, as does all that is seen from above.
fn edge_haze(point_from_eye: vec3f, direction: vec3f, distance: f32) -> f32 {
    let at = in_samples(point_from_eye);
    let ahead_m = select(at, vec2f(grid.last) - at, direction.xy > vec2f(0.0)) * grid.cell_m / (abs(direction.xy) + 1e-6);
    let near = saturate(1.0 - 2.5 * min(ahead_m.x, ahead_m.y) / distance);
    let sizes = distance * light.edge_haze_per_m;
    let far = saturate(min(4.0 * sizes - 0.4, 5.0 - 3.0 * sizes));
    let low = saturate(1.0 - 70.0 * (view.eye_z_m + point_from_eye.z - light.edge_haze_top_m) * light.edge_haze_per_m);
    return near * near * far * low * saturate(-40.0 * rise_of(direction)) * saturate(4.5 + 9.0 * direction.z);
}

/// Its radiance and opacity at a point, which is at `least` that far into it.
fn edge_mist(point_from_eye: vec3f, sky: vec3f, least: f32) -> vec4f {
    let direction = -to_eye(view, point_from_eye);
    let melted = edge_haze(point_from_eye, direction, length(sight_line(view, point_from_eye)));
#if HINTERLAND
    // Beside a sea, there is mist only where land would go on. render/lighting/hinterland.py has the map.
    let off = in_samples(point_from_eye) / vec2f(grid.last) - 0.5;
    let place = 0.5 + 0.5 * off / max(1.0, max(abs(off.x), abs(off.y)));
    let landward = textureSampleLevel(sky_map, clamping, place, 0.0).a;
    let down = max(-rise_of(direction), 0.0);
    return vec4f(mix(sky, light.hinterland, down / (down + 0.16)), landward * max(melted, least));
#else
    return vec4f(over_plain(sky, rise_of(direction)), melted);
#endif
}
