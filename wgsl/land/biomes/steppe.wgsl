// Sage and dry grass on red and cream sandstone, with pines on the plateaus.

const GRASS_DRY = vec3f(0.195, 0.158, 0.09);
const GRASS_LUSH = vec3f(0.115, 0.125, 0.055);
const SOIL = vec3f(0.235, 0.142, 0.082);
const SAND = vec3f(0.48, 0.32, 0.18);
const ROCK_DARK = vec3f(0.235, 0.1, 0.047);
const ROCK_PALE = vec3f(0.41, 0.325, 0.21);
const NEEDLES = vec3f(0.028, 0.036, 0.018);
const LEAVES = vec3f(0.046, 0.056, 0.022);
const SHRUB = vec3f(0.085, 0.088, 0.05);
const RIVER = vec4f(0.05, 0.085, 0.08, 0.36);
const STRATA = vec3f(0.62, 0.12, 4.0);
const WOODS = vec2f(0.2, 0.6);
const SHRUBS = 0.33;
const SWARD = 0.17;
const LUSH = 0.65;
const UPLAND_RAIN = 0.42;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.6;
const SCREE = 0.7;
const DUNES = 0.2;
const ALPINE_GREY = 0.8;
const CRATERED = 0.0;
