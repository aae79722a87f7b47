"""What people call their coordinates and their heights, and choosing one of a file's several grids."""

import re

from wgterrain.errors import InputError

HEIGHT = re.compile(
    r"(?i)(z|h|heights?|heightmap|elev(ation)?|alt(itude)?|d[est]m|topo(graphy)?|orog(raphy)?|terrain"
    r"|h(ö|oe)he|depth|bathy(metry)?)([ _]*[(\[_ ](m|ft|feet|met(re|er)s)[)\]]?)?"
)
DEPTH = re.compile(r"(?i)depth|tiefe")
_AXES = {
    "x": r"x(c|_?coord\w*)?|r?lon(g|gitude)?|lng|e|east(ings?)?|west_east|rechts(wert)?|degrees?_?e(ast)?",
    "y": r"y(c|_?coord\w*)?|r?lat(itude)?|n|north(ings?)?|south_north|hoch(wert)?|degrees?_?n(orth)?",
}
_ANGLE = re.compile(r"(?i)(lon(g|gitude)?|lng|lat(itude)?|(decimal.|arc.)?deg(ree)?s?(_?[enw]\w*)?)\b.*")


def axis_of(name: str) -> str | None:
    """From a coordinate's name, its standard name or its unit: "x", "y" or neither."""
    for axis, pattern in _AXES.items():
        if re.fullmatch(rf"(?i)(projection_|grid_|point_|utm_?)?({pattern})(_m|_ft|\s*[(\[].*)?", name):
            return axis
    return None


def is_angle(name: str) -> bool:
    return bool(_ANGLE.fullmatch(name))


def pick(file: object, kind: str, names: list[str], wanted: str | None, likely: list[str]) -> str:
    """The one of `names` that is `wanted`, in any case; or else the only one, or the only `likely` one."""
    if wanted is None:
        found = names if len(names) == 1 else likely
    else:
        found = [name for name in names if name == wanted]
        found = found or [name for name in names if wanted.lower() in _spellings(name.lower())]
    if len(found) == 1:
        return found[0]
    if not names:
        raise InputError(f"{file}: holds no 2-D array of numbers; export the heights as a grid")
    listed = ", ".join(names[:24]) + (", ..." if len(names) > 24 else "")
    lacks = f"no single {kind} {wanted!r}, but " if wanted is not None else ""
    raise InputError(f"{file}: has {lacks}the {kind}s {listed}; choose one with --variable")


def _spellings(name: str) -> tuple[str, ...]:
    """In full, and without its group or layer."""
    return name, f"/{name}", name.rpartition("/")[2], name.rpartition(".")[2]
