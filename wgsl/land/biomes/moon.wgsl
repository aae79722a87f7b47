// Grey regolith, brighter where it is steep and fresh. Nothing grows.

const GRASS_DRY = vec3f(0.13, 0.126, 0.12);
const GRASS_LUSH = vec3f(0.13, 0.126, 0.12);
const SOIL = vec3f(0.098, 0.095, 0.09);
const SAND = vec3f(0.088, 0.086, 0.084);
const ROCK_DARK = vec3f(0.12, 0.118, 0.115);
const ROCK_PALE = vec3f(0.17, 0.167, 0.162);
const NEEDLES = vec3f(0.1, 0.1, 0.1);
const LEAVES = vec3f(0.1, 0.1, 0.1);
const SHRUB = vec3f(0.1, 0.1, 0.1);
const RIVER = vec4f(0.0, 0.0, 0.0, 9.0);
const STRATA = vec3f(0.05, 0.02, 10.0);
const WOODS = vec2f(2.0, 3.0);
const SHRUBS = 0.0;
const SWARD = 2.0;
const LUSH = 0.5;
const UPLAND_RAIN = 0.0;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.0;
const SCREE = 0.5;
const DUNES = 0.0;
const ALPINE_GREY = 0.0;
const CRATERED = 0.8;
