// Rusty dust over layered rock, with dark sand in the basins. Nothing grows.

const GRASS_DRY = vec3f(0.18, 0.09, 0.048);
const GRASS_LUSH = vec3f(0.18, 0.09, 0.048);
const SOIL = vec3f(0.18, 0.09, 0.048);
const SAND = vec3f(0.085, 0.058, 0.045);
const ROCK_DARK = vec3f(0.1, 0.058, 0.04);
const ROCK_PALE = vec3f(0.22, 0.13, 0.08);
const NEEDLES = vec3f(0.1, 0.1, 0.1);
const LEAVES = vec3f(0.1, 0.1, 0.1);
const SHRUB = vec3f(0.1, 0.1, 0.1);
const RIVER = vec4f(0.0, 0.0, 0.0, 9.0);
const STRATA = vec3f(0.35, 0.16, 5.0);
const WOODS = vec2f(2.0, 3.0);
const SHRUBS = 0.0;
const SWARD = 2.0;
const LUSH = 0.5;
const UPLAND_RAIN = 0.0;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.4;
const SCREE = 0.5;
const DUNES = 0.75;
const ALPINE_GREY = 0.0;
const CRATERED = 0.0;
