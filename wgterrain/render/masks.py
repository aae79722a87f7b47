"""A mask on the GPU, which follows the rectangles that change in it."""

from wgterrain.gpu import textures
from wgterrain.gpu.device import Gpu
from wgterrain.heightfield.changes import TrackedMap
from wgterrain.heightfield.sheet import Sheet
from wgterrain.heightfield.store import Rect


class GpuMask:
    def __init__(self, gpu: Gpu, mask: TrackedMap) -> None:
        self._gpu, self.mask, self._revision = gpu, mask, mask.revision
        self._sheet: Sheet | None = None
        self.texture = textures.upload(gpu, mask.texels, "r8unorm")

    def show(self, source: object) -> None:
        """Takes what has been painted, if the source is a sheet whose base the mask was made from."""
        if isinstance(source, Sheet) or self._sheet:
            before = self._sheet or Sheet(getattr(source, "base"))  # noqa: B009
            self._sheet = source if isinstance(source, Sheet) else Sheet(before.base)
            for rect in self._sheet.differences(before):
                self.mask.write(rect.y0, rect.x0, self._sheet.read(rect))

    def follow(self) -> list[Rect]:
        """Returns the rectangles that it brought up to date."""
        changes = self.mask.changes_since(self._revision)
        for x0, y0, x1, y1 in changes:
            textures.write(self._gpu, self.texture, self.mask.texels[y0:y1, x0:x1], (x0, y0, 0))
        self._revision += len(changes)
        return changes
