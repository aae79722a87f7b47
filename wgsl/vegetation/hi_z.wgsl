// Builds the Hi-Z map: the ground's farthest depth in each 4 x 4 pixels.
#import lib/gbuffer
#import lib/projection

var hi_z: texture_storage_2d<r32uint, write>;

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
    textureStore(hi_z, id.xy, vec4u(farthest + 1u));
}
