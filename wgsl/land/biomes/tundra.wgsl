// Moss, lichen and dwarf shrubs among dark stones.

const GRASS_DRY = vec3f(0.15, 0.115, 0.06);
const GRASS_LUSH = vec3f(0.075, 0.088, 0.036);
const SOIL = vec3f(0.115, 0.1, 0.085);
const SAND = vec3f(0.2, 0.19, 0.17);
const ROCK_DARK = vec3f(0.085, 0.085, 0.09);
const ROCK_PALE = vec3f(0.19, 0.18, 0.17);
const NEEDLES = vec3f(0.014, 0.026, 0.016);
const LEAVES = vec3f(0.04, 0.056, 0.02);
const SHRUB = vec3f(0.06, 0.052, 0.026);
const RIVER = vec4f(0.075, 0.105, 0.115, 0.25);
const STRATA = vec3f(0.2, 0.1, 10.0);
const WOODS = vec2f(2.0, 3.0);
const SHRUBS = 0.25;
const SWARD = 0.2;
const LUSH = 0.55;
const UPLAND_RAIN = 0.0;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.2;
const SCREE = 1.1;
const DUNES = 0.0;
const ALPINE_GREY = 0.5;
const CRATERED = 0.0;
