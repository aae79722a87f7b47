// Rusty dust over layered rock, with dark sand in the basins. Nothing grows.

const GRASS_DRY = vec3f(0.3, 0.155, 0.075);
const GRASS_LUSH = vec3f(0.3, 0.155, 0.075);
const SOIL = vec3f(0.3, 0.15, 0.072);
const SAND = vec3f(0.15, 0.095, 0.065);
const ROCK_DARK = vec3f(0.17, 0.095, 0.06);
const ROCK_PALE = vec3f(0.36, 0.215, 0.12);
const NEEDLES = vec3f(0.1, 0.1, 0.1);
const LEAVES = vec3f(0.1, 0.1, 0.1);
const SHRUB = vec3f(0.1, 0.1, 0.1);
const STRATA = vec3f(0.35, 0.16, 5.0);
const WOODS = vec2f(2.0, 3.0);
const SHRUBS = 0.0;
const SWARD = 2.0;
const LUSH = 0.5;
const UPLAND_RAIN = 0.0;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.4;
const SCREE = 0.5;
const DUNES = 0.62;
const ALPINE_GREY = 0.0;
