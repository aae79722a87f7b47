// Points, lines and polygons, from the bins of render/overlays/bins.py. Distances are measured on screen.
#import lib/samplers
#import lib/projection
#import lib/surface
#import overlays/coat

var<storage> overlay_segments: array<vec4f>;
var<storage> overlay_words: array<u32>;

const CENTRE_ON_LEFT = 1u;
const CENTRE_INSIDE = 2u;
const LAST_OF_FEATURE = 4u;
const FILLED = 1u;  // a sheet's traits
const VARIED = 2u;  // its features differ in colour
const MOST_TAPS = 5.0;
const MOST_ENTRIES = 6000u;  // of one bin, which keeps a pixel within Mesa's limit on loops

/// The lines, the points or the polygons of one overlay.
struct Sheet {
    placing: vec4f,  // the eye in shares of the bins' square, those shares a metre, and half a stroke's width
    style: vec4f,  // the finest level, whether it is filled, the opacity and the label
    words: vec4u,  // where its bins start; and the colours of its strokes and its fills, unless they vary
}

/// A pixel's ellipse on the map.
struct Ellipse {
    px_from_m: mat2x2f,
    long_m: vec2f,  // its longer radius
    reach_m: f32,  // what one bin's margin is to cover of that; more bins cover the rest
}

fn ellipse_of(spot: Spot) -> Ellipse {
    let dx = spot.dx.xy;
    let dy = spot.dy.xy;
    let area = dx.x * dy.y - dx.y * dy.x;
    let squares = vec2f(dot(dx, dx), dot(dy, dy));
    let mean = 0.5 * (squares.x + squares.y);
    let long = sqrt(mean + sqrt(max(mean * mean - area * area, 0.0)));
    let longer = select(dy, dx, squares.x > squares.y);
    let way = dx * (dot(dx, longer) / mean) + dy * (dot(dy, longer) / mean);
    let per_area = 1.0 / select(area, 1e-4 * mean, abs(area) < 1e-4 * mean);
    let facing_m = pixel_size_m(view, abs(depth_of(view, spot.from_eye)));
    let reach_m = max(min(long, 6.0 * facing_m), long / MOST_TAPS);
    return Ellipse(mat2x2f(vec2f(dy.y, -dx.y) * per_area, vec2f(-dy.x, dx.x) * per_area), normalize(way) * long, reach_m);
}

fn turn(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn overlay_color(traits: u32, word: u32, shared_color: u32) -> vec3f {
    if (traits & VARIED) != 0u {
        return unpack_root_color(overlay_words[word]);
    }
    return unpack_root_color(shared_color);
}

/// Of a sheet's strokes, the one that covers most of the pixel shows, so that joints are not painted twice.
fn with_sheet(under: Coat, sheet: Sheet, traits: u32, spot: Spot, ellipse: Ellipse) -> Coat {
    let placing = sheet.placing;
    let half_width_px = placing.w;
    let at = placing.xy + spot.from_eye.xy * placing.z;
    let px_from_share = ellipse.px_from_m * (1.0 / placing.z);
    let reach = (half_width_px + 0.5) * placing.z;
    let level = u32(clamp(-1.0 - rough_log2(reach * ellipse.reach_m), 0.0, sheet.style.x));
    let side = f32(1u << level);
    let first_bin = sheet.words.x + (0x55555555u & ((1u << (2u * level)) - 1u));
    let long = ellipse.long_m * reach;
    let outside = max(abs(at.x - 0.5), abs(at.y - 0.5)) - 0.5;
    let is_near = outside < length(long);
    let half_taps = select(0.0, min(ceil(length(long) * side - 0.501), floor(0.5 * MOST_TAPS)), is_near);
    let to_centre = (floor(at * side) + 0.5) / side - at;

    var nearest = (half_width_px + 0.5) * (half_width_px + 0.5);  // squared, as are the other distances
    let covering = max(half_width_px - 0.5, 0.0) * (half_width_px - 0.5);
    var stroke = 0u;
    var fill = 0u;
    var filled = vec2f(0.0);  // the sum over the features, and the most of any
    var edge = 1.0;
    var is_inside = false;
    var fills = outside * sheet.style.y < 0.0;
    // The pixel's own bin, and then those to either side along its ellipse.
    var tap = 0.0;
    loop {
        let bin = vec2u(clamp((at + long * (tap / (half_taps + 0.5))) * side, vec2f(0.0), vec2f(side - 0.5)));
        let slot = first_bin + (bin.y << level) + bin.x;
        var next = overlay_words[slot];
        let end = min(overlay_words[slot + 1u], next + MOST_ENTRIES);
        if is_near && next < end {
            loop {
                let entry = overlay_words[next];
                let ends = overlay_segments[entry >> 3u] - at.xyxy;
                let start = px_from_share * ends.xy;
                let along = px_from_share * (ends.zw - ends.xy);
                let off = start + along * saturate(-dot(start, along) / (dot(along, along) + 1e-12));
                let distance = max(dot(off, off), covering);
                stroke = select(stroke, entry, distance < nearest);
                nearest = min(nearest, distance);
                if (traits & FILLED) != 0u {
                    let parts_ends = (turn(to_centre, ends.xy) > 0.0) != (turn(to_centre, ends.zw) > 0.0);
                    let crosses = parts_ends && (turn(ends.xy, ends.zw - ends.xy) > 0.0) != ((entry & CENTRE_ON_LEFT) != 0u);
                    is_inside = is_inside != (crosses || (entry & CENTRE_INSIDE) != 0u);
                    edge = min(edge, dot(off, off));
                    let is_last = (entry & LAST_OF_FEATURE) != 0u;
                    let cover = select(0.0, saturate(0.5 + select(-1.0, 1.0, is_inside) * sqrt(edge)), is_last && fills);
                    fill = select(fill, entry, cover > filled.y);
                    filled = vec2f(filled.x + cover, max(filled.y, cover));
                    is_inside = is_inside && !is_last;
                    edge = select(edge, 1.0, is_last);
                }
                next += 1u;
                if next >= end || nearest <= covering {
                    break;
                }
            }
        }
        fills = false;
        tap = select(1.0 - tap, -tap, tap > 0.0);
        if tap > half_taps || nearest <= covering {
            break;
        }
    }

    let cover = line_cover(sqrt(nearest), half_width_px);
    var color = inked(overlay_color(traits, 2u * (stroke >> 3u), sheet.words.y), cover);
    if (traits & FILLED) != 0u {
        color += vec4f(overlay_color(traits, 2u * (fill >> 3u) + 1u, sheet.words.z), 1.0) * (min(filled.x, 1.0) * (1.0 - color.a));
    }
    let is_labelled = max(cover, filled.x) >= 0.5 || cover > half_width_px;
    return coated(under, color * sheet.style.z, u32(sheet.style.w), is_labelled, cover * sheet.style.z);
}
