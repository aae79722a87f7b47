"""`wgterrain fetch`, and `--place` for the commands that draw."""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from wgterrain.apps.options import SunOptions, TerrainOptions, given
from wgterrain.apps.parsing import Command, flag, positional
from wgterrain.batch.recipe import Recipe
from wgterrain.errors import InputError
from wgterrain.formats.fetched import FILES, listed_files

_BARE_DRAPE = "--drape-imagery"


@dataclass(frozen=True)
class SourceOptions:
    HEADING = "Sources"
    radius: Annotated[float | None, flag("From the place to each side; 10000 by default.", "METRES")] = None
    heights: Annotated[str | None, flag("A provider, an address or a file of heights.", "SOURCE")] = None
    imagery: Annotated[str | None, flag("The same for imagery, or none.", "SOURCE")] = None
    geocoder: Annotated[str | None, flag("The Nominatim server that finds names.", "URL")] = None


@dataclass(frozen=True)
class PlaceOptions(SourceOptions):
    HEADING = "A fetched place"
    place: Annotated[str | None, flag('Fetch a name, or "46.85, -121.76", as INPUT.', "PLACE")] = None
    shows_imagery: Annotated[bool, flag(None, None, _BARE_DRAPE)] = False

    def recipe(self, terrain: TerrainOptions, sun: SunOptions) -> Recipe:
        """With `--place`, some of the others' flags say what to fetch, and the fetched scene is INPUT."""
        typed, recipe = given(self), replace(terrain.recipe(sun), shows_imagery=self.shows_imagery)
        del typed["shows_imagery"]
        if self.place is None:
            if typed:
                raise InputError(f"--{next(iter(typed))}: says what to fetch; add --place, or remove it")
            return recipe
        if terrain.input:
            raise InputError(
                f"--place stands for INPUT, which is {terrain.input}; give one of them, "
                "and put a place of several words in quotes"
            )
        keys, land = dict(recipe.terrain), dict(recipe.land)
        typed |= {key: keys.pop(key) for key in ("cell_size", "encoding") if key in keys}
        if land.pop("cover", None):
            typed["cover"] = sun.cover
        path = _fetched(typed)
        # Imagery that failed to come has had its notice, and the ground is still worth showing.
        is_lost = str(self.imagery).lower() != "none" and FILES["imagery"] not in listed_files(path.parent)
        return replace(
            recipe, path=path, terrain=keys, land=land, shows_imagery=self.shows_imagery and not is_lost
        )


def name_bare_drape(arguments: list[str]) -> list[str]:
    """Gives a `--drape` with no image a flag of its own, since an option cannot do without its value."""
    if arguments[:1] == ["fetch"]:
        return arguments
    named = []
    for word, after in zip(arguments, [*arguments[1:], ""], strict=False):
        is_bare = word == "--drape" and (
            re.fullmatch(r"(?is)|-.*|.*\.toml", after) or listed_files(Path(after))
        )
        named.append(_BARE_DRAPE if is_bare else word)
    return named


@Command
def fetch(
    sources: SourceOptions,
    place: Annotated[list[str], positional('A name, or "46.85, -121.76".', "PLACE")],
    output: Annotated[Path, flag("The folder to write.", "DIR", "-o", "--output")],
    cell_size: Annotated[float | None, flag("Metres between samples.", "M")] = None,
    encoding: Annotated[str | None, flag("How tiles pack their heights.", "terrain-rgb|terrarium")] = None,
    cover: Annotated[str | None, flag("The source of land cover, or none.", "SOURCE")] = None,
    drape: Annotated[bool, flag("Write a scene that shows the imagery.", None, "--drape")] = False,
) -> None:
    """Download a place's heights, land cover and imagery, and write a scene.

    wgterrain fetch "46.85, -121.76" --radius 15000 -o rainier
    """
    from wgterrain.formats.paths import user_path

    place = [word for word in place if word != "--place"]  # as view and render have it
    # Unknown options come here, so that a southern latitude is not taken for one.
    if unknown := [word.partition("=")[0] for word in place if re.match("--?[A-Za-z]", word)]:
        raise InputError(f"{unknown[0]}: is no option of fetch; see wgterrain fetch --help")
    keys = {"place": " ".join(place), "cell_size": cell_size, "encoding": encoding, "cover": cover}
    keys = {key: value for key, value in keys.items() if value is not None}
    print(_fetched(given(sources) | keys | {"drape": drape}, user_path(output)))


fetch.context_settings["ignore_unknown_options"] = True


def _fetched(keys: dict[str, Any], folder: Path | None = None) -> Path:
    from wgterrain.batch.progress import progress
    from wgterrain.sources.fetching import Request, fetch_place

    return fetch_place(Request(**keys), folder, partial(progress, "Fetching", unit="blocks"))
