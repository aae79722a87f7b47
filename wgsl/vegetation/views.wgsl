// An impostor's atlas: a column for each turn round the mesh, and a row for each height of the viewer.
// "Squeezed" is the space in which the mesh fits a cylinder of radius 1, from z = -1 to 1.

var<uniform> views: Views;

const TURNS = 8.0;
const ROWS = 3.0;
const ROW_RADIANS = 0.6;
const TURN_RADIANS = 0.78539816;
const MOST_RELIEF = 1.5;  // towards the viewer or away, squeezed

fn squeeze_m() -> vec3f {
    return vec3f(views.radius_m, views.radius_m, views.half_height_m);
}

/// The turn and the row from which a viewer in that squeezed direction looks. Pictures are at whole numbers.
fn view_place(way: vec3f) -> vec2f {
    return vec2f(atan2(way.y, way.x + 1e-9) / TURN_RADIANS, clamp(asin(clamp(way.z, -1.0, 1.0)) / ROW_RADIANS, 0.0, ROWS - 1.0));
}

/// Right, up and towards a viewer who is in that direction.
fn view_axes(to_viewer: vec3f) -> mat3x3f {
    let right = normalize(vec3f(-to_viewer.y + 1e-9, to_viewer.x, 0.0));
    return mat3x3f(right, cross(to_viewer, right), to_viewer);
}
