// Heights and diamond bounds on the lattice of steps: the stored ones, and those between the samples.
#import terrain/heights
#import terrain/steps
#if DETAIL
#import terrain/detail/bounds
#endif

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
    var z = sample_z(window, cell_of(step), lod_view.datum_m);
#if DETAIL
#if BETWEEN_SAMPLES
    let within = step & vec2i(STEPS_A_CELL - 1);
    if any(within != vec2i(0)) {
        z = detailed_z(window, cell_of(step), vec2f(within) / f32(STEPS_A_CELL), lod_view.datum_m);
        z = select(z, VOID, any(step > grid.last * STEPS_A_CELL));
    }
#endif
#endif
    return z;
}

/// They nest as the stored ones do: those gain what a whole cell's relief can add.
fn step_bounds(window: Window, centre: vec2i, s: i32) -> Bounds {
    var bounds = diamond_bounds(window, cell_of(centre), s >> SUBCELL_BITS);
#if DETAIL
    let relief_m = detail_bounds(centre, s);
    if s < STEPS_A_CELL {
        return Bounds(relief_m.x, relief_m.y, false);
    }
    bounds.error_m += relief_m.x;
    bounds.spread_m += relief_m.y;
#endif
    return bounds;
}

/// How far the boxes of diamonds below a cell can reach over or under those of the samples.
fn subcell_spread_m() -> f32 {
    return select(0.0, grid.detail_spread_m, SUBCELL_LEVELS > 0);
}
