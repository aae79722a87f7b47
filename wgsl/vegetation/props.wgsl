// Brings the copies of one prop to the eye, and culls them.
#import vegetation/enlist

struct Placed {
    sample: vec2i,
    rest_m: vec2f,
    z: f32,
    scale: f32,
    heading: f32,
    label: u32,
    tilt: vec2u,  // a quaternion, as four snorms
    number: u32,
}

var<storage> placed: array<Placed>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&placed) {
        return;
    }
    let prop = placed[id.x];
    var instance: Instance;
    instance.foot = from_eye(view, grid.cell_m, prop.sample, prop.rest_m, prop.z);
    instance.scale = prop.scale;
    instance.turn = pack2x16snorm(vec2f(cos(prop.heading), -sin(prop.heading)));
    instance.label = prop.label;
    instance.number = prop.number;
    instance.bend = prop.tilt.x;
    instance.ground_slopes = prop.tilt.y;
    let z = batch.z_range_m * prop.scale;
    // A tilt moves a point of the axis by its height times the length of this chord, at most.
    let chord = 2.0 * length(unpack2x16snorm(prop.tilt.x));
    let radius_m = 1.001 * (batch.radius_m * prop.scale + chord * max(-z.x, z.y));
    let body = Capsule(instance.foot + vec3f(0.0, 0.0, z.x), z.y - z.x, radius_m);
    enlist(id.x, instance, body, 0.0, batch.cast_reach_m > 0.0);
}
