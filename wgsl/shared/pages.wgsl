// The page table. Each entry names the finest patch in use that covers its own patch's area.
#import shared/grid

var page_table: texture_2d<u32>;

/// A patch's slot has this many more texels a side than the patch has cells.
const SLOT_MARGIN = 2;

struct Page {
    level: u32,  // grid.overview_level where there is no patch
    slot: vec2i,  // its first texel
    first: vec2i,  // its first sample, in its level's own steps
}

fn page_at(at: vec2i, level: u32) -> Page {
    let inside = clamp(at, vec2i(0), grid.last - 1);
    let index = inside >> vec2u(grid.patch_bits + level);
    let entry = textureLoad(page_table, index + vec2i(0, i32(level) * grid.table_rows), 0).x;
    let found = select(entry >> 24u, grid.overview_level, level >= grid.overview_level);
    let slot = vec2i(vec2u(entry, entry >> 12u) & vec2u(0xfffu)) * ((1 << grid.patch_bits) + SLOT_MARGIN);
    return Page(found, slot, (inside >> vec2u(grid.patch_bits + found)) << vec2u(grid.patch_bits));
}
