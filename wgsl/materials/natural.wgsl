// The built-in layers' shares and colours, from what lies and grows at a point.
#import land/colors
#if PAINTED
#import materials/paint
#endif

const BUILT = vec3f(0.165, 0.158, 0.13);
const LITTER = 0.26 * SOIL + 0.42 * GRASS_LUSH;
const LAKE = vec3f(0.016, 0.048, 0.072);

struct Natural {
    growth: Growth,
    grass: vec3f,  // each of these three has the woods and shrubs that stand on it
    soil: vec3f,
    mixed: vec3f,
    sward: vec3f,  // grass alone
    sand: vec3f,
    rock: vec3f,
    snow: vec3f,
    crop: vec3f,
    wetland: vec3f,
    ledge: f32,  // how far the rock's bed tilts it towards the sky
    woods: f32,  // the share of the soil and the grass that trees hide, as a mean
    leaves: f32,  // and that trees and shrubs hide at this very point
}

var<private> natural: Natural;  // found along with the coverage

fn frayed(share: f32, site: Site) -> f32 {
    return saturate(share + site.ragged * share * (3.2 - 2.9 * share));
}

/// In the order of the legend: grass, dirt, sand, rock; snow, forest, shrub, crop; built, wetland, water.
fn natural_coverage(point: SurfacePoint) -> mat4x4f {
    let growth = growth_at(point);
    let site = growth.site;
    let rise_m = (abs(point.dx.z) + abs(point.dy.z)) / grid.exaggeration + 1e-3;
    let earth = growth.grass + growth.soil;
    var standing = vec2f(growth.woods, growth.shrubs) * (land.canopy / max(earth, 1e-4));
#if PAINTED
    standing *= saturate(1.0 - painted_share(paint_at(point)));
#endif
    // Native plants stand in for the paint as far as they are dense, and under trees the ground is their litter.
    let pixel_m = pixel_size_m(view, depth_of(view, point.from_eye));
    // Paint on a wall is seen face on, and is plainly flat from further off.
    let wall = saturate(3.0 * site.rugged * site.steep);
    let painted = 1.0 - land.planted * saturate(vec2f(1.15, 1.3) + 4.0 * wall - pixel_m * vec2f(1.1, 7.0));
    let litter = vec4f(LITTER * (1.0 + 0.4 * site.middle.y), 1.0) * ((0.85 - 0.7 * wall) * standing.x * standing.x * (1.0 - painted.x));
    standing *= painted;
    // From close by, what stands for a crown is a thicket of small plants with the ground between them.
    let crowns = frayed(dotted(standing.x, site.broad.w + 0.45 * site.middle.w + 0.2 * site.middle.z, site.on, BROAD_M), site);
    let bushes = frayed(dotted(saturate(standing.y * (1.0 + 0.9 * site.broad.w)), site.middle.w, site.on, MIDDLE_M), site);
    let over = mix(mix(litter, vec4f(SHRUB * (1.0 + 0.3 * site.middle.y + 0.7 * site.ragged), 1.0), bushes), vec4f(canopy_color(growth), 1.0), crowns);

    natural.growth = growth;
    natural.woods = standing.x;
    natural.leaves = max(crowns, bushes);
    natural.sward = grass_color(growth);
    let beds = strata(site, rise_m);
    natural.rock = rock_color(growth, beds);
    natural.ledge = 5.0 * STRATA.y * beds.y * growth.rock;
    natural.grass = natural.sward * (1.0 - over.a) + over.rgb;
    natural.soil = soil_color(growth, natural.rock) * (1.0 - over.a) + over.rgb;
    natural.sand = sand_color(growth);
    natural.snow = snow_color(growth, rise_m);
#if HAS_COVER
    natural.mixed = mix(natural.soil, natural.grass, growth.grass / max(earth, 1e-4));
    natural.crop = crop_color(growth, point.at * grid.cell_m);
    natural.wetland = mix(GRASS_LUSH * vec3f(0.85, 0.75, 0.8) * mottle(site), LAKE, dotted(0.2, site.broad.z, site.on, 4.0 * BROAD_M));
#endif
    let plain = max(1.0 - growth.mapped.x - growth.mapped.y, 0.0);
    return mat4x4f(
        vec4f(growth.grass * plain, growth.soil * plain, growth.sand, growth.rock),
        vec4f(growth.snow, growth.mapped * earth, growth.crop),
        vec4f(growth.built, growth.wetland, growth.water, 0.0),
        vec4f(0.0),
    );
}

/// The layers' weighted mean colour, and their specular strength.
fn natural_color(shares: mat4x4f) -> vec4f {
    var color = natural.grass * shares[0].x + natural.soil * shares[0].y + natural.sand * shares[0].z
        + natural.rock * shares[0].w + natural.snow * shares[1].x;
    var specular = dot(shares[0], vec4f(0.015, 0.02, 0.05, 0.06)) + 0.15 * shares[1].x;
#if HAS_COVER
    let built = mix(0.7 * natural.mixed, BUILT, 0.3 + 0.7 * natural.growth.urban);
    color += natural.mixed * (shares[1].y + shares[1].z) + natural.crop * shares[1].w + built * shares[2].x
        + natural.wetland * shares[2].y + LAKE * shares[2].z;
    specular += dot(shares[2].xyz, vec3f(0.08, 0.06, 0.22));
#endif
    return vec4f(color, specular);
}

/// What multiplies a layer's own texture, whose mean is `layers.means`. Its alpha marks an extra layer.
fn natural_tint(layer: u32) -> vec3f {
    let order = vec4u(0u, 1u, 2u, 3u);
    let one = vec4u(layer);
    let alone = mat4x4f(vec4f(one == order), vec4f(one == order + 4u), vec4f(one == order + 8u), vec4f(0.0));
    return natural_color(alone).rgb / layers.means[layer].rgb + layers.means[layer].a;
}
