// Reduces the depth drawn so far to the farthest of each 4 x 4 pixels.

var g_depth: texture_2d<u32>;
var farthest_drawn: texture_storage_2d<r32uint, write>;
var<uniform> view: View;

fn farthest_of_four(pixel: vec2i) -> u32 {
    let x = min(pixel.x + vec4i(0, 1, 2, 3), vec4i(i32(view.size_px.x) - 1));
    let y = min(pixel.y, i32(view.size_px.y) - 1);
    return max(
        max(textureLoad(g_depth, vec2i(x.x, y), 0).x - 1u, textureLoad(g_depth, vec2i(x.y, y), 0).x - 1u),
        max(textureLoad(g_depth, vec2i(x.z, y), 0).x - 1u, textureLoad(g_depth, vec2i(x.w, y), 0).x - 1u),
    );
}

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var farthest = 0u;
    for (var row = 0; row < 4 && farthest != 0xffffffffu; row++) {
        farthest = max(farthest, farthest_of_four(4 * vec2i(id.xy) + vec2i(0, row)));
    }
    textureStore(farthest_drawn, id.xy, vec4u(farthest));
}
