// The shadows that plants and props cast: from maps near the camera, and from the canopy's thickness beyond.
#import lib/surface
#import shared/grid
#import shared/samplers

var<uniform> view: View;
var<uniform> cascades: Cascades;
var cascade_maps: texture_depth_2d;
var comparing: sampler_comparison;
var canopy_map: texture_2d<f32>;

const CASCADE_REACHES_M = vec4f(16.0, 48.0, 144.0, 432.0);  // and the last one's is 1296

fn cascade_at(distance_m: f32) -> u32 {
    return dot(vec4u(vec4f(distance_m) > CASCADE_REACHES_M), vec4u(1u));
}

/// The texel within the cascade's cell, and a depth from 0 to 1 that grows towards the sun.
fn in_cascade(window: vec4f, point_from_eye: vec3f) -> vec3f {
    let across = vec2f(dot(point_from_eye, cascades.sun_across), dot(point_from_eye, cascades.sun_down));
    let sunward = dot(point_from_eye, cascades.to_sun) / (2.0 * window.w + 500.0);
    return vec3f(window.xy + across * window.z, clamp(0.5 + 0.5 * sunward, 1e-6, 1.0));
}

/// The share of the sun that cut-outs leave. The point is first moved `lift` texels clear of its own surface.
fn sun_past_cutouts(point_from_eye: vec3f, lift: vec3f) -> f32 {
    let cascade = cascade_at(length(point_from_eye));
    let window = cascades.windows[cascade];
    let at = in_cascade(window, point_from_eye + lift / window.z);
    let uv = vec2f((at.x / cascades.side_px + f32(cascade)) / cascades.cells, at.y / cascades.side_px);
    let clear = textureSampleCompareLevel(cascade_maps, comparing, uv, at.z);
    return mix(1.0, clear, f32(cascade < cascades.count) * saturate(8.0 - 8.0 * length(point_from_eye) / window.w + f32(cascade + 1u < cascades.count)));
}

/// How many crowns a vertical line meets on average, on the sunward side of a place.
fn crowns_over(point_from_eye: vec3f) -> f32 {
    let sunward_m = cascades.to_sun.xy * (0.5 * cascades.woods_height_m);
    let at = vec2f(view.eye_sample) + (point_from_eye.xy + view.eye_rest_m.xy + sunward_m) / grid.cell_m;
    let crowns = 4.0 * textureSampleLevel(canopy_map, clamping, map_uv(at), 0.0).a;
    return crowns * saturate(4.0 - 4.0 * length(point_from_eye) / cascades.woods_end_m);
}

/// The shares of the sun and of the sky that pass that many crowns. Near the eye the maps shade the sun instead.
fn light_under(crowns: f32, distance_m: f32, ground_normal: vec3f) -> vec2f {
    let level = length(cascades.to_sun.xy);
    let outline = max(cascades.to_sun.z, level * cascades.woods_side_share);
    let slant = outline * ground_normal.z / max(dot(ground_normal, cascades.to_sun), 0.05);
    let far = saturate(5.0 * distance_m / cascades.woods_cast_m - 3.5) * f32(cascades.count > 0u);
    let depth = crowns * vec2f(slant * far, 0.8);
    return 1.0 / (1.0 + depth * (1.0 + vec2f(0.7, 0.0) * depth));
}

fn shaded_by_cutouts(unshaded: Surface, point_from_eye: vec3f) -> Surface {
    var surface = unshaded;
    let is_cutout = surface.label >= cascades.first_label;
    let sunny_side = surface.normal * select(-1.0, 1.0, dot(surface.normal, cascades.to_sun) > 0.0);
    surface.sun *= sun_past_cutouts(point_from_eye, select(vec3f(0.0), 1.2 * sunny_side + cascades.to_sun, is_cutout));
#if WOODS
    let crowns = select(crowns_over(point_from_eye), 0.0, is_cutout);
    let shares = light_under(crowns, length(point_from_eye), surface.normal);
    surface.sun *= shares.x;
    surface.sky *= shares.y;
#endif
    return surface;
}
