// The shadows that plants and props cast: from maps near the camera, and from the canopy's thickness beyond.
#import lib/surface
#import terrain/grid
#import lib/samplers

var<uniform> cascades: Cascades;
var cascade_maps: texture_depth_2d;
var comparing: sampler_comparison;
var canopy_map: texture_2d<f32>;

const CASCADE_REACHES_M = vec4f(16.0, 48.0, 144.0, 432.0);  // and the last one's is 1296

fn cascade_at(distance_m: f32) -> u32 {
    return dot(vec4u(vec4f(distance_m) > CASCADE_REACHES_M), vec4u(1u));
}

/// Software takes longer to index a uniform by a variable.
fn cascade_window(cascade: u32) -> vec4f {
    let near = select(cascades.windows[0].xyz, cascades.windows[1].xyz, cascade == 1u);
    let far = select(cascades.windows[2].xyz, cascades.windows[3].xyz, cascade == 3u);
    let scale = select(select(1.0, 3.0, (cascade & 1u) != 0u) * select(1.0, 9.0, cascade >= 2u), 81.0, cascade > 3u);
    let window = select(select(near, far, cascade >= 2u), cascades.windows[4].xyz, cascade > 3u);
    return vec4f(window, CASCADE_REACHES_M.x * scale);
}

/// The texel within the cascade's cell, and a depth from 0 to 1 that grows towards the sun.
fn in_cascade(window: vec4f, point_from_eye: vec3f) -> vec3f {
    let across = vec2f(dot(point_from_eye, cascades.sun_across), dot(point_from_eye, cascades.sun_down));
#if ORTHOGRAPHIC
    let sunward = dot(point_from_eye, cascades.to_sun) / (view.far_m + 4.0 * view.range_m);
#else
    let sunward = dot(point_from_eye, cascades.to_sun) / (2.0 * window.w + 500.0);
#endif
    return vec3f(window.xy + across * window.z, clamp(0.5 + 0.5 * sunward, 1e-6, 1.0));
}

fn sun_in_cascade(cascade: u32, point_from_eye: vec3f, lift: vec3f) -> f32 {
    let window = cascade_window(cascade);
    let at = in_cascade(window, point_from_eye + lift / window.z);
    let uv = vec2f((at.x / cascades.side_px + f32(cascade)) / cascades.cells, at.y / cascades.side_px);
    let clear = textureSampleCompareLevel(cascade_maps, comparing, uv, at.z);
    return mix(1.0, clear, f32(cascade < cascades.count) * saturate(8.0 - 8.0 * distance_of(view, point_from_eye) / window.w + f32(cascade + 1u < cascades.count)));
}

/// Under BLENDS_CASCADES, a map gives way to the next from this share of its reach on.
const BLEND_FROM = 0.75;

/// The share of the sun that cut-outs leave. The point is first moved `lift` texels clear of its own surface.
fn sun_past_cutouts(point_from_eye: vec3f, lift: vec3f) -> f32 {
    let distance_m = distance_of(view, point_from_eye);
    let cascade = cascade_at(distance_m);
    var sun = sun_in_cascade(cascade, point_from_eye, lift);
#if BLENDS_CASCADES
    let next = f32(cascade + 1u < cascades.count) * smoothstep(BLEND_FROM, 1.0, distance_m / cascade_window(cascade).w);
    sun = mix(sun, sun_in_cascade(cascade + 1u, point_from_eye, lift), next);
#endif
    return sun;
}

/// The canopy on the sunward side of a place: its colour, and how many crowns a vertical line meets on average.
fn canopy_over(point_from_eye: vec3f) -> vec4f {
    let sunward_m = cascades.to_sun.xy * (0.4 * cascades.woods_height_m);
    let at = in_samples(point_from_eye + vec3f(sunward_m, 0.0));
    let stored = textureSampleLevel(canopy_map, clamping, map_uv(at), 0.0);
    let crowns = 4.0 * stored.a * saturate(4.0 - 4.0 * distance_of(view, point_from_eye) / cascades.woods_end_m);
    return vec4f(stored.rgb / (8.0 * stored.a + 0.02), crowns);
}

/// How much of the trees' shadows the maps leave to the canopy.
fn far_share(distance_m: f32) -> f32 {
    return saturate(5.0 * distance_m / cascades.woods_cast_m - 3.5);
}

/// How many more crowns a slanting line meets than a vertical one.
fn slant(direction: vec3f, ground_normal: vec3f) -> f32 {
    let outline = max(direction.z, length(direction.xy) * cascades.woods_side_share);
    return outline * max(ground_normal.z, 0.0) / max(dot(ground_normal, direction), 0.05);
}

/// The shares of the sun and of the sky that pass that many crowns.
fn light_under(crowns: f32, far: f32, ground_normal: vec3f) -> vec2f {
    let depth = crowns * vec2f(slant(cascades.to_sun, ground_normal) * far, 0.2);
    return 1.0 / (1.0 + depth * (1.0 + vec2f(0.7, 0.0) * depth));
}

/// Of the sun that is hidden, this much comes through or round the leaves.
const LEAF_GLOW = vec2f(0.05, 0.09);  // onto solids, and onto other leaves

/// A leaf takes the sky's light on both sides. The lighting squares this.
const LEAF_SKY = 1.3;

fn overhung(color: vec4f, surface: Surface, point_from_eye: vec3f, is_cutout: bool) -> Overhung {
    var out = Overhung(color, surface, surface.sun);
    let distance_m = distance_of(view, point_from_eye);
#if REFLECTED
    // A reflection reads no shadow maps, and shows only the nearest plants.
    let far = f32(cascades.woods_cast_m < 1e29);
    out.visible_sun *= 1.0 - 0.35 * far * f32(surface.kind == KIND_FOLIAGE);  // a crown shades itself
    let thinned = saturate(distance_m / (12.0 * cascades.woods_height_m) - 1.0);
#else
    let sunny_side = surface.normal * select(-1.0, 1.0, dot(surface.normal, cascades.to_sun) > 0.0);
    out.visible_sun *= sun_past_cutouts(point_from_eye, select(vec3f(0.0), 1.2 * sunny_side + cascades.to_sun, is_cutout));
    let far = far_share(distance_m);
    let thinned = saturate(1.0 - 1.2 * cascades.woods_dense_m / distance_m);
#endif
#if WOODS
    if !is_cutout {
        let canopy = canopy_over(point_from_eye);
        let crowns = canopy.a;
        let shares = light_under(crowns, far, surface.normal);
        let hidden = 1.0 - 1.0 / (1.0 + 3.0 * thinned * crowns * slant(to_eye(view, point_from_eye), surface.normal));
        // Under distant trees, saplings and brush that are too small to draw hide some of the ground too.
        let brush = saturate(1.5 * crowns) * 0.6 * saturate(distance_m / (25.0 * cascades.woods_height_m));
        out.color = mix(color, vec4f(canopy.rgb, 0.0), max(hidden, brush));
        out.visible_sun *= mix(shares.x, 1.0, 0.4 * hidden);
        out.surface.sky *= mix(shares.y, 1.0, 0.5 * hidden);
    }
#endif
    out.surface.sky *= select(1.0, LEAF_SKY, surface.kind == KIND_FOLIAGE);
    out.surface.sun = mix(out.visible_sun, surface.sun, select(LEAF_GLOW.x, LEAF_GLOW.y, surface.kind == KIND_FOLIAGE));
    return out;
}
