// Points, lines and polygons, from the bins of render/overlays/bins.py. Distances are measured on screen.
#import lib/lists
#import lib/samplers
#import lib/projection
#import lib/surface
#import overlays/coat

var overlay_entries: texture_storage_2d<rgba32uint, read>;  // in pairs
var overlay_words: texture_storage_2d<r32uint, read>;

const CENTRE_ON_LEFT = 0x40000000u;
const CENTRE_INSIDE = 0x80000000u;
const LAST_OF_FEATURE = 0x40000000u;
const MORE_FOLLOW = 0x80000000u;
const BIN_STEPS = 2048.0;
const CENTRE_STEPS = 8.0 * BIN_STEPS - 0.5;
const FIRST_FINER_LEVEL = 5;
const FILLED = 1u;  // a sheet's traits
const VARIED = 2u;  // its features differ in colour
const MOST_TAPS = 5.0;

/// The lines, the points or the polygons of one overlay.
struct Sheet {
    placing: vec4f,  // the eye in shares of the bins' square, those shares a metre, and half a stroke's width
    style: vec4f,  // the finest level, whether it is filled, the opacity and the label
    words: vec4u,  // its first bin; its two colours, or its table of those and its first entry; `finer_until`
}

/// A pixel's ellipse on the map.
struct Ellipse {
    px_from_m: mat2x2f,
    long_m: f32,  // how far it reaches along x or y, whichever is more
    way: vec2f,  // to where it does that, in those lengths
    reach_m: f32,  // what one bin's margin is to cover of that; more bins cover the rest
}

fn ellipse_of(spot: Spot) -> Ellipse {
    let dx = spot.dx.xy;
    let dy = spot.dy.xy;
    let area = dx.x * dy.y - dx.y * dy.x;
    let squares = dx * dx + dy * dy;
    let most = max(squares.x, squares.y);
    let long = sqrt(most);
    let lean = (dx.x * dx.y + dy.x * dy.y) / most;
    let way = select(vec2f(lean, 1.0), vec2f(1.0, lean), squares.x > squares.y);
    let per_area = 1.0 / select(area, 1e-4 * most, abs(area) < 1e-4 * most);
    let facing_m = pixel_size_m(view, abs(depth_of(view, spot.from_eye)));
    let reach_m = max(min(long, 6.0 * facing_m), long / MOST_TAPS);
    return Ellipse(mat2x2f(vec2f(dy.y, -dx.y) * per_area, vec2f(-dy.x, dx.x) * per_area), long, way, reach_m);
}

fn overlay_word(index: u32) -> u32 {
    return textureLoad(overlay_words, list_texel(textureDimensions(overlay_words), 1u, index)).x;
}

fn turn(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn entry_end(word: u32) -> vec2f {
    return vec2f(vec2i(vec2u(word, word >> 15u) & vec2u(0x7fffu)));
}

fn overlay_color(sheet: Sheet, traits: u32, entry: u32, is_fill: bool) -> vec3f {
    if (traits & VARIED) != 0u {
        return unpack_root_color(overlay_word(overlay_word(sheet.words.y + max(entry, sheet.words.z) - sheet.words.z) + u32(is_fill)));
    }
    return unpack_root_color(select(sheet.words.y, sheet.words.z, is_fill));
}

/// What a pixel has found so far. Distances are in pixels, squared.
struct Found {
    nearest: f32,
    stroke: u32,
    edge: f32,  // the distance to this feature
    is_inside: bool,
    filled: vec2f,  // the sum over the features, and the most of any
    fill: u32,
}

/// A pixel as one bin has it.
struct Probe {
    to_centre: vec2f,  // in the bin's steps
    px_from_step: mat2x2f,
    covering: f32,  // a stroke this near covers all of the pixel
    fills: bool,
}

fn with_entry(before: Found, probe: Probe, traits: u32, entry: u32, words: vec2u) -> Found {
    let ends = vec4f(entry_end(words.x), entry_end(words.y)) + (probe.to_centre - CENTRE_STEPS).xyxy;
    let start = probe.px_from_step * ends.xy;
    let along = probe.px_from_step * (ends.zw - ends.xy);
    let off = start + along * saturate(-dot(start, along) / (dot(along, along) + 1e-12));
    let is_edge = ((traits & FILLED) == 0u) | ((words.y << 2u) != 0u);
    let square = select(1e9, dot(off, off), is_edge);
    let distance = max(square, probe.covering);
    var found = before;
    found.stroke = select(found.stroke, entry, distance < found.nearest);
    found.nearest = min(found.nearest, distance);
    if (traits & FILLED) != 0u {
        let parts_ends = (turn(probe.to_centre, ends.xy) > 0.0) != (turn(probe.to_centre, ends.zw) > 0.0);
        let crosses = parts_ends & ((turn(ends.xy, ends.zw - ends.xy) > 0.0) != ((words.x & CENTRE_ON_LEFT) != 0u));
        let is_inside = (found.is_inside != crosses) != ((words.x & CENTRE_INSIDE) != 0u);
        let edge = min(found.edge, square);
        let is_last = (words.y & LAST_OF_FEATURE) != 0u;
        let cover = select(0.0, saturate(0.5 + select(-1.0, 1.0, is_inside) * sqrt(edge)), is_last & probe.fills);
        found.fill = select(found.fill, entry, cover > found.filled.y);
        found.filled = vec2f(found.filled.x + cover, max(found.filled.y, cover));
        found.is_inside = is_inside & !is_last;
        found.edge = select(edge, 1.0, is_last);
    }
    return found;
}

/// Of a sheet's strokes, the one that covers most of the pixel shows, so that joints are not painted twice.
fn with_sheet(under: Coat, sheet: Sheet, traits: u32, spot: Spot, ellipse: Ellipse) -> Coat {
    let placing = sheet.placing;
    let half_width_px = placing.w;
    let at = placing.xy + spot.from_eye.xy * placing.z;
    let reach = (half_width_px + 0.5) * placing.z;
    let level = i32(clamp(-1.0 - rough_log2(reach * ellipse.reach_m), 0.0, sheet.style.x));
    let finer_left = clamp(i32(sheet.words.w) - level, 0, 2);
    let finer = select(0, finer_left, level >= FIRST_FINER_LEVEL);
    let bits = u32(level + finer);
    let side = f32(1 << bits);
    let first_bin = sheet.words.x + (0x55555555u & ((1u << (2u * bits)) - 1u)) + (u32(2 - finer_left) << (2u * sheet.words.w));
    let px_from_step = ellipse.px_from_m * (1.0 / (placing.z * side * BIN_STEPS));
    let long = ellipse.long_m * (reach * side);  // in bins
    let outside = max(abs(at.x - 0.5), abs(at.y - 0.5)) - 0.5;
    let is_near = outside * side < long;
    let half_taps = select(0.0, min(ceil(long * (0.25 * f32(4 >> u32(finer))) - 0.501), floor(0.5 * MOST_TAPS)), is_near);
    let stride = long / (half_taps + 0.5);

    var found = Found((half_width_px + 0.5) * (half_width_px + 0.5), 0u, 1.0, false, vec2f(0.0), 0u);
    let covering = max(half_width_px - 0.5, 0.0) * (half_width_px - 0.5);
    // The pixel's own bin, and then those to either side along its ellipse.
    var tap = 0.0;
    loop {
        let bin = floor(clamp(at * side + ellipse.way * (tap * stride), vec2f(0.0), vec2f(side - 0.5)));
        let fills = (tap == 0.0) & (outside * sheet.style.y < 0.0);
        let probe = Probe((bin + 0.5 - at * side) * BIN_STEPS, px_from_step, covering, fills);
        var pair = select(0u, overlay_word(first_bin + u32(i32(bin.y * side + bin.x))), is_near);
        if pair != 0u {
            loop {
                let words = textureLoad(overlay_entries, list_texel(textureDimensions(overlay_entries), 1u, pair));
                found = with_entry(found, probe, traits, 2u * pair, words.xy);
                found = with_entry(found, probe, traits, 2u * pair + 1u, words.zw);
                pair += 1u;
                if ((words.w & MORE_FOLLOW) == 0u) | (((traits & FILLED) == 0u) & (found.nearest <= covering)) {
                    break;
                }
            }
        }
        tap = select(1.0 - tap, -tap, tap > 0.0);
        if tap > half_taps {
            break;
        }
    }

    let cover = line_cover(sqrt(found.nearest), half_width_px);
    var color = inked(overlay_color(sheet, traits, found.stroke, false), cover);
    if (traits & FILLED) != 0u {
        color += vec4f(overlay_color(sheet, traits, found.fill, true), 1.0) * (min(found.filled.x, 1.0) * (1.0 - color.a));
    }
    let is_labelled = (max(cover, found.filled.x) >= 0.5) | (cover > half_width_px);
    return coated(under, color * sheet.style.z, u32(sheet.style.w), is_labelled, cover * sheet.style.z);
}
