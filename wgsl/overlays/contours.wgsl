// Contours, from the true height and how fast it changes on screen.
#import overlays/coat
#import terrain/elevation

/// Level ground at a contour's very height, such as a lake, is below the line and not all line.
const OVER_LEVEL_M = 0.004;

/// The cover of the lines `interval_m` apart. They fade out as they come nearer than `clog_px` to each other.
fn contour_cover(height_m: f32, per_px: f32, spacing_px: f32, interval_m: f32, width_px: f32, clog_px: f32) -> f32 {
    let off_m = abs(height_m - interval_m * round(height_m / interval_m));
    return line_cover(off_m / per_px, 0.5 * width_px) * smoothstep(0.6 * clog_px, 1.4 * clog_px, spacing_px * interval_m);
}

/// `is_sheet` says that the pixel's neighbours lie on the same stretch of ground.
fn with_contours(under: Coat, spot: Spot, slopes: vec2f, is_sheet: bool) -> Coat {
    let style = painting.contour_style;
    let height_m = elevation_m(spot.from_eye) - OVER_LEVEL_M;
    // The slope map is smooth, so lines thin out evenly. The heights themselves give a line its width.
    let level = slopes + 2.0 * grid.drop_per_m2 * from_centre_m(in_samples(spot.from_eye));
    let smoothed = length(vec2f(dot(level, spot.dx.xy), dot(level, spot.dy.xy))) / grid.exaggeration;
    let exact = length(vec2f(dpdxFine(height_m), dpdyFine(height_m)));
    let per_px = max(select(smoothed, exact, is_sheet), 1e-5);
    let spacing_px = 1.0 / max(smoothed, 1e-9);
    let clog_px = 2.0 * style.y + style.z;
    let thin = contour_cover(height_m, per_px, spacing_px, style.x, style.y, clog_px);
    let bold = contour_cover(height_m, per_px, spacing_px, 5.0 * style.x, 1.8 * style.y, 1.6 * clog_px);
    let last = contour_cover(height_m, per_px, spacing_px, 25.0 * style.x, 1.8 * style.y, 1.6 * clog_px);
    let cover = max(thin, max(bold, last)) * (1.0 - under.strokes);
    return coated(under, inked(painting.contour_color, cover), 0u, false, 0.0);
}
