// A page table has one grid of entries for each level, stacked from the finest. An entry names the finest
// page in use that covers its own page's area; past the coarsest pages' level, that is the overview.
#import lib/samplers

struct PageEntry {
    level: u32,
    slot: vec2i,  // column and row
}

fn page_entry(table: texture_2d<u32>, place: vec2i, level: u32, levels: u32, rows: i32) -> PageEntry {
    let entry = textureLoad(table, place + vec2i(0, i32(min(level, levels - 1u)) * rows), 0).x;
    return PageEntry(select(entry >> 24u, levels, level >= levels), vec2i(vec2u(entry, entry >> 12u) & vec2u(0xfffu)));
}

// A place in an atlas is rounded to steps that the sum keeps in any slot, so that the slot leaves no trace in
// the picture. Software divides exactly, and can hand that to a sampler. Hardware does not, and filters here.

fn atlas_place(corner: vec2i, within_px: vec2f, atlas_px: vec2f) -> vec2f {
    let steps = vec2f(256 * corner + vec2i(256.0 * within_px + 0.5));
#if SOFTWARE
    return steps / (256.0 * atlas_px);
#else
    return steps * (1.0 / 256.0) - 0.5;
#endif
}

fn bilinear(a: vec4f, b: vec4f, c: vec4f, d: vec4f, place: vec2f) -> vec4f {
    let t = fract(place);
    return mix(mix(a, b, t.x), mix(c, d, t.x), t.y);
}

fn sample_atlas(atlas: texture_2d<f32>, place: vec2f) -> vec4f {
#if SOFTWARE
    return textureSampleLevel(atlas, clamping, place, 0.0);
#else
    let at = vec2i(place);
    return bilinear(
        textureLoad(atlas, at, 0),
        textureLoad(atlas, at + vec2i(1, 0), 0),
        textureLoad(atlas, at + vec2i(0, 1), 0),
        textureLoad(atlas, at + 1, 0),
        place,
    );
#endif
}

fn sample_atlases(atlases: texture_2d_array<f32>, index: u32, place: vec2f) -> vec4f {
#if SOFTWARE
    return textureSampleLevel(atlases, clamping, place, index, 0.0);
#else
    let at = vec2i(place);
    return bilinear(
        textureLoad(atlases, at, index, 0),
        textureLoad(atlases, at + vec2i(1, 0), index, 0),
        textureLoad(atlases, at + vec2i(0, 1), index, 0),
        textureLoad(atlases, at + 1, index, 0),
        place,
    );
#endif
}
