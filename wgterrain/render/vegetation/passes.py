"""The part of a frame that scatters plants and props, casts their shadows and draws them."""

from functools import cache, partial

import numpy as np

from wgterrain.gpu import textures
from wgterrain.gpu.commands import Commands, Dispatch, Draw, Program, Target
from wgterrain.gpu.device import Gpu
from wgterrain.gpu.structs import Struct
from wgterrain.render.bindings import World
from wgterrain.render.frame_pass import Moment
from wgterrain.render.gbuffer import GBuffer, Mask
from wgterrain.render.sun import towards_sun
from wgterrain.render.vegetation import cascades
from wgterrain.render.vegetation.cutouts import Cutouts
from wgterrain.render.vegetation.instance_batch import Culling, InstanceBatch, Sight, Surroundings
from wgterrain.render.vegetation.lattices import Cone
from wgterrain.render.vegetation.plants import detail_px
from wgterrain.render.vegetation.prism import ground_box
from wgterrain.scene.scene import sun_of
from wgterrain.scene.terrain import field_of

_CULLING = Struct(
    "Culling",
    seen="array<vec4f, 4>",  # the inward normals of what is drawn
    whole="array<vec4f, 4>",  # and of the whole picture, if that is a tile of it
    occludes="u32",
)


class CutoutPasses:
    """Come between the ground's depth and its material.

    They leave a `mask`, which spares the material pass their pixels.
    """

    def __init__(self, cutouts: Cutouts, world: World, unpaged: World, gbuffer: GBuffer) -> None:
        gpu, self._cutouts, self._unpaged = cutouts.gpu, cutouts, unpaged
        width, height = (-(-side // 4) for side in gbuffer.size)
        hi_z = textures.create(gpu, (width, height), "r32uint", textures.STORAGE)
        self._culling = Culling(gpu.uniform(_CULLING.size), hi_z)
        program = gpu.compute("vegetation/hi_z", world.eye, gbuffer, self._culling)
        self._hi_z = Dispatch(program, -(-width // 32), -(-height // 4))
        self._around = {
            on_mesh: Surroundings(world, gbuffer, self._culling, on_mesh) for on_mesh in (False, True)
        }
        self.mask, self._sorted, self._sort = _masking(gpu, gbuffer)
        targets = self.mask.cutout_colors, gbuffer.g_surface, gbuffer.g_depth
        self._seen = cache(partial(Target, *targets, z=gbuffer.z))

    def encode(self, commands: Commands, now: Moment) -> None:
        cutouts = self._cutouts
        around = self._around[cutouts.stands_on_mesh(now.settings)]
        cutouts.encode_canopy(commands, self._unpaged)
        batches, casts = self._prepare(now)
        commands.stage("scatter")
        hi_z = [self._hi_z] * bool(batches and now.settings.occlusion)
        commands.compute(hi_z + [dispatch for batch in batches for dispatch in batch.dispatches(around)])
        if casts:
            maps = cutouts.cascades.target
            commands.stage("cast shadows")
            commands.render(maps, [draw for batch in batches for draw in batch.draws(around, maps)])
        commands.stage("cut-outs")
        magnified = now.view.magnification > 1
        seen = self._seen(now.geometry) if now.geometry else self._seen()
        commands.render(seen, [draw for batch in batches for draw in batch.draws(around, seen, magnified)])
        commands.render(self._sorted, [Draw(self._sort)])

    def mirrored(self, mirrored: World, small: GBuffer) -> "MirroredCutouts":
        return MirroredCutouts(self._cutouts, mirrored, small)

    def _prepare(self, now: Moment) -> tuple[list[InstanceBatch], bool]:
        """Writes the frame's uniforms. Returns the batches that may show, and whether they cast shadows."""
        cutouts, view, lod, sun = self._cutouts, now.view, now.lod, sun_of(now.scene)
        if lod.eye != view.eye or (lod.axes != view.axes).any():
            lod = view  # the mesh is frozen for another camera
        casts = sun.shadows and sun.elevation > 0
        dissolves = view.magnification > 1
        is_bounded = not (now.settings.budget or view.is_orthographic) and lod is now.lod
        error = 4 * now.settings.pixel_error / min(lod.focal_px) if is_bounded else 1e9
        sight = Sight(
            lod,
            Cone.of(lod),
            detail_px(lod, now.settings),
            np.array(towards_sun(sun)),
            casts,
            dissolves,
            error,
            _over_water_m(now),
        )
        planes = np.array([view.planes, lod.planes])
        planes /= np.linalg.norm(planes[..., :3], axis=-1, keepdims=True)
        culling = _CULLING.pack(seen=planes[0], whole=planes[1], occludes=now.settings.occlusion)
        cutouts.gpu.write(self._culling.culling, culling)
        batches = [batch for batch in cutouts.batches if batch.prepare(sight, cutouts.cascades.cells)]
        cutouts.drawn = batches
        reach_m = max((batch.cast_reach_m(sight.focal_px) for batch in batches), default=0) * casts
        count = cascades.count_for(reach_m) if reach_m else 0
        woods = cutouts.canopy.woods(sight.focal_px, casts)
        ground = ground_box(lod, field_of(now.scene.terrain), 0.0) if count and lod.is_orthographic else None
        cutouts.cascades.aim(lod, sight.to_sun, count, ground, **woods)
        return batches, count > 0


class OwnColorsPass:
    """Comes after the lighting, so that tufts blend into the ground in the picture alone."""

    def __init__(self, cutouts: Cutouts, world: World, gbuffer: GBuffer) -> None:
        self._cutouts, self._world, self._target = cutouts, world, Target(gbuffer.g_color, z=gbuffer.z)

    def encode(self, commands: Commands, now: Moment) -> None:
        drawing = self._world, self._target, now.view.magnification > 1
        batches = self._cutouts.drawn if now.keeps_gbuffer else ()
        if draws := [draw for batch in batches for draw in batch.unblended_draws(*drawing)]:
            commands.render(self._target, draws)


class MirroredCutouts:
    """Draws what `CutoutPasses` listed for the water, over the ground's depth in a reflection's G-buffer."""

    def __init__(self, cutouts: Cutouts, mirrored: World, small: GBuffer) -> None:
        self._cutouts, self._world = cutouts, mirrored
        self.mask, self._sorted, self._sort = _masking(cutouts.gpu, small)
        assert self.mask.cutout_colors
        self._target = Target(self.mask.cutout_colors, small.g_surface, small.g_depth, z=small.z)

    def encode(self, commands: Commands, now: Moment) -> None:
        batches = [batch for batch in self._cutouts.drawn if batch.is_mirrored]
        draws = [draw for batch in batches for draw in batch.mirrored_draws(self._world, self._target)]
        commands.render(self._target, draws)
        commands.render(self._sorted, [Draw(self._sort)])


def _masking(gpu: Gpu, gbuffer: GBuffer) -> tuple[Mask, Target, Program]:
    """A G-buffer's mask, and the target and the program that fill it."""
    colors = textures.create(gpu, gbuffer.size, "r32uint", textures.TARGET)
    mask = Mask(textures.z_buffer(gpu, gbuffer.size), colors)
    target = Target(z=mask.z)
    return (
        mask,
        target,
        gpu.render("vegetation/mask", gbuffer, target=target, depth="always", write_depth=True),
    )


def _over_water_m(now: Moment) -> float | None:
    if not now.scene.water:
        return None
    x, y, z = now.view.eye
    height_m = z - field_of(now.scene.terrain).drawn_z(x, y, now.scene.water.level)
    return height_m if 0 < height_m < 1e7 else None
