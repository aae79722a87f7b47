// For a picture from which a distorted one or a panorama is gathered. render/lenses.py has the same mappings.

/// Where a ray of this picture lies in the final one, in its pixels from its centre.
fn bent_pixel(camera: View, tangent: vec2f) -> vec2f {
    let square = dot(tangent, tangent);
    let powers = vec3f(square, square * square, square * square * square);
    let tangential = vec2f(camera.lens_under.w, camera.lens_over.w);
    let radial = (1.0 + dot(camera.lens_over.xyz, powers)) / (1.0 + dot(camera.lens_under.xyz, powers));
    let distorted = tangent * (radial + 2.0 * dot(tangential, tangent)) + tangential * square;
    let ray = vec3f(tangent, 1.0);
    let way = vec3f(dot(ray, camera.lens_right), dot(ray, camera.lens_down), dot(ray, camera.lens_forward));
    let angles = vec2f(atan2(way.x, way.z + 1e-20), atan2(way.y, length(way.xz) + 1e-20));
    return select(distorted, angles, any(way != vec3f(0.0))) * camera.lens_px.xy;
}

/// How far it is from a pixel to the centre of one of the final picture's, if that lies within it; else 0.
fn nudge_px(camera: View, pixel: vec2f) -> vec2f {
    let tangent = (pixel - camera.centre_px) / camera.focal_px;
    let here = bent_pixel(camera, tangent);
    let right = bent_pixel(camera, tangent + vec2f(0.25 / camera.focal_px.x, 0.0)) - here;
    let down = bent_pixel(camera, tangent + vec2f(0.0, 0.25 / camera.focal_px.y)) - here;
    let miss = 0.5 - fract(here + camera.lens_px.zw);
    let area = right.x * down.y - right.y * down.x;
    let nudge = 0.25 * vec2f(miss.x * down.y - miss.y * down.x, right.x * miss.y - right.y * miss.x);
    return select(vec2f(0.0), nudge / area, max(abs(nudge.x), abs(nudge.y)) < 0.52 * area);
}
