// Where a species can grow, and how well.
#import lib/projection
#import terrain/maps
#import terrain/heights
#import terrain/holes
#import materials/point
#if LAYERED
#import materials/coverage
#endif
#if NATIVE
#import vegetation/native
#endif

var<uniform> species: Species;
var density_map: texture_2d<f32>;

/// The density map's value, or 0 off the ground, in water and at other elevations.
/// `at` is in samples, and `z` is the ground's.
fn mapped_density(at: vec2f, z: f32) -> f32 {
    let height_m = true_height_m(at, z);
    let is_in_range = height_m >= species.elevation_m.x && height_m <= species.elevation_m.y;
    let is_dry_land = all(at <= vec2f(grid.last)) && !is_void(z) && height_m > species.water_level_m;
    return select(0.0, textureSampleLevel(density_map, clamping, map_uv(at), 0.0).x, is_dry_land && is_in_range && !is_hole(at));
}

struct Soil {
    weight: f32,  // of the species' layer, slopes and niches
    tint: vec3f,
    ground_slopes: vec2f,
    stature: f32,
    color: vec4f,  // the ground's, with an alpha of 1 where a plant is to blend into it
}

/// From the finest maps, so that it is the same from every camera. `z` is the ground's.
fn soil_at(at: vec2f, foot_from_eye: vec3f, z: f32) -> Soil {
    var place = place_of(foot_from_eye);
    place.at = at;
    place.level = 0.0;
    var rise = slopes_at(place);
#if DETAIL
    rise = filtered_relief(foot_from_eye, rise, -32.0).coarse_slopes;
#endif
    let slope = length(rise + 2.0 * grid.drop_per_m2 * from_centre_m(at)) / grid.exaggeration;
    var soil = Soil(f32(slope >= species.slopes.x && slope <= species.slopes.y), species.tint, rise, 1.0, vec4f(0.0));
    var point: SurfacePoint;
    point.from_eye = foot_from_eye;
    point.dx = vec3f(0.01, 0.0, 0.0);
    point.dy = vec3f(0.0, -0.01, 0.0);
    point.slopes = rise;
    point.normal = normalize(vec3f(-rise, 1.0));
    point.at = at;
#if LAYERED
#if READS_LAYERS
    let coverage = coverage_at(point);
#if BLENDS
    soil.color = vec4f(mean_color(coverage), 1.0);
#endif
    let weight = share_of(coverage, u32(max(species.layer, 0)));
    soil.weight *= select(weight, 1.0, species.layer < 0);
    soil.tint *= mix(vec3f(1.0), sward_tint(), species.follows_tint);
#endif
#if NATIVE
#if PAINTED
    soil.weight *= select(saturate(1.0 - painted_share(paint_at(point))), 1.0, species.layer >= 0);
#endif
#endif
#endif
#if NATIVE
    let native = native_at(point, species.niches, species.colors);
    soil.weight *= native.a;
    soil.tint *= select(native.rgb, vec3f(1.0), all(species.colors == vec4f(0.0)));
    soil.stature = mix(1.0, tree_stature(true_height_m(at, z)), species.colors.x);
#endif
    return soil;
}
