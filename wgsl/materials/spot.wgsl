// What every material is given, and what it gives back.
#import shared/ground_maps

var<uniform> layers: Layers;

/// A pixel's piece of ground.
struct Spot {
    from_eye: vec3f,
    dx: vec3f,  // to the same plane, one pixel right and one down
    dy: vec3f,
    slopes: vec2f,
    normal: vec3f,
    at: vec2f,  // in samples
}

struct Paint {
    color: vec3f,
    specular: f32,
    normal: vec3f,
    label: u32,
}

/// In a map that covers the terrain edge to edge.
fn map_footprint(spot: Spot) -> Footprint {
    let per_m = vec2f(1.0, -1.0) / (vec2f(grid.last) * grid.cell_m);
    return Footprint(map_uv(spot.at), spot.dx.xy * per_m, spot.dy.xy * per_m);
}

/// In a layer that is laid flat, with the top of its image to the north.
fn layer_footprint(spot: Spot, placement: vec4f) -> Footprint {
    let per_m = vec2f(placement.w, -placement.w);
    return Footprint(placement.xy * vec2f(1.0, -1.0) + spot.from_eye.xy * per_m, spot.dx.xy * per_m, spot.dy.xy * per_m);
}
