// The overview is coarse, and the finer levels are in pages. See ../store.wgsl.
#import lib/samplers
#import lib/page_entry
#import terrain/grid

var page_table: texture_2d<u32>;
var slope_pages: texture_2d<f32>;
var light_pages: texture_2d<f32>;

/// Following a far rim sample by sample would take every fine page along it.
const SPLITS_ALL_RIMS = false;

/// A page's slot has this many more texels a side than the page has cells.
const SLOT_MARGIN = 2;

struct Page {
    level: u32,  // grid.overview_level where there is no page
    slot: vec2i,  // its first texel
    first: vec2i,  // its first sample, in its level's own steps
}

fn page_at(at: vec2i, level: u32) -> Page {
    let inside = clamp(at, vec2i(0), grid.last - 1);
    let index = inside >> vec2u(grid.page_bits + level);
    let entry = page_entry(page_table, index, level, grid.overview_level, grid.table_rows);
    let slot = entry.slot * ((1 << grid.page_bits) + SLOT_MARGIN);
    return Page(entry.level, slot, (inside >> vec2u(grid.page_bits + entry.level)) << vec2u(grid.page_bits));
}

fn window_at(at: vec2i, level: u32) -> Window {
    let page = page_at(at, level);
    let offset = page.slot - page.first + vec2i(0, grid.atlas_top);
    return Window(select(offset, vec2i(0), page.level == grid.overview_level), page.level);
}

/// A place in the pages of the two levels round its own. The overview has the rest of the share.
struct MapPages {
    uv: vec4f,
    shares: vec2f,
}

fn page_uv(page: Page, from_sample: vec2f) -> vec2f {
    let cells = (vec2f(view.eye_sample - (page.first << vec2u(page.level))) + from_sample) / f32(1u << page.level);
    return atlas_place(page.slot + 1, clamp(cells, vec2f(0.0), vec2f(f32(1u << grid.page_bits))), grid.atlas_px);
}

fn map_pages(at: vec2f, from_sample: vec2f, level: f32) -> MapPages {
    let fine = page_at(vec2i(at), u32(level));
    let coarse = page_at(vec2i(at), u32(level) + 1u);
    let t = fract(level);
    return MapPages(
        vec4f(page_uv(fine, from_sample), page_uv(coarse, from_sample)),
        select(vec2f(0.0), vec2f(1.0 - t, t), vec2u(fine.level, coarse.level) < vec2u(grid.overview_level)),
    );
}

fn with_pages(overview: vec4f, atlas: texture_2d<f32>, pages: MapPages) -> vec4f {
    return overview * (1.0 - pages.shares.x - pages.shares.y)
        + sample_atlas(atlas, pages.uv.xy) * pages.shares.x
        + sample_atlas(atlas, pages.uv.zw) * pages.shares.y;
}

fn with_slope_pages(overview: vec4f, pages: MapPages) -> vec4f {
    return with_pages(overview, slope_pages, pages);
}

fn with_light_pages(overview: vec4f, pages: MapPages) -> vec4f {
    return with_pages(overview, light_pages, pages);
}
