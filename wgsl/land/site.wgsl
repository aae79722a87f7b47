// What decides how a point of ground looks and what grows on it: its slope, its height, the lie of the land, noise.
#import land/grain
#import materials/slope

var<uniform> land: Land;
var relief_map: texture_2d<f32>;
var land_map: texture_2d<f32>;

const BANK = 0.75;  // of procedural/rivers.py

struct Site {
    on: Projected,
    steep: f32,  // 1 at the foot of a cliff
    height_m: f32,
    shade: f32,  // how far the ground faces its pole, from -1 to 1
    hollow: vec2f,  // over a few cells and over many, from -1 to 1
    flow: f32,  // from 0 on a divide to 1 along a stream
    river: f32,  // how far into the bed of one, in texels of the land map
    scree: f32,
    valley: f32,  // from 0 on the highest ground around to 1 on the lowest
    rugged: f32,  // the share of cliffs nearby
    // Three noises and dots, at three sizes. Up a cliff they are the rock's grain, so that ledges hold soil and snow.
    vast: vec4f,
    broad: vec4f,
    middle: vec4f,
    ragged: f32,  // a noise of a few centimetres, for borders
    blur: f32,  // stands for the noise that the pixel is too large to show
}

fn ramp(x: f32, width: f32) -> f32 {
    return saturate(x / width + 0.5);
}

fn site_at(point: SurfacePoint) -> Site {
    let true_place = slope_and_height(point);
    let uv = (point.at + land.margin) * land.per_sample;
    let lie = textureSampleLevel(land_map, clamping, uv, 0.0);
    let hollow = 2.0 * textureSampleLevel(relief_map, clamping, relief_uv(point.at), 0.0).yz - 1.0;
    let z = view.eye_z_m + point.from_eye.z;
    // Zigzags break the border between two projections as joints would.
    let across_m = vec2f(dot(point.at * grid.cell_m, vec2f(0.8, 0.6)), z);
    let jumble = abs(4.0 * fract(across_m.xyxy * vec4f(0.043, 0.057, 0.47, 0.61)) - 2.0) - 1.0;

    var site: Site;
    site.on = projected(point, z, true_place.z, hollow.x + dot(jumble, vec4f(0.3, 0.3, 0.05, 0.05)));
    let on = site.on;
    let image = select(ROCK_IMAGE, PATCHES_IMAGE, on.is_level);
    // The mesh's own height is near enough only at the sizes that are seen from close by.
    let far_m = vec2f(on.at_m.x, select(-true_place.y * grid.exaggeration, on.at_m.y, on.is_level));
    site.vast = grain_at(image, far_m / VAST_M + 0.37, on, VAST_M);
    var repeat_m = BROAD_M;
    loop {
        let grain = grain_at(select(image, GRASS_IMAGE, repeat_m == RAGGED_M), on.at_m / repeat_m, on, repeat_m);
        site.broad = select(site.broad, grain, repeat_m == BROAD_M);
        site.middle = select(site.middle, grain, repeat_m == MIDDLE_M);
        site.ragged = select(0.0, grain.z, repeat_m == RAGGED_M);
        repeat_m = select(RAGGED_M, MIDDLE_M, repeat_m == BROAD_M) * f32(repeat_m != RAGGED_M);
        if repeat_m <= on.faded_m {
            break;
        }
    }
    site.blur = saturate(0.13 * on.long_log2_m + 0.4);

    // Even the sheerest wall has ledges.
    let steep = min(true_place.x * land.per_cliff, 1.0 + 0.23 * true_place.x * land.per_cliff);
    let ledges = (0.06 + 0.17 * land.relief_fits.x) * site.vast.y + 0.17 * site.broad.y + 0.11 * site.middle.y + 0.22 * hollow.x;
    site.steep = steep - ledges * saturate(1.6 * steep);
    site.height_m = true_place.y;
    site.shade = -point.slopes.y * inverseSqrt(grid.exaggeration * grid.exaggeration + dot(point.slopes, point.slopes)) * land.poleward;
    site.hollow = hollow * vec2f(1.0 - 0.5 * land.fine_cells, 1.0);
    site.flow = saturate(2.0 * lie.x);
    site.river = (lie.x - BANK) / 0.3;
    site.scree = lie.y;
    site.valley = lie.z;
    site.rugged = lie.w;
    return site;
}
