// How much of a point each layer covers: from painted weights, or from a table over slope and elevation.
#import materials/image_pages
#import terrain/heights
#if NATURAL
#import materials/natural
#endif

var coverage_maps: texture_2d_array<f32>;  // four layers a map
var image_pages: texture_2d_array<f32>;

/// Column i holds layers 4 i to 4 i + 3. They sum to 1.
alias Coverage = mat4x4f;

/// Where a point is in the table, from 0 to 1 in true slope and in true elevation.
fn table_place(point: SurfacePoint) -> vec2f {
    let slope = length(point.slopes + 2.0 * grid.drop_per_m2 * from_centre_m(point.at)) / grid.exaggeration;
    // The arctangent in right angles, within 0.1 degrees (Rajan et al. 2006).
    let t = min(slope, 1.0 / max(slope, 1e-9));
    let angle = t * (0.5 + (1.0 - t) * (0.15578 + 0.04221 * t));
    // Seen from above, the mesh may be far from the ground in height and still within its pixel error.
    let inside = clamp(point.at, vec2f(0.0), vec2f(grid.last));
    let cell = min(vec2i(inside), grid.last - 1);
    let z = ground_z(cell, inside - vec2f(cell));
    let height = true_height_m(point.at, select(z, view.eye_z_m + point.from_eye.z, is_void(z)));
    let range = layers.elevation_m;
    return vec2f(select(angle, 1.0 - angle, slope > 1.0), (height - range.x) / (range.y - range.x));
}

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
    var at = map_footprint(point);
#if RULES
    var place = table_place(point);
#if NATURAL
    place = vary_rules(point, place);
#endif
    let size = vec2f(textureDimensions(coverage_maps));
    at.uv = (place * (size - 1.0) + 0.5) / size;
#endif
    var weights: Coverage;
    weights[0] = coverage_map(0u, at, point);
#if NATURAL
    // Snow has what the others leave, less the table's rounding. Cubing makes the borders crisp.
    weights[1].x = max(0.99 - dot(weights[0], vec4f(1.0)), 0.0);
    weights[0] *= weights[0] * weights[0];
    weights[1] *= weights[1] * weights[1];
#else
#if OVER_4_LAYERS
    weights[1] = coverage_map(1u, at, point);
#endif
#endif
#if OVER_8_LAYERS
    weights[2] = coverage_map(2u, at, point);
#endif
#if OVER_12_LAYERS
    weights[3] = coverage_map(3u, at, point);
#endif
    let total = dot(weights[0] + weights[1] + weights[2] + weights[3], vec4f(1.0));
    weights[0].x = select(weights[0].x, 1.0, total < 1e-6);
    return weights * (1.0 / select(total, 1.0, total < 1e-6));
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

fn tint_of(layer: u32) -> vec3f {
#if NATURAL
    return natural_tint(layer);
#else
    return vec3f(1.0);
#endif
}
