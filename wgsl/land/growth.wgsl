// What lies and grows at a point, by its biome and its land cover. The built-in layers are painted from this, and
// native plants are placed by it, so the two agree. A shader calls `growth_at`, and is given the record `Land`.
#import land/biomes/{BIOME}
#import land/site
#if HAS_COVER
#import land/cover
#endif

const RIVER_NARROWING = 0.45;  // texels of the land map by which a bed keeps off a cliff

/// The shares from `snow` to `water` sum to 1. Woods and shrubs stand over them.
struct Growth {
    site: Site,
    moisture: f32,  // from 0 in a desert to 1 in a rain forest or by a stream
    alpine: f32,  // 0 well under the tree line, and 1 well over it
    snow: f32,
    rock: f32,
    sand: f32,
    soil: f32,  // bare earth, gravel and scree
    grass: f32,
    crop: f32,
    built: f32,
    wetland: f32,
    water: f32,
    woods: f32,  // the share of the ground that is under trees' crowns, as a mean over some tens of metres
    shrubs: f32,
    stones: f32,  // from 0 to 1 on scree
    glacier: f32,  // how much of the snow is ice
    tongue: f32,  // and how far that has come down, to lie bare and then under rubble
    riverbed: f32,  // how much of the sand is a river's gravel
    flooded: f32,  // and how much of that is under its water
    urban: f32,  // how much of what is built is a town
    mapped: vec2f,  // the shares that the land cover calls forest and shrub
}

/// Only the point's `at`, `from_eye`, `slopes`, `dx` and `dy` are read. With `dx` and `dy` of a
/// centimetre, the answer is the same from every camera.
fn growth_at(point: SurfacePoint) -> Growth {
    let site = site_at(point);
    let steep = site.steep;
    let soft = 0.04 + 0.22 * site.blur;
    let noise = vec2f(0.6 * site.vast.xz + 0.45 * site.broad.xz + 0.2 * site.middle.xz + 0.03 * site.ragged);
    var growth: Growth;
    growth.site = site;

    // In bands of a few hundred metres. Trees climb higher in shelter, and snow lies lower there and in the shade.
    let over_trees = clamp((site.height_m - land.tree_line_m) * land.per_band, -9.0, 9.0);
    let over_snow = clamp((site.height_m - land.snow_line_m) * land.per_band, -9.0, 9.0);
    let exposed = over_trees + 0.3 * noise.y - 0.3 * site.hollow.x + 0.2 * site.shade;
    growth.alpine = ramp(exposed - 0.2, 1.2);
    let stream = site.flow * (0.45 + 0.55 * site.valley);
    let upland = UPLAND_RAIN * saturate(0.55 * over_trees + 2.75);
    growth.moisture = saturate(
        land.wetness + upland + 0.34 * stream + dot(site.hollow, vec2f(0.2, 0.14)) + 0.3 * site.shade + (0.16 - 0.1 * land.wetness) * site.vast.x + 0.04 * site.broad.x - 0.1
    );

    let drifted = (0.9 * site.broad.y + 0.6 * site.vast.y) * saturate(2.0 * steep - 1.0);  // on a face's ledges
    let lying = over_snow + max(dot(site.hollow, vec2f(1.5, 0.9)), -0.6) + 1.4 * site.shade + (0.5 + 0.8 * land.glaciers) * stream + 0.26 * noise.y + drifted + 0.35;
    // Deep snow clings to steeper ground, and the wider the cells, the more of it they take for cliff.
    let holds = 0.9 + (0.2 * land.per_cliff - 0.2) * clamp(lying, 0.0, 1.6) + 0.2 * site.flow + land.fine_cells * 0.15;
    growth.glacier = land.glaciers * saturate(2.0 * stream + site.hollow.y + 0.07 * min(over_snow, 3.0) - 0.25 + 0.4 * site.vast.x);
    growth.tongue = saturate(0.3 * site.vast.z - over_snow - 0.2) * growth.glacier;
    let rubble = ramp(growth.tongue - 0.68 + 0.4 * site.broad.z + 0.06 * site.ragged, 0.1 + soft);
    var snow = ramp(lying, 2.4 * soft) * ramp(holds - steep, soft) * (1.0 - rubble * saturate(4.0 * growth.tongue));
    let held = FOREST_HOLD * land.wetness * saturate(0.3 - 0.4 * exposed);
    let bared = 0.22 * ramp(exposed - 0.7, 1.4) + OUTCROPS * site.rugged * (1.0 - site.scree) - held - 0.4 * CRATERED;
    var rock = ramp(steep + bared - 1.0, soft);
    let talus = site.scree * saturate(2.5 * steep - 0.3) * saturate(1.0 - 3.5 * held);
    let moraine = ramp(lying + 0.35, 0.7);  // nothing takes root beside lasting snow
    growth.stones = saturate(1.6 * talus + 0.6 * ramp(exposed - 1.1, 1.4) + moraine);

    let ashore_m = site.height_m - land.shore_m + 0.9 * noise.y;
    let dunes = ramp(DUNES - 0.3 * noise.x + 0.5 * site.valley - 4.0 * steep - 1.0, 0.3);
    let midstream = site.river + 0.1 * noise.y - RIVER_NARROWING * steep;
    growth.riverbed = ramp(midstream, soft);
    growth.flooded = ramp(midstream - RIVER.a + 0.2 * noise.x, soft - 0.032);
    var sand = max(ramp(-ashore_m, 0.8) * ramp(0.5 - steep, 0.2), max(dunes, growth.riverbed));

    let thin = 0.55 * saturate(2.2 * (steep - held) - 1.2) + 0.9 * ramp(exposed - 1.15, 1.7) + SCREE * talus + 1.8 * moraine * moraine;
    let rooted = min(growth.moisture - SWARD, 0.3) - 0.6 * thin + 0.14 * site.broad.z + 0.14 * site.middle.z + 0.22 * site.ragged;
    var grass = ramp(rooted, 0.22 + soft);

    let thrives = growth.moisture + 0.04 * site.vast.w + 0.03 * site.broad.z - 0.3 * growth.stones;
    var woods = saturate((thrives - WOODS.x) / (WOODS.y - WOODS.x)) * ramp(-exposed, 0.45) * ramp(ashore_m - 2.0, 3.0) * (1.0 - moraine);
    var shrubs = SHRUBS * saturate(1.0 - abs(2.2 * (thrives - WOODS.x) + 0.2)) * ramp(0.6 - exposed, 0.8);
    shrubs = max(shrubs, 0.35 * f32(SHRUBS > 0.0) * saturate(1.0 - 2.0 * abs(exposed - 0.15))) * (1.0 - moraine);

    // Where trees can live, some root in the joints of a cliff.
    let rooting = land.canopy * saturate(2.0 * woods + shrubs) * saturate(0.75 - 0.38 * steep);
    let pockets = dotted(rooting, site.broad.w + 0.5 * site.middle.w, site.on, BROAD_M);

    var left = 1.0;
#if HAS_COVER
    // The raster says what is there, and the rules above fill in what it is too coarse to tell.
    let cover = cover_at(point, site);
    let cliff = ramp(steep - 1.36, soft);
    let tended = cover.crop + cover.built + cover.wetland + cover.water;
    let open = 1.0 / max(1.0 - tended, 1e-4);
    let wild = vec4f(cover.forest, cover.shrub, cover.grass, cover.bare) * open;
    let unknown = cover.unknown * open;
    let ice = cover.ice * open;
    snow = unknown * snow + ice * (1.0 - cliff);
    let outcrops = vec4f(cliff, rock, rock, ramp(steep + bared - 0.7, soft));
    rock = (unknown * rock + dot(wild, outcrops) + ice * cliff) / max(1.0 - snow, 1e-4);
    sand *= unknown + wild.w;
    grass = unknown * grass + wild.x * max(grass, 0.4) + wild.y * grass + wild.z;
    woods = unknown * woods + wild.x * max(woods, 0.7 + 0.45 * growth.moisture);
    shrubs = unknown * shrubs + wild.y * (0.22 + 0.4 * growth.moisture + 0.12 * site.vast.w) + 0.3 * wild.x;
    growth.mapped = wild.xy / max(unknown + wild.x + wild.y + wild.z + wild.w * (1.0 - outcrops.w), 1e-4);
    growth.crop = cover.crop;
    growth.built = cover.built;
    growth.urban = cover.urban;
    growth.wetland = cover.wetland;
    growth.water = cover.water;
    left = max(1.0 - tended, 0.0);
#endif
    // Each takes its share of what those before it left.
    growth.snow = left * snow;
    left -= growth.snow;
    growth.rock = left * saturate(rock) * (1.0 - pockets);
    left -= growth.rock;
    growth.sand = left * sand;
    left -= growth.sand;
    growth.grass = left * saturate(grass) * (1.0 - pockets * saturate(rock));
    growth.soil = left - growth.grass;
    woods = min(woods + 0.35 * pockets * saturate(rock) * f32(woods > 0.0), 1.0);
    growth.woods = woods * left;
    growth.shrubs = shrubs * left * (1.0 - woods);
    return growth;
}
