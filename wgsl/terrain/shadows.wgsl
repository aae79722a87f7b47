// Sweeps away from the sun, carrying the height of the shadow. Two heights, for the bottom and the top of the
// sun's disc, give edges that soften with distance from what casts them. One step a sample, whatever the sun.
#import terrain/sweep
#import terrain/heights
#import terrain/region
#import terrain/holes

var<uniform> sweep: Sweep;
// With one texel of margin round the region's cells: the visible share of the sun, the root of the shadow's
// height, and how much of the step was on the ground.
var swept: texture_storage_2d<rgba8unorm, write>;

fn line_place(line: i32, column: f32) -> vec2f {
    let at = vec2f(column, f32(line) + sweep_drift(sweep, column));
    return region_to_samples(select(at, at.yx, sweep.swapped != 0u));
}

/// VOID off the ground. The height of ground nearby would cast false shadows along a slope.
fn line_z(line: i32, column: i32) -> f32 {
    let drift = sweep_drift(sweep, f32(column));
    let row = line + i32(floor(drift));
    let a = region_height_m(sweep_axes(sweep, vec2i(column, row)));
    let b = region_height_m(sweep_axes(sweep, vec2i(column, row + 1)));
    let t = fract(drift);
    let at = line_place(line, f32(column));
    let by_void = is_void(min(a, b));
    let z = drawn_z(at, select(a + (b - a) * t, select(a, b, t > 0.5), by_void));
    let is_outside = any(at < vec2f(-0.01)) || any(at > vec2f(grid.last) + 0.01);
    return select(z, VOID, is_outside || is_void(z) || (by_void && abs(t - 0.5) < 0.49));
}

/// Over one step whose ground has the heights `ends`, in the shadow of one caster: the visible share of the
/// sun, unclamped, and the ground's height above the middle of the penumbra.
fn light_under(shadow: vec2f, ends: vec2f) -> vec2f {
    let fallen = shadow - sweep.drop_m;
    let clearance = ends - 0.5 * vec2f(shadow.x + shadow.y, fallen.x + fallen.y);
    let penumbra = 0.5 * (shadow.x - shadow.y + fallen.x - fallen.y);
    let middle = 0.5 * (clearance.x + clearance.y);
    return vec2f(0.5 + 1.02 * middle / max(max(abs(clearance.y - clearance.x), penumbra), 1e-6), middle);
}

/// The shadows that the ground beyond a page's region casts on the line's first column. It reads only the rings
/// of ever coarser pages that the page needs anyway, so the result does not depend on what else is loaded.
fn far_shadow(line: i32, column: i32, floor_z: f32) -> vec4f {
    var shadows = vec4f(VOID);  // the longest, and the one that is highest for the sun's centre
    let reach = select(1e5, (grid.z_range_m.y - floor_z) / sweep.drop_m.x, sweep.drop_m.x > 0.0);
    for (var back = 1.0; back < min(reach, 1e5); back += max(0.02 * back, 1.5)) {
        let at = line_place(line, f32(column) - f32(sweep.step) * back);
        if any(at < vec2f(-2.0)) || any(at > vec2f(grid.last) + 2.0) {
            break;
        }
        let ring = firstLeadingBit(2u * ((u32(back) + u32(SUNWARD)) >> grid.page_bits) + 1u);
        let inside = clamp(at, vec2f(0.0), vec2f(grid.last) - 0.01);
        let z = coarse_ground_z(vec2i(inside), fract(inside), region.level + 1u + ring);
        let here = select(z, VOID, is_hole(at)) - sweep.drop_m * back;
        shadows = select(shadows, here.xyxy, (vec2f(here.x, here.x + here.y) > vec2f(shadows.x, shadows.z + shadows.w)).xxyy);
    }
    return shadows;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let line = sweep.first_line + i32(id.x);
    let first = sweep_axes(sweep, region_first());
    let last = sweep_axes(sweep, region_last());
    // The columns in which the line is within two rows of the region.
    let slant = select(sweep.rows_per_column, 1e-9, abs(sweep.rows_per_column) < 1e-9);
    let crossings = clamp(vec2f(vec2i(first.y - 2, last.y + 2) - line) / slant, vec2f(-1e6), vec2f(1e6));
    let west = max(first.x, i32(floor(min(crossings.x, crossings.y))));
    let east = min(max(last.x, first.x + 1), i32(ceil(max(crossings.x, crossings.y))));

    var column = select(east, west, sweep.step > 0);
    var before = line_z(line, column);
    var on_ground = !is_void(before);
    // The shadow that reaches furthest, and that of a nearer caster which stands in its penumbra.
    var longest = vec2f(select(before, VOID, is_hole(line_place(line, f32(column)))));
    var nearer = longest;
#if FAR_SHADOWS
    let far = far_shadow(line, column, max(longest.x, grid.z_range_m.x));
    longest = select(longest, far.xy, far.x > longest.x);
    nearer = select(nearer, far.zw, far.z + far.w > nearer.x + nearer.y);
#endif
    for (var steps = east - west; steps > 0; steps--) {
        let cell = min(column, column + sweep.step);
        column += sweep.step;
        let z = line_z(line, column);
        // A void takes the light of the ground beside it, so that filtering brings nothing odd to its rim.
        let ends = vec2f(select(z, before, on_ground || is_void(z)), select(z, before, is_void(z)));
        let light = min(light_under(longest, ends), light_under(nearer, ends));
        let shade = select(vec2f(light.x, sqrt(max(-light.y, 0.0) / SHADOW_TOP_M)), vec2f(1.0, 0.0), is_void(ends.y));
        let has_set = sweep.drop_m.y <= 0.0;
        let texel = vec4f(select(shade, vec2f(0.0, 1.0), has_set), 0.5 * (f32(on_ground) + f32(!is_void(z))), 0.0);

        let row = line + i32(floor(sweep_drift(sweep, f32(cell) + 0.5)));
        if row >= first.y - 1 && row <= last.y + 1 {
            textureStore(swept, sweep_axes(sweep, vec2i(cell, row)) + 1, saturate(texel));
        }
        longest -= sweep.drop_m;
        nearer -= sweep.drop_m;
        let casts = !is_void(z) && !is_hole(line_place(line, f32(column)));
        let is_clear = z >= longest.x;
        let hides_less = (z - nearer.y) * (longest.x - longest.y) >= (z - longest.y) * (nearer.x - nearer.y);
        longest = select(longest, vec2f(z), casts && is_clear);
        nearer = select(nearer, vec2f(z), casts && (is_clear || hides_less));
        before = ends.y;
        on_ground = !is_void(z);
    }
}
