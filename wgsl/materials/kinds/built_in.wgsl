// The built-in layers: their weighted mean colour, times the grain of the strongest at three sizes.
#import materials/coverage
#import materials/natural
#if DETAIL
#import land/joints
#endif

var<uniform> layer_pass: LayerPass;

// A hexadecimal digit for each kind of ground. From the right: grass, dirt, sand, rock, snow, woods, crop, built.
const BROAD_IMAGES = 0x95643255u;
const MIDDLE_IMAGES = 0x12543215u;
const FINE_IMAGES = 0x10843210u;
const BROAD_GAINS = 0xf2d6f467u;  // in fifteenths
const MIDDLE_GAINS = 0x35fcf6bbu;
const FINE_GAINS = 0x6cfcbfffu;
const WOODS_KIND = 5u;
const POWDER = 1.0 - 0.6 * CRATERED;  // regolith has few stones
const HEATH_IMAGE = 5u;  // or craters

fn digit(digits: u32, kind: u32) -> u32 {
    return (digits >> (4u * kind)) & 15u;
}

fn kind_of(layer: u32) -> u32 {
    var kind = layer;
#if HAS_COVER
    let earth = u32(natural.growth.soil > natural.growth.grass);
    kind = select(select(digit(0x4076u, (layer - 7u) & 3u), earth, layer < 7u), layer, layer < 5u);
    kind = select(kind, 1u, kind == 7u && natural.growth.urban < 0.5);
#endif
#if DETAIL
    kind = select(kind, 1u, kind == 2u && natural.growth.riverbed > 0.5);
#endif
    return select(kind, WOODS_KIND, kind < 2u && natural.woods > 0.55 + 0.1 * natural.growth.site.middle.w);
}

/// The passes of a numbered tier add up.
fn in_pass(coverage: Coverage) -> Coverage {
#if IN_PARTS
    let order = vec4u(0u, 1u, 2u, 3u) - layer_pass.first;
    let count = vec4u(layer_pass.stop - layer_pass.first);
    return Coverage(coverage[0] * vec4f(order < count), coverage[1] * vec4f(order + 4u < count), coverage[2] * vec4f(order + 8u < count), vec4f(0.0));
#else
    return coverage;
#endif
}

fn sample_material(point: SurfacePoint) -> MaterialSample {
    let coverage = coverage_at(point);
    let strongest = strongest_layer(coverage);
    var color = natural_color(in_pass(coverage));
    let site = natural.growth.site;
    let on = site.on;
    let kind = kind_of(strongest);

    // Relief that is wider than a few cells would contradict the heights.
    let fits = land.relief_fits;
    let vast = site.vast * select(0.1, 0.6, kind == 3u);
    var sum = vec4f(vast.xy * fits.x, 1.0 + 0.4 * vast.z, 0.0);  // tilts and warmth add, and brightness multiplies
    // The middle size keeps its stones for scree, and none lies on a bush.
    let stony = select(1.0, (0.4 + 0.7 * natural.growth.stones + CRATERED) * (1.0 - natural.leaves), kind == 1u);
    let middle = select(digit(MIDDLE_IMAGES, kind), HEATH_IMAGE, kind < 3u && CRATERED > 0.0);
    let fine = select(kind, 0u, kind < 2u && natural.leaves > 0.5);
    var images = digit(BROAD_IMAGES, kind) | (middle << 4u) | (digit(FINE_IMAGES, fine) << 8u);
    let gains = vec3f(vec3u(digit(BROAD_GAINS, kind), digit(MIDDLE_GAINS, kind), digit(FINE_GAINS, fine))) / 15.0;
    // Only a position that repeats is precise enough for the fine size.
    let fine_repeats = onto(on, layers.placement[0].xyz + point.from_eye / FINE_M);
    var at_m = on.at_m + 1.1 * site.middle.xy;  // frays the broad size's texels, which would be a blur from close by
    let slid = CRATERED * saturate(1.8 * site.steep - 0.3);  // slopes shed their craters
    var repeat_m = BROAD_M;
    loop {
        let is_broad = repeat_m == BROAD_M;
        let is_fine = repeat_m == FINE_M;
        let gain = select(select(gains.y * stony, gains.z * POWDER, is_fine), gains.x * (1.0 - slid), is_broad);
        let grain = gain * grain_at(images & 15u, select(at_m / repeat_m, fine_repeats, is_fine), on, repeat_m);
        sum = vec4f(sum.xy + grain.xy * select(1.0, fits.y, is_broad), sum.z * max(1.0 + grain.z, 0.15), sum.w + grain.w);
        at_m = on.at_m;
        images >>= 4u;
        repeat_m /= 16.0;
        if repeat_m <= max(on.faded_m, 0.5 * FINE_M) {
            break;
        }
    }
    // The rock's fourth channel has its dots. Under woods, moss alternates with brown litter.
    sum.w *= select(f32(kind != 3u), 2.2, kind == WOODS_KIND);

    var ground = point.normal;
    var tint = vec3f(1.0);
#if DETAIL
    let growth = natural.growth;
    let cliff = coverage[0].w * saturate(5.0 * site.steep - 3.6) * (1.0 - CRATERED);
    let icefall = coverage[1].x * saturate(2.0 * growth.glacier) * saturate(6.0 * site.steep - 2.4) * saturate(0.6 + 2.0 * site.vast.y) * saturate(5.0 - 6.0 * site.steep);
    let massive = saturate(0.5 + 1.2 * site.vast.z);
    let blocks = jointing_at(point, site, cliff * vec3f(0.85, 0.9 - 0.5 * massive, 0.5 - 0.25 * massive) + icefall * vec3f(0.0, 0.0, 0.6));
    sum = mix(sum, vec4f(0.0, 0.0, 1.0, 0.0), 0.35 * cliff);
    ground = normalize(ground + blocks.turn);
    tint = (1.0 + 0.3 * cliff * blocks.tone) * (1.0 - blocks.crack * mix(vec3f(0.45), vec3f(0.9, 0.62, 0.45), coverage[1].x));
    let river = coverage[0].z * growth.flooded;
    ground = mix(ground, vec3f(0.0, 0.0, 1.0), river);
    sum = mix(sum, vec4f(0.1 * sum.xy, 1.0, 0.0), river);
    color.a += 0.2 * river;
#endif
#if HAS_COVER
    let lake = coverage[2].z;
    ground = mix(ground, vec3f(2.0 * grid.drop_per_m2 * from_centre_m(point.at), 1.0), lake);
    sum = mix(sum, vec4f(0.03 * sum.xy, 1.0, 0.0), lake);
#endif
    let tilt = on.right * sum.x + on.up * sum.y + vec3f(0.0, 0.0, natural.ledge);
    let normal = normalize(ground + tilt - ground * dot(tilt, ground));
    let shade = sum.z * max(1.0 + vec3f(0.42, 0.0, -0.08) * (1.0 - CRATERED) * sum.w, vec3f(0.2));
    return MaterialSample(color.rgb * shade * tint, color.a, normal, strongest + 1u);
}
