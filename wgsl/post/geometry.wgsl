// Fills the geometry target where plants and props have not: no number, and the normal of the heights or of
// the still water.
#import lib/fullscreen
#import lib/gbuffer
#import terrain/maps

var<uniform> still_water: StillWater;

@fragment
fn main(at: Fullscreen) -> @location(0) vec2u {
    let pixel = vec2i(at.pixel.xy);
    let depth_m = depth_at_m(pixel);
    let point = unproject(view, at.pixel.xy, depth_m);
    let surface = surface_at(pixel);
    let is_water = surface.label == still_water.label;
    var of_ground = slopes_at(place_of(point));
#if DETAIL
    of_ground = relief_at(point, of_ground).slopes;
#endif
    let slopes = select(of_ground, still_water.eye_slopes - 2.0 * grid.drop_per_m2 * point.xy, is_water);
    if is_cutout_depth(depth_m) && !is_water {
        discard;
    }
    let normal = vec3f(-slopes, 1.0) * select(1.0, -1.0, is_water && surface.normal.z < 0.0);
    return vec2u(0u, pack_surface(Surface(normal, 0u, 0.0, 0.0, KIND_SOLID)).x);
}
