// The numbered tiers: one to five layers a pass, each on a texture unit of its own, in a chain of interpolations.
// A pass gives its layers' part of the weighted mean, and the passes add up.
#import materials/coverage

var layer_0: texture_2d<f32>;
var layer_1: texture_2d<f32>;
var layer_2: texture_2d<f32>;
var layer_3: texture_2d<f32>;
var layer_4: texture_2d<f32>;

struct Chain {
    value: vec4f,  // colour and specular strength
    covered: f32,
}

/// The interpolant is the coverage so far over the coverage with this layer, taken after filtering.
/// For three layers that gives c1 / (1 - c3), and then 1 - c3.
fn link(chain: Chain, image: texture_2d<f32>, layer: u32, point: SurfacePoint, coverage: Coverage) -> Chain {
    let color = sample_layer(image, layer_footprint(point, layers.placement[layer])).rgb * tint_of(layer);
    let covered = chain.covered + share_of(coverage, layer);
    let interpolant = chain.covered / max(covered, 1e-9);
    return Chain(mix(vec4f(color, layers.specular[layer].x), chain.value, interpolant), covered);
}

fn sample_material(point: SurfacePoint) -> MaterialSample {
    let coverage = coverage_at(point);
    let first = layer_pass.first;
    var chain = link(Chain(), layer_0, first, point, coverage);
#if LINK_1
    chain = link(chain, layer_1, first + 1u, point, coverage);
#endif
#if LINK_2
    chain = link(chain, layer_2, first + 2u, point, coverage);
#endif
#if LINK_3
    chain = link(chain, layer_3, first + 3u, point, coverage);
#endif
#if LINK_4
    chain = link(chain, layer_4, first + 4u, point, coverage);
#endif
    let part = chain.value * chain.covered;
    return MaterialSample(part.rgb, part.a, point.normal, strongest_layer(coverage) + 1u);
}

var<uniform> layer_pass: LayerPass;
