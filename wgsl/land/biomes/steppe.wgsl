// Sage and dry grass on red and cream sandstone, with pines on the plateaus.

const GRASS_DRY = vec3f(0.235, 0.19, 0.105);
const GRASS_LUSH = vec3f(0.115, 0.125, 0.055);
const SOIL = vec3f(0.3, 0.185, 0.11);
const SAND = vec3f(0.48, 0.32, 0.18);
const ROCK_DARK = vec3f(0.33, 0.115, 0.052);
const ROCK_PALE = vec3f(0.53, 0.42, 0.3);
const NEEDLES = vec3f(0.02, 0.032, 0.018);
const LEAVES = vec3f(0.04, 0.056, 0.022);
const SHRUB = vec3f(0.062, 0.074, 0.045);
const STRATA = vec3f(0.85, 0.12, 4.0);
const WOODS = vec2f(0.3, 0.85);
const SHRUBS = 0.42;
const SWARD = 0.2;
const LUSH = 0.65;
const UPLAND_RAIN = 0.36;
const FOREST_HOLD = 0.0;
const OUTCROPS = 0.75;
const SCREE = 0.7;
const DUNES = 0.2;
const ALPINE_GREY = 0.8;
