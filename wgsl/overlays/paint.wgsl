// All that is painted over the ground's own colour: rasters, then vectors, and contours under the lines.
#import overlays/contours
#import overlays/vectors

var overlay_images: texture_2d_array<f32>;

fn with_rasters(spot: Spot) -> Coat {
    var coat = Coat();
#if RASTERS
    var index = 0u;
    loop {
        let placing = overlay_table[2u + 2u * index];
        let style = overlay_table[3u + 2u * index];
        let at = placing.xy + spot.from_eye.xy * placing.zw;
        let per_m = placing.zw * style.xy;
        let texel = sample_maps(overlay_images, index, Footprint(at * style.xy, spot.dx.xy * per_m, spot.dy.xy * per_m));
        let inside = saturate(0.5 + (0.5 - abs(at - 0.5)) / ((abs(spot.dx.xy) + abs(spot.dy.xy)) * abs(placing.zw) + 1e-9));
        let color = texel * (inside.x * inside.y);
        coat = coated(coat, color * style.z, u32(style.w), color.a >= 0.5, 0.0);
        index += 1u;
        if index >= u32(RASTERS) {
            break;
        }
    }
#endif
    return coat;
}

fn with_vectors(under: Coat, spot: Spot) -> Coat {
    var coat = under;
#if SHEETS
    let ellipse = ellipse_of(spot);
    var index = 0u;
    loop {
        coat = with_sheet(coat, 2u + 2u * u32(RASTERS) + 3u * index, spot, ellipse);
        index += 1u;
        if index >= u32(SHEETS) {
            break;
        }
    }
#endif
    return coat;
}

/// `smooth_spot` is on the plane of the ground's `slopes`. The mesh's own steps from pixel to pixel give
/// truer widths, but for where they leap over a ridge.
fn coat_of_ground(smooth_spot: Spot, slopes: vec2f) -> Coat {
    let dx = dpdxFine(smooth_spot.from_eye);
    let dy = dpdyFine(smooth_spot.from_eye);
    let is_sheet = dot(dx, dx) + dot(dy, dy) < 9.0 * (dot(smooth_spot.dx, smooth_spot.dx) + dot(smooth_spot.dy, smooth_spot.dy));
    let spot = Spot(smooth_spot.from_eye, select(smooth_spot.dx, dx, is_sheet), select(smooth_spot.dy, dy, is_sheet));
    let coat = with_vectors(with_rasters(smooth_spot), spot);
#if CONTOURS
    return with_contours(coat, smooth_spot, slopes, is_sheet);
#else
    return coat;
#endif
}
