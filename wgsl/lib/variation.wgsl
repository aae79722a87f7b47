// Four seamless noises, from 0 to 1, that the sky, the water and the built-in ground share.

var variation_map: texture_2d<f32>;
