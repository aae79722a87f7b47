"""The debug views: each paints over the finished `lit`, and leaves the G-buffer as it is."""

import colorsys

import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import Context
from wgterrain.gpu.gbuffer import GBuffer

# Pictures of the scene, whose edges may be smoothed, and pictures of data, which must stay exact.
SHADED_VIEWS = ("lit", "wireframe", "priority", "level")
DATA_VIEWS = ("color", "specular", "normal", "position", "depth", "shadow", "label", "coverage")


def label_colour(label: int) -> tuple[float, float, float]:
    """As sRGB from 0 to 1, in the label and coverage views. inspect.wgsl has the same formula."""
    return colorsys.hsv_to_rgb((label * 157 + 184) % 256 / 256, 0.6, 0.88 - 0.25 * (label // 6 % 3))


class Inspect:
    """Labels from 1 to `ground_labels` are the ground's."""

    def __init__(self, gpu: Context, gbuffer: GBuffer, view: str, ground_labels: int) -> None:
        self._gbuffer = gbuffer
        gpu = gpu.having(finished=gbuffer.resources["smoothed"]).variant(GROUND_LABELS=ground_labels)
        self._program = gpu.render("inspect", gbuffer.formats("lit"), fragment=f"show_{view}")

    def encode(self, encoder: wgpu.GPUCommandEncoder) -> None:
        """Comes before the antialiasing, whose target it borrows."""
        gbuffer = self._gbuffer
        textures.copy(encoder, gbuffer.textures["lit"], gbuffer.textures["smoothed"])
        work = encoder.begin_render_pass(color_attachments=[textures.attach(gbuffer.resources["lit"])])
        self._program.use(work).draw(3)
        work.end()
