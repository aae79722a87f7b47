// All that is painted over the ground's own colour: rasters, then vectors, and contours under the lines.
#import overlays/contours
#import overlays/vectors

var overlay_images: texture_2d_array<f32>;

fn with_raster(under: Coat, spot: Spot, index: u32, placing: vec4f, style: vec4f) -> Coat {
    let at = placing.xy + spot.from_eye.xy * placing.zw;
    let per_m = placing.zw * style.xy;
    let texel = sample_maps(overlay_images, index, Footprint(at * style.xy, spot.dx.xy * per_m, spot.dy.xy * per_m));
    let inside = saturate(0.5 + (0.5 - abs(at - 0.5)) / ((abs(spot.dx.xy) + abs(spot.dy.xy)) * abs(placing.zw) + 1e-9));
    let color = texel * (inside.x * inside.y);
    return coated(under, color * style.z, u32(style.w), color.a >= 0.5, 0.0);
}

fn with_rasters(spot: Spot) -> Coat {
    var coat = Coat();
#if RASTERS
    coat = with_raster(coat, spot, 0u, painting.rasters[0], painting.rasters[1]);
#if MORE_RASTERS
    for (var i = 1u; i < u32(RASTERS); i++) {
        coat = with_raster(coat, spot, i, painting.rasters[2u * i], painting.rasters[2u * i + 1u]);
    }
#endif
#endif
    return coat;
}

/// The first sheets are spelled out, so that each is compiled with only what it uses, and indexes no uniform.
fn with_vectors(under: Coat, spot: Spot) -> Coat {
    var coat = under;
#if SHEETS
    let ellipse = ellipse_of(spot);
    coat = with_sheet(coat, Sheet(painting.placings[0], painting.styles[0], painting.words[0]), u32(TRAITS), spot, ellipse);
#if SECOND_SHEET
    coat = with_sheet(coat, Sheet(painting.placings[1], painting.styles[1], painting.words[1]), u32(TRAITS) >> 2u, spot, ellipse);
#endif
#if THIRD_SHEET
    coat = with_sheet(coat, Sheet(painting.placings[2], painting.styles[2], painting.words[2]), u32(TRAITS) >> 4u, spot, ellipse);
#endif
#if MORE_SHEETS
    var i = 3u;
    loop {
        let sheet = Sheet(painting.placings[i], painting.styles[i], painting.words[i]);
        coat = with_sheet(coat, sheet, u32(TRAITS) >> 6u, spot, ellipse);
        i++;
        if i >= u32(SHEETS) {
            break;
        }
    }
#endif
#endif
    return coat;
}

/// For water, which has no contours.
fn coat_of_plane(ray: Ray, depth_m: f32, normal: vec3f) -> Coat {
    let slide = ray.direction / min(dot(normal, ray.direction), -1e-4);
    let right = view.right * (shrinking(view, depth_m) / view.focal_px.x);
    let down = view.down * (shrinking(view, depth_m) / view.focal_px.y);
    let spot = Spot(point_on(ray, depth_m), right - slide * dot(normal, right), down - slide * dot(normal, down));
    let coat = with_vectors(with_rasters(spot), spot);
    let at = in_samples(spot.from_eye);
    let is_over_terrain = all(at >= vec2f(-0.5)) && all(at <= vec2f(grid.last) + 0.5);  // a sea goes on
    return Coat(coat.color * f32(is_over_terrain), coat.label * u32(is_over_terrain), 0.0);
}

/// At a ridge's outline the ground is edge-on, and its plane says little of what lies a pixel away. So steps
/// reach no further along the ray than a few of level ground's, or distant lines would speckle the ridge.
fn reined_in(spot: Spot) -> Spot {
    let back = to_eye(view, spot.from_eye);
    let facing_m = pixel_size_m(view, abs(depth_of(view, spot.from_eye)));
    let most_m = facing_m * select(6.0, 2.0 / back.z, back.z > 1e-4);
    let along = vec2f(dot(spot.dx, back), dot(spot.dy, back));
    let excess = along * max(1.0 - most_m / (length(along) + 1e-12), 0.0);
    return Spot(spot.from_eye, spot.dx - back * excess.x, spot.dy - back * excess.y);
}

/// `smooth_spot` is on the plane of the ground's `slopes`. The mesh's own steps from pixel to pixel give
/// truer widths, but for where they leap over a ridge.
fn coat_of_ground(smooth_spot: Spot, slopes: vec2f) -> Coat {
    let dx = dpdxFine(smooth_spot.from_eye);
    let dy = dpdyFine(smooth_spot.from_eye);
    let safe = reined_in(smooth_spot);
    let is_sheet = dot(dx, dx) + dot(dy, dy) < 9.0 * (dot(safe.dx, safe.dx) + dot(safe.dy, safe.dy));
    let spot = Spot(safe.from_eye, select(safe.dx, dx, is_sheet), select(safe.dy, dy, is_sheet));
    let coat = with_vectors(with_rasters(smooth_spot), spot);
#if CONTOURS
    return with_contours(coat, smooth_spot, slopes, is_sheet);
#else
    return coat;
#endif
}
