// The mesh's vertices lie on a lattice of steps, which are cells halved SUBCELL_LEVELS times.
#import terrain/grid

const SUBCELL_BITS = u32(SUBCELL_LEVELS);
const STEPS_A_CELL = 1i << SUBCELL_BITS;

fn step_m() -> vec2f {
    return grid.cell_m / f32(STEPS_A_CELL);
}

fn cell_of(step: vec2i) -> vec2i {
    return step >> vec2u(SUBCELL_BITS);
}

/// `z` is over the camera's datum.
fn step_from_eye(camera: View, step: vec2i, z: f32) -> vec3f {
    let level = from_eye(camera, grid.cell_m, cell_of(step), vec2f(step & vec2i(STEPS_A_CELL - 1)) * step_m(), 0.0);
    return vec3f(level.xy, z + camera.datum_from_eye_m);
}

/// From a step to the place that is `rest` cells past `cell`.
fn steps_to(step: vec2i, cell: vec2i, rest: vec2f) -> vec2f {
    return vec2f(cell * STEPS_A_CELL - step) + rest * f32(STEPS_A_CELL);
}
