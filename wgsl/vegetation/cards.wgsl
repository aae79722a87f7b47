// Draws plants that are one leaning quad each, or two upright ones that cross. All but the texture is worked out at the corners.
#import vegetation/drawn

fn card_at(slot: u32) -> Copy {
    var copy = copy_at(LIST_QUADS, slot);
#if CROSSING
    copy.turn = vec2f(-copy.turn.y, copy.turn.x);
#endif
    return copy;
}

/// The bottom edge is a little under the ground, and follows its slope unless the card is upright.
fn card_point(copy: Copy, uv: vec2f) -> vec3f {
    let across = (2.0 * uv.x - 1.0) * batch.radius_m;
#if UPRIGHT
    let rise = 0.0;
#else
    let rise = dot(unpack2x16float(copy.instance.ground_slopes), copy.turn);
#endif
    let lift = clamp(rise, -0.8, 0.8) * across * copy.scales.x - 0.02 * batch.z_range_m.y * copy.scales.z;
    let up = (1.0 - uv.y) * batch.z_range_m.y * copy.scales.z;
    return copy.foot + vec3f(copy.turn * (across * copy.scales.x) + copy.bend * up, up + lift);
}

fn card_uv(copy: Copy, vertex: u32) -> vec2f {
    let is_top = (vertex & 2u) != 0u;
    let ends = select(finish.outline.xy, finish.outline.zw, is_top);
    let uv = vec2f(select(ends.x, ends.y, (vertex & 1u) != 0u), select(1.0, finish.outline_top, is_top));
    let area = dot(finish.outline, vec4f(-0.5, 0.5, -0.5, 0.5)) * (1.0 - finish.outline_top);
    let size_m = max(batch.z_range_m.y * copy.scales.z, batch.radius_m * copy.scales.x);
    return select(uv, triangle_uv(finish.triangle, vertex), is_one_triangle(copy, size_m, finish.triangle, area));
}

fn card_normal(copy: Copy) -> vec3f {
    return normalize(cross(vec3f(copy.turn, 0.0), vec3f(copy.bend, 1.0)));
}

#if CASTING
@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) group: u32) -> Cast {
    let copy = card_at(group * QUADS_A_GROUP + (vertex >> 2u));
    let uv = card_uv(copy, vertex);
    return cast_corner(copy, card_point(copy, uv), uv, 1.0, grazing_bias(card_normal(copy)));
}

@fragment
fn main(at: Cast) {
    if casts_nothing(at, cutout_image, at.uv_alpha_across.xy, 0.5) || is_outside(at.uv_alpha_across.xy) {
        discard;
    }
}
#else
struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv_depth: vec3f,
    @location(1) @interpolate(flat) surface: vec2u,
    @location(2) @interpolate(flat) root_tint: vec3f,
#if GEOMETRY
    @location(3) @interpolate(flat) geometry: vec2u,
#endif
#if BLENDS
    @location(4) @interpolate(flat) root_ground: vec4f,  // and its share
#endif
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) group: u32) -> Corner {
    let copy = card_at(group * QUADS_A_GROUP + (vertex >> 2u));
    // A tuft is lit mostly as the ground is, or a meadow would glitter.
    let facing = card_normal(copy);
    let normal = normalize(ground_normal_of(copy) + facing * select(0.4, -0.4, dot(facing, to_eye(view, copy.foot)) < 0.0));
    var reaching = exposure_at(copy, 0.6 * batch.z_range_m.y * copy.scales.z);
#if BLENDS
    let blend = unpack4x8unorm(copy.instance.exposure).w;
    reaching.y /= mix(1.0, LEAF_SKY, blend);
#endif
    let label = copy.instance.label;
    let words = pack_surface(Surface(normal, label & 0xffffu, reaching.x, reaching.y, KIND_FOLIAGE));
    let uv = card_uv(copy, vertex);
    let point = card_point(copy, uv);
    var out: Corner;
    out.clip = clip_position(view, point);
    out.uv_depth = vec3f(uv, depth_of(view, point));
    out.surface = words;
    out.root_tint = sqrt(copy.tint);
#if BLENDS
    let ground = vec3f((vec3u(label) >> vec3u(16u, 21u, 27u)) & vec3u(31u, 63u, 31u)) / vec3f(31.0, 63.0, 31.0);
    out.root_ground = vec4f(ground, blend);
#endif
#if GEOMETRY
    let plane = cross(card_point(copy, vec2f(1.0, 1.0)) - card_point(copy, vec2f(0.0, 1.0)), card_point(copy, vec2f(0.0, 0.0)) - card_point(copy, vec2f(0.0, 1.0)));
    let front = plane * select(1.0, -1.0, dot(plane, to_eye(view, copy.foot)) < 0.0);
    out.geometry = vec2u(copy.instance.number, pack_surface(Surface(front, 0u, 0.0, 0.0, KIND_FOLIAGE)).x);
#endif
    return out;
}

#if UNBLENDED
struct Unblended {
    @location(0) color: vec4f,
#if LOG_DEPTH
    @builtin(frag_depth) z: f32,
#endif
}

/// Gives the G-buffer a tuft's own colour, once the blended one has been lit.
@fragment
fn main(at: Corner) -> Unblended {
    let texel = textureSampleBias(cutout_image, cutout_clamping, at.uv_depth.xy, SHARPER);
    if texel.a < 0.5 || is_outside(at.uv_depth.xy) {
        discard;
    }
    var out: Unblended;
    out.color = vec4f(unpack_root_color(pack_root_color(texel.rgb * at.root_tint)), CUTOUT_SPECULAR);
#if LOG_DEPTH
    out.z = log_depth(at.uv_depth.z);
#endif
    return out;
}
#else
@fragment
fn main(at: Corner) -> Covered {
    let texel = textureSampleBias(cutout_image, cutout_clamping, at.uv_depth.xy, SHARPER);
    if texel.a < 0.5 || is_outside(at.uv_depth.xy) {
        discard;
    }
    var root_color = texel.rgb * at.root_tint;
#if BLENDS
    root_color = mix(root_color, at.root_ground.rgb, at.root_ground.a);
#endif
    var out = covered(at.uv_depth.z, root_color, at.surface, 0.0);
#if GEOMETRY
    out.geometry = at.geometry;
#endif
    return out;
}
#endif
#endif
