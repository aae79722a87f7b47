// The images of procedural/grain.py, laid on the ground at four sizes that are fixed to the world. Each fades to
// nothing through its mip levels, so a far view is the filtered near one, and reads only the sizes that it resolves.
#import materials/point

var grain_images: texture_2d_array<f32>;

const GRAIN_TEXELS = 512.0;
const FADED_LEVEL = 5.5;  // the mip level by which nothing is left of an image
const VAST_M = 10240.0;
const BROAD_M = 640.0;
const MIDDLE_M = 40.0;
const FINE_M = 2.5;
const RAGGED_M = 5.3;
const GRASS_IMAGE = 0u;
const ROCK_IMAGE = 3u;
const PATCHES_IMAGE = 7u;

/// A point's projection on the axis plane that its ground faces most, in metres, and in true heights up a cliff.
struct Projected {
    right: vec3f,
    up: vec3f,
    is_level: bool,
    at_m: vec2f,
    dx_m: vec2f,
    dy_m: vec2f,
    pixel_log2_m: f32,
    long_log2_m: f32,  // of the pixel's longer side
    faded_m: f32,  // nothing shows of an image that repeats within this
}

/// Slopes are smoothed across a cliff's rim and foot, where `facet`, that of the samples' own triangle, overrules them.
fn projected(point: SurfacePoint, z: f32, facet: f32, wander: f32) -> Projected {
    let level_to = select(select(0.72 + 0.1 * wander, 0.0, facet > 1.7), 1e6, facet < 0.4);
    let facing = vec3f(abs(point.slopes) * vec2f(1.0 + 0.3 * wander, 1.0), level_to);
    var on: Projected;
    on.is_level = facing.z >= max(facing.x, facing.y);
    let level = f32(on.is_level);
    let along_x = (1.0 - level) * f32(facing.x > facing.y);
    on.right = vec3f(1.0 - along_x, along_x, 0.0);
    on.up = vec3f(0.0, level, 1.0 - level);
    on.at_m = onto(on, vec3f(point.at * grid.cell_m, z));
    on.dx_m = onto(on, point.dx);
    on.dy_m = onto(on, point.dy);
    let area = abs(on.dx_m.x * on.dy_m.y - on.dx_m.y * on.dy_m.x);
    on.long_log2_m = 0.5 * rough_log2(max(dot(on.dx_m, on.dx_m), dot(on.dy_m, on.dy_m)));
    on.pixel_log2_m = max(0.5 * rough_log2(area), on.long_log2_m - 1.6);
    on.faded_m = GRAIN_TEXELS * exp2(on.pixel_log2_m - FADED_LEVEL - 0.09);
    return on;
}

fn onto(on: Projected, v: vec3f) -> vec2f {
    return vec2f(dot(v.xy, on.right.xy), -dot(v.yz, on.up.yz));
}

/// Nearly a sine of period 1.
fn wave(x: vec4f) -> vec4f {
    let t = fract(x) - 0.5;
    return t * (16.0 * abs(t) - 8.0);
}

/// The mip level of an image that repeats every `repeat_m`.
fn grain_level(on: Projected, repeat_m: f32) -> f32 {
    return on.pixel_log2_m + rough_log2(GRAIN_TEXELS / repeat_m);
}

/// Four channels that are 0 on average. `repeats` is bent, so that no two neighbours line up, with a period of 256.
fn grain_at(image: u32, repeats: vec2f, on: Projected, repeat_m: f32) -> vec4f {
    let bend = wave(repeats.yxyx * (vec4f(37.0, 41.0, 15.0, 17.0) / 256.0));
    let uv = repeats + (0.2 * bend.xy + 0.45 * bend.zw) * vec2f(1.0, select(0.15, 1.0, on.is_level));
#if ANISOTROPIC
    let texel = textureSampleGrad(grain_images, repeating_oblique, uv, image, on.dx_m / repeat_m, on.dy_m / repeat_m);
#else
    let texel = textureSampleLevel(grain_images, repeating, uv, image, brilinear(grain_level(on, repeat_m)));
#endif
    return (texel * (255.0 / 64.0) - 2.0) * saturate(FADED_LEVEL - grain_level(on, repeat_m));
}

/// How much of a pixel is under scattered dots that cover `share` of the ground. `dots` is the images' fourth
/// channel, spread evenly from -1 to 1. Once they blur together, this is the straight line that fits them best.
fn dotted(share: f32, dots: f32, on: Projected, repeat_m: f32) -> f32 {
    let level = on.long_log2_m + log2(GRAIN_TEXELS / repeat_m);
    let sharp = saturate(1.6 * (dots - 1.2 + 2.4 * share) + 0.5) * saturate(20.0 * share);
    return mix(sharp, saturate(share + 3.0 * share * (1.0 - share) * dots), saturate(0.5 * level - 0.4));
}
