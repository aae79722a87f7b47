// Places one species for a frame, in three steps that each leave less to the next, since software GPUs pay for
// skipped branches. `survey` keeps the plots of 8 x 8 cells that may matter, `sow` keeps the few of their cells
// that do, and `grow` gives those their looks and their light.
#import lib/noise
#import vegetation/enlist
#import vegetation/habitat
#import terrain/mesh

var<storage, read_write> candidates: array<u32>;
var<storage, read_write> plots: array<u32>;
var<storage, read_write> plot_dispatch: array<atomic<u32>>;  // of `sow`
var<storage, read_write> survivors: array<atomic<u32>>;  // the dispatch of `grow`, and their count
var<storage> sown: array<u32>;  // the same, once it is written

const PLOT = 8;
const GROUP = 64u;
const TAU = 6.2831853;
const WIND = vec2f(0.86, 0.51);

struct Seedling {
    seed: u32,
    number: u32,  // see render/vegetation/numbers.py
    world_m: vec2f,  // too coarse to draw with, but the same from every camera
    foot: vec3f,  // from the eye
    z: f32,
    cell: vec2i,  // of the terrain
    rest: vec2f,
    reach_m: f32,  // beyond which it is thinned out
    draw: f32,  // it grows where the density is more than this
}

fn unit_pair(bits: u32) -> vec2f {
    return (vec2f(vec2i(vec2u(bits & 0xffffu, bits >> 16u))) + 0.5) / 65536.0;
}

struct Plot {
    lattice: u32,
    first: vec2i,  // cell
    is_spare: bool,
}

fn plot_at(number: u32) -> Plot {
    let ends = species.plot_ends;
    let past = dot(vec4u(vec4u(number) >= ends[0]) + vec4u(vec4u(number) >= ends[1]) + vec4u(vec4u(number) >= ends[2]), vec4u(1u));
    let lattice = min(past, 11u);
    let span = species.spans[lattice];
    let index = i32(number) - span.w;
    let row = i32((f32(index) + 0.5) / f32(span.z));
    return Plot(lattice, span.xy + PLOT * (species.row_steps.xy * (index - row * span.z) + species.row_steps.zw * row), past > 11u);
}

fn seedling(candidate: u32) -> Seedling {
    let plot = plot_at(candidate / GROUP);
    let lattice = plot.lattice;
    let eye_cell = species.eye_cells[lattice].xy;
    let eye_rest = species.eye_rests[lattice].xyz;
    let cell = plot.first + species.row_steps.xy * i32(candidate & 7u) + species.row_steps.zw * i32((candidate >> 3u) & 7u);

    var plant: Seedling;
    plant.seed = hash(hash(hash(hash(species.seed) + lattice) + u32(cell.x)) + u32(cell.y));
    let numbering = vec2u(species.eye_cells[lattice].zw);
    let bits = vec2u(numbering.y & 255u, numbering.y >> 8u);
    let counted = vec2u(cell) & ((vec2u(1u) << bits) - 1u);
    plant.number = numbering.x + (counted.y << bits.x) + counted.x;
    let within = unit_pair(plant.seed);
    let luck = unit_pair(hash(plant.seed + 1u));
    let offset_m = (vec2f(cell - eye_cell) + within) * eye_rest.z - eye_rest.xy;
    let from_sample = from_eye_sample(vec3f(offset_m, 0.0));
    plant.world_m = (vec2f(cell) + within) * eye_rest.z;
    plant.cell = view.eye_sample + vec2i(floor(from_sample));
    plant.rest = fract(from_sample);
    plant.z = true_ground_z(plant.cell, plant.rest);
    plant.foot = vec3f(offset_m, plant.z - view.eye_z_m - view.eye_rest_m.z);
    // A plant whose rank is r, from 0 to 1, shows to dense_m / sqrt(r).
    let thinned_m = species.dense_m * f32(1u << lattice) * inverseSqrt(0.25 + 0.75 * luck.x);
    plant.reach_m = min(thinned_m, species.distance_m * (0.85 + 0.15 * luck.x));
    plant.draw = luck.y;
    return plant;
}

/// In width and in height. The survivors grow to cover for the others, and dwindle before they go.
fn growth(plant: Seedling, distance_m: f32) -> vec2f {
    let excess = max(distance_m / species.dense_m, 1.0);
    return min(vec2f(excess, 0.7 + 0.3 * excess), species.most_growth) * saturate(8.0 - 8.0 * distance_m / plant.reach_m);
}

/// Holds the mesh, its impostor and its lean.
fn capsule_of(foot: vec3f, scales: vec2f, bend: f32) -> Capsule {
    let z = batch.z_range_m * scales.y;
    let spare = (0.5 * species.overshoot - 0.48) * z.y;
    let low = min(z.x, -spare);
    let radius_m = max(species.overshoot, 1.29) * batch.radius_m * scales.x + bend * (z.y + spare);
    return Capsule(foot + vec3f(0.0, 0.0, low), z.y + spare - low, radius_m);
}

/// Whether a body may be in view or, from that near, be mirrored in it or shade it.
fn may_matter(body: Capsule, distance_m: f32) -> bool {
    let shadow_m = select(0.0, batch.cast_length * species.longest_m, distance_m < batch.cast_reach_m);
    let swept = max(to_planes(culling.whole, vec4f(-cascades.to_sun, 0.0)), vec4f(0.0)) * shadow_m;
    return all(depth_inside(culling.whole, body) + swept > vec4f(0.0)) || is_mirrored(culling.whole, body, distance_m);
}

/// A write from the CPU would cost more.
@compute @workgroup_size(6)
fn clear(@builtin(local_invocation_index) list: u32) {
    atomicStore(&list_counts[list], 0u);
    atomicStore(&plot_dispatch[0], 0u);
    atomicStore(&survivors[0], 0u);
    atomicStore(&survivors[3], 0u);
}

@compute @workgroup_size(GROUP)
fn survey(@builtin(global_invocation_id) id: vec3u) {
    let plot = plot_at(id.x);
    let eye_rest = species.eye_rests[plot.lattice].xyz;
    let inward = 0.5 + 0.5 * f32(PLOT - 1) * vec2f(species.row_steps.xy + species.row_steps.zw);
    let middle = (vec2f(plot.first - species.eye_cells[plot.lattice].xy) + inward) * eye_rest.z - eye_rest.xy;
    let half_m = 0.5 * f32(PLOT) * eye_rest.z;
    let z = species.ground_from_eye_m;
    let distance_m = 0.999 * distance_of(view, max(vec3f(abs(middle) - half_m, max(z.x, -z.y)), vec3f(0.0)));
    let reach_m = min(2.0 * species.dense_m * f32(1u << plot.lattice), species.distance_m);
    let body = Capsule(vec3f(middle, z.x), z.y - z.x, 1.415 * half_m + species.longest_m);
    if !plot.is_spare && distance_m < reach_m && may_matter(body, distance_m) {
        plots[atomicAdd(&plot_dispatch[0], 1u)] = id.x;
    }
}

@compute @workgroup_size(GROUP)
fn sow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) cell: u32) {
    let candidate = plots[group.x] * GROUP + cell;
    let plant = seedling(candidate);
    let distance_m = distance_of(view, plant.foot);
    var body = capsule_of(plant.foot, 1.45 * species.scale * growth(plant, distance_m), species.lean + 2.0 * species.sway);
    let sunk_m = 2.0 * species.sinks * body.radius_m;
    body.low.z -= sunk_m;
    body.length_m += sunk_m;
    let grows = plant.draw < mapped_density(plant.world_m / grid.cell_m, plant.z);
#if ON_MESH
    let is_idle = false;
#else
    let is_idle = distance_m >= max(batch.cast_reach_m, batch.mirror_reach_m) && is_hidden(body);
#endif
    if distance_m < plant.reach_m && grows && may_matter(body, distance_m) && !is_idle {
        let slot = atomicAdd(&survivors[3], 1u);
        candidates[slot] = candidate;
        if slot % GROUP == 0u {
            atomicAdd(&survivors[0], 1u);
        }
    }
}

/// Gusts roll downwind, and each plant nods in them at its own pace.
fn swaying(world_m: vec2f, own: vec2f) -> vec2f {
    let pace = 1.0 / sqrt(1.0 + 0.3 * species.scale * batch.z_range_m.y);
    let along = fract(vec2f(dot(world_m, WIND) / 17.0, dot(world_m, vec2f(0.97, 0.24)) / 41.0));
    let waves = sin(TAU * (vec3f(along, own.x) - fract(view.time_s * vec3f(0.23, 0.13, pace * (0.5 + 0.4 * own.y)))));
    let gust = 0.55 + 0.3 * waves.x + 0.15 * waves.y;
    return species.sway * gust * (WIND * (1.0 + 0.45 * waves.z) + vec2f(-WIND.y, WIND.x) * waves.z * (own.y - 0.5));
}

/// How much of the ground's colour a small tuft takes. A picture would blur the two together, by their shares of
/// what is seen there, but a cut-out covers a pixel or misses it, and would show as a speck.
fn blending(plant: Seedling, soil: Soil, density: f32, distance_m: f32) -> f32 {
    let facing = dot(normalize(vec3f(-soil.ground_slopes, 1.0)), to_eye(view, plant.foot));
    let covered = 1.0 - exp(-species.sward * density * sqrt(saturate(1.0 - facing * facing)) / max(facing, 0.02));
    let left = saturate(2.0 - 2.3 * distance_m / species.distance_m);
    let small = smoothstep(0.25, 1.0, distance_m / species.speck_m);
    return soil.color.a * small * (0.98 - (0.05 + 0.7 * covered) * left);
}

/// How far the frame's mesh is above the ground. Out of view it is too coarse to stand on.
fn mesh_above(plant: Seedling) -> f32 {
    let inside = to_planes(culling.whole, vec4f(plant.foot, 1.0)) / distance_of(view, plant.foot);
    let share = saturate(30.0 * min(min(inside.x, inside.y), min(inside.z, inside.w)));
    let z = mesh_z(plant.cell, plant.rest);
    // Where the ground is hidden, the mesh may be far coarser than its error allows.
    let most_m = species.mesh_error * distance_of(view, plant.foot);
    return select(share * clamp(z - plant.z, -most_m, most_m), 0.0, is_void(z));
}

@compute @workgroup_size(GROUP)
fn grow(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sown[3] {
        return;
    }
    let plant = seedling(candidates[id.x]);
    let at = plant.world_m / grid.cell_m;
    let soil = soil_at(at, plant.foot, plant.z);
    let density = soil.weight * mapped_density(at, plant.z);
    if plant.draw >= density {
        return;
    }
    let build = unit_pair(hash(plant.seed + 2u));
    let pose = unit_pair(hash(plant.seed + 3u));
    let shade = unit_pair(hash(plant.seed + 4u));
    let height_m = species.scale * batch.z_range_m.y;
    let vigour = value_noise(plant.world_m / (5.0 + 6.0 * height_m) + f32(species.seed & 63u));
    let distance_m = distance_of(view, plant.foot);
    let stunted = soil.stature * (1.0 - species.variety * sqrt(unit_pair(hash(plant.seed + 5u)).x));
    let size = species.scale * (0.68 + 0.4 * build.x + 0.17 * vigour) * (0.85 + 0.15 * density) * stunted;
    let scales = size * vec2f(0.88 + 0.27 * build.y, 1.0) * growth(plant, distance_m);

    let turn = vec2f(cos(TAU * pose.x), sin(TAU * pose.x));
    let bend = vec2f(-turn.y, turn.x) * species.lean * (2.0 * pose.y - 1.0) + swaying(plant.world_m, shade);
    let warmth = (shade.x - 0.5) * 0.7 + (0.5 - vigour);
    let tint = (0.84 + 0.32 * shade.y) * (1.0 + warmth * species.hues) * soil.tint;
    let ground = light_at(place_of(plant.foot));
    let blend = blending(plant, soil, density, distance_m);

    var instance: Instance;
    instance.foot = plant.foot;
    instance.foot.z -= species.sinks * batch.radius_m * scales.x * min(length(soil.ground_slopes), 5.0);
#if ON_MESH
    instance.foot.z += mesh_above(plant);
#endif
    instance.scale = scales.y;
    instance.turn = pack2x16snorm(turn);
    instance.bend = pack2x16float(bend);
    instance.looks = pack4x8unorm(vec4f(0.5 * tint, 0.25 * scales.x / scales.y));
    instance.exposure = pack4x8unorm(vec4f(ground.sun, ground.sky, 0.25 * canopy_over(plant.foot).a, blend));
    instance.ground_slopes = pack2x16float(soil.ground_slopes);
    instance.shadow_top_m = ground.shadow_top_m;
    let root = vec3u(round(sqrt(saturate(soil.color.rgb)) * vec3f(31.0, 63.0, 31.0)));
    instance.label = species.label | dot(root << vec3u(16u, 21u, 27u), vec3u(1u));
    instance.number = plant.number;
    let body = capsule_of(instance.foot, scales, length(bend));
    enlist(id.x, instance, body, distance_m / max(batch.mesh_reach_m * size, 1e-9), distance_m < batch.cast_reach_m);
}
