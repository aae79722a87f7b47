// Keeps the built-in layers from looking ruled: moves their borders and varies their colour, by noise and by
// the shape of the ground. Gullies are green and hold snow; ridges are dry and bare.
#import materials/spot

var variation_map: texture_2d<f32>;
var relief_map: texture_2d<f32>;

struct Tints {
    grass: vec3f,
    soil: vec3f,
    rock: vec3f,
}

var<private> tints: Tints;

/// Four noises from -1 to 1, that repeat every `period_m`.
fn variation(spot: Spot, period_m: f32, turn: vec2f) -> vec4f {
    let axes = mat2x2f(turn.x, turn.y, -turn.y, turn.x) * (1.0 / period_m);
    let at = Footprint(axes * (spot.at * grid.cell_m), axes * spot.dx.xy, axes * spot.dy.xy);
    return 2.0 * sample_layer(variation_map, at) - 1.0;
}

/// Beds of rock, from -1 to 1. Those thinner than a few pixels fade out.
fn strata(z: f32, pixel_m: f32) -> f32 {
    let thickness = vec4f(211.0, 83.0, 29.0, 11.3);
    let waves = abs(fract(z / thickness) - 0.5) * 4.0 - 1.0;
    return dot(waves * saturate(thickness / (4.0 * pixel_m) - 0.5), vec4f(0.35, 0.3, 0.25, 0.2));
}

/// Returns the place in the rules' table, moved, and works out the tints.
fn vary_rules(spot: Spot, place: vec2f) -> vec2f {
    let period_m = 420.0 * max(max(grid.cell_m.x, grid.cell_m.y), 4.0);
    let broad = variation(spot, period_m, vec2f(0.8, 0.6));
    let fine = variation(spot, period_m / 13.7, vec2f(0.28, -0.96));
    let hollow = 2.0 * textureSampleLevel(relief_map, clamping, relief_uv(spot.at), 0.0).yz - 1.0;
    let northward = spot.normal.y;

    let damp = saturate(0.62 + 0.35 * broad.x + 0.2 * fine.x + 0.4 * hollow.y + 0.25 * hollow.x + 0.25 * northward - 0.75 * place.y);
    let dry_to_green = mix(vec3f(1.75, 1.22, 1.15), vec3f(0.95, 1.0, 0.85), smoothstep(0.0, 0.5, damp));
    tints.grass = mix(dry_to_green, vec3f(0.46, 0.62, 0.6), smoothstep(0.5, 1.0, damp)) * (1.0 + 0.2 * fine.y);
    tints.soil = mix(vec3f(1.12, 1.05, 0.98), vec3f(0.95, 1.12, 1.45), saturate(1.4 * place.y + 0.4 * broad.y - 0.2)) * (1.0 + 0.18 * fine.y);
    let z = view.eye_z_m + spot.from_eye.z + 35.0 * broad.w + 5.0 * fine.w;
    let beds = strata(z, abs(spot.dx.z) + abs(spot.dy.z) + 1e-3);
    let warmth = saturate(0.45 + 0.45 * beds + 0.4 * broad.y - 0.35 * place.y);
    tints.rock = mix(vec3f(0.78, 0.82, 0.9), vec3f(1.42, 1.16, 0.94), warmth) * (1.0 + 0.25 * fine.y + 0.12 * beds - 0.3 * hollow.x);

    let steeper = (0.045 * fine.z + 0.03 * broad.z - 0.07 * hollow.x) * saturate(8.0 * place.x);
    let higher = (0.05 * broad.w + 0.02 * fine.w + 0.07 * hollow.x + 0.03 * hollow.y + 0.06 * northward) * saturate(0.2 + 3.0 * place.y);
    return place + vec2f(steeper, higher);
}

fn natural_tint(layer: u32) -> vec3f {
    return select(select(tints.soil, tints.grass, layer == 0u), select(vec3f(1.0), tints.rock, layer == 3u), layer > 2u);
}
