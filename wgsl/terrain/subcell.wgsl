// Heights and diamond bounds on the lattice of steps: the stored ones, and those between the samples.
#import terrain/heights
#import terrain/steps

var<uniform> lod_view: View;

/// For a diamond whose half-size is 1 << `size` steps.
fn step_window(step: vec2i, size: u32) -> Window {
    return window_at(cell_of(step), max(size, SUBCELL_BITS) - SUBCELL_BITS);
}

/// Whether the window has the samples of such a diamond.
fn resolves(window: Window, size: u32) -> bool {
    return window.level == 0u || window.level + SUBCELL_BITS <= size;
}

fn step_overlaps_grid(centre: vec2i, s: i32) -> bool {
    return overlaps_grid(centre, s, grid.last * STEPS_A_CELL);
}

/// The drawn height over the datum, or VOID. The rim of a void belongs to the ground.
fn step_z(window: Window, step: vec2i) -> f32 {
#if SUBCELL_LEVELS
    if any((step & vec2i(STEPS_A_CELL - 1)) != vec2i(0)) {
        let cell = min(cell_of(step), grid.last - 1);
        var under = triangle_under(cell, vec2f(step - cell * STEPS_A_CELL) / f32(STEPS_A_CELL), 0u, lod_view.datum_m);
        let counts = vec3f(1.0, under.along) > vec3f(under.along, 0.0);
        let is_off = any(counts & (under.z < vec3f(-1e20))) || any(step > grid.last * STEPS_A_CELL);
        under.z = select(vec3f(max(under.z.x, max(under.z.y, under.z.z))), under.z, counts);
        return select(z_on(under), VOID, is_off);
    }
#endif
    return sample_z(window, cell_of(step), lod_view.datum_m);
}

/// They nest as the stored ones do: those gain what a whole cell can add, and the others halve with their size.
fn step_bounds(window: Window, centre: vec2i, s: i32) -> Bounds {
    var bounds = diamond_bounds(window, cell_of(centre), s >> SUBCELL_BITS);
#if SUBCELL_LEVELS
    if s < STEPS_A_CELL {
        let share = f32(s) / f32(STEPS_A_CELL);
        let reach_m = select(2.0, 3.0, is_square(centre, s)) * share * length(grid.cell_m);
        return Bounds(2.0 * share * grid.subcell_error_m, reach_m * grid.subcell_slope, false);
    }
    bounds.error_m += grid.subcell_error_m;
    bounds.spread_m += subcell_spread_m();
#endif
    return bounds;
}

/// How far the boxes of diamonds below a cell can reach over or under those of the samples.
fn subcell_spread_m() -> f32 {
    return select(0.0, 2.0 * length(grid.cell_m) * grid.subcell_slope, SUBCELL_LEVELS > 0);
}
