// The debug views. Each keeps the scene's alpha, which holds the shadow and marks the sky.
#import lib/fullscreen
#import lib/gbuffer
#if LAYERED
#import materials/coverage
#endif
#import post/facet
#import lib/srgb
#import lighting/atmosphere

var finished: texture_2d<f32>;

struct Seen {
    scene: vec4f,
    color: vec4f,
    surface: Surface,
    depth_m: f32,
    from_eye: vec3f,
    is_ground: bool,
}

fn seen_at(at: Fullscreen) -> Seen {
    let pixel = vec2i(at.pixel.xy);
    let scene = textureLoad(finished, pixel, 0);
    let surface = surface_at(pixel);
    let depth_m = depth_at_m(pixel);
    let is_ground = scene.a < 0.5 * (SUN_IN_ALPHA + NO_SURFACE) && surface.label <= u32(GROUND_LABELS);
    return Seen(scene, textureLoad(g_color, pixel, 0), surface, depth_m, unproject(view, at.pixel.xy, depth_m), is_ground);
}

/// Black where there is no surface.
fn as_data(seen: Seen, value: vec3f) -> vec4f {
    return vec4f(select(value, vec3f(0.0), seen.scene.a > 0.5 * (SUN_IN_ALPHA + NO_SURFACE)), seen.scene.a);
}

/// All but the ground stays as it was drawn.
fn on_ground(seen: Seen, value: vec3f) -> vec4f {
    return vec4f(select(seen.scene.rgb, value, seen.is_ground), seen.scene.a);
}

fn from_hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let ramps = saturate(abs(fract(hue + vec3f(1.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0);
    return value * mix(vec3f(1.0), ramps, saturation);
}

/// Each hue is a golden angle from the last. debug_views.py has the same formula.
fn label_color(label: u32) -> vec3f {
    return from_hsv(f32((label * 157u + 184u) & 255u) / 256.0, 0.6, 0.88 - 0.25 * f32(label / 6u % 3u));
}

/// Enough light and shade to show the shape under a colour code, wherever the sun is.
fn modelling(seen: Seen) -> f32 {
    return 0.7 + 0.3 * dot(seen.surface.normal, vec3f(-0.5, 0.3, 0.81));
}

/// Lines fade as their triangle shrinks towards their own width.
fn with_edges(fill: vec3f, facet: Facet, strength: f32) -> vec3f {
    let line = saturate(1.0 - facet.to_edge_px) * mix(0.55, 1.0, saturate(facet.width_px / 8.0));
    return mix(fill, vec3f(0.03, 0.05, 0.09), strength * line);
}

@fragment
fn show_lit(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    var surface = seen.surface;
    surface.sun = seen.scene.a / SUN_IN_ALPHA;
    surface.sky = light_at(place_of(seen.from_eye)).sky;
    let radiance = shade(vec4f(vec3f(0.17), 0.0), surface, to_eye(view, seen.from_eye));
    return on_ground(seen, to_display(hazed(radiance, seen.from_eye)));
}

@fragment
fn show_wireframe(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    return on_ground(seen, with_edges(vec3f(0.95 * modelling(seen)), facet_at(seen.from_eye, at.pixel.xy), 1.0));
}

/// Blue wants no split, and red is at the threshold. Magenta is past it, and held back by a budget.
@fragment
fn show_priority(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    let facet = facet_at(seen.from_eye, at.pixel.xy);
    let ratio = priority_of(facet);
    let hue = select(0.66 * (1.0 - ratio), 0.85, ratio > 1.0);
    return on_ground(seen, with_edges(from_hsv(hue, 0.75, modelling(seen)), facet, 0.4));
}

/// Red is the finest level, and the hue goes round once in twelve.
@fragment
fn show_level(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    let facet = facet_at(seen.from_eye, at.pixel.xy);
    return on_ground(seen, with_edges(from_hsv(f32(facet.splits_left) / 12.0, 0.7, modelling(seen)), facet, 0.4));
}

@fragment
fn show_color(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    return as_data(seen, srgb_of_linear(seen.color.rgb));
}

/// Its square root, since most ground has little.
@fragment
fn show_specular(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    return as_data(seen, vec3f(sqrt(seen.color.a)));
}

@fragment
fn show_normal(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    return as_data(seen, 0.5 + 0.5 * seen.surface.normal);
}

/// Red, green and blue are x, y and z across the terrain's box.
@fragment
fn show_position(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    let up = (view.eye_z_m + seen.from_eye.z - grid.z_range_m.x) / max(grid.z_range_m.y - grid.z_range_m.x, 1e-6);
    return as_data(seen, vec3f(place_of(seen.from_eye).at / vec2f(grid.last), up));
}

/// On a logarithmic scale, from white at about the nearest that the terrain's box comes to dark at its farthest.
@fragment
fn show_depth(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    let low = from_eye(view, grid.cell_m, vec2i(0), vec2f(0.0), grid.z_range_m.x);
    let high = from_eye(view, grid.cell_m, grid.last, vec2f(0.0), grid.z_range_m.y);
    let far_m = length(max(abs(low), abs(high)));
    let near_m = max(0.7 * length(max(max(low, -high), vec3f(0.0))), far_m / 30.0);
    let ease_m = far_m / 60.0;
    let share = log2((seen.depth_m + ease_m) / (near_m - ease_m)) / log2((far_m + ease_m) / (near_m - ease_m));
    return as_data(seen, vec3f(1.0 - 0.9 * saturate(share)));
}

@fragment
fn show_shadow(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    return as_data(seen, vec3f(seen.scene.a / SUN_IN_ALPHA));
}

@fragment
fn show_label(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    return as_data(seen, label_color(seen.surface.label));
}

/// The layers' label colours, mixed by their shares before any blending by height.
@fragment
fn show_coverage(at: Fullscreen) -> @location(0) vec4f {
    let seen = seen_at(at);
    var color = label_color(seen.surface.label);
#if LAYERED
    let coverage = coverage_at(surface_point(at.pixel.xy, seen.depth_m, place_of(seen.from_eye)));
    var mixed = vec3f(0.0);
    for (var layer = 0u; layer < u32(GROUND_LABELS); layer++) {
        mixed += share_of(coverage, layer) * label_color(layer + 1u);
    }
    color = select(color, mixed, seen.is_ground);
#endif
    return as_data(seen, color);
}
