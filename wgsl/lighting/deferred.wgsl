// Lights the G-buffer into the scene, and fills the rest with sky.
#import lib/gbuffer
#import lib/fullscreen
#import lib/noise
#import lib/projection
#import lighting/surfaces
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
    let direction = normalize(pixel_ray(view, at.pixel.xy).direction);
    let disc = smoothstep(-5e-5, -3e-5, dot(direction, light.to_sun) - 1.0) * smoothstep(-0.004, 0.002, rise_of(direction));
    // Under the horizon the haze deepens, as over a far plain.
    let below = smoothstep(0.0, 0.45, -rise_of(direction));
    let radiance = mix(cloudy_sky(direction), 0.5 * light.sky + 0.035 * light.sun, 0.85 * below) + 30.0 * disc * light.sun;
    let pixel = vec2u(at.pixel.xy + view.origin_px);
    let dither = (f32(hash(pixel.x + (pixel.y << 16u)) >> 24u) / 255.0 - 0.5) / 400.0;
    return vec4f(to_display(radiance) + dither, NO_SURFACE);
}
