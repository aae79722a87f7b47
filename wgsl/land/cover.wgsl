// A land-cover raster's classes at a point. Noise bends their borders, which are crisp at any distance.
#import land/site

var cover_maps: texture_2d_array<f32>;  // the shares of render/land/cover.py's classes, four to a layer

/// The shares from `forest` to `unknown` sum to 1.
struct Cover {
    forest: f32,
    shrub: f32,
    crop: f32,
    built: f32,
    wetland: f32,
    water: f32,
    ice: f32,
    bare: f32,
    grass: f32,
    unknown: f32,
    urban: f32,  // apart from those: 0 on a lone road, and 1 where what is built is wide enough for streets
}

fn cover_at(point: SurfacePoint, site: Site) -> Cover {
    var at = map_footprint(point);
    let size = vec2f(textureDimensions(cover_maps));
    at.uv += clamp(0.55 * site.broad.xz + 0.14 * site.middle.xz, vec2f(-0.7), vec2f(0.7)) / size;
    var a = sample_maps(cover_maps, 0u, at);
    var b = sample_maps(cover_maps, 1u, at);
    var c = sample_maps(cover_maps, 2u, at).xy;
    // Where a texel spans many pixels, the greatest share takes all.
    let texel_px = inverseSqrt(max(abs(at.dx.x * at.dy.y - at.dx.y * at.dy.x) * size.x * size.y, 1e-9));
    let most = max(max(max(a.xy, a.zw), max(b.xy, b.zw)), c);
    let floor = max(most.x, most.y) * (1.0 - clamp(2.0 / texel_px, 0.06, 1.0));
    a = max(a - floor, vec4f(0.0));
    b = max(b - floor, vec4f(0.0));
    c = max(c - floor, vec2f(0.0));
    let scale = 1.0 / max(dot(a + b, vec4f(1.0)) + c.x + c.y, 1e-6);
    a *= scale;
    b *= scale;
    // A raster's pixel may reach up a cliff, where no field, town, marsh or lake does.
    let fits = ramp(0.85 - site.steep, 0.1);
    let unknown = c.y * scale + (1.0 - fits) * (a.z + a.w + b.x + b.y);
    let urban = saturate(4.0 * textureSampleLevel(cover_maps, clamping, at.uv, 0, 3.0).w - 2.0);
    return Cover(a.x, a.y, fits * a.z, fits * a.w, fits * b.x, fits * b.y, b.z, b.w, c.x * scale, unknown, urban);
}
