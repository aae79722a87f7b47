// Finds the ground's patches.
#import lib/page_entry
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
    let entry = page_entry(page_table, index, level, grid.overview_level, grid.table_rows);
    let slot = entry.slot * ((1 << grid.patch_bits) + SLOT_MARGIN);
    return Page(entry.level, slot, (inside >> vec2u(grid.patch_bits + entry.level)) << vec2u(grid.patch_bits));
}
