// Golden grass, with dark oaks and scrub in its folds, on pale rock.

const GRASS_DRY = vec3f(0.27, 0.2, 0.088);
const GRASS_LUSH = vec3f(0.11, 0.125, 0.045);
const SOIL = vec3f(0.25, 0.175, 0.105);
const SAND = vec3f(0.47, 0.39, 0.27);
const ROCK_DARK = vec3f(0.22, 0.175, 0.135);
const ROCK_PALE = vec3f(0.37, 0.335, 0.28);
const NEEDLES = vec3f(0.022, 0.035, 0.018);
const LEAVES = vec3f(0.038, 0.052, 0.022);
const SHRUB = vec3f(0.062, 0.07, 0.034);
const RIVER = vec4f(0.055, 0.08, 0.07, 0.42);
const STRATA = vec3f(0.25, 0.08, 10.0);
const WOODS = vec2f(0.5, 0.66);
const SHRUBS = 0.4;
const SWARD = 0.08;
const LUSH = 0.66;
const UPLAND_RAIN = 0.25;
const FOREST_HOLD = 0.3;
const OUTCROPS = 0.12;
const SCREE = 0.6;
const DUNES = 0.0;
const ALPINE_GREY = 0.6;
const CRATERED = 0.0;
