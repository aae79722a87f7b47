// A page table has one grid of entries for each level, stacked from the finest. An entry names the finest
// page in use that covers its own page's area; past the coarsest pages' level, that is the overview.

struct PageEntry {
    level: u32,
    slot: vec2i,  // column and row
}

fn page_entry(table: texture_2d<u32>, place: vec2i, level: u32, levels: u32, rows: i32) -> PageEntry {
    let entry = textureLoad(table, place + vec2i(0, i32(min(level, levels - 1u)) * rows), 0).x;
    return PageEntry(select(entry >> 24u, levels, level >= levels), vec2i(vec2u(entry, entry >> 12u) & vec2u(0xfffu)));
}

/// Rounds to steps that the sum keeps in any slot, so that the slot leaves no trace in the picture.
fn atlas_uv(corner: vec2i, within_px: vec2f, atlas_px: vec2f) -> vec2f {
    return vec2f(256 * corner + vec2i(256.0 * within_px + 0.5)) / (256.0 * atlas_px);
}
