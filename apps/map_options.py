"""The flags that put data on the ground, and make a figure of the picture."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from wgterrain.apps.options import Pair
from wgterrain.apps.parsing import flag
from wgterrain.batch.map_changes import MapChanges
from wgterrain.batch.recipe import Recipe
from wgterrain.errors import InputError
from wgterrain.scene.material import Material
from wgterrain.scene.overlays import Contours, Overlay


def spell_out(arguments: list[str]) -> list[str]:
    """Gives a bare `--contours` a value, since an option cannot do without one."""
    spelled = []
    for argument, after in zip(arguments, [*arguments[1:], ""], strict=False):
        is_bare = argument == "--contours" and not re.fullmatch(r"(?i)auto|[-+.,0-9e]+ *(m|ft)?", after)
        spelled += [argument, "auto"] if is_bare else [argument]
    return spelled


@dataclass(frozen=True)
class MapOptions:
    HEADING = "Maps"
    drape: Annotated[
        list[Path] | None,
        flag("An image; or, three times, red, green and blue. Alone, a fetched place's imagery.", "FILE"),
    ] = None
    stretch: Annotated[Pair | None, flag("The drape's values at black and at white.", "LOW HIGH")] = None
    colormap: Annotated[str | None, flag("Tints the ground by height, as hypsometric does.", "NAME")] = None
    overlay: Annotated[list[Path] | None, flag("A vector file or a raster; may be repeated.", "FILE")] = None
    label: Annotated[str | None, flag("The attribute to write beside features.", "NAME")] = None
    contours: Annotated[str | None, flag("Draws contours, so many metres apart.", "[INTERVAL]")] = None
    title: Annotated[str | None, flag("A title, with a legend, a north arrow and a scale.", "TEXT")] = None
    credit: Annotated[str | None, flag("A line of small print.", "TEXT")] = None

    def added_to(self, recipe: Recipe) -> Recipe:
        if self.label is not None and not self.overlay:
            raise InputError("--label: names the features of the last --overlay, and there is none; add one")
        overlays = [Overlay(path) for path in self.overlay or ()]
        if overlays:
            overlays[-1] = replace(overlays[-1], label=self.label)
        changes = MapChanges(self._material(), tuple(overlays), self._contours(), self.title, self.credit)
        return replace(recipe, maps=changes)

    def _material(self) -> dict[str, Any] | None:
        if self.drape and self.colormap is not None:
            raise InputError("--drape and --colormap each colour the ground; keep one")
        if self.drape:
            image = Material("drape", image=self.drape).image  # from any working folder
            return {"kind": "drape", "image": image, "stretch": self.stretch or "auto"}
        if self.stretch:
            return {"kind": "drape", "stretch": self.stretch}
        return None if self.colormap is None else {"kind": "tint", "colormap": self.colormap}

    def _contours(self) -> dict[str, Any] | None:
        if self.contours is None:
            return None
        if (typed := self.contours.lower()) == "auto":
            return {}
        try:
            metres = float(typed.removesuffix("ft")) * 0.3048 if "ft" in typed else float(typed.rstrip("m"))
        except ValueError:
            raise InputError(f"--contours: {self.contours!r} is not metres; write it as 100 or 2.5") from None
        return {"interval": Contours(metres).interval}
