// Seen from outside, the terrain is a block cut from the earth. Its walls are decoration: they go straight
// into the scene, and mark their pixels as having no surface.
#import water/plane
#import lighting/block
#import terrain/heights
#import terrain/holes
#import terrain/mesh

const SEGMENTS = 4096;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) under_m: vec2f,  // the ground's edge: the true one, and as it is drawn
    @location(2) at: vec2f,
    @location(3) missing: f32,
    @location(4) @interpolate(flat) normal: vec3f,
}

struct Lit {
    @location(0) color: vec4f,
    @location(1) depth: u32,  // the sky's
#if LOG_DEPTH
    @builtin(frag_depth) z: f32,
#endif
}

/// A strip along one of the sides: south, east, north or west.
@vertex
fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) side: u32) -> Corner {
    let outward = vertex_offset(rim_vertex(2u * side + 1u));
    let length = select(grid.last.y, grid.last.x, outward.x == 0);
    let along = i32(index >> 1u) * length / min(length, SEGMENTS);
    let sample = select(select(vec2i(0), grid.last, outward > vec2i(0)), vec2i(along), outward == vec2i(0));
    let cell = min(sample, grid.last - 1);
    // A wall shows under ground that is out of view, where the mesh is coarse and may have no triangle.
    let true_z = ground_z(cell, vec2f(sample - cell));
    let meshed_z = mesh_z(cell, vec2f(sample - cell));
    let edge_z = select(meshed_z, true_z, is_void(meshed_z));
    let base_z = block_base_z();
    let rim_z = select(edge_z, base_z, is_void(edge_z));
    var top_z = rim_z;
#if HAS_WATER
#if !SEA
    top_z = select(max(edge_z, water_z(vec2f(sample))), base_z, is_void(edge_z));
#endif
#endif
    var point = from_eye(view, grid.cell_m, sample, vec2f(0.0), select(top_z, base_z, (index & 1u) == 1u));
    // A sliver of overlap closes the pinholes between the wall and the mesh.
    point.z += 0.01 * pixel_size_m(view, abs(depth_of(view, point)));
    let under_m = vec2f(select(true_z, rim_z, is_void(true_z)), rim_z) - select(top_z, base_z, (index & 1u) == 1u);
    return Corner(clip_position(view, point), point, under_m, vec2f(sample), f32(is_void(edge_z)), vec3f(vec2f(outward), 0.0));
}

var<storage> rim_edges: array<vec4f>;  // pairs: two samples; and the way out, smoothed and true

/// Two triangles under each edge of the rim of ground that voids have clipped.
@vertex
fn rim_corner(@builtin(vertex_index) index: u32) -> Corner {
    let ends = rim_edges[index / 6u * 2u];
    let ways_out = rim_edges[index / 6u * 2u + 1u];
    let corner = index % 6u % 3u + index % 6u / 3u;
    let sample = vec2i(select(ends.xy, ends.zw, corner >= 2u));
    let edge_z = sample_z(window_at(min(sample, grid.last - 1), 0u), sample, 0.0);
    let rim_z = select(edge_z, block_base_z(), is_void(edge_z));
    let is_behind = dot(ways_out.zw / grid.cell_m, sight_line(view, from_eye(view, grid.cell_m, vec2i(ends.xy), vec2f(0.0), 0.0)).xy) > 0.0;
    let z = select(rim_z, block_base_z(), (corner & 1u) == 1u && !is_behind);
    let point = from_eye(view, grid.cell_m, sample, vec2f(0.0), z);
    return Corner(clip_position(view, point), point, vec2f(rim_z - z), vec2f(sample), f32(is_void(edge_z)), vec3f(ways_out.xy, 0.0));
}

@fragment
fn main(at: Corner) -> Lit {
    if at.missing > 0.0 || is_hole(at.at) {
        discard;
    }
    let size_m = block_size_m();
    let along = dot(at.at * grid.cell_m, vec2f(1.0)) / size_m;
    let z = (view.eye_z_m + at.from_eye.z + curvature_drop_m(at.at) - 0.35 * at.under_m.x) / size_m;
    // Beds of rock with sharp joints, under a band of soil.
    let sway = textureSampleLevel(variation_map, repeating, vec2f(0.4 * along, 0.3), 3.0).x;
    let bed = 260.0 * z + 1.2 * sway + 0.35 * sin(610.0 * z);
    let blur = pixel_size_m(view, abs(depth_of(view, at.from_eye))) * 400.0 / size_m;
    let tones = fract(sin(floor(bed) + vec2f(-1.0, 0.0)) * 7.3);
    let tone = mix(mix(tones.x, tones.y, saturate(fract(bed) / blur)), 0.5, saturate(blur - 0.6));
    let stone = mix(vec3f(0.095, 0.078, 0.062), vec3f(0.17, 0.135, 0.1), tone);
    var color = mix(vec3f(0.04, 0.03, 0.021), stone, smoothstep(0.0012, 0.0018, at.under_m.x / size_m));
#if HAS_WATER
#if SEA
    // A low bank is sand.
    let bank_m = (view.eye_z_m + at.from_eye.z + at.under_m.x - water_z(at.at)) / grid.exaggeration;
    color = mix(vec3f(0.42, 0.35, 0.24), color, smoothstep(6.0, 16.0, bank_m));
#endif
#endif
    let sun = f32(light.to_sun.z > 0.0);
    // Lit as if they leaned back, so that the shaded ones show their beds too.
    var radiance = shade(vec4f(color, 0.0), Surface(normalize(0.6 * at.normal + vec3f(0.0, 0.0, 1.0)), 0u, sun, 1.0, KIND_SOLID), to_eye(view, at.from_eye));
#if HAS_WATER
    let depth_m = max(water_z(at.at) - view.eye_z_m - at.from_eye.z, 0.0) / grid.exaggeration;
#if SEA
    if view.eye_z_m + at.from_eye.z - water_z(at.at) < 0.05 * pixel_size_m(view, depth_of(view, at.from_eye)) && water.eye_height_m > 0.0 {
        discard;
    }
    radiance = select(radiance, water_section(depth_m, at.normal), depth_m > 0.0);
#else
    radiance = select(radiance, water_section(depth_m, at.normal), at.under_m.y < 0.0);
#endif
#endif
    var out: Lit;
    out.color = vec4f(to_display(hazed(radiance, at.from_eye)), NO_SURFACE);
#if LOG_DEPTH
    out.z = log_depth(depth_of(view, at.from_eye));
#endif
    return out;
}
