// Draws a distant mesh as one quad or triangle, with the picture that was taken from nearest the viewer's direction.
#import vegetation/drawn
#import vegetation/views

var impostor_colors: texture_2d<f32>;  // their square roots
var impostor_forms: texture_2d<f32>;

struct Pictured {
    point: vec3f,  // of the model
    cell: vec2f,  // of the atlas
    uv: vec2f,  // in that cell
    metres_per_relief: f32,
}

/// `to_viewer` is of unit length, in the world.
fn pictured(copy: Copy, vertex: u32, to_viewer: vec3f) -> Pictured {
    let squeezed = turned(copy.turn * vec2f(1.0, -1.0), to_viewer) / (squeeze_m() * max(copy.scales, vec3f(1e-9)));
    let way = normalize(squeezed);
    let place = view_place(way);
    let chosen = round(place) + copy.next * sign(place - round(place));
    let row = chosen.y;
    let cell = vec2f(fract(chosen.x / TURNS) * TURNS, row);
    let window = select(select(views.windows[0], views.windows[1], row > 0.5), views.windows[2], row > 1.5);
    let triangle = select(select(views.triangles[0], views.triangles[1], row > 0.5), views.triangles[2], row > 1.5);
    let is_small = is_one_triangle(copy, 2.0 * views.half_height_m * copy.scales.z, triangle, 1.0);
    let corner = select(vec2f(f32(vertex & 1u), f32((~vertex >> 1u) & 1u)), triangle_uv(triangle, vertex), is_small);
    let seen = vec3f((2.0 * corner.x - 1.0) * window.x, mix(window.z, window.y, corner.y), 0.0);
    let point = (view_axes(way) * seen + vec3f(0.0, 0.0, 1.0)) * squeeze_m();
    return Pictured(point, cell, corner, MOST_RELIEF / length(squeezed));
}

fn in_atlas(cell: vec2f, uv: vec2f) -> vec2f {
    return (cell + uv) * (1.0 / vec2f(TURNS, ROWS));
}

#if CASTING
@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) group: u32) -> Cast {
    let copy = copy_at(LIST_QUADS, group * QUADS_A_GROUP + (vertex >> 2u));
    let quad = pictured(copy, vertex, cascades.to_sun);
    var out = cast_corner(copy, placed_point(copy, quad.point), quad.uv, 1.0, 0.0);
    out.atlas_cell = quad.cell;
    return out;
}

@fragment
fn main(at: Cast) {
    let uv = at.uv_alpha_across.xy;
    if casts_nothing(at, impostor_colors, in_atlas(at.atlas_cell, uv), 0.5) || is_outside(uv) {
        discard;
    }
}
#else
struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv_sun_sky: vec4f,
    @location(1) @interpolate(flat) tint_relief: vec4f,
    @location(2) @interpolate(flat) turn_cell: vec4f,
    @location(3) @interpolate(flat) label_kind: vec2u,
    @location(4) depth_m: f32,
#if GEOMETRY
    @location(5) @interpolate(flat) number: u32,
#endif
}

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) group: u32) -> Corner {
    let copy = copy_at(LIST_QUADS, group * QUADS_A_GROUP + (vertex >> 2u));
    let eyeward = to_eye(view, copy.foot + vec3f(0.0, 0.0, views.half_height_m * copy.scales.z));
    let quad = pictured(copy, vertex, eyeward);
    var out: Corner;
    // Which picture is in front must not change when they change places.
    let layer = 2.0 * fract(0.5 * quad.cell.x) + 2.0 * quad.cell.y;
    let placed = placed_point(copy, quad.point);
    let point = placed + sight_line(view, placed) * (batch.layering * layer);
    out.clip = clip_position(view, point);
    out.uv_sun_sky = vec4f(quad.uv, exposure_at(copy, quad.point.z * copy.scales.z));
    out.tint_relief = vec4f(sqrt(copy.tint), -quad.metres_per_relief * dot(eyeward, view.forward));
    out.turn_cell = vec4f(copy.turn, quad.cell);
    out.depth_m = depth_of(view, point);
    out.label_kind = vec2u(copy.instance.label, batch.surface_kind);
#if GEOMETRY
    out.number = copy.instance.number;
#endif
    return out;
}

@fragment
fn main(at: Corner) -> Covered {
    let uv = in_atlas(at.turn_cell.zw, at.uv_sun_sky.xy);
    let texel = textureSampleBias(impostor_colors, cutout_clamping, uv, 0.5 * SHARPER);
    let form = 2.0 * textureSample(impostor_forms, cutout_clamping, uv) - 1.0;
    if texel.a < 0.5 || is_outside(at.uv_sun_sky.xy) {
        discard;
    }
    let normal = turned(at.turn_cell.xy, form.xyz);
    let words = pack_surface(Surface(normal, at.label_kind.x, at.uv_sun_sky.z, at.uv_sun_sky.w, at.label_kind.y));
    var out = covered(at.depth_m, texel.rgb * at.tint_relief.rgb, words, form.w * at.tint_relief.w);
#if GEOMETRY
    out.geometry.x = at.number;
#endif
    return out;
}
#endif
