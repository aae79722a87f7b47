// What the shaders that draw cut-outs share. Under CASTING they draw into the shadow maps, and under MIRRORED
// for the eye's image in the water.
#import lib/projection
#import vegetation/instance
#import lighting/cast_shadows
#import terrain/maps

var instances: texture_2d<u32>;
var<storage> lists: array<u32>;
var<storage> list_counts: array<u32>;
var<uniform> finish: Finish;
var cutout_image: texture_2d<f32>;  // a card's has the square root of its colour
var cutout_clamping: sampler;
var cutout_wrapping: sampler;
var cutout_nearest: sampler;  // for shadows, which are filtered when they are read

/// Most cards are seen at a slant, and the level that suits their short side would turn blades into blots.
/// A supersampled picture has a finer level already, and a finer one still would shimmer.
#if MAGNIFIED
const SHARPER = 0.0;
#else
const SHARPER = -1.0;
#endif

struct Copy {
    instance: Instance,
    cascade: u32,
    width: f32,  // under 1 for a stand-in
    next: vec2f,  // 1 where a stand-in shows the next turn, or the next row
    foot: vec3f,
    scales: vec3f,  // 0 for the spare quads of the last group
    turn: vec2f,
    bend: vec2f,
    tint: vec3f,
}

fn load_instance(index: u32) -> Instance {
    let texel = instance_texel(textureDimensions(instances), index);
    let place = bitcast<vec4f>(textureLoad(instances, texel, 0));
    let pose = textureLoad(instances, texel + vec2u(1u, 0u), 0);
    let rest = textureLoad(instances, texel + vec2u(2u, 0u), 0);
    return Instance(place.xyz, place.w, pose.x, pose.y, pose.z, pose.w, rest.x, bitcast<f32>(rest.y), rest.z, rest.w);
}

fn copy_at(seen_list: u32, slot: u32) -> Copy {
#if CASTING
    let list = seen_list + LIST_CASTING;
#else
#if MIRRORED
    let list = seen_list + LIST_MIRRORED;
#else
    let list = seen_list;
#endif
#endif
    let entry = lists[list_slot(list, min(slot, list_counts[list] - 1u), arrayLength(&lists))];
    var copy: Copy;
    copy.instance = load_instance(entry & ((1u << NARROWING_SHIFT) - 1u));
    copy.next = vec2f(vec2u(entry) & vec2u(NEXT_TURN, NEXT_ROW)) / vec2f(vec2u(NEXT_TURN, NEXT_ROW));
    copy.width = 1.0 - f32((entry >> NARROWING_SHIFT) & 31u) / 32.0;
    copy.cascade = entry >> CASCADE_SHIFT;
    copy.foot = copy.instance.foot;
    copy.turn = unpack2x16snorm(copy.instance.turn);
    copy.scales = vec3f(select(0.0, copy.instance.scale, slot < list_counts[list]));
    copy.tint = vec3f(1.0);
#if !PROP
    let looks = unpack4x8unorm(copy.instance.looks);
    copy.scales *= vec3f(4.0 * looks.ww, 1.0);
    copy.tint = 2.0 * looks.rgb;
    copy.bend = unpack2x16float(copy.instance.bend);
#if CASTING
    copy.scales *= saturate(4.0 - 4.0 * distance_of(view, copy.foot) / batch.cast_reach_m);
#endif
#endif
#if MIRRORED
    copy.scales *= saturate(4.0 - 4.0 * distance_of(view, copy.foot) / batch.mirror_reach_m);
    copy.foot.z += 2.0 * batch.over_water_m;
#endif
    return copy;
}

fn turned(turn: vec2f, v: vec3f) -> vec3f {
    return vec3f(turn * v.x + vec2f(-turn.y, turn.x) * v.y, v.z);
}

/// A prop's pitch and roll, which come before its turn.
fn tilted(copy: Copy, v: vec3f) -> vec3f {
#if PROP
    let q = vec4f(unpack2x16snorm(copy.instance.bend), unpack2x16snorm(copy.instance.ground_slopes));
    return v + cross(q.xyz, cross(q.xyz, v) + q.w * v) * (2.0 / dot(q, q));
#else
    return v;
#endif
}

/// From the eye to a point of the model. A plant's top bends the most.
fn placed_point(copy: Copy, point: vec3f) -> vec3f {
    let lean = copy.bend * (copy.scales.z * point.z * saturate(point.z / max(batch.z_range_m.y, 1e-9)));
    return copy.foot + turned(copy.turn, tilted(copy, point * copy.scales * vec3f(copy.width, copy.width, 1.0))) + vec3f(lean, 0.0);
}

/// Whether a quad of that height and `area`, as a share of its image's, costs more than the `triangle` round its
/// picture. A rasteriser works in blocks of pixels, and a small quad's two triangles each touch most of them.
fn is_one_triangle(copy: Copy, height_m: f32, triangle: vec4f, area: f32) -> bool {
#if CASTING
    let height_px = height_m * cascades.windows[copy.cascade].z;
#else
    let height_px = height_m / pixel_size_m(view, distance_of(view, copy.foot));
#endif
    return height_px * max(0.5 * (triangle.y - triangle.x) * (1.0 - triangle.w) / area - 1.0, 0.3) < 16.0;
}

/// The last two of a quad's vertices are both the apex.
fn triangle_uv(triangle: vec4f, vertex: u32) -> vec2f {
    return select(vec2f(select(triangle.x, triangle.y, (vertex & 1u) != 0u), 1.0), triangle.zw, (vertex & 2u) != 0u);
}

fn is_outside(uv: vec2f) -> bool {
    return max(abs(uv.x - 0.5), abs(uv.y - 0.5)) > 0.5;
}

fn ground_normal_of(copy: Copy) -> vec3f {
    return normalize(vec3f(-unpack2x16float(copy.instance.ground_slopes), 1.0));
}

/// The sun and the sky that reach a plant at that height, past the terrain and the woods round it.
fn exposure_at(copy: Copy, height_m: f32) -> vec2f {
    let stored = unpack4x8unorm(copy.instance.exposure);
    let sun = sun_above(GroundLight(stored.x, stored.y, copy.instance.shadow_top_m), height_m);
    let below_tops = saturate(1.0 - height_m / max(cascades.woods_height_m, 1e-3));
    let crowns = 4.0 * stored.z * below_tops * below_tops;
#if MIRRORED
    // A reflection reads no shadow maps, so the woods' mean shade stands for them.
    let far = f32(cascades.woods_cast_m < 1e29);
#else
    let far = far_share(distance_of(view, copy.foot));
#endif
    return vec2f(sun, stored.y) * light_under(crowns, far, ground_normal_of(copy));
}

#if CASTING
struct Cast {
    @builtin(position) clip: vec4f,
    @location(0) uv_alpha_across: vec4f,  // the last runs from 0 to 1 over the cascade's cell
    @location(1) @interpolate(flat) atlas_cell: vec2f,
}

/// A surface that the sun grazes would shade itself.
fn grazing_bias(normal: vec3f) -> f32 {
    return 1.0 / max(abs(dot(normal, cascades.to_sun)), 0.2) - 1.0;
}

/// The caster is moved `bias` texels away from the sun.
fn cast_corner(copy: Copy, point_from_eye: vec3f, uv: vec2f, alpha: f32, bias: f32) -> Cast {
    let window = cascades.windows[copy.cascade];
    let at = in_cascade(window, point_from_eye - cascades.to_sun * (bias / window.z));
    let share = at.xy / cascades.side_px;
    let clip = vec2f(2.0 * (share.x + f32(copy.cascade)) / cascades.cells - 1.0, 1.0 - 2.0 * share.y);
    return Cast(vec4f(clip, at.z, 1.0), vec4f(uv, alpha, share.x), vec2f(0.0));
}

fn casts_nothing(at: Cast, image: texture_2d<f32>, uv: vec2f, cutoff: f32) -> bool {
    let v = at.uv_alpha_across;
    return textureSample(image, cutout_nearest, uv).a * v.z < cutoff || abs(v.w - 0.5) > 0.5;
}
#endif

struct Covered {
    @location(0) root_color: u32,
    @location(1) surface: vec2u,
    @location(2) view_depth: u32,
#if GEOMETRY
    @location(3) geometry: vec2u,  // the instance's number, and its own normal
#endif
#if LOG_DEPTH
    @builtin(frag_depth) z: f32,
#endif
}

/// The surface is `relief_m` nearer than the triangle. The depth must come from a varying: on DX12, the
/// fourth component of a fragment's position is not its reciprocal.
fn covered(depth_m: f32, root_color: vec3f, words: vec2u, relief_m: f32) -> Covered {
    var out: Covered;
    out.root_color = pack_root_color(root_color);
    out.surface = words;
#if GEOMETRY
    out.geometry = vec2u(0u, words.x);
#endif
    out.view_depth = bitcast<u32>(max(depth_m - relief_m, NEAR_M)) | 1u;
#if LOG_DEPTH
    out.z = log_depth(depth_m);
#endif
    return out;
}
