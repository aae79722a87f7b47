// Draws a map of four layers' weights, as the rules, the splat map and the paint leave them.
#import lib/fullscreen
#import lib/projection
#import materials/coverage
#import terrain/heights

@fragment
fn main(at: Fullscreen) -> @location(0) vec4f {
    let share = at.uv * weight_map.stretch + weight_map.shift;
    let spot = saturate(vec2f(share.x, 1.0 - share.y)) * vec2f(grid.last);
    let cell = min(vec2i(spot), grid.last - 1);
    let z = ground_z(cell, spot - vec2f(cell));
    var point: SurfacePoint;
    point.from_eye = from_eye(view, grid.cell_m, cell, (spot - vec2f(cell)) * grid.cell_m, select(z, 0.0, is_void(z)));
    var place = place_of(point.from_eye);
    place.at = spot;
    place.level = 0.0;
    point.at = spot;
    point.dx = vec3f(weight_map.texel_m.x, 0.0, 0.0);
    point.dy = vec3f(0.0, -weight_map.texel_m.y, 0.0);
    point.slopes = slopes_at(place);
    point.normal = normalize(vec3f(-point.slopes, 1.0));
    let coverage = coverage_at(point);
    let first = weight_map.first;
    return vec4f(share_of(coverage, first), share_of(coverage, first + 1u), share_of(coverage, first + 2u), share_of(coverage, first + 3u));
}

var<uniform> weight_map: WeightMap;
