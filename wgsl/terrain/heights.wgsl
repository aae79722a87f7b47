// The one way to heights and diamond bounds during a frame.
#import terrain/diamond
#import terrain/grid
#import terrain/store
#if DETAIL
#import terrain/detail/surface
#endif

var ground_heights: texture_2d<u32>;
var ground_bounds: texture_2d<u32>;

fn window_texel(window: Window, at: vec2i) -> vec2i {
    return (min(at, grid.stored_last) >> vec2u(window.level)) + window.offset;
}

/// The drawn height of a sample over that of a true height, or VOID.
fn sample_z(window: Window, at: vec2i, datum_m: f32) -> f32 {
    let height = bitcast<f32>(textureLoad(ground_heights, window_texel(window, at), 0).x);
    return select(drawn_z(vec2f(at), height - datum_m), VOID, is_void(height) || any(at > grid.last));
}

/// The bounds of a diamond in the drawn world.
fn diamond_bounds(window: Window, centre: vec2i, s: i32) -> Bounds {
    let stored = textureLoad(ground_bounds, window_texel(window, centre), 0).x;
    var bounds = unpack_bounds(select(0x80000000u, stored, all(centre <= grid.stored_last)));
    // Curvature bulges over a diamond by its radius squared, and tilts it more the further out it is.
    let radius = f32(s) * length(grid.cell_m);
    let tilt = 2.0 * grid.drop_per_m2 * length(vec2f(grid.last) * grid.cell_m);
    bounds.error_m = bounds.error_m * grid.exaggeration + grid.drop_per_m2 * radius * radius;
    bounds.spread_m = bounds.spread_m * grid.exaggeration + tilt * radius * select(2.0, 3.0, is_square(centre, s));
    return bounds;
}

/// The drawn height of the samples' own triangles, or of the finest page in use, at `rest` (0 to 1) into the
/// cell north-east of `cell`. VOID where there is no ground.
fn ground_z(cell: vec2i, rest: vec2f) -> f32 {
    return coarse_ground_z(cell, rest, 0u);
}

/// The same with the relief between the samples, which takes several times as long.
fn true_ground_z(cell: vec2i, rest: vec2f) -> f32 {
    var z = ground_z(cell, rest);
#if DETAIL
    let window = window_at(cell, 0u);
    z = select(z, detailed_z(window, cell, rest, 0.0), window.level == 0u && !is_void(z) && all(cell < grid.last));
#endif
    return z;
}

/// As `ground_z`, from pages no finer than `finest`.
fn coarse_ground_z(cell: vec2i, rest: vec2f, finest: u32) -> f32 {
    let under = triangle_under(cell, rest, finest, 0.0);
    return select(z_on(under), VOID, is_void(min(under.z.x, min(under.z.y, under.z.z))) || any(cell < vec2i(0)));
}

/// A place on one of a cell's two triangles.
struct Triangle {
    z: vec3f,  // at one end of the hypotenuse, the right angle and the other end
    along: vec2f,  // the two legs, from 0 to 1
}

fn triangle_under(cell: vec2i, rest: vec2f, finest: u32, datum_m: f32) -> Triangle {
    let window = window_at(cell, finest);
    let step = 1 << window.level;
    let first = (max(cell, vec2i(0)) >> vec2u(window.level)) << vec2u(window.level);
    var t = (vec2f(cell - first) + rest) / f32(step);
    // Mirror the cells whose diagonal falls, so that it always runs from `start`.
    let falls = ((first.x ^ first.y) & step) != 0;
    let start = first + vec2i(select(0, step, falls), 0);
    let way = vec2i(select(step, -step, falls), step);
    t.x = select(t.x, 1.0 - t.x, falls);
    let z = vec3f(
        sample_z(window, start, datum_m),
        sample_z(window, start + select(vec2i(0, way.y), vec2i(way.x, 0), t.x > t.y), datum_m),
        sample_z(window, start + way, datum_m),
    );
    return Triangle(z, vec2f(max(t.x, t.y), min(t.x, t.y)));
}

fn z_on(triangle: Triangle) -> f32 {
    let z = triangle.z;
    return z.x + triangle.along.x * (z.y - z.x) + triangle.along.y * (z.z - z.y);
}
