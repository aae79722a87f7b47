// Where a native kind grows and what colour it is, from what the built-in layers paint there.
#import land/colors

/// The painted colours are those of plants with the shade between them, which real ones cast for themselves.
const UNSHADED = vec4f(1.9, 1.75, 1.12, 1.0);

/// Its colour in rgb, and its density in a.
fn native_at(point: SurfacePoint, niches: array<vec4f, 2>, colors: vec4f) -> vec4f {
    let growth = growth_at(point);
    let site = growth.site;
    let earth = max(growth.grass + growth.soil, 1e-4);
    // Trees stand thickest where the paint has its crowns, and shrubs in its thickets.
    let woods = growth.woods * mix(1.0, 2.0 * smoothstep(-0.6, 0.6, site.broad.w), 1.0 - growth.woods / earth);
    let shrubs = growth.shrubs * max(1.0 + 0.9 * site.broad.w, 0.0) * (0.04 + 3.0 * smoothstep(0.0, 0.6, site.middle.y));
    let leafy = smoothstep(0.1, 0.8, leafy_share(growth)) * saturate((land.tree_line_m - site.height_m) * land.per_band - 0.5);
    let open = saturate(1.0 - growth.woods / earth);
    let sward = growth.grass * open + growth.wetland + growth.crop;
    let bare = (growth.soil * open + 0.15 * growth.sand * (1.0 - growth.riverbed)) * saturate(1.0 + 1.2 * site.middle.y);
    let scree = (growth.stones * growth.soil + 0.6 * growth.sand * growth.riverbed * (1.0 - growth.flooded)) * saturate(0.7 + site.broad.y + 1.2 * site.middle.y);
    let rock = growth.rock * saturate(0.45 + 1.2 * site.broad.y - 2.5 * site.hollow.x);
    let density = dot(niches[0], vec4f(woods * (1.0 - leafy), woods * leafy, shrubs, sward))
        + dot(niches[1], vec4f(scree, rock, bare, growth.woods * saturate(0.8 + site.middle.y)));
    let painted = mat4x3f(canopy_color(growth), SHRUB, grass_color(growth), rock_color(growth, strata(site, 1.0)));
    return vec4f(painted * (colors * UNSHADED), saturate(density));
}

/// Trees are shorter towards their limit.
fn tree_stature(height_m: f32) -> f32 {
    return mix(0.42, 1.0, saturate(0.6 * (land.tree_line_m - height_m) * land.per_band + 0.2));
}
