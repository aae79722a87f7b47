// Work that takes a while and that no compiler can drop, against which timestamps are checked.
#import lib/fullscreen
#import lib/noise

var<storage, read_write> churned: array<u32>;

fn churn(seed: u32) -> u32 {
    var x = seed;
    for (var round = 0u; round < 256u; round++) {
        x = hash(x + round);
    }
    return x;
}

@compute @workgroup_size(64)
fn compute(@builtin(global_invocation_id) id: vec3u) {
    churned[id.x] = churn(id.x + (id.y << 16u));
}

@fragment
fn draw(at: Fullscreen) -> @location(0) vec4f {
    return unpack4x8unorm(churn(u32(at.pixel.x + 256.0 * at.pixel.y)));
}
