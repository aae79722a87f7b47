// Keeps the built-in layers from looking ruled: moves their borders and varies their colour, by noise and by
// the shape of the ground. Gullies are green and hold snow; ridges are dry and bare.
#import lib/variation
#import materials/point

var relief_map: texture_2d<f32>;

struct Tints {
    grass: vec3f,
    soil: vec3f,
    rock: vec3f,
}

// Found along with the coverage.
var<private> tints: Tints;
var<private> wander: vec2f;  // noise
var<private> warps: array<vec2f, 3>;  // smooth shifts, in repeats, for a fine, a middling and a broad texture

/// Four noises from -1 to 1, that repeat every `period_m`.
fn variation(point: SurfacePoint, period_m: f32, turn: vec2f) -> vec4f {
    let axes = mat2x2f(turn.x, turn.y, -turn.y, turn.x) * (1.0 / period_m);
    let at = Footprint(axes * (point.at * grid.cell_m), axes * point.dx.xy, axes * point.dy.xy);
    return 2.0 * sample_layer(variation_map, at) - 1.0;
}

/// Beds of rock, from -1 to 1. Those thinner than a few pixels fade out.
fn strata(z: f32, pixel_m: f32) -> f32 {
    let thickness = vec4f(311.0, 123.0, 47.0, 17.3);
    let waves = abs(fract(z / thickness) - 0.5) * 4.0 - 1.0;
    return dot(waves * saturate(thickness / (4.0 * pixel_m) - 0.5), vec4f(0.4, 0.35, 0.25, 0.15));
}

/// Returns the place in the rules' table, moved.
fn vary_rules(point: SurfacePoint, place: vec2f) -> vec2f {
    let period_m = 640.0 * max(max(grid.cell_m.x, grid.cell_m.y), 3.0);
    let broad = variation(point, period_m, vec2f(0.8, 0.6));
    let middle = variation(point, period_m / 11.3, vec2f(0.28, -0.96));
    let fine = variation(point, clamp(period_m / 131.0, 20.0, 140.0), vec2f(-0.6, 0.8));
    let hollow = 2.0 * textureSampleLevel(relief_map, clamping, relief_uv(point.at), 0.0).yz - 1.0;
    let northward = point.normal.y;
    wander = 0.6 * (fine.xw + middle.xw);
    warps = array(0.02 * fine.zw + 0.3 * middle.zw, 0.02 * middle.zw + 0.15 * broad.zw, 0.025 * broad.zw);

    let alpine = layers.alpine;
    let damp = saturate(
        0.34 + 0.28 * alpine + 0.2 * broad.x + 0.16 * middle.x + 0.1 * fine.x + 0.4 * hollow.y + 0.3 * hollow.x
            + 0.25 * northward - (0.2 + 0.5 * alpine) * place.y
    );
    let dry_to_green = mix(vec3f(1.7, 1.14, 1.45), vec3f(1.0, 0.88, 0.95), smoothstep(0.0, 0.5, damp));
    tints.grass = mix(dry_to_green, vec3f(0.42, 0.48, 0.62), smoothstep(0.45, 0.95, damp)) * (1.0 + 0.1 * (middle.y + fine.y));
    let grey = saturate(alpine * (0.2 + 1.2 * place.y) + 0.3 * broad.y);
    tints.soil = mix(vec3f(1.1, 1.02, 0.95), vec3f(0.82, 1.0, 1.35), grey) * (1.0 + 0.12 * (middle.y + fine.y));
    let height_m = mix(layers.elevation_m.x, layers.elevation_m.y, place.y);
    let beds = strata(height_m + (15.0 + 60.0 * alpine) * broad.w + 5.0 * middle.w, abs(point.dx.z) + abs(point.dy.z) + 1e-3);
    let warmth = saturate(0.62 - 0.5 * alpine + (0.5 - 0.35 * alpine) * beds + 0.2 * broad.y + 0.08 * middle.x);
    tints.rock = mix(vec3f(0.62, 0.67, 0.7), vec3f(1.42, 0.92, 0.58), warmth) * (1.0 + 0.16 * middle.y + 0.1 * fine.y + 0.1 * beds - 0.35 * hollow.x);

    let steeper = (0.03 * fine.z + 0.04 * middle.z + 0.03 * broad.z - 0.09 * hollow.x) * saturate(8.0 * place.x);
    let higher = 0.05 * broad.w + 0.025 * middle.w + 0.012 * fine.w + 0.09 * hollow.x + 0.03 * hollow.y + 0.06 * northward;
    // The table's lowest row has the sand, which lies along the water too.
    let ashore = saturate(height_m - layers.shore_m - 0.2 + 0.7 * middle.z + 0.4 * fine.z);
    return vec2f(place.x + steeper, (place.y + higher * saturate(0.25 + 3.0 * place.y)) * ashore);
}

fn natural_tint(layer: u32) -> vec3f {
    return select(select(tints.soil, tints.grass, layer == 0u), select(vec3f(1.0), tints.rock, layer == 3u), layer > 2u);
}
