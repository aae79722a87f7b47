"""A scene's plants and props on the GPU, and their labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from wgterrain.errors import InputError
from wgterrain.gpu.commands import Commands
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.bindings import CastShadows, Land, World
from wgterrain.render.kept import Kept
from wgterrain.render.settings import Settings
from wgterrain.render.vegetation import cascades
from wgterrain.render.vegetation.canopy import Canopy
from wgterrain.render.vegetation.cascades import Cascades
from wgterrain.render.vegetation.instance_batch import MOST_COPIES, InstanceBatch
from wgterrain.render.vegetation.library import ModelLibrary
from wgterrain.render.vegetation.models import GpuModel
from wgterrain.render.vegetation.numbers import number_lattices
from wgterrain.render.vegetation.plants import USUAL_FOCAL_PX, Species, detail_px, layer_index
from wgterrain.render.vegetation.props import Props
from wgterrain.render.vegetation.roster import replaced
from wgterrain.render.view import View
from wgterrain.render.watched import Watched
from wgterrain.scene.cutouts import Prop, Vegetation, is_native, legend_names, name_of
from wgterrain.scene.scene import Water

_LAST_LABEL = 65_535


@contextmanager
def _naming(table: Vegetation | Prop, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{type(table).__name__.lower()} {number} ({name_of(table)}): {error}") from None


def watched(
    library: ModelLibrary,
    field: HeightField,
    vegetation: Sequence[Vegetation],
    props: Sequence[Prop],
    names: Sequence[str],
    is_layered: bool,
    land: Land | None,
) -> "Watched[Cutouts]":
    return Watched(
        [*vegetation, *props], partial(Cutouts, library, field, vegetation, props, names, is_layered, land)
    )


class Cutouts:
    """`legend` continues from the ground's `names`, past the label that is kept for water."""

    def __init__(
        self,
        library: ModelLibrary,
        field: HeightField,
        vegetation: Sequence[Vegetation],
        props: Sequence[Prop],
        names: Sequence[str],
        is_layered: bool,
        land: Land | None,
    ) -> None:
        self.gpu, self._library, self._field = library.gpu, library, field
        library.doubt()
        self._first_label, chosen = len(names) + 2, legend_names(vegetation, props, names)
        self.legend: dict[int, str] = {}
        self.species: list[Species] = []
        self._numbers: list[int] = []  # of each one's table, from 1
        for number, table in enumerate(vegetation, 1):
            with _naming(table, number):
                layer = layer_index(table.layer, names if is_layered else None)
                twins = sum(
                    (other.seed, other.per_m2) == (table.seed, table.per_m2)
                    for other in vegetation[: number - 1]
                )
                grown: dict[str, Species]
                if is_native(table):
                    from wgterrain.render.vegetation.natives import natives_of

                    assert land
                    natives = natives_of(library, table, layer, twins, land)
                    grown = {f"{chosen[number - 1]} {one.kind.name}": one for one in natives}
                else:
                    grown = {chosen[number - 1]: Species(library, table, layer, twins)}
            for name, species in grown.items():
                species.label = self._label(name)
                self.species.append(species)
                self._numbers.append(number)
        densities = [species.table.per_m2 for species in self.species]
        for species, rows in zip(
            self.species, number_lattices(densities, field.extent_m, len(props)), strict=True
        ):
            species.number_from(rows)
        self.props = self._batches_of(props, chosen[len(vegetation) :])
        self._props = props
        self._places = {number: (it, place) for it in self.props for place, number in enumerate(it.numbers)}
        self.batches: list[InstanceBatch] = [*self.props, *sorted(self.species, key=lambda s: -s.height_m)]
        self.drawn: list[InstanceBatch] = []  # in the last frame
        library.keep_only({batch.model for batch in self.batches})
        self.canopy = Canopy(self.gpu, field, [species for species in self.species if species.is_tree])
        self._keep = Kept()
        self._settled_for: object = None
        self._canopy_for: object = None

    def _label(self, name: str) -> int:
        label = self._first_label + len(self.legend)
        if label > _LAST_LABEL:
            raise InputError(f"{name}: would have a label past {_LAST_LABEL:,}; give fewer different names")
        self.legend[label] = name
        return label

    def _batches_of(self, props: Sequence[Prop], names: Sequence[str]) -> list[Props]:
        """Props of one name share a label."""
        if len(props) > MOST_COPIES:
            raise InputError(
                f"props: there are {len(props):,}, and the limit is {MOST_COPIES:,}; use vegetation"
            )
        members: dict[GpuModel, list[tuple[Prop, int, int]]] = defaultdict(list)
        labels: dict[str, int] = {}
        for number, (prop, name) in enumerate(zip(props, names, strict=True), 1):
            with _naming(prop, number):
                model = self._library.model(prop)
            if name not in labels:
                labels[name] = self._label(name)
            members[model].append((prop, number, labels[name]))
        return [Props(self.gpu, model, *zip(*copies, strict=True)) for model, copies in members.items()]

    def follow(self, vegetation: Sequence[Vegetation], props: Sequence[Prop]) -> None:
        """The same kinds and props, of which some may have been painted or moved."""
        for species, number in zip(self.species, self._numbers, strict=True):
            species.density.show(vegetation[number - 1].density)
        for index in replaced(self._props, props):
            batch, place = self._places[index + 1]
            batch.move(place, props[index])
        self._props = props

    def update(self, water: Water | None, weights_revision: int, strokes: Sequence[Rect]) -> None:
        """Follows the ground, its weights and its paint, the density maps and the water."""
        densities = [species.density.mask.revision for species in self.species]
        state = self._field.state, water, weights_revision, len(strokes), densities
        if state != self._settled_for:
            for species, number in zip(self.species, self._numbers, strict=True):
                with _naming(species.table, number):
                    species.settle_on(self._field, water.level if water else None)
        for props in self.props:
            props.settle_on(self._field)
        self._settled_for, self._strokes = state, strokes
        self._canopy_ground = self._field.state[1:], water, weights_revision

    def stands_on_mesh(self, settings: Settings) -> bool:
        """Whether the mesh may be more than a pixel from the ground, so that plants must look for it."""
        return bool(self.species) and (settings.pixel_error > 1 or settings.budget is not None)

    def shadows(self, lod: View, settings: Settings, blends: bool) -> CastShadows:
        """Sizes `cascades` for a frame of that whole picture."""
        focal_px, has_woods = detail_px(lod, settings), bool(self.canopy.trees)
        reach_m = max(batch.cast_reach_m(max(focal_px, USUAL_FOCAL_PX)) for batch in self.batches)
        cells = cascades.count_for(reach_m)
        side = cascades.side_for(self.gpu, focal_px, cells, has_woods)
        self.cascades = maps = self._keep(Cascades, self.gpu, side, cells)
        return CastShadows(
            True, has_woods, False, maps.uniform, maps.maps, maps.comparing, self.canopy.map, blends
        )

    def encode_canopy(self, commands: Commands, unpaged: World) -> None:
        """Where it is out of date."""
        state = self._canopy_ground, unpaged.ground, unpaged.holes, unpaged.coverage
        self.canopy.encode(commands, unpaged, self._strokes, whole=state != self._canopy_for)
        self._canopy_for = state
