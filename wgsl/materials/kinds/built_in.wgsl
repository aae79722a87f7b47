// The built-in layers on the full tier. The colour is the layers' weighted mean, times the grain of the
// strongest, which is laid at two sizes that follow the distance: there is detail from a boot's length to the
// horizon, no repeat stays in sight, and the cost is two samples wherever layers meet.
#import materials/coverage
#import materials/natural

var layer_grain: texture_2d_array<f32>;  // tilt along x and y, brightness and warmth

const ROCK = 3u;
const HEATH = 5u;  // stands in for grass and sand at the larger sizes
const GRAIN_TEXELS = 256.0;

/// One projection, on the plane that the ground faces most. Noise hides the border between two.
struct Plane {
    right: vec3f,
    up: vec3f,
}

fn plane_of(normal: vec3f) -> Plane {
    let facing = abs(normal) * vec3f(1.0 + 0.2 * wander.x, 1.0, 1.25 + 0.25 * wander.y);
    let level = f32(facing.z >= max(facing.x, facing.y));
    let along_x = (1.0 - level) * f32(facing.x > facing.y);
    return Plane(vec3f(1.0 - along_x, along_x, 0.0), vec3f(0.0, level, 1.0 - level));
}

/// Each size is eight times the one before, and 0 is the layer's own. All four channels are 0 on average.
fn grain(layer: u32, size: u32, point: SurfacePoint, plane: Plane, unit: Footprint) -> vec4f {
    let scale = 1.0 / f32(1u << (3u * size));
    // Small sizes need the precision of a position that repeats; large ones need one that does not.
    let world = vec3f(point.at * grid.cell_m, view.eye_z_m + point.from_eye.z) * layers.placement[0].w;
    let uv = select(unit.uv, vec2f(dot(world, plane.right), -dot(world, plane.up)), size > 2u);
    let warp = select(select(warps[0], warps[1], size > 1u), warps[2], size > 2u);
    let image = select(layer, HEATH, size > 0u && (layer & 5u) == 0u);
    let texel = sample_layers(layer_grain, image, Footprint(uv * scale + warp, unit.dx * scale, unit.dy * scale));

    // Relief that is wider than a few cells would contradict the heights.
    let fits = saturate(1.15 - 0.005 / (scale * layers.placement[0].w * max(grid.cell_m.x, grid.cell_m.y)));
    let rough = select(select(0.75, 0.3, layer == 2u), 1.0, size == 0u || layer == ROCK);
    return (texel * (255.0 / 64.0) - 2.0) * rough * vec4f(fits, fits, vec2f(0.55 + 0.45 * fits));
}

fn sample_material(point: SurfacePoint) -> MaterialSample {
    let coverage = coverage_at(point);
    let strongest = strongest_layer(coverage);
    let shares = coverage[0];
    let color = layers.means[0] * vec4f(tints.grass, 1.0) * shares.x
        + (layers.means[1] * shares.y + layers.means[2] * shares.z) * vec4f(tints.soil, 1.0)
        + layers.means[3] * vec4f(tints.rock, 1.0) * shares.w
        + layers.means[4] * coverage[1].x;

    let plane = plane_of(point.normal);
    let placement = layers.placement[0];
    let repeats = placement.xyz + point.from_eye * placement.w;
    let unit = Footprint(
        vec2f(dot(repeats, plane.right), -dot(repeats, plane.up)),
        vec2f(dot(point.dx, plane.right), -dot(point.dx, plane.up)) * placement.w,
        vec2f(dot(point.dy, plane.right), -dot(point.dy, plane.up)) * placement.w,
    );
    let pixel_m = pixel_size_m(view, depth_of(view, point.from_eye));
    let size = clamp((rough_log2(pixel_m * placement.w * GRAIN_TEXELS) - 0.2) / 3.0, 0.35, 7.0);
    let t = fract(size);
    let detail = grain(strongest, u32(size), point, plane, unit) * (1.0 - t * t * t)
        + grain(strongest, u32(size) + 1u, point, plane, unit) * (t * (2.0 - t));

    let tilt = plane.right * detail.x + plane.up * detail.y;
    let normal = normalize(point.normal + tilt - point.normal * dot(tilt, point.normal));
    let shade = max(1.0 + detail.z + vec3f(0.5, 0.0, -0.15) * detail.w, vec3f(0.2));
    return MaterialSample(color.rgb * shade, color.a, normal, strongest + 1u);
}
