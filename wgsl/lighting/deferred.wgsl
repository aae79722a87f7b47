// Lights the G-buffer into the scene, and fills the rest with sky.
#import lib/gbuffer
#import lib/fullscreen
#import lib/noise
#import lib/projection
#import lighting/surfaces
#import lighting/block
#import terrain/maps
#if RANGES
#import lighting/ranges
#endif

var cutout_colors: texture_2d<u32>;


@fragment
fn ground(at: Fullscreen) -> @location(0) vec4f {
    let pixel = vec2i(at.pixel.xy);
    let point = unproject(view, at.pixel.xy, depth_at_m(pixel));
    var surface = surface_at(pixel);
#if READS_LIGHTMAP
    let reaching = light_at(place_of(point));
    surface.sun = reaching.sun;
    surface.sky = reaching.sky;
#if DETAIL
    relief = relief_at(point, slopes_at(place_of(point)));
    surface.sun *= relief.sun;
    surface.sky *= relief.sky;
#endif
#endif
    return lit_surface(textureLoad(g_color, pixel, 0), surface, point, false);
}

fn cutout_color_at(pixel: vec2i) -> vec4f {
    return vec4f(unpack_root_color(textureLoad(cutout_colors, pixel, 0).x), CUTOUT_SPECULAR);
}

@fragment
fn cutouts(at: Fullscreen) -> @location(0) vec4f {
    let pixel = vec2i(at.pixel.xy);
    return lit_surface(cutout_color_at(pixel), surface_at(pixel), unproject(view, at.pixel.xy, depth_at_m(pixel)), true);
}

@fragment
fn cutout_color(at: Fullscreen) -> @location(0) vec4f {
    return cutout_color_at(vec2i(at.pixel.xy));
}

@fragment
fn sky(at: Fullscreen) -> @location(0) vec4f {
    let ray = pixel_ray(view, at.pixel.xy);
    let direction = normalize(ray.direction);
    let rise = rise_of(direction);
#if FROM_SPACE
    let space = smoothstep(25e3, 120e3, view.eye_z_m / grid.exaggeration);
#else
    let space = 0.0;
#endif
    let overhead = cloudy_sky(direction, beyond_air(direction), space);
#if CLOUD_SEA
    var radiance = over_cloud_sea(overhead, direction, rise);
#else
#if RANGES
    var radiance = over_ranges(overhead, direction, rise);
#else
    var radiance = over_plain(overhead, rise);
#endif
#endif
#if FROM_OUTSIDE
    radiance *= plain_light(block_shade(ray));
#endif
#if FOG
    let fog = fog_to(ray.origin + direction * (30.0 * block_size_m() + 1e5), sky_radiance(direction));
    radiance = mix(radiance, fog.rgb, fog.a);
#endif
#if MAP_LOOK
    radiance = linear_of_srgb(on_film(radiance));
#endif
#if LINEAR
    return vec4f(to_display(radiance), OPEN_SKY);
#else
    let pixel = vec2u(at.pixel.xy + view.origin_px);
    let dither = (f32(hash(pixel.x + (pixel.y << 16u)) >> 24u) / 255.0 - 0.5) / 400.0;
    return vec4f(or_background(to_display(radiance) + dither), OPEN_SKY);
#endif
}
