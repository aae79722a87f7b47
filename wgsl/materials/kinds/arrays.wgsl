// The full tier: every layer in one pass, from texture arrays. The loops visit only the layers, projections and
// copies that have weight at a point, so the cost follows how many meet there and not how many there are.
#import lib/noise
#import materials/coverage

var layer_colors: texture_2d_array<f32>;  // height in alpha
var layer_normals: texture_2d_array<f32>;

/// Texture samples, weighted.
struct Blend {
    color: vec4f,
    tilt: vec4f,  // the normal's part along the ground, in world axes, and its part out of it
}

/// The weights of a layer's three projections: along x, along y and from above. Mostly one has it all.
fn projections(normal: vec3f) -> vec3f {
    let facing = abs(normal) * vec3f(1.0, 1.0, 1.1);
    let weights = max(facing - 0.85 * max(facing.x, max(facing.y, facing.z)), vec3f(0.0));
    return weights / dot(weights, vec3f(1.0));
}

#if OVER_4_LAYERS
fn placement_of(layer: u32) -> vec4f {
    return layers.placement[layer];
}

fn specular_of(layer: u32) -> f32 {
    return layers.specular[layer].x;
}
#else
/// Software takes longer to index a uniform by a variable.
fn one_of_four(layer: u32, a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> vec4f {
    return select(select(a, b, layer == 1u), select(c, d, layer == 3u), layer > 1u);
}

fn placement_of(layer: u32) -> vec4f {
    return one_of_four(layer, layers.placement[0], layers.placement[1], layers.placement[2], layers.placement[3]);
}

fn specular_of(layer: u32) -> f32 {
    return one_of_four(layer, layers.specular[0], layers.specular[1], layers.specular[2], layers.specular[3]).x;
}
#endif

/// A small image lies several times over in its layer of an array.
fn in_array(at: Footprint, scale: vec2f) -> Footprint {
#if MIXED_SIZES
    return Footprint(at.uv * scale, at.dx * scale, at.dy * scale);
#else
    return at;
#endif
}

fn add_sample(sum: Blend, layer: u32, at: Footprint, right: vec3f, up: vec3f, weight: f32) -> Blend {
    var blend = sum;
    blend.color += sample_layers(layer_colors, layer, in_array(at, layers.scales[layer].xy)) * weight;
#if NORMAL_MAPS
    // 127 and 128 both stand for no tilt.
    let stored = sample_layers(layer_normals, layer, in_array(at, layers.scales[layer].zw)).xyz * 2.0 - 1.0;
    let normal = stored - clamp(stored, vec3f(-1.0 / 255.0), vec3f(1.0 / 255.0));
    blend.tilt += vec4f(right * normal.x + up * normal.y, normal.z) * weight;
#endif
    return blend;
}

/// Cuts the plane into winding bands that each show the layer shifted by another amount.
fn add_unrepeated(sum: Blend, layer: u32, at: Footprint, right: vec3f, up: vec3f, weight: f32, hide: bool) -> Blend {
    let band = select(0.0, 1.0 + 4.0 * value_noise(at.uv * 0.5), hide);
    let next = saturate(4.0 * fract(band) - 3.0);
    var blend = sum;
    var shifted = at;
    for (var i = 0.0; ; i += 1.0) {
        shifted.uv = at.uv + (floor(band) + i) * vec2f(0.7549, 0.5698);
        blend = add_sample(blend, layer, shifted, right, up, weight * select(next, 1.0 - next, i == 0.0));
        if i == 1.0 || next == 0.0 {
            break;
        }
    }
    return blend;
}

fn sample_whole_layer(layer: u32, point: SurfacePoint) -> Blend {
    let placement = placement_of(layer);
    let repeats = placement.xyz + point.from_eye * placement.w;
    let dx = point.dx * placement.w;
    let dy = point.dy * placement.w;
    // Once a repeat is down to a few pixels, every projection and every shift gives the same mean colour.
    let resolved = min(dot(dx, dx), dot(dy, dy)) < 0.1;
    var weights = vec3f(0.0, 0.0, 1.0);
    var blend: Blend;
#if CLIFFS
    weights = select(weights, projections(point.normal), resolved && ((layers.cliff_bits >> layer) & 1u) != 0u);
    loop {
#endif
        let chosen = vec3f(vec3<bool>(weights.x > 0.0, weights.x == 0.0 && weights.y > 0.0, weights.x + weights.y == 0.0));
        let right = vec3f(1.0 - chosen.x, chosen.x, 0.0);
        let up = vec3f(0.0, chosen.z, 1.0 - chosen.z);
        let at = Footprint(
            vec2f(dot(repeats, right), -dot(repeats, up)),
            vec2f(dot(dx, right), -dot(dx, up)),
            vec2f(dot(dy, right), -dot(dy, up)),
        );
#if HIDE_REPEATS
        blend = add_unrepeated(blend, layer, at, right, up, dot(weights, chosen), resolved && ((layers.hide_bits >> layer) & 1u) != 0u);
#else
        blend = add_sample(blend, layer, at, right, up, dot(weights, chosen));
#endif
#if CLIFFS
        weights *= 1.0 - chosen;
        if all(weights == vec3f(0.0)) {
            break;
        }
    }
#endif
    return blend;
}

#if PARALLAX
const PARALLAX_DEPTH = 0.04;  // of a repeat
const PARALLAX_STEPS = 12.0;

/// Where the ray meets the relief of `layer`, which lies under the ground's plane. The relief flattens with
/// distance, and is gone by where it would be two pixels deep.
fn under_parallax(point: SurfacePoint, layer: u32) -> vec3f {
    let full_m = PARALLAX_DEPTH / layers.placement[layer].w;
    let depth_m = full_m * saturate(full_m / (4.0 * min(length(point.dx), length(point.dy))) - 0.5);
    let ray = -to_eye(view, point.from_eye);
    let sink = dot(ray, point.normal);
    let step = (ray - point.normal * sink) * depth_m / (max(-sink, 0.25) * PARALLAX_STEPS);
    var probe = point;
    var before = 0.0;
    for (var i = 0.0; i <= PARALLAX_STEPS; i += 1.0) {
        let above = 1.0 - i / PARALLAX_STEPS - sample_whole_layer(layer, probe).color.a;
        if above <= 0.0 || depth_m == 0.0 {
            return probe.from_eye + step * select(above / (before - above), 0.0, before <= 0.0);
        }
        before = above;
        probe.from_eye += step;
    }
    return probe.from_eye;
}
#endif

fn sample_material(given: SurfacePoint) -> MaterialSample {
    let coverage = coverage_at(given);
    let strongest = strongest_layer(coverage);
    var point = given;
#if PARALLAX
    point.from_eye = under_parallax(point, strongest);
#endif
    var sum: Blend;
    var total = 0.0;
    var rest = layers_in(coverage);
    loop {
        let layer = firstTrailingBit(rest);
        let blend = sample_whole_layer(layer, point);
        var weight = share_of(coverage, layer);
#if HEIGHT_BLEND
        // The higher layer shows first; layers of equal height keep their shares.
        weight *= exp2(HEIGHT_CONTRAST * blend.color.a);
#endif
        sum.color += vec4f(blend.color.rgb * tint_of(layer), specular_of(layer)) * weight;
        sum.tilt += blend.tilt * weight;
        total += weight;
        rest &= rest - 1u;
        if rest == 0u {
            break;
        }
    }
    var normal = point.normal;
#if NORMAL_MAPS
    let along = sum.tilt.xyz - normal * dot(sum.tilt.xyz, normal);
    let restored = sqrt(dot(sum.tilt.xyz, sum.tilt.xyz) / max(dot(along, along), 1e-12));
    normal = normalize(along * min(restored, 2.0) + normal * max(sum.tilt.w, 1e-4));
#endif
    return MaterialSample(sum.color.rgb / total, sum.color.a / total, normal, strongest + 1u);
}
