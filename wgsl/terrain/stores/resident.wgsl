// The whole terrain is in the overview. See ../store.wgsl.

const SPLITS_ALL_RIMS = true;

alias MapPages = u32;

fn window_at(at: vec2i, level: u32) -> Window {
    return Window(vec2i(0), 0u);
}

fn map_pages(at: vec2f, from_sample: vec2f, level: f32) -> MapPages {
    return 0u;
}

fn with_slope_pages(overview: vec4f, pages: MapPages) -> vec4f {
    return overview;
}

fn with_light_pages(overview: vec4f, pages: MapPages) -> vec4f {
    return overview;
}
