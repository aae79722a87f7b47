"""Panda3D's ShaderTerrainMesh, which leaves the shaders to its user, with a shadow map."""

import math

import flying
import numpy as np
import panda3d
from direct.showbase.ShowBase import ShowBase
from flying import peer_scene
from panda3d import core

# Triangles this many pixels wide keep the benchmark landscape within a pixel of its true shape.
TRIANGLE_PX = 14

SHARED = """#version 330
uniform struct {
    sampler2D data_texture;
    sampler2D heightfield;
    int view_index;
    int terrain_size;
    int chunk_size;
} ShaderTerrainMesh;
#define STM ShaderTerrainMesh
"""
VERTEX = """
uniform mat4 p3d_ModelViewMatrix, p3d_ProjectionMatrix;
in vec4 p3d_Vertex;
out vec2 place;
out vec4 seen;

void main() {
    // A chunk is its corner, its cells' size, and how far its odd vertices have slid onto its parent's.
    vec4 chunk = texelFetch(STM.data_texture, ivec2(gl_InstanceID, STM.view_index), 0);
    vec2 cells = p3d_Vertex.xy * STM.chunk_size;
    place = (chunk.xy + chunk.z * (cells - chunk.w * mod(cells, 2.0))) / STM.terrain_size;
    seen = p3d_ModelViewMatrix * vec4(place, textureLod(STM.heightfield, place, 0.0).r, 1.0);
    gl_Position = p3d_ProjectionMatrix * seen;
}
"""
FRAGMENT = """
uniform struct { sampler2DShadow shadowMap; mat4 shadowViewMatrix; } p3d_LightSource[1];
uniform sampler2D cover, dirt, grass, rock, snow;
uniform vec3 to_sun;
uniform float repeats, cell_over_rise;
in vec2 place;
in vec4 seen;
out vec4 pixel;

#define HEIGHT(x, y) textureOffset(STM.heightfield, place, ivec2(x, y)).r

void main() {
    vec4 color = texture(cover, place);
#ifdef SPLAT
    vec2 uv = place * repeats;
    color = mat4(texture(dirt, uv), texture(grass, uv), texture(rock, uv), texture(snow, uv)) * color;
#endif
    vec2 fall = vec2(HEIGHT(-1, 0) - HEIGHT(1, 0), HEIGHT(0, -1) - HEIGHT(0, 1));
    float facing = max(dot(normalize(vec3(fall, 2.0 * cell_over_rise)), to_sun), 0.0);
    vec4 from_sun = p3d_LightSource[0].shadowViewMatrix * seen;
    from_sun.z -= 2e-3;
    float light = 0.15 + 1.4 * facing * textureProj(p3d_LightSource[0].shadowMap, from_sun);
    pixel = vec4(color.rgb * sqrt(light), 1.0);
}
"""


def texture_of(texels, component, layout, order):
    texture = core.Texture()
    texture.setup_2d_texture(texels.shape[1], texels.shape[0], component, layout)
    texture.set_ram_image_as(texels.tobytes(), order)
    return texture


def colors(texels):
    texture = texture_of(
        texels, core.Texture.T_unsigned_byte, core.Texture.F_rgba8, "RGBA"[: texels.shape[2]]
    )
    texture.minfilter = core.SamplerState.FT_linear_mipmap_linear
    return texture


options = flying.arguments()
width, height = peer_scene.SIZE
settings = {
    "load-display": "p3headlessgl",
    "window-type": "offscreen",
    "win-size": f"{width} {height}",
    "gl-version": "3 3",
    "textures-power-2": "none",
    "audio-library-name": "null",
    "stm-max-chunk-count": 16384,  # with fewer, some of a large terrain is left out without a word
}
core.load_prc_file_data("", "\n".join(f"{key} {value}" for key, value in settings.items()))
base = ShowBase()
base.set_background_color(*flying.SKY)

# It takes only a square of 16-bit heights whose side is a power of two.
heights = flying.south_first(options)
side = 2 ** int(math.log2(min(heights.shape)))
heights = heights[:side, :side]
low, rise, side_m = float(heights.min()), float(np.ptp(heights)), side * options.cell
mesh = core.ShaderTerrainMesh()
steps = np.rint((heights - low) * (65535 / rise)).astype(np.uint16)
mesh.heightfield = texture_of(steps, core.Texture.T_unsigned_short, core.Texture.F_r16, "B")
mesh.heightfield.wrap_u = mesh.heightfield.wrap_v = core.SamplerState.WM_clamp
mesh.target_triangle_width = TRIANGLE_PX
mesh.generate()

ground = base.render.attach_new_node(mesh)
ground.set_pos_hpr_scale((-options.cell / 2, -options.cell / 2, low), (0, 0, 0), (side_m, side_m, rise))
fragment = SHARED + "#define SPLAT\n" * options.splat + FRAGMENT
ground.set_shader(core.Shader.make(core.Shader.SL_GLSL, SHARED + VERTEX, fragment))
cover = peer_scene.weights(heights, options.cell) if options.splat else flying.vertex_colors(heights, options)
ground.set_shader_inputs(
    to_sun=core.Vec3(*peer_scene.TO_SUN),
    repeats=side_m / peer_scene.REPEAT_M,
    cell_over_rise=options.cell / rise,
    cover=colors(cover.reshape(side, side, -1)),
    **dict(zip(peer_scene.COLORS, map(colors, peer_scene.layer_textures()), strict=True)),
)

centre = np.array([side_m / 2, side_m / 2, low + rise / 2])
sun = base.render.attach_new_node(core.DirectionalLight("sun"))
sun.node().set_shadow_caster(True, 2048, 2048)
sun.node().get_lens().set_film_size(side_m * math.sqrt(2))
sun.node().get_lens().set_near_far(0.2 * side_m, 1.8 * side_m)
sun.set_pos(*(centre + side_m * peer_scene.TO_SUN))
sun.look_at(*centre)
base.render.set_light(sun)

across = 2 * math.degrees(math.atan(math.tan(math.radians(options.fov) / 2) * width / height))
base.camLens.set_fov(across, options.fov)
base.camLens.set_near_far(5, 6 * side_m)
picture = core.Texture()
base.win.add_render_texture(picture, core.GraphicsOutput.RTM_copy_ram)


def draw(eye, target):
    base.camera.set_pos(*eye)
    base.camera.look_at(*target)
    base.graphics_engine.render_frame()
    bottom_first = np.frombuffer(picture.get_ram_image(), np.uint8).reshape(height, width, -1)
    return bottom_first[::-1, :, 2::-1]


draw(options.eye, options.target)  # shadows start with the second frame
flying.fly(f"panda3d {panda3d.__version__}", options, draw)
