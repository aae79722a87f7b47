// Draws a mesh into every cell of its impostor's atlases.
#import vegetation/vertex
#import vegetation/views

var<uniform> finish: Finish;
var cutout_image: texture_2d<f32>;
var cutout_wrapping: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv_height: vec3f,
    @location(1) color: vec4f,
    @location(2) form: vec4f,
}

struct Baked {
    @location(0) color: vec4f,
    @location(1) form: vec4f,  // the model's normal, and the relief
}

@vertex
fn corner(vertex: Vertex, @builtin(instance_index) index: u32) -> Corner {
    let cell = vec2f(f32(index % u32(TURNS)), f32(index / u32(TURNS)));
    let angles = cell * vec2f(TURN_RADIANS, ROW_RADIANS);
    let axes = view_axes(vec3f(vec2f(cos(angles.x), sin(angles.x)) * cos(angles.y), sin(angles.y)));
    let seen = (vertex.point / squeeze_m() - vec3f(0.0, 0.0, 1.0)) * axes;
    let window = views.windows[index / u32(TURNS)];
    let uv = (cell + vec2f(0.5 + 0.5 * seen.x / window.x, (window.z - seen.y) / (window.z - window.y))) / vec2f(TURNS, ROWS);
    let clip = vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, saturate(0.5 + 0.1 * seen.z), 1.0);
    return Corner(clip, vec3f(vertex.uv, vertex.point.z), vertex.color, vec4f(vertex.normal, seen.z / MOST_RELIEF));
}

@fragment
fn main(at: Corner, @builtin(front_facing) is_front: bool) -> Baked {
    let color = textureSampleBias(cutout_image, cutout_wrapping, at.uv_height.xy, -1.0) * at.color;
    if color.a < finish.cutoff || at.uv_height.z < 0.0 {
        discard;
    }
    let normal = normalize(at.form.xyz) * select(finish.back_sign, 1.0, is_front);
    return Baked(vec4f(color.rgb, 1.0), 0.5 + 0.5 * vec4f(normal, at.form.w));
}
