"""A canvas's water: where it lies for a camera, the picture that it mirrors, and its passes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import wgpu

from wgterrain.engine.ground import GpuGround
from wgterrain.engine.layout import extent_m
from wgterrain.engine.material import GpuMaterial
from wgterrain.engine.shoreline import Bounds, Shoreline
from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.gbuffer import GBuffer
from wgterrain.gpu.shot import Shot
from wgterrain.gpu.structs import VIEW, Struct
from wgterrain.gpu.timeline import Timeline
from wgterrain.passes.lighting import Lighting
from wgterrain.passes.material import MaterialPass
from wgterrain.passes.mirror import Mirror
from wgterrain.passes.water import WaterPass
from wgterrain.procedural.ripples import ripples
from wgterrain.scene.terrain import Terrain, field_of

_WATER = Struct(
    "Water",
    ripples="array<vec4f, 4>",  # for each of _PATTERNS: the eye in repeats, and the x axis in repeats a metre
    eye_slopes="vec2f",  # of the still surface, under the eye
    mirror_origin="vec2f",  # the picture's corner, in the mirror's texels
    eye_height_m="f32",  # over the surface; never 0
    level_m="f32",
    label="u32",
)

# Three sizes of ripple, and the gusts: metres a repeat, degrees of turn, and metres a second along the map.
_PATTERNS = ((3.1, 12, 0.22), (11.7, -21, -0.42), (47.0, 33, 0.9), (4300.0, -8, 1.5))
_MIRROR_SCALE = 3  # pixels to a texel
_MIRROR_MARGIN = 16  # texels round the picture, which is as far as ripples move a reflection


class _Reflection:
    """The passes that fill the mirror's G-buffer, and leave the picture in its `smoothed`."""

    def __init__(self, gpu: Context, small: GBuffer, material: GpuMaterial, overview_level: int) -> None:
        """With an `overview_level`, it reads no patches."""
        rays = gpu = gpu.having(**small.resources)
        if overview_level:
            no_patches = np.full(gpu.resources["page_table"].size[1::-1], overview_level << 24, np.uint32)
            rays = gpu.having(page_table=textures.upload(gpu, no_patches, "r32uint"))
        self._mirror = Mirror(gpu, rays, small)
        mirrored = rays.having(view=gpu.resources["mirror_view"]).variant(MIRRORED=True)
        self._material = MaterialPass(mirrored, small, material.passes, material.layer_textures)
        self._lighting = Lighting(mirrored, small, reads_lightmap=not material.passes[-1].lightmap)

    def encode(self, encoder: wgpu.GPUCommandEncoder, scissor: tuple[int, ...]) -> None:
        self._mirror.encode_depth(encoder, scissor)
        self._material.encode(encoder)
        self._lighting.encode(encoder)
        self._mirror.encode_picture(encoder, scissor)


class GpuWater:
    """`gpu` adds what shared/water.wgsl binds. A frame is `follow`, and `encode` after the lighting."""

    def __init__(self, gpu: Context, gbuffer: GBuffer, material: GpuMaterial, terrain: Terrain) -> None:
        self._shoreline = Shoreline(terrain)
        self._label = len(material.names) + 1
        width, height = (side // _MIRROR_SCALE + 2 * _MIRROR_MARGIN + 4 for side in gbuffer.size)
        self._small = small = GBuffer(gpu, (width, height), *gbuffer.formats("g_color"))
        self.gpu = gpu = gpu.having(
            water=gpu.uniform(_WATER.dtype.itemsize),
            mirror_view=gpu.uniform(VIEW.dtype.itemsize),
            mirror_picture=small.resources["smoothed"],
            ripple_map=textures.mipmapped(gpu, ripples(), "rgba8unorm"),
        ).variant(WATER=True, MIRROR_SCALE=float(_MIRROR_SCALE), MIRROR_MARGIN=float(_MIRROR_MARGIN))
        self._surface = WaterPass(gpu, gbuffer)
        self._material = material
        self._reflections: dict[bool, _Reflection] = {}
        self._reflection: _Reflection | None = None
        self._submerged = False
        self._scissor: tuple[int, ...] = ()
        self._mirror_scissor: tuple[int, ...] = ()

    def follow(self, shot: Shot, whole: Shot, ground: GpuGround, level_m: float) -> None:
        """`shot` may be a tile of `whole`."""
        terrain = ground.terrain
        (x, y, z), (width, depth), drop = shot.eye, extent_m(terrain), field_of(terrain).drop_per_m2
        east, north = x - width / 2, y - depth / 2
        surface_z = level_m * terrain.exaggeration - drop * (east * east + north * north)
        height = math.copysign(max(abs(z - surface_z), 1e-3), z - surface_z)
        slopes = -2 * drop * east, -2 * drop * north
        self._submerged = height < 0 and bool(terrain.height_at(x, y) < surface_z)

        # The mirror's texels lie on one grid over the whole picture, whatever its tiles.
        corner = [at % _MIRROR_SCALE / _MIRROR_SCALE + _MIRROR_MARGIN + 1 for at in shot.origin_px]
        self._reflection, self._scissor = None, (0, 0, *shot.size)
        if height > 0 and (bounds := self._shoreline.bounds(shot, level_m)):
            self._scissor = _scissor(bounds, shot.size)
            self._mirror_scissor = _scissor(bounds, self._small.size, _MIRROR_SCALE, corner)
            if min(self._scissor[2:]) > 0:
                is_tile = shot is not whole and not np.allclose(shot.tangents, whole.tangents, 1e-9, 0)
                self._reflection = self._reflection_for(is_tile, ground.layout.level)
        (fx, fy), (cx, cy), (left, top) = shot.focal_px, shot.centre_px, shot.origin_px
        mirrored = replace(
            shot,
            eye=(x, y, surface_z - height),
            axes=shot.axes * (1, 1, -1),
            focal_px=(fx / _MIRROR_SCALE, fy / _MIRROR_SCALE),
            centre_px=(cx / _MIRROR_SCALE + corner[0], cy / _MIRROR_SCALE + corner[1]),
            size=self._small.size,
            origin_px=(left // _MIRROR_SCALE, top // _MIRROR_SCALE),
        )
        uniform = _WATER.pack(
            ripples=[_placing(shot, *pattern) for pattern in _PATTERNS],
            eye_slopes=slopes,
            mirror_origin=corner,
            eye_height_m=np.clip(height, -1e15, 1e15),
            level_m=np.clip(level_m, -1e15, 1e15),
            label=self._label,
        )
        queue, resources = self.gpu.device.queue, self.gpu.resources
        queue.write_buffer(resources["water"], 0, uniform)
        if self._reflection:
            queue.write_buffer(resources["mirror_view"], 0, mirrored.pack(terrain))

    def encode(self, timeline: Timeline) -> None:
        if self._reflection:
            self._reflection.encode(timeline.stage("mirror"), self._mirror_scissor)
        if self._reflection or self._submerged:
            self._surface.encode(timeline.stage("water"), self._scissor, self._submerged)

    def _reflection_for(self, is_tile: bool, overview_level: int) -> _Reflection:
        """Each tile has other patches at hand, so tiles agree on what they mirror only if they use none."""
        if is_tile not in self._reflections:
            gpu = self.gpu.variant(DRAPE_PAGED=False) if is_tile else self.gpu
            self._reflections[is_tile] = _Reflection(
                gpu, self._small, self._material, is_tile * overview_level
            )
        return self._reflections[is_tile]


def _scissor(
    bounds: Bounds, size: tuple[int, int], scale: int = 1, corner: Sequence[float] = (0, 0)
) -> tuple[int, ...]:
    """The x, y, width and height of `bounds` in a target, with the texels to spare that filtering reads."""
    left, top, right, bottom = (
        int(min(max(at / scale + corner[side % 2] + (-4 if side < 2 else 5), 0), size[side % 2]))
        for side, at in enumerate(bounds)
    )
    return left, top, right - left, bottom - top


def _placing(shot: Shot, repeat_m: float, turn: float, speed: float) -> tuple[float, float, float, float]:
    """In float64, so that ripples stay smooth far from the origin and late in a film."""
    (x, y, _), angle = shot.eye, math.radians(turn)
    cos, sin = math.cos(angle) / repeat_m, math.sin(angle) / repeat_m
    return (x * cos + y * sin) % 1, (y * cos - x * sin + speed * shot.time_s / repeat_m) % 1, cos, sin
