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
    let uv = atlas_uv(entry.slot * (IMAGE_PAGE_PX + 2) + 1, within, layers.image_atlas_px);
    return vec3f(uv, f32(entry.level < u32(IMAGE_LEVELS)));
}

fn image_place(point: SurfacePoint) -> ImagePlace {
    let at = map_footprint(point);
    let texel_m = vec2f(grid.last) * grid.cell_m / layers.image_px;
    // No finer than the level by which the pages were chosen.
    let facing = rough_log2(pixel_size_m(view, abs(depth_of(view, point.from_eye))) / min(texel_m.x, texel_m.y));
    let level = clamp(max(mip_level(at, layers.image_px), facing + view.map_bias), 0.0, f32(IMAGE_LEVELS));
    let texel = clamp(at.uv * layers.image_px, vec2f(0.0), layers.image_px - 0.5);
    let fine = image_page(texel, u32(level));
    let coarse = image_page(texel, u32(level) + 1u);
    return ImagePlace(vec4f(fine.xy, coarse.xy), vec2f(fine.z * (1.0 - fract(level)), coarse.z * fract(level)));
}

fn mix_pages(place: ImagePlace, overview: vec4f, fine: vec4f, coarse: vec4f) -> vec4f {
    return overview * (1.0 - place.shares.x - place.shares.y) + fine * place.shares.x + coarse * place.shares.y;
}
