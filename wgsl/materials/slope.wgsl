// The true slope and elevation by which rules place things, whatever the exaggeration and the curvature.
#import materials/point
#import terrain/heights

/// In right angles and in metres; and roughly the tangent, as drawn, of the samples' triangle.
fn slope_and_height(point: SurfacePoint) -> vec3f {
    let slope = length(point.slopes + 2.0 * grid.drop_per_m2 * from_centre_m(point.at)) / grid.exaggeration;
    // The arctangent in right angles, within 0.1 degrees (Rajan et al. 2006).
    let t = min(slope, 1.0 / max(slope, 1e-9));
    let angle = t * (0.5 + (1.0 - t) * (0.15578 + 0.04221 * t));
    // Seen from above, the mesh may be far from the ground in height and still within its pixel error.
    let inside = clamp(point.at, vec2f(0.0), vec2f(grid.last));
    let cell = min(vec2i(inside), grid.last - 1);
    let under = triangle_under(cell, inside - vec2f(cell), 0u, 0.0);
    let is_off = is_void(min(under.z.x, min(under.z.y, under.z.z)));
    let height = true_height_m(point.at, select(z_on(under), view.eye_z_m + point.from_eye.z, is_off));
    let legs_m = 0.5 * (grid.cell_m.x + grid.cell_m.y) * f32(1u << window_at(cell, 0u).level);
    let facet = select(length(under.z.xy - under.z.yz) / legs_m, slope, is_off);
    return vec3f(select(angle, 1.0 - angle, slope > 1.0), height, facet);
}
