"""A frame's passes in their order, and the G-buffer that they fill."""

from functools import cache, partial
from typing import TYPE_CHECKING

from wgterrain.gpu.device import Gpu
from wgterrain.render.bindings import WaterPlane, World
from wgterrain.render.frame_pass import Pass
from wgterrain.render.gbuffer import RADIANCE_FORMAT, SCENE_FORMAT, GBuffer, Mask
from wgterrain.render.lighting.deferred import LightingPass
from wgterrain.render.materials.ground import MaterialPass
from wgterrain.render.materials.material import GpuMaterial
from wgterrain.render.post.antialias import AntialiasPass
from wgterrain.render.post.debug_views import DebugViewPass
from wgterrain.render.post.geometry import GeometryPass
from wgterrain.render.post.nudge import NudgePass
from wgterrain.render.post.resolve import ResolvePass
from wgterrain.render.settings import DATA_VIEWS
from wgterrain.render.terrain.depth import DepthPass
from wgterrain.render.terrain.mesh_pool import MeshPool
from wgterrain.render.terrain.walls import RimWallsPass, WallsPass

if TYPE_CHECKING:
    from wgterrain.render.vegetation.cutouts import Cutouts
    from wgterrain.render.water.lake import Lake


class FramePasses:
    """What follows the selection. `picture` is the finished scene, as sRGB values that nothing decodes.

    `unpaged` is the world with its overviews alone, which is the same whatever pages a view has loaded.
    `picture` is `resolve` times smaller than `size`. `geometry()` is one more pass, for frames that want it.
    """

    def __init__(
        self,
        gpu: Gpu,
        size: tuple[int, int],
        world: World,
        unpaged: World,
        pool: MeshPool,
        material: GpuMaterial,
        cutouts: "Cutouts | None",
        lake: "Lake | None",
        occlusion: bool,
        debug_view: str,
        antialias: bool,
        resolve: int,
    ) -> None:
        def shading(world: World, gbuffer: GBuffer, mask: Mask, is_paged: bool = True) -> list[Pass]:
            return [
                MaterialPass(gpu, world, gbuffer, mask, material, is_paged),
                LightingPass(
                    gpu,
                    world,
                    gbuffer,
                    mask,
                    not material.lights,
                    reads_lightmap=not material.passes[-1].lightmap,
                ),
            ]

        def reflecting(mirrored: World, small: GBuffer, is_paged: bool) -> list[Pass]:
            if not cutouts:
                return shading(mirrored, small, Mask(small.z), is_paged)
            standing = drawing.mirrored(mirrored, small)
            return [standing, *shading(mirrored, small, standing.mask, is_paged)]

        lit_format = RADIANCE_FORMAT if world.atmosphere.linear else SCENE_FORMAT
        self.gbuffer = gbuffer = GBuffer.create(gpu, size, material.color_format, lit_format)
        self.picture, mask = gbuffer.lit, Mask(gbuffer.z)
        self.in_order: list[Pass] = [DepthPass(gpu, world, gbuffer, pool.triangles, occlusion)]
        if cutouts:
            from wgterrain.render.vegetation.passes import CutoutPasses, OwnColorsPass

            self.in_order.append(drawing := CutoutPasses(cutouts, world, unpaged, gbuffer))
            mask = drawing.mask
        if world.eye.bent:
            self.in_order.append(NudgePass(gpu, world, gbuffer))
        self.in_order += shading(world, gbuffer, mask)
        if cutouts:
            self.in_order.append(OwnColorsPass(cutouts, world, gbuffer))
        if lake:
            if lake.is_backdrop:  # the arrays are those of a dry scene, walls and all
                self.in_order.append(WallsPass(gpu, world, gbuffer, WaterPlane(), is_last=False))
            self.in_order.append(lake.passes(world, unpaged, gbuffer, material.water_label, reflecting))
        plane = lake.plane if lake else WaterPlane()
        self.in_order += [WallsPass(gpu, world, gbuffer, plane), RimWallsPass(gpu, world, gbuffer, plane)]
        if debug_view != "textured":
            self.in_order.append(DebugViewPass(gpu, world, gbuffer, debug_view, len(material.names)))
        if antialias and debug_view not in DATA_VIEWS:
            self.in_order.append(smoothing := AntialiasPass(gpu, world, gbuffer))
            self.picture = smoothing.smoothed
        if resolve > 1:
            self.in_order.append(averaging := ResolvePass(gpu, self.picture, resolve))
            self.picture = averaging.resolved
        water_label = material.water_label if lake and not lake.is_backdrop else 0
        self.geometry = cache(partial(GeometryPass, gpu, world, gbuffer, water_label))
