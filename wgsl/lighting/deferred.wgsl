// Lights the G-buffer into the scene, and fills the rest with sky.
#import lib/gbuffer
#import lib/fullscreen
#import lib/noise
#import lib/projection
#import lighting/surfaces
#import lighting/block
#import terrain/maps

var cutout_colors: texture_2d<u32>;

const CUTOUT_SPECULAR = 0.03;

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

/// The shade of the terrain's block on the plain that it stands on.
fn block_shade(ray: Ray) -> f32 {
    let half_m = 0.5 * vec2f(grid.last) * grid.cell_m;
    let depth_m = (view.eye_z_m + ray.origin.z - block_base_z()) / max(-ray.direction.z, 1e-6);
    let outside_m = abs(from_centre_m(in_samples(point_on(ray, depth_m)))) - half_m;
    let away = length(max(outside_m, vec2f(0.0))) / (0.05 * length(half_m));
    return light.block_shade * f32(depth_m > 0.0 && away > 0.0) / (1.0 + away * (1.0 + away));
}

@fragment
fn sky(at: Fullscreen) -> @location(0) vec4f {
    let ray = pixel_ray(view, at.pixel.xy);
    let direction = normalize(ray.direction);
    let rise = rise_of(direction);
    var radiance = over_plain(cloudy_sky(direction, beyond_air(direction)), rise) * (1.0 - block_shade(ray));
#if FOG
    let fog = fog_to(ray.origin + direction * (30.0 * block_size_m() + 1e5));
    radiance = mix(radiance, fog.rgb, fog.a);
#endif
#if MAP_LOOK
    radiance = linear_of_srgb(on_film(radiance));
#endif
#if LINEAR
    return vec4f(to_display(radiance), NO_SURFACE);
#else
    let pixel = vec2u(at.pixel.xy + view.origin_px);
    let dither = (f32(hash(pixel.x + (pixel.y << 16u)) >> 24u) / 255.0 - 0.5) / 400.0;
    return vec4f(or_background(to_display(radiance) + dither), NO_SURFACE);
#endif
}
