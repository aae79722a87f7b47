// How much of a point each layer covers: from painted weights, from a table over slope and elevation,
// or by the built-in rules.
#import materials/image_pages
#import materials/slope
#if PAINTED
#import materials/paint
#endif
#if NATURAL
#import materials/natural
#endif

var coverage_maps: texture_2d_array<f32>;  // four layers a map
var image_pages: texture_2d_array<f32>;

/// Column i holds layers 4 i to 4 i + 3. They sum to 1.
alias Coverage = mat4x4f;

fn coverage_map(index: u32, at: Footprint, point: SurfacePoint) -> vec4f {
#if RULES
    var four = textureSampleLevel(coverage_maps, clamping, at.uv, index, 0.0);
#else
    var four = sample_maps(coverage_maps, index, at);
#endif
#if IMAGE_PAGED
    let overview = four;
    let taps = image_taps(point);
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let place = image_place(point, tap, taps);
        let fine = sample_atlases(image_pages, index, place.uv.xy);
        four += from_pages(place, overview, fine, sample_atlases(image_pages, index, place.uv.zw));
    }
    four = max(four, vec4f(0.0));
#endif
    return four;
}

fn coverage_at(point: SurfacePoint) -> Coverage {
#if NATURAL
    var weights = natural_coverage(point);
#else
    var at = map_footprint(point);
#if RULES
    let range = layers.elevation_m;
    let place = (slope_and_height(point).xy - vec2f(0.0, range.x)) / vec2f(1.0, range.y - range.x);
    let size = vec2f(textureDimensions(coverage_maps));
    at.uv = (place * (size - 1.0) + 0.5) / size;
#endif
    var weights: Coverage;
    weights[0] = coverage_map(0u, at, point);
#if OVER_4_LAYERS
    weights[1] = coverage_map(1u, at, point);
#endif
#if OVER_8_LAYERS
    weights[2] = coverage_map(2u, at, point);
#endif
#if OVER_12_LAYERS
    weights[3] = coverage_map(3u, at, point);
#endif
#endif
    let total = dot(weights[0] + weights[1] + weights[2] + weights[3], vec4f(1.0));
    weights[0].x = select(weights[0].x, 1.0, total < 1e-6);
    weights *= 1.0 / select(total, 1.0, total < 1e-6);
#if PAINTED
    weights = under_paint(weights, point);
#endif
    return weights;
}

/// Picks by arithmetic, because indexing a matrix by a variable goes through memory.
fn share_of(coverage: Coverage, layer: u32) -> f32 {
    let odd = (layer & 4u) != 0u;
    let four = select(select(coverage[0], coverage[1], odd), select(coverage[2], coverage[3], odd), layer >= 8u);
    let two = select(four.xy, four.zw, (layer & 2u) != 0u);
    return select(two.x, two.y, (layer & 1u) != 0u);
}

/// One bit for each layer that covers anything.
fn layers_in(coverage: Coverage) -> u32 {
    let bits = vec4u(1u, 2u, 4u, 8u);
    let none = vec4u(0u);
    let some = vec4f(0.0);
    return dot(
        select(none, bits, coverage[0] > some) | select(none, bits * 16u, coverage[1] > some)
            | select(none, bits * 256u, coverage[2] > some) | select(none, bits * 4096u, coverage[3] > some),
        vec4u(1u),
    );
}

/// Of equals, the first.
fn strongest_layer(coverage: Coverage) -> u32 {
    let high = vec4u(~15u);
    let order = vec4u(15u, 14u, 13u, 12u);
    let keys = max(
        max((bitcast<vec4u>(coverage[0]) & high) | order, (bitcast<vec4u>(coverage[1]) & high) | (order - 4u)),
        max((bitcast<vec4u>(coverage[2]) & high) | (order - 8u), (bitcast<vec4u>(coverage[3]) & high) | (order - 12u)),
    );
    return 15u - (max(max(keys.x, keys.y), max(keys.z, keys.w)) & 15u);
}

/// Without the textures' grain.
fn mean_color(coverage: Coverage) -> vec3f {
#if NATURAL
    return natural_color(coverage).rgb;
#else
    var color = vec3f(0.0);
    for (var rest = layers_in(coverage); rest != 0u; rest &= rest - 1u) {
        color += share_of(coverage, firstTrailingBit(rest)) * layers.means[firstTrailingBit(rest)].rgb;
    }
    return color;
#endif
}

/// Of the grass under the last `coverage_at`, over the built-in grass's own colour.
fn sward_tint() -> vec3f {
#if NATURAL
    return natural.sward / vec3f(0.085, 0.125, 0.04);
#else
    return vec3f(1.0);
#endif
}

fn tint_of(layer: u32) -> vec3f {
#if NATURAL
    return natural_tint(layer);
#else
    return vec3f(1.0);
#endif
}
