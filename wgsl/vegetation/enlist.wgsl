// Puts an instance on the lists of what is seen, what shades it, and what water mirrors.
#import lib/projection
#import vegetation/instance
#import vegetation/views
#import lighting/cast_shadows
#import lib/occlusion

var hi_z: texture_2d<u32>;
var<uniform> culling: Culling;
var instances: texture_storage_2d<rgba32uint, write>;
var<storage, read_write> lists: array<u32>;
var<storage, read_write> list_counts: array<atomic<u32>>;

/// An upright segment, and how far from it the thing reaches.
struct Capsule {
    low: vec3f,
    length_m: f32,
    radius_m: f32,
}

/// The fourth component is 1 for a point, and 0 for a direction.
fn to_planes(planes: array<vec4f, 4>, v: vec4f) -> vec4f {
    return vec4f(dot(planes[0], v), dot(planes[1], v), dot(planes[2], v), dot(planes[3], v));
}

/// How far the capsule reaches inside each side of a frustum.
fn depth_inside(planes: array<vec4f, 4>, body: Capsule) -> vec4f {
    return to_planes(planes, vec4f(body.low, 1.0)) + max(to_planes(planes, vec4f(0.0, 0.0, body.length_m, 0.0)), vec4f(0.0)) + body.radius_m;
}

/// Whether its image in the water's level is in a frustum, or so near that a ripple may bring it in.
fn is_mirrored(planes: array<vec4f, 4>, body: Capsule, distance_m: f32) -> bool {
    let low = vec3f(body.low.xy, -2.0 * batch.over_water_m - body.low.z - body.length_m);
    let image = Capsule(low, body.length_m, body.radius_m + batch.mirror_margin * (distance_m + body.length_m));
    return distance_m < batch.mirror_reach_m && all(depth_inside(planes, image) > vec4f(0.0));
}

fn is_hidden(body: Capsule) -> bool {
    let a = project(view, body.low);
    let b = project(view, body.low + vec3f(0.0, 0.0, body.length_m));
    let nearest = min(a.z, b.z) - body.radius_m;
    let ends = vec4f(a.xy / a.w, b.xy / b.w);
    let margin = max(ball_reach_px(view, ends.xy, body.radius_m, nearest), ball_reach_px(view, ends.zw, body.radius_m, nearest));
    let first = vec2i(clamp(min(ends.xy, ends.zw) - margin, vec2f(0.0), view.size_px - 1.0));
    let last = vec2i(clamp(max(ends.xy, ends.zw) + margin, vec2f(0.0), view.size_px - 1.0));
    let is_ahead = nearest > NEAR_M && culling.occludes != 0u;
    return is_ahead && is_occluded(hi_z, select(vec2i(0), first >> vec2u(2u), is_ahead), select(vec2i(0), last >> vec2u(2u), is_ahead), nearest);
}

/// One bit for each cascade in which the capsule's shadow may fall on something in view.
fn cascades_shaded(body: Capsule) -> u32 {
    let inside = depth_inside(culling.whole, body);
    let rate = to_planes(culling.whole, vec4f(-cascades.to_sun, 0.0));
    let crossing = -inside / select(rate, vec4f(1e-9), abs(rate) < vec4f(1e-9));
    let enters = select(vec4f(0.0), crossing, rate > vec4f(-1e-9));
    let leaves = select(crossing, vec4f(1e9), rate > vec4f(-1e-9));
    let start = max(max(max(enters.x, enters.y), max(enters.z, enters.w)), 0.0);
    let end = min(min(min(leaves.x, leaves.y), min(leaves.z, leaves.w)), batch.cast_length * max(body.length_m, body.radius_m));

    let middle = body.low + vec3f(0.0, 0.0, 0.5 * body.length_m);
    let room = 0.5 * body.length_m + body.radius_m;
    let nearest = distance_of(view, middle - cascades.to_sun * clamp(dot(middle, cascades.to_sun), start, max(start, end))) - room;
    let furthest = max(distance_of(view, middle - cascades.to_sun * start), distance_of(view, middle - cascades.to_sun * end)) + room;
#if BLENDS_CASCADES
    let wanted = (2u << cascade_at(furthest / BLEND_FROM)) - (1u << cascade_at(nearest));
#else
    let wanted = (2u << cascade_at(furthest)) - (1u << cascade_at(nearest));
#endif
    return select(0u, wanted & ((1u << cascades.count) - 1u), start <= end && nearest < batch.cast_reach_m);
}

fn is_in_window(window: vec4f, body: Capsule) -> bool {
    let a = in_cascade(window, body.low).xy;
    let b = in_cascade(window, body.low + vec3f(0.0, 0.0, body.length_m)).xy;
    let radius = body.radius_m * window.z;
    return all(max(a, b) + radius > vec2f(0.0)) && all(min(a, b) - radius < vec2f(cascades.side_px));
}

fn store_instance(index: u32, it: Instance) {
    let texel = instance_texel(textureDimensions(instances), index);
    textureStore(instances, texel, bitcast<vec4u>(vec4f(it.foot, it.scale)));
    textureStore(instances, texel + vec2u(1u, 0u), vec4u(it.turn, it.bend, it.looks, it.exposure));
    textureStore(instances, texel + vec2u(2u, 0u), vec4u(it.ground_slopes, bitcast<u32>(it.shadow_top_m), it.label, it.number));
}

fn append(list: u32, entry: u32) {
    lists[list_slot(list, atomicAdd(&list_counts[list], 1u), arrayLength(&lists))] = entry;
}

/// How far from a change of form a stand-in appears: as a share of the distance, and of the step between pictures.
const MESH_BAND = 0.08;
const VIEW_BAND = 0.12;

fn append_stand_in(list: u32, entry: u32, width: f32) {
    if width > 1.0 / 32.0 {
        append(list, entry | (u32(32.0 - 32.0 * min(width, 1.0)) << NARROWING_SHIFT));
    }
}

/// The widths of the stand-ins for the next turn and the next row of a plant's impostor.
fn next_view_widths(instance: Instance) -> vec2f {
    let half_m = 0.5 * batch.z_range_m.y;
    let eyeward = to_eye(view, instance.foot + vec3f(0.0, 0.0, half_m * instance.scale));
    let turn = unpack2x16snorm(instance.turn);
    let across = vec2f(dot(eyeward.xy, turn), dot(eyeward.xy, vec2f(-turn.y, turn.x)));
    let place = view_place(normalize(vec3f(across / (4.0 * unpack4x8unorm(instance.looks).w * batch.radius_m), eyeward.z / half_m)));
    return saturate(1.0 - (0.5 - abs(place - round(place))) / VIEW_BAND);
}

/// `index` is the instance's own, and below the batch's capacity. It is `beyond` times as far off as it is a mesh.
fn enlist(index: u32, instance: Instance, body: Capsule, beyond: f32, casts: bool) {
    let list = select(LIST_QUADS, LIST_MESHES, beyond < 1.0);
#if DISSOLVES
    let other_width = saturate(1.0 - abs(beyond - 1.0) / MESH_BAND);
#endif
    let is_seen = all(depth_inside(culling.seen, body) > vec4f(0.0)) && !is_hidden(body);
    var shaded = select(0u, cascades_shaded(body), casts);
    let mirrored = is_mirrored(culling.seen, body, distance_of(view, instance.foot));
    if is_seen || mirrored || shaded != 0u {
        store_instance(index, instance);
    }
    // Shadow maps and the reflection are coarser than the picture.
    let caster_beyond = beyond / batch.mesh_cast_share;
    let coarse_list = select(LIST_QUADS, LIST_MESHES, caster_beyond < 1.0);
    if mirrored {
        append(coarse_list + LIST_MIRRORED, index);
    }
    if is_seen {
        append(list, index);
#if DISSOLVES
        append_stand_in(list ^ 1u, index, other_width);
        let widths = next_view_widths(instance) * select(1.0, other_width, list == LIST_MESHES);
        append_stand_in(LIST_QUADS, index | NEXT_TURN, widths.x);
        append_stand_in(LIST_QUADS, index | NEXT_ROW, widths.y);
        append_stand_in(LIST_QUADS, index | NEXT_TURN | NEXT_ROW, min(widths.x, widths.y));
#endif
    }
    let casters = LIST_CASTING + coarse_list;
    for (; shaded != 0u; shaded &= shaded - 1u) {
        let cascade = firstTrailingBit(shaded);
        if is_in_window(cascades.windows[min(cascade, 4u)], body) {
            append(casters, index | (cascade << CASCADE_SHIFT));
#if DISSOLVES
            append_stand_in(casters ^ 1u, index | (cascade << CASCADE_SHIFT), saturate(1.0 - abs(caster_beyond - 1.0) / MESH_BAND));
#endif
        }
    }
}
