// The ground as still water mirrors it. Rays are marched over the heights, so what is out of the picture
// shows too, and tiles agree. The depths are those of a camera mirrored in the water, for which the
// material and lighting passes then work as they do for any other.
#import lib/fullscreen
#import water/bed
#import lib/gbuffer

var lit: texture_2d<f32>;

const STEPS = 56;
/// In place of a depth: a texel that sees no water, and one that mirrors the sky.
const DRY = 0u;
const SKY = 0xbf800000u;  // -1 as a float

struct Hit {
    @location(0) depth: u32,
    @builtin(frag_depth) z: f32,  // 1 where the march is to run
}

fn eye_ray(texel: vec2f) -> Ray {
    return pixel_ray(view, (texel - water.reflection_origin) * REFLECTION_SCALE);
}

/// Marks the texels that see water, or ground so little above it that a neighbouring pixel may.
@fragment
fn mark(at: Fullscreen) -> Hit {
    let ray = eye_ray(at.pixel.xy);
    let depth_m = water_crossing(ray);
    let bed = bed_z(point_on(ray, depth_m));
    let is_wet = depth_m > 0.0 && over_bed_m(point_on(ray, depth_m), bed) > -2.0 * REFLECTION_SCALE * pixel_size_m(view, depth_m);
    return Hit(DRY, f32(is_wet));
}

/// How far a ray goes before it is past the terrain's outline or its highest point.
fn way_out_m(start: vec3f, direction: vec3f) -> f32 {
    let place_m = vec2f(view.eye_sample) * grid.cell_m + view.eye_rest_m.xy + start.xy;
    let ahead_m = select(place_m, vec2f(grid.last) * grid.cell_m - place_m, direction.xy > vec2f(0.0));
    let ways = vec3f(ahead_m, grid.z_range_m.y - view.eye_z_m - start.z) / max(vec3f(abs(direction.xy), direction.z), vec3f(1e-6));
    return min(ways.x, min(ways.y, ways.z));
}

@fragment
fn march(at: Fullscreen) -> @location(0) u32 {
    let ray = eye_ray(at.pixel.xy);
    let depth_m = water_crossing(ray);
    var start = point_on(ray, depth_m);
    let direction = reflect(normalize(ray.direction), normalize(vec3f(-water_slopes(start), 1.0)));
    let before_m = distance_of(view, start);
    let end_m = way_out_m(start, direction);

    var along_m = 0.0;
    var last = vec2f(0.0);  // the distance and the gap at the step before
    var hit_m = -1.0;
    for (var step = 0; step < STEPS && along_m < end_m; step++) {
        let point = start + direction * along_m;
        let bed = bed_z(point);
        var gap_m = over_bed_m(point, bed);
        if step == 0 {  // a ray from the bank starts on it
            start.z -= min(gap_m, 0.0);
            gap_m = max(gap_m, 0.0);
        }
        if gap_m < 0.0 {
            hit_m = mix(last.x, along_m, last.y / (last.y - gap_m));
            break;
        }
        last = vec2f(along_m, min(gap_m, end_m));
        // Steps are short near dry ground, never so long as to jump a cliff, and enough to end the ray in time.
        let left = f32(STEPS - step);
        let seen_m = before_m + along_m;
        let shortest = select(0.008, 0.04, over_bed_m(vec3f(point.xy, start.z), bed) > -1e-5 * seen_m);
        let wanted_m = clamp(gap_m * 1.3, shortest * seen_m, 0.13 * seen_m + 0.02 * end_m);
        along_m += max(wanted_m, (end_m - along_m) / (left * sqrt(left) * 0.5 + 0.5));
    }
    return select(bitcast<u32>(depth_m + hit_m / length(ray.direction)) & ~1u, SKY, hit_m < 0.0);
}

/// Leaves the z-buffer as the ground pass would.
@fragment
fn sort(at: Fullscreen) -> @builtin(frag_depth) f32 {
    let depth_m = depth_at_m(vec2i(at.pixel.xy));
    return select(0.0, z_of(view, depth_m), depth_m > 0.0);
}

/// The texel's colour and a weight of 1, or nothing where it sees no water.
fn wet_color(texel: vec2i) -> vec4f {
    let inside = clamp(texel, vec2i(0), vec2i(textureDimensions(lit)) - 1);
    return vec4f(textureLoad(lit, inside, 0).rgb, 1.0) * f32(textureLoad(g_depth, inside, 0).x != DRY);
}

/// Softens the picture, and spreads it a texel onto the shore. Alpha gets the share of the sight line that
/// lies beyond the water, which is how far a ripple moves what is seen.
@fragment
fn finish(at: Fullscreen) -> @location(0) vec4f {
    let texel = vec2i(at.pixel.xy);
    let stored = textureLoad(g_depth, texel, 0).x;
    let beyond = select(1.0 - water_crossing(eye_ray(at.pixel.xy)) / bitcast<f32>(stored), 1.0, stored == SKY);
    let sum = 3.0 * wet_color(texel) + wet_color(texel + vec2i(0, 1)) + wet_color(texel - vec2i(0, 1))
        + 0.6 * (wet_color(texel + vec2i(1, 0)) + wet_color(texel - vec2i(1, 0)));
    let color = select(textureLoad(lit, texel, 0).rgb, sum.rgb / sum.a, sum.a > 0.0);
    return vec4f(color, select(max(beyond, 0.045), 0.0, stored == DRY));
}
