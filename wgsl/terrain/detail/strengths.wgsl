// How strongly ground of some true slope takes each pattern of the relief, for four places at once.
// See wgterrain/heightfield/detail/.
#import terrain/grid

const PATTERN_SIDE = 512;

fn gully_strengths(slopes: vec4f) -> vec4f {
    return 0.045 * min(slopes, vec4f(0.5)) + 0.25 * clamp(slopes - 0.55, vec4f(0.0), vec4f(0.5));
}

fn lump_strengths(slopes: vec4f) -> vec4f {
    return 0.04 * saturate(60.0 * slopes) + 0.04 * saturate(slopes - 0.6);
}
