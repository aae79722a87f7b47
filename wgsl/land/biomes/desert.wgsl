// Sand, gravel and varnished rock, with a little scrub along the washes.

const GRASS_DRY = vec3f(0.33, 0.25, 0.14);
const GRASS_LUSH = vec3f(0.14, 0.14, 0.06);
const SOIL = vec3f(0.33, 0.22, 0.125);
const SAND = vec3f(0.54, 0.37, 0.195);
const ROCK_DARK = vec3f(0.16, 0.095, 0.06);
const ROCK_PALE = vec3f(0.36, 0.245, 0.15);
const NEEDLES = vec3f(0.028, 0.04, 0.022);
const LEAVES = vec3f(0.045, 0.06, 0.025);
const SHRUB = vec3f(0.085, 0.088, 0.05);
const RIVER = vec4f(0.0, 0.0, 0.0, 9.0);
const STRATA = vec3f(0.45, 0.13, 5.0);
const WOODS = vec2f(0.42, 1.1);
const SHRUBS = 0.1;
const SWARD = 0.42;
const LUSH = 0.7;
const UPLAND_RAIN = 0.2;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.6;
const SCREE = 0.7;
const DUNES = 1.05;
const ALPINE_GREY = 0.3;
const CRATERED = 0.0;
