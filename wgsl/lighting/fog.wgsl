// Fog that fills the valleys up to a level, and goes on to the horizon.

/// The integral of the fog's density, which grows from 0 to 1 over one unit of depth.
fn fog_column(depths: vec2f) -> vec2f {
    let soft = saturate(depths);
    return 0.5 * soft * soft + max(depths - 1.0, vec2f(0.0));
}

/// Its radiance and opacity on the way to a point. Billows only lower the top, so what is above it stays clear.
fn fog_to(point_from_eye: vec3f, sky: vec3f) -> vec4f {
    let line = sight_line(view, point_from_eye);
    let start = point_from_eye - line;
    let tops = vec2f(drawn_z(in_samples(start), light.fog_top_m), drawn_z(in_samples(point_from_eye), light.fog_top_m));
    let under = (tops - view.eye_z_m - vec2f(start.z, point_from_eye.z)) / light.fog_soft_m;
    let entry = saturate(-under.x / max(under.y - under.x, 1e-6));
    let crossing = start + line * entry;
    let per_m = 0.006 / light.fog_soft_m;
    let at = in_samples(crossing) * grid.cell_m * per_m - view.time_s * vec2f(4e-4, 2e-4);
    let pixel_m = pixel_size_m(view, abs(depth_of(view, crossing))) * sqrt(length(line) / max(abs(line.z), 1e-3));
    let level = rough_log2(pixel_m * per_m * 256.0 + 1e-6);
    let broad = textureSampleLevel(variation_map, repeating, at, max(level, 0.5)).y;
    let lee = textureSampleLevel(variation_map, repeating, at + 0.008 * light.sun_heading, max(level, 0.5)).y;
    let fine = textureSampleLevel(variation_map, repeating, 4.3 * at, level + 2.1).x;

    let depths = under - (1.0 - 0.65 * broad - 0.35 * fine);
    let columns = fog_column(depths);
    let density = select((columns.y - columns.x) / (depths.y - depths.x), saturate(depths.x), abs(depths.y - depths.x) < 0.01);
    let sunlit = max(light.to_sun.z, 0.0) * 0.55 + 0.1 + 0.2 * (broad - lee) + 0.05 * (fine - 0.5);
    let radiance = (0.85 * light.sky + light.sun * max(sunlit, 0.0)) * (0.6 + 0.4 / (1.0 + 0.3 * max(under.x, 0.0)));
    let opacity = 1.0 - exp(-0.55 * density * length(line) / light.fog_soft_m);
    return vec4f(through(haze_to(crossing + 1e-6 * line, sky), radiance), opacity);
}
