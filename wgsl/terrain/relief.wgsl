// The shape of the ground round each place, on a coarse grid: how much sky it sees, and how hollow it is.
#import lib/fullscreen
#import terrain/region

/// Red: the visible share of the sky. Green and blue: hollowness over a few and over many texels, as the
/// signed root of a change of slope, round one half. Every plane gives (1, 0.5, 0.5).
@fragment
fn main(at: Fullscreen) -> @location(0) vec4f {
    let centre = vec2i(at.pixel.xy);
    let here = region_height_m(centre);
    var hidden = 0.0;
    var hollow = vec2f(0.0);
    var way = vec2i(1, 0);
    for (var turn = 0; turn < 4; turn++) {
        let step_m = length(vec2f(way) * grid.cell_m) * f32(1u << region.level) / grid.exaggeration;
        var horizons = vec2f(-1e3);
        for (var reach = 1; reach <= RELIEF_REACH; reach = 2 * reach + 1) {
            let ahead = centre + way * reach;
            let behind = 2 * centre - ahead;
            let heights = vec2f(region_height_m(ahead), region_height_m(behind));
            let inside = all(min(ahead, behind) >= vec2i(0)) && all(max(ahead, behind) <= region_last());
            if inside && !is_void(min(here, min(heights.x, heights.y))) {
                let slopes = (heights - here) / (step_m * f32(reach));
                horizons = max(horizons, slopes);
                hollow += (slopes.x + slopes.y) * select(vec2f(0.0, 1.0 / 12.0), vec2f(1.0 / 8.0, 0.0), reach < 4);
            }
        }
        let sines = horizons * inverseSqrt(1.0 + horizons * horizons);
        hidden += saturate(0.5 * (sines.x + sines.y));
        way = sign(vec2i(way.x - way.y, way.x + way.y));
    }
    return vec4f(1.0 - 0.25 * hidden, 0.5 + 0.5 * sign(hollow) * sqrt(abs(hollow)), 1.0);
}
