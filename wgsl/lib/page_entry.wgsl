// A page table has one grid of entries for each level, stacked from the finest. An entry names the finest
// patch in use that covers its own patch's area; past the coarsest patches' level, that is the overview.

struct PageEntry {
    level: u32,
    slot: vec2i,  // column and row
}

fn page_entry(table: texture_2d<u32>, place: vec2i, level: u32, levels: u32, rows: i32) -> PageEntry {
    let entry = textureLoad(table, place + vec2i(0, i32(min(level, levels - 1u)) * rows), 0).x;
    return PageEntry(select(entry >> 24u, levels, level >= levels), vec2i(vec2u(entry, entry >> 12u) & vec2u(0xfffu)));
}
