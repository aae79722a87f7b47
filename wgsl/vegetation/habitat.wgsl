// Where a species can grow, and how well.
#import lib/projection
#import terrain/maps
#import terrain/heights
#import terrain/holes
#if LAYERED
#import materials/coverage
#endif

var<uniform> species: Species;
var density_map: texture_2d<f32>;

/// The density map's value, or 0 off the ground and in water. `at` is in samples, and `z` is the ground's.
fn mapped_density(at: vec2f, z: f32) -> f32 {
    let is_dry_land = all(at <= vec2f(grid.last)) && !is_void(z) && true_height_m(at, z) > species.water_level_m;
    return select(0.0, textureSampleLevel(density_map, clamping, map_uv(at), 0.0).x, is_dry_land && !is_hole(at));
}

struct Soil {
    weight: f32,  // of the species' layer
    tint: vec3f,  // of the first layer, which is grass among the built-in ones
    ground_slopes: vec2f,
}

/// From the finest maps, so that it is the same from every camera.
fn soil_at(at: vec2f, foot_from_eye: vec3f) -> Soil {
    var place = place_of(foot_from_eye);
    place.at = at;
    place.level = 0.0;
    let rise = slopes_at(place);
#if LAYERED
    var point: SurfacePoint;
    point.from_eye = foot_from_eye;
    point.dx = vec3f(0.01, 0.0, 0.0);
    point.dy = vec3f(0.0, -0.01, 0.0);
    point.slopes = rise;
    point.normal = normalize(vec3f(-rise, 1.0));
    point.at = at;
    let weight = share_of(coverage_at(point), u32(max(species.layer, 0)));
    return Soil(select(weight, 1.0, species.layer < 0), sward_tint(), rise);
#else
    return Soil(1.0, vec3f(1.0), rise);
#endif
}
