"""The flags that commands share, in groups. A command takes a group as one parameter."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from wgterrain.apps.parsing import flag, positional
from wgterrain.batch.recipe import Recipe
from wgterrain.errors import InputError
from wgterrain.limits import MAX_PICTURE_SIDE
from wgterrain.scene.fields import checks_of
from wgterrain.scene.scene import Water
from wgterrain.scene.sky import Sky, Sun

Pair = tuple[float, float]
Triple = tuple[float, float, float]
Box = tuple[float, float, float, float]


PoolMb = Annotated[float | None, flag("GPU memory for the patches of paged terrain.", "MB")]


def given(group: Any) -> dict[str, Any]:
    """The flags of a group that were typed."""
    return {name: value for name, value in vars(group).items() if value is not None}


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX*\u00d7]\s*([0-9]{1,9})\s*", text)
    if not found:
        raise InputError(f"--size: {text!r} is not a width and a height; write it as 1280x720")
    size = int(found[1]), int(found[2])
    if not 0 < min(size) <= max(size) <= MAX_PICTURE_SIDE:
        raise InputError(f"--size: each side of {text} must be from 1 to {MAX_PICTURE_SIDE} pixels")
    return size


def join_cell_sizes(arguments: list[str]) -> list[str]:
    """Turns `--cell-size X Y` into one value, since an option cannot take one or two."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] == ["--cell-size"] and re.fullmatch(r"(?i)[0-9.]+(e[-+]?[0-9]+)?", argument):
            joined[-1] += f" {argument}"
        else:
            joined.append(argument)
    return joined


def _parse_cell_size(text: str) -> float | list[float]:
    try:
        sides = [float(side) for side in re.split(r"[xX ]+", text.strip())]
    except ValueError:
        raise InputError(f"--cell-size: {text!r} is not metres; write it as 2.5, or as 2.5 3") from None
    return sides[0] if len(sides) == 1 else sides


@dataclass(frozen=True)
class TerrainOptions:
    """INPUT, and the keys of `[terrain]`."""

    HEADING = "Terrain"
    input: Annotated[
        Path | None,
        positional("A height file, a folder of tiles or a scene .toml. Without it, the demo.", "INPUT"),
    ] = None
    cell_size: Annotated[str | None, flag("Metres between samples.", "X [Y]")] = None
    height_range: Annotated[Pair | None, flag("Metres at 0 and at full scale.", "LOW HIGH")] = None
    units: Annotated[str | None, flag("The unit of the stored heights.", "metres|feet")] = None
    encoding: Annotated[str | None, flag("Heights packed as colours.", "terrain-rgb|terrarium")] = None
    shape: Annotated[tuple[int, int] | None, flag("The shape of a headerless file.", "ROWS COLS")] = None
    dtype: Annotated[str | None, flag("The samples of a headerless file, such as '>u2'.", "TYPE")] = None
    first_row: Annotated[str | None, flag("The edge that the file starts at.", "north|south")] = None
    nodata: Annotated[float | None, flag("The stored value that marks a void.", "VALUE")] = None
    voids: Annotated[str | None, flag("Leave voids open, or close them.", "keep|fill")] = None
    smooth: Annotated[bool | None, flag("Smooth the terraces of 8-bit heights.")] = None
    crs: Annotated[str | None, flag("The file's CRS, such as EPSG:4326.", "CRS", "--crs")] = None
    variable: Annotated[str | None, flag("Which variable, band or channel holds the heights.", "NAME")] = None
    bounds: Annotated[Box | None, flag("Read only this part, in degrees.", "WEST SOUTH EAST NORTH")] = None
    exaggeration: Annotated[float | None, flag("Multiplies the heights as drawn.", "FACTOR")] = None
    opacity: Annotated[Path | None, flag("Cuts the ground away where it is below one half.", "IMAGE")] = None
    curvature: Annotated[bool | None, flag("Bend the ground round the Earth.")] = None
    detail: Annotated[float | None, flag("Invents relief between the samples; 1 is usual.", "X")] = None

    def recipe(self, sun: "SunOptions | None" = None) -> Recipe:
        keys = given(self)
        if self.cell_size is not None:
            keys["cell_size"] = _parse_cell_size(self.cell_size)
        return Recipe(keys.pop("input", None), keys, **sun.changes() if sun else {})


@dataclass(frozen=True)
class SunOptions:
    """The keys of `[sun]`, `[sky]` and `[water]`, and those of `[material]` that describe the land."""

    HEADING = "Land, sun, sky and water"
    biome: Annotated[str | None, flag("Such as desert; by default that of the place.", "NAME")] = None
    cover: Annotated[str | None, flag("A WorldCover, NLCD or CORINE raster, or a source.", "FILE")] = None
    cover_legend: Annotated[str | None, flag("The cover's classes.", "worldcover|nlcd|corine")] = None
    sun: Annotated[Pair | None, flag("Degrees from north, and above the horizon.", "AZIMUTH ELEVATION")] = (
        None
    )
    shadows: Annotated[bool | None, flag("Whether the sun casts shadows.")] = None
    when: Annotated[str | None, flag("The true sun at a time, as 2026-06-21T06:30-07:00.", "TIME")] = None
    haze: Annotated[float | None, flag("Multiplies the haze; 0 is none.", "X")] = None
    clouds: Annotated[float | None, flag("The cover of clouds that cast shadows, from 0 to 1.", "X")] = None
    fog: Annotated[float | None, flag("The top of a valley fog.", "METRES")] = None
    exposure: Annotated[float | None, flag("Brightens the picture, or darkens it.", "STOPS")] = None
    look: Annotated[str | None, flag("A map has white light and true colours.", "natural|map")] = None
    background: Annotated[str | None, flag("A colour in place of the sky.", "COLOR")] = None
    water: Annotated[float | None, flag("Floods the ground up to this height.", "LEVEL")] = None
    sea: Annotated[bool | None, flag("Whether the water goes out to the horizon.")] = None
    no_water: Annotated[bool, flag("Leave out the water or the sea.", None, "--no-water")] = False
    plants: Annotated[bool | None, flag("Whether to grow the biome's own plants and stones.")] = None

    def changes(self) -> dict[str, Any]:
        """As `Recipe` takes them."""
        if self.sun and self.when is not None:
            raise InputError("--when and --sun both place the sun; give one of them")
        if self.no_water and (self.water is not None or self.sea):
            raise InputError("--no-water leaves out what --water and --sea ask for; give one or the other")
        typed = given(self) | ({"level": self.water} if self.water is not None or self.no_water else {})
        if self.sun or self.when is not None:
            azimuth, elevation = self.sun or (Sun.azimuth, Sun.elevation)
            typed |= {"azimuth": azimuth, "elevation": elevation, "when": self.when}
        tables = {"sun": Sun, "sky": Sky, "water": Water}
        land: dict[str, Any] = {key: typed[key] for key in ("biome", "cover_legend") if key in typed}
        if self.cover is not None:
            land["cover"] = Path(self.cover)  # it is text so that --place can take an address
        return {"land": land, "plants": self.plants} | {
            name: {key: typed[key] for key in checks_of(kind) if key in typed}
            for name, kind in tables.items()
        }


@dataclass(frozen=True)
class CameraOptions:
    HEADING = "Camera"
    eye: Annotated[Triple | None, flag("Where the camera is, in metres.", "X Y Z")] = None
    target: Annotated[Triple | None, flag("The point that it looks at.", "X Y Z")] = None
    fov: Annotated[float | None, flag("The vertical field of view.", "DEGREES")] = None
    heading: Annotated[float | None, flag("The way that it looks, clockwise from north.", "DEGREES")] = None
    tilt: Annotated[float | None, flag("From straight down; 60, or 0 with --ortho.", "DEGREES")] = None
    distance: Annotated[float | None, flag("To the target; by default all is in view.", "METRES")] = None
    ortho: Annotated[bool, flag("An orthographic view, with one scale all over.", None, "--ortho")] = False
    lonlat: Annotated[
        bool, flag("Read eyes and targets as longitude, latitude and altitude.", None, "--lonlat")
    ] = False

    @property
    def is_aimed(self) -> bool:
        return self.ortho or any(value is not None for value in (self.heading, self.tilt, self.distance))


@dataclass(frozen=True)
class DeviceOptions:
    HEADING = "Renderer"
    backend: Annotated[str | None, flag("The graphics API.", "vulkan|metal|dx12|opengl")] = None
    adapter: Annotated[str | None, flag("Part of an adapter's name; see wgterrain info.", "NAME")] = None
    tier: Annotated[str | None, flag("The material tier; by default the best.", "2|3|4|6|full")] = None

    def settings(self) -> dict[str, Any]:
        """The keyword arguments of `Renderer` that were typed."""
        settings = given(self)
        if self.tier is not None and self.tier.isdecimal():
            settings["tier"] = int(self.tier)
        return settings


@dataclass(frozen=True)
class RendererOptions(DeviceOptions):
    size: Annotated[str | None, flag("The picture's size; 1280x720 by default.", "WxH")] = None
    pixel_error: Annotated[float | None, flag("The ground's error on screen; 1 by default.", "PIXELS")] = None
    max_error: Annotated[float | None, flag("Also caps the vertical error.", "METRES")] = None
    budget: Annotated[int | None, flag("Caps the ground's triangles.", "TRIANGLES")] = None
    antialias: Annotated[bool | None, flag("Whether to smooth edges; on by default.")] = None
    supersample: Annotated[int | None, flag("Draw N x N samples for each pixel; 2 in a film.", "N")] = None
    occlusion: Annotated[bool | None, flag("Whether to skip what is hidden; on by default.")] = None
    pool_mb: PoolMb = None
    view: Annotated[str | None, flag("A debug view, such as wireframe or normal.", "NAME")] = None

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"size": parse_size("1280x720" if self.size is None else self.size)}
