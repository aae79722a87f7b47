// The sun's shadows are swept along parallel lines, one cell apart, that advance a column a step.
// "Column" and "row" are swapped where the sun is nearer north or south than east or west.

/// The tallest shadow over the ground that the lightmap records.
const SHADOW_TOP_M = 512.0;

fn sweep_axes(job: Sweep, at: vec2i) -> vec2i {
    return select(at, at.yx, job.swapped != 0u);
}

/// How far sideways the lines have drifted at a column, in rows.
fn sweep_drift(job: Sweep, column: f32) -> f32 {
    return job.rows_per_column * column;
}
