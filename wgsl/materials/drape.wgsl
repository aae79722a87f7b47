// One image over the whole terrain, times a grey detail texture whose mean is 1.
#import lib/page_entry
#import materials/spot

var drape_image: texture_2d<f32>;
var drape_detail: texture_2d<f32>;
var drape_table: texture_2d<u32>;
var drape_patches: texture_2d<f32>;

/// From the finest patch that is there, at `level` or above, or else `overview`.
fn drape_level(texel: vec2f, level: u32, overview: vec3f) -> vec3f {
    let side = f32(DRAPE_PATCH_PX);
    let rows = i32(textureDimensions(drape_table).y) / DRAPE_LEVELS;
    let entry = page_entry(drape_table, vec2i(texel / side) >> vec2u(level), level, u32(DRAPE_LEVELS), rows);
    let within = side * fract(texel / (side * f32(1u << entry.level)));
    let uv = atlas_uv(entry.slot * (DRAPE_PATCH_PX + 2) + 1, within, vec2f(textureDimensions(drape_patches)));
    let color = textureSampleLevel(drape_patches, clamping, uv, 0.0).rgb;
    return select(color, overview, entry.level == u32(DRAPE_LEVELS));
}

/// `drape_image` is then only the overview.
fn paged_drape(spot: Spot, overview: vec3f) -> vec3f {
    let at = map_footprint(spot);
    let texel_m = vec2f(grid.last) * grid.cell_m / layers.drape_px;
    let facing = rough_log2(dot(spot.from_eye, view.forward) * view.metres_per_pixel / min(texel_m.x, texel_m.y));
    let level = clamp(max(mip_level(at, layers.drape_px), facing + view.map_bias), 0.0, f32(DRAPE_LEVELS));
    let texel = clamp(at.uv * layers.drape_px, vec2f(0.0), layers.drape_px - 0.5);
    return mix(drape_level(texel, u32(level), overview), drape_level(texel, u32(level) + 1u, overview), fract(level));
}

fn paint(spot: Spot) -> Paint {
    var color = sample_map(drape_image, map_footprint(spot)).rgb;
#if DRAPE_PAGED
    color = paged_drape(spot, color);
#endif
#if DETAIL
    color *= sample_layer(drape_detail, layer_footprint(spot, layers.placement[0])).x * layers.detail_gain;
#endif
    return Paint(color, 0.0, spot.normal, 1u);
}
