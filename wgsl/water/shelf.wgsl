// Where there is water, and how deep it is: by the heights, or by an invented shelf where they do not say.
#import terrain/heights
#import terrain/holes
#import water/plane

var shelf_map: texture_2d<f32>;

const SHORE_M = 0.35;  // the invented depths, as in render/water/shelf.py
const DEEP_M = 45.0;

/// What lies under a point of the water's surface.
struct Bed {
    is_covered: bool,
    is_known: bool,  // and not invented, as it is under ground exactly at the level and a sea's voids
    over_m: f32,  // the surface over the drawn ground, or 0 if there is none
    deep_m: f32,  // true metres
    inside: f32,  // from 0 past a sea's outline to 1 well within it
}

fn bed_under(point_from_eye: vec3f) -> Bed {
    let from_sample = clamp(from_eye_sample(point_from_eye), vec2f(-1e9), vec2f(1e9));
    let cell = view.eye_sample + vec2i(floor(from_sample));
    let at = vec2f(view.eye_sample) + from_sample;
    let inside = clamp(cell, vec2i(0), grid.last - 1);
    let under = triangle_under(inside, fract(from_sample), 0u, water.level_m);
    let is_outside = any(cell != inside);
    let is_missing = is_outside || is_void(min(under.z.x, min(under.z.y, under.z.z))) || is_hole(at);
    // Curvature bends the surface over a triangle, by no more than this.
    let bulge_m = grid.drop_per_m2 * (dot(grid.cell_m, grid.cell_m) * water.shelf_step * water.shelf_step) + 1e-6 * curvature_drop_m(at);
    let over_m = select(-z_on(under) - curvature_drop_m(at), 0.0, is_missing);
    let is_known = over_m > bulge_m + water.unknown_m;
    let deep_m = max(over_m / grid.exaggeration, select(SHORE_M, 0.0, is_known));
    var bed = Bed(!is_missing && over_m >= -1e-6 * curvature_drop_m(at), is_known, over_m, deep_m, 1.0);
#if SHELF
    let shelf_m = textureSampleLevel(shelf_map, clamping, (at / water.shelf_step + 0.5) / vec2f(textureDimensions(shelf_map)), 0.0).x;
    bed.deep_m = max(deep_m, shelf_m);
#if SEA
    bed.is_covered |= is_missing && shelf_m > 0.0;
#endif
#endif
#if SEA
    // The bed falls away towards the outline, so that no seam shows between it and the open sea.
    let margins_m = min(at, vec2f(grid.last) - at) * grid.cell_m;
    bed.inside = saturate(min(margins_m.x, margins_m.y) * water.margin_per_m);
    let outer = 1.0 - bed.inside;
    bed.is_covered |= is_outside;
    bed.deep_m = select(mix(bed.deep_m, DEEP_M, outer * outer * outer * saturate(3.0 * bed.deep_m)), DEEP_M, is_outside);
#endif
    return bed;
}
