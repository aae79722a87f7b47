// Breaks cliffs and icefalls into blocks, at sizes finer than the mesh can afford: upright faces between joints,
// with a ledge on top and an overhang at the foot. It shades the ground and moves none of it.
#import land/growth
#import lib/noise

const BEDDED = saturate(4.0 * STRATA.x - 1.0);  // 1 where beds are level, and 0 where rock stands in ribs

struct Jointing {
    turn: vec3f,  // is added to the normal
    tone: f32,
    crack: f32,  // the share of the pixel that is in one
}

/// `on_wall` is along the wall and up it, in blocks, and `pixel` is a pixel's size in them.
/// The turn is along the wall, out of it and up.
fn block_at(on_wall: vec2f, pixel: vec2f) -> Jointing {
    let uneven = wave(on_wall.yyxx * vec4f(0.37, 0.61, 0.29, 0.71));
    let pier = on_wall.x * 0.31 + 0.2 * uneven.z;
    let fault = f32(hash(u32(i32(floor(pier)))) >> 24u) * (mix(1.0, 0.22, BEDDED) / 255.0);
    let up = on_wall.y + 0.2 * uneven.x + 0.1 * uneven.y + fault;
    let bed = hash(u32(i32(floor(up))));
    let along = on_wall.x + 0.3 * uneven.z + 0.13 * uneven.w + f32(bed >> 24u) / 300.0;
    let luck = unpack4x8unorm(hash(bed + u32(i32(floor(along)))));
    let within = fract(vec2f(along, up));

    // From the block's two sides, its foot and its top, how far each border reaches and the pixel's share of it.
    let from_edges = vec4f(within.x, 1.0 - within.x, within.y, 1.0 - within.y);
    let widths = mix(vec4f(0.3, 0.4, 0.03, 0.08), vec4f(0.08, 0.14, 0.17, 0.22), BEDDED) * saturate(1.7 * vec4f(luck.y, luck.z, luck.w, 1.0 - luck.y) - 0.55);
    let shares = saturate(min(widths - from_edges + 0.5 * pixel.xxyy, widths) / pixel.xxyy);
    let face = vec3f(mix(1.3, 0.9, BEDDED) * (luck.x - 0.5) + 0.8 * (shares.y - shares.x), 0.25, -0.25 - 0.6 * shares.z);
    let turn = mix(face, vec3f(0.0, -0.5, 0.7), shares.w);
    let inside = saturate(2.0 * min(from_edges.xz, from_edges.yw) / pixel + 0.3);
    let crack = max(shares.z, 0.4 * shares.x * (1.0 - shares.w));
    return Jointing(turn * inside.x * inside.y, (luck.z - 0.5) * inside.x + 0.5 * shares.w, crack);
}

/// `strengths` are those of blocks about 90, 22 and 5 m tall.
fn jointing_at(point: SurfacePoint, site: Site, strengths: vec3f) -> Jointing {
    // A wall faces one of a few ways, so that its joints run straight down it.
    let facing = round(-2.2 * point.slopes * inverseSqrt(dot(point.slopes, point.slopes) + 1e-9) + 0.12 * site.broad.xz);
    let out = facing * inverseSqrt(dot(facing, facing) + 1e-9);
    let along = vec2f(out.y, -out.x);
    let run_m = dot(point.at * grid.cell_m, along);
    let height_m = (view.eye_z_m + point.from_eye.z) / grid.exaggeration;
    let on_wall_m = vec2f(run_m, height_m) + mix(2.2, 0.9, BEDDED) * site.broad.xz + 0.22 * site.middle.xz;
    let pixel_m = abs(vec2f(dot(point.dx.xy, along), point.dx.z)) + abs(vec2f(dot(point.dy.xy, along), point.dy.z)) + 1e-4;

    var sum: Jointing;
    var per_m = 1.0 / vec2f(34.0, 90.0);
    var left = strengths;
    loop {
        let pixel = pixel_m * per_m;
        let block = block_at(on_wall_m * per_m, pixel);
        let shown = left.x * saturate(1.6 - 3.2 * max(pixel.x, pixel.y));
        sum = Jointing(sum.turn + shown * block.turn, sum.tone + shown * block.tone, max(sum.crack, shown * block.crack));
        per_m *= vec2f(3.4, 4.2);
        left = vec3f(left.yz, 0.0);
        if left.x + left.y == 0.0 {
            break;
        }
    }
    sum.turn = vec3f(along * sum.turn.x + out * sum.turn.y, sum.turn.z);
    return sum;
}
