// Where the ground is kept on the GPU. Each file of stores/ declares the same things:
//
//     window_at(at, level)                 where the samples round a place are, at that level or the finest there
//     map_pages(at, from_sample, level)    the same for the maps
//     with_slope_pages, with_light_pages   a map's value, from the overview's and those pages'
//     SPLITS_ALL_RIMS                      whether outlines and voids are followed to the sample, or to the pixel
#import terrain/stores/{STORE}
#if DETAIL
#import terrain/detail/shading
#endif

struct Window {
    offset: vec2i,
    level: u32,
}
