// Meadows and mixed woods on grey rock. The other biomes have the same constants. Colours are linear.

const GRASS_DRY = vec3f(0.135, 0.122, 0.055);
const GRASS_LUSH = vec3f(0.058, 0.092, 0.03);
const SOIL = vec3f(0.16, 0.122, 0.082);
const SAND = vec3f(0.42, 0.35, 0.245);
const ROCK_DARK = vec3f(0.085, 0.083, 0.078);
const ROCK_PALE = vec3f(0.2, 0.18, 0.148);
const NEEDLES = vec3f(0.019, 0.031, 0.016);
const LEAVES = vec3f(0.04, 0.062, 0.02);
const SHRUB = vec3f(0.048, 0.062, 0.021);
const RIVER = vec4f(0.075, 0.105, 0.115, 0.22);  // its water's colour, and the width of the gravel beside it
const STRATA = vec3f(0.2, 0.07, 10.0);  // how much whole formations show, how much thin beds do, and the metres by which they wander
const WOODS = vec2f(0.46, 0.6);  // the moisture at which trees start, and at which their crowns close
const SHRUBS = 0.3;  // the most that they cover
const SWARD = 0.05;  // the moisture under which the soil is bare
const LUSH = 0.55;  // the moisture at which grass is half green
const UPLAND_RAIN = 0.0;  // the moisture that mountains add
const FOREST_HOLD = 0.42;  // how much steeper than a cliff wet ground stays green
const OUTCROPS = 0.05;  // how far bare rock spreads round cliffs
const SCREE = 0.7;  // how bare the slopes under cliffs are
const DUNES = 0.0;  // over 0.5, sand gathers on low, level ground
const ALPINE_GREY = 0.85;  // how grey the rock is over the tree line
const CRATERED = 0.0;  // the strength of craters a few metres wide
