// Spruce and aspen, with heath and brown rock above them.

const GRASS_DRY = vec3f(0.13, 0.125, 0.055);
const GRASS_LUSH = vec3f(0.065, 0.098, 0.034);
const SOIL = vec3f(0.14, 0.11, 0.08);
const SAND = vec3f(0.33, 0.29, 0.22);
const ROCK_DARK = vec3f(0.11, 0.088, 0.072);
const ROCK_PALE = vec3f(0.22, 0.195, 0.162);
const NEEDLES = vec3f(0.015, 0.028, 0.016);
const LEAVES = vec3f(0.034, 0.058, 0.018);
const SHRUB = vec3f(0.042, 0.058, 0.026);
const RIVER = vec4f(0.05, 0.08, 0.095, 0.12);
const STRATA = vec3f(0.3, 0.1, 10.0);
const WOODS = vec2f(0.52, 0.72);
const SHRUBS = 0.35;
const SWARD = 0.05;
const LUSH = 0.65;
const UPLAND_RAIN = 0.0;
const FOREST_HOLD = 0.2;
const OUTCROPS = 0.03;
const SCREE = 0.8;
const DUNES = 0.0;
const ALPINE_GREY = 0.4;
const CRATERED = 0.0;
