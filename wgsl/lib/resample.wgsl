// Makes mip levels, and brings layers to one size.
#import lib/fullscreen
#import lib/samplers

var source: texture_2d<f32>;

/// Not by a sampler: Mesa 22's rounds up, by half a step a level, which tilts distant normal maps.
@fragment
fn halve(at: Fullscreen) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(source));
    let first = 2 * vec2i(at.pixel.xy) + (size & vec2i(2 * vec2i(at.pixel.xy) > size / 2));
    let last = min(first + 1, size - 1);
    let diagonal = textureLoad(source, first, 0) + textureLoad(source, last, 0);
    return 0.25 * (diagonal + textureLoad(source, vec2i(first.x, last.y), 0) + textureLoad(source, vec2i(last.x, first.y), 0));
}

/// By area. Filtering would skip part of a side that is odd: of three texels, all but the middle one.
@fragment
fn halve_odd(at: Fullscreen) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(source));
    let span = vec2f(size) / vec2f(max(size / 2, vec2i(1)));
    let start = floor(at.pixel.xy) * span;
    var sum = vec4f(0.0);
    for (var i = 0; i < 9; i++) {
        let texel = 2 * vec2i(at.pixel.xy) + vec2i(i % 3, i / 3);
        let shares = max(min(vec2f(texel + 1), start + span) - max(vec2f(texel), start), vec2f(0.0)) / span;
        sum += textureLoad(source, min(texel, size - 1), 0) * (shares.x * shares.y);
    }
    return sum;
}

@fragment
fn stretch(at: Fullscreen) -> @location(0) vec4f {
    return textureSample(source, repeating, at.uv);
}
