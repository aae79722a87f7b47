"""The models of a renderer's plants and props, so that moving a prop reads no file."""

from collections.abc import Hashable

from wgterrain.gpu.device import Gpu
from wgterrain.render.vegetation.impostors import Impostor
from wgterrain.render.vegetation.models import GpuModel
from wgterrain.render.vegetation.shapes import load_shape, shape_key
from wgterrain.scene.scene import Prop, Vegetation


class ModelLibrary:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        # A key may be an object's id, so the table that holds the object is kept with it.
        self._models: dict[Hashable, tuple[GpuModel, Vegetation | Prop]] = {}
        self._impostors: dict[GpuModel, Impostor] = {}

    def model(self, table: Vegetation | Prop) -> GpuModel:
        if (key := shape_key(table)) not in self._models:
            self._models[key] = GpuModel(self.gpu, load_shape(table)), table
        return self._models[key][0]

    def impostor(self, model: GpuModel) -> Impostor:
        if model not in self._impostors:
            self._impostors[model] = Impostor(self.gpu, model)
        return self._impostors[model]

    def keep_only(self, models: set[GpuModel]) -> None:
        self._models = {key: entry for key, entry in self._models.items() if entry[0] in models}
        self._impostors = {model: baked for model, baked in self._impostors.items() if model in models}
