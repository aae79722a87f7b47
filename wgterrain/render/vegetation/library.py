"""The models of a renderer's plants and props, so that moving a prop reads no file."""

from collections.abc import Hashable

from wgterrain.gpu.device import Gpu
from wgterrain.render.vegetation.impostors import Impostor
from wgterrain.render.vegetation.models import GpuModel
from wgterrain.render.vegetation.shapes import load_shape
from wgterrain.render.watched import Watched
from wgterrain.scene.cutouts import Prop, Vegetation, shape_key


class ModelLibrary:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._models: dict[Hashable, Watched[GpuModel]] = {}
        self._checked: set[Hashable] = set()
        self._impostors: dict[GpuModel, Impostor] = {}

    def doubt(self) -> None:
        """Has each model's files looked at again, when it is next asked for."""
        self._checked = set()

    def model(self, table: Vegetation | Prop) -> GpuModel:
        if (key := shape_key(table)) not in self._models:
            gpu = self.gpu
            self._models[key] = Watched(table, lambda: GpuModel(gpu, load_shape(table)))
        elif key not in self._checked:
            self._models[key].current()
        self._checked.add(key)
        return self._models[key].loaded

    def impostor(self, model: GpuModel) -> Impostor:
        if model not in self._impostors:
            self._impostors[model] = Impostor(self.gpu, model)
        return self._impostors[model]

    def keep_only(self, models: set[GpuModel]) -> None:
        self._models = {key: entry for key, entry in self._models.items() if entry.loaded in models}
        self._impostors = {model: baked for model, baked in self._impostors.items() if model in models}
