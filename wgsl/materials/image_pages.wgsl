// Finds the pages of a drape, or of painted weights, that are too large for one texture.
#import lib/page_entry
#import materials/point

var image_table: texture_2d<u32>;

/// A point in the pages of the two levels round its own. The image's overview has the rest of the share.
struct ImagePlace {
    uv: vec4f,
    shares: vec2f,
}

/// The place in the finest page that is there at `level` or above, and 1 if there is any.
fn image_page(texel: vec2f, level: u32) -> vec3f {
    let side = f32(IMAGE_PAGE_PX);
    let rows = i32(textureDimensions(image_table).y) / IMAGE_LEVELS;
    let entry = page_entry(image_table, vec2i(texel / side) >> vec2u(level), level, u32(IMAGE_LEVELS), rows);
    let within = side * fract(texel / (side * f32(1u << entry.level)));
    let uv = atlas_place(entry.slot * (IMAGE_PAGE_PX + 2) + 1, within, layers.image_atlas_px);
    return vec3f(uv, f32(entry.level < u32(IMAGE_LEVELS)));
}

/// How many places of the pages make up a pixel. Like anisotropic filtering, they lie along its longer axis.
fn image_taps(point: SurfacePoint) -> f32 {
#if ANISOTROPIC
    let at = map_footprint(point);
    let dx = at.dx * layers.image_px;
    let dy = at.dy * layers.image_px;
    let long = max(dot(dx, dx), dot(dy, dy));
    return clamp(ceil(min(long / max(abs(dx.x * dy.y - dx.y * dy.x), 1e-12), sqrt(long)) - 0.1), 1.0, 16.0);
#else
    return 1.0;
#endif
}

fn image_place(point: SurfacePoint, tap: f32, taps: f32) -> ImagePlace {
    var at = map_footprint(point);
#if ANISOTROPIC
    let long = select(at.dy, at.dx, length(at.dx * layers.image_px) > length(at.dy * layers.image_px));
    at.uv += long * ((tap + 0.5) / taps - 0.5);
    let sharpest = rough_log2(length(long * layers.image_px) / taps);
#else
    let sharpest = mip_level(at, layers.image_px);
#endif
    let texel_m = vec2f(grid.last) * grid.cell_m / layers.image_px;
    // No finer than the level by which the pages were chosen.
    let facing = rough_log2(pixel_size_m(view, abs(depth_of(view, point.from_eye))) / min(texel_m.x, texel_m.y));
    let level = clamp(max(sharpest, facing + view.map_bias), 0.0, f32(IMAGE_LEVELS));
    let texel = clamp(at.uv * layers.image_px, vec2f(0.0), layers.image_px - 0.5);
    let fine = image_page(texel, u32(level));
    let coarse = image_page(texel, u32(level) + 1u);
    return ImagePlace(vec4f(fine.xy, coarse.xy), vec2f(fine.z * (1.0 - fract(level)), coarse.z * fract(level)) / taps);
}

/// What one tap changes of the overview's value.
fn from_pages(place: ImagePlace, overview: vec4f, fine: vec4f, coarse: vec4f) -> vec4f {
    return (fine - overview) * place.shares.x + (coarse - overview) * place.shares.y;
}
