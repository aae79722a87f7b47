// A colour for each true height.
#import materials/point
#import terrain/elevation

var tint_ramp: texture_2d<f32>;

fn sample_material(point: SurfacePoint) -> MaterialSample {
    let share = (elevation_m(point.from_eye) - layers.elevation_m.x) / (layers.elevation_m.y - layers.elevation_m.x);
    let color = textureSampleLevel(tint_ramp, clamping, vec2f(share, 0.5), 0.0);
    return MaterialSample(color.rgb, 0.0, point.normal, 1u);
}
