// The linear colours of a biome's ground and plants at a point, before their grain.
#import land/growth
#import lib/noise

const ALPINE_ROCK = vec3f(0.068, 0.063, 0.059);
const GRAVEL = 0.3 * ROCK_PALE + 0.1 * SAND + 0.3 * SOIL;
const SNOW = vec3f(0.55, 0.57, 0.6);
const ICE = vec3f(0.33, 0.38, 0.41);

fn mottle(site: Site) -> f32 {
    return 1.0 + 0.13 * site.vast.z + 0.12 * site.broad.x + 0.1 * site.middle.x;
}

fn grass_color(growth: Growth) -> vec3f {
    let site = growth.site;
    let lush = (growth.moisture - LUSH) * 2.2 + 0.5 + 0.2 * site.broad.y + 0.2 * site.middle.y - 0.45 * growth.alpine;
    let dry = GRASS_DRY * mix(vec3f(1.0), vec3f(0.95, 0.78, 0.9), growth.alpine);
    return mix(dry, GRASS_LUSH, saturate(lush)) * mottle(site);
}

/// Broad leaves keep to low ground and streams.
fn leafy_share(growth: Growth) -> f32 {
    let site = growth.site;
    let low = saturate((land.tree_line_m - site.height_m) * land.per_band * 0.25 - 0.55);
    let leafy = 0.5 * low + (0.7 * site.flow + 0.5) * site.valley - 0.42 + 0.22 * site.vast.y + 0.25 * site.broad.y - 0.4 * site.shade;
    return saturate(leafy) * saturate((land.tree_line_m - site.height_m) * land.per_band - 0.3);
}

/// Of closed woods from above, with the shadows between their crowns.
fn canopy_color(growth: Growth) -> vec3f {
    let site = growth.site;
    return mix(NEEDLES, LEAVES, leafy_share(growth)) * (1.1 + 0.14 * site.vast.w + 0.06 * site.vast.z - dot(site.hollow, vec2f(0.3, 0.2)));
}

/// Beds that follow the height: whole formations in x, and thin beds in y. Those thinner than a few pixels fade.
fn strata(site: Site, rise_m: f32) -> vec2f {
    let z = site.height_m + (STRATA.z + 60.0 * saturate(1.0 - 1.5 * STRATA.x)) * site.vast.x * f32(site.on.is_level) + 1.5 * site.broad.x + 0.1 * site.middle.x;
    let thick = vec4f(1330.0, 311.0, 123.0, 53.0);
    let thin = vec4f(29.0, 11.3, 4.1, 1.3);
    let major = wave((z - 1790.0) / thick) * saturate(thick / (3.0 * rise_m) - 0.5);
    let minor = wave(z / thin) * saturate(thin / (3.0 * rise_m) - 0.5);
    let beds = dot(major.zw, vec2f(0.3, 0.4)) + dot(minor, vec4f(0.3, 0.25, 0.2, 0.15)) * (0.8 + 0.5 * major.y + site.vast.y);
    return vec2f(dot(major, vec4f(0.8, 0.22, 0.16, 0.08)), beds);
}

fn rock_color(growth: Growth, beds: vec2f) -> vec3f {
    let site = growth.site;
    let pale = saturate(0.42 + STRATA.x * beds.x + 0.4 * STRATA.y * beds.y + (0.3 - 0.25 * STRATA.x) * site.vast.x + 0.3 * STRATA.x * (site.vast.z - site.hollow.x));
    let high = mix(ALPINE_ROCK, ALPINE_ROCK * vec3f(2.1, 1.8, 1.38), pale);
    let color = mix(mix(ROCK_DARK, ROCK_PALE, pale), high, ALPINE_GREY * growth.alpine);
    return color * (1.0 + STRATA.y * beds.y - 0.3 * site.hollow.x + 0.14 * site.vast.z);
}

/// Scree is the rock above it, broken and paler.
fn soil_color(growth: Growth, rock: vec3f) -> vec3f {
    let stony = max(growth.stones, OUTCROPS * 1.5 * growth.site.rugged);
    return mix(SOIL * mottle(growth.site), rock * 1.12, 0.8 * saturate(stony));
}

fn sand_color(growth: Growth) -> vec3f {
    return mix(mix(SAND * (0.5 + 0.5 * mottle(growth.site)), GRAVEL, growth.riverbed), RIVER.rgb, growth.flooded);
}

/// Crevasses open along the contours, where a glacier steepens: each is a wall that darkens down to its lower lip.
fn snow_color(growth: Growth, rise_m: f32) -> vec3f {
    let site = growth.site;
    let spacing_m = 14.0;
    let over_lip = fract((site.height_m + 3.0 * site.broad.x + 0.12 * site.middle.x) / spacing_m);
    let opening = saturate(1.2 * site.vast.y + 1.4 * site.broad.z - 0.3) * saturate(1.4 - 6.0 * abs(site.steep - 0.58)) * growth.glacier;
    let depth = saturate(1.0 - over_lip / (0.4 * opening + 1e-4)) * saturate(over_lip * spacing_m / rise_m);
    let open = mix(0.2 * opening, depth, saturate(spacing_m / (5.0 * rise_m) - 0.5));
    let color = mix(SNOW * (1.0 + 0.05 * site.vast.z + 0.06 * site.broad.z), ICE, saturate(0.4 * growth.glacier + growth.tongue));
    let lit = 1.0 - open * vec3f(0.72, 0.6, 0.52);
    return color * lit * lit;
}

/// Oblong fields, each with a crop of its own, between darker margins.
fn crop_color(growth: Growth, at_m: vec2f) -> vec3f {
    let turned = vec2f(dot(at_m, vec2f(0.94, 0.34)) / 210.0, dot(at_m, vec2f(-0.34, 0.94)) / 130.0);
    let strip = hash(u32(i32(floor(turned.x))));
    let place = vec2f(turned.x, turned.y * (0.6 + f32(strip & 255u) / 255.0) + f32(strip >> 24u) / 64.0);
    let luck = unpack4x8unorm(hash(strip + u32(i32(floor(place.y)))));
    let ripe = mix(vec3f(0.27, 0.215, 0.09), vec3f(0.16, 0.11, 0.065), f32(luck.z > 0.6));
    let sown = mix(ripe, vec3f(0.07, 0.125, 0.035), saturate(3.0 * luck.x - 1.7 + growth.moisture)) * (0.8 + 0.4 * luck.y);
    let inside_m = (0.5 - abs(fract(place) - 0.5)) * vec2f(210.0, 130.0);
    let pixel_m = exp2(growth.site.on.pixel_log2_m);
    let margin = saturate((2.5 - min(inside_m.x, inside_m.y)) / pixel_m + 0.5) * saturate(5.0 / pixel_m);
    let color = mix(sown, 1.3 * LEAVES, 0.8 * margin);
    return mix(color, vec3f(0.14, 0.145, 0.055), saturate(pixel_m / 120.0 - 0.4)) * (0.5 + 0.5 * mottle(growth.site));
}
