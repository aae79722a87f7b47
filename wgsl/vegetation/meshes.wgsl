// Draws one part of a mesh, for every copy on a list.
#import vegetation/drawn
#import vegetation/vertex
#import terrain/heights

#if CASTING
@vertex
fn corner(vertex: Vertex, @builtin(instance_index) slot: u32) -> Cast {
    let copy = copy_at(LIST_MESHES, slot);
    let follows_crown = finish.back_sign > 0.0 && finish.cutoff > 0.0;
    let bias = select(grazing_bias(turned(copy.turn, tilted(copy, vertex.normal))), 0.0, follows_crown);
    return cast_corner(copy, placed_point(copy, vertex.point), vertex.uv, vertex.color.a, bias);
}

@fragment
fn main(at: Cast) {
    if casts_nothing(at, cutout_image, at.uv_alpha_across.xy, finish.cutoff) {
        discard;
    }
}
#else
struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv_sun_sky: vec4f,
    @location(1) color: vec4f,
    @location(2) normal_depth: vec4f,
    @location(3) @interpolate(flat) label: u32,
#if GEOMETRY
    @location(4) @interpolate(flat) number: u32,
#endif
}

@vertex
fn corner(vertex: Vertex, @builtin(instance_index) slot: u32) -> Corner {
    let copy = copy_at(LIST_MESHES, slot);
    var out: Corner;
    let point = placed_point(copy, vertex.point);
    out.clip = clip_position(view, point);
    out.uv_sun_sky = vec4f(vertex.uv, exposure_at(copy, vertex.point.z * copy.scales.z));
    out.color = vertex.color * vec4f(copy.tint, 1.0);
    out.normal_depth = vec4f(turned(copy.turn, tilted(copy, vertex.normal * copy.scales.zzx / copy.scales.z)), depth_of(view, point));
    out.label = copy.instance.label;
#if GEOMETRY
    out.number = copy.instance.number;
#endif
    return out;
}

/// A prop may be as large as a bridge, so each pixel asks the terrain for its own light.
fn prop_exposure(point_from_eye: vec3f) -> vec2f {
    let from_sample = from_eye_sample(point_from_eye);
    let z = ground_z(view.eye_sample + vec2i(floor(from_sample)), fract(from_sample));
    let height_m = min(point_from_eye.z + view.eye_rest_m.z + view.eye_z_m - z, 1e9);
    let ground = light_at(place_of(point_from_eye));
    let is_day = cascades.to_sun.z > 0.0;
    let sun = select(ground.sun, sun_above(ground, height_m), is_day);
    return vec2f(sun, select(ground.sky, 1.0, is_void(z)));
}

@fragment
fn main(at: Corner, @builtin(front_facing) is_front: bool) -> Covered {
#if MASKED
    let color = textureSampleBias(cutout_image, cutout_wrapping, at.uv_sun_sky.xy, SHARPER) * at.color;
    if color.a < finish.cutoff {
        discard;
    }
    let kind = KIND_FOLIAGE;
#else
    let color = textureSample(cutout_image, cutout_wrapping, at.uv_sun_sky.xy) * at.color;
    let kind = KIND_SOLID;
#endif
#if PROP
    let reaching = prop_exposure(unproject(view, at.clip.xy, at.normal_depth.w));
#else
    let reaching = at.uv_sun_sky.zw;
#endif
#if MIRRORED
    if unproject(view, at.clip.xy, at.normal_depth.w).z < batch.over_water_m {  // under the water
        discard;
    }
    let side = select(1.0, finish.back_sign, is_front);
#else
    let side = select(finish.back_sign, 1.0, is_front);
#endif
    let normal = at.normal_depth.xyz * side + vec3f(0.0, 0.0, 1e-9);
    var out = covered(at.normal_depth.w, sqrt(max(color.rgb, vec3f(0.0))), pack_surface(Surface(normal, at.label, reaching.x, reaching.y, kind)), 0.0);
#if GEOMETRY
    out.geometry.x = at.number;
#endif
    return out;
}
#endif
