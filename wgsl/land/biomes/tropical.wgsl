// Rain forest, and savanna where it is drier, on red soil.

const GRASS_DRY = vec3f(0.21, 0.185, 0.07);
const GRASS_LUSH = vec3f(0.07, 0.125, 0.03);
const SOIL = vec3f(0.23, 0.105, 0.05);
const SAND = vec3f(0.5, 0.43, 0.31);
const ROCK_DARK = vec3f(0.085, 0.08, 0.075);
const ROCK_PALE = vec3f(0.21, 0.18, 0.15);
const NEEDLES = vec3f(0.019, 0.036, 0.012);
const LEAVES = vec3f(0.048, 0.072, 0.017);
const SHRUB = vec3f(0.04, 0.07, 0.02);
const RIVER = vec4f(0.032, 0.06, 0.075, -0.12);
const STRATA = vec3f(0.15, 0.05, 10.0);
const WOODS = vec2f(0.36, 0.54);
const SHRUBS = 0.35;
const SWARD = 0.05;
const LUSH = 0.62;
const UPLAND_RAIN = 0.0;
const FOREST_HOLD = 0.42;
const OUTCROPS = 0.0;
const SCREE = 0.2;
const DUNES = 0.0;
const ALPINE_GREY = 0.8;
const CRATERED = 0.0;
