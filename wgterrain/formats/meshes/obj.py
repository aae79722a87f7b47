"""The surfaces of Wavefront OBJ files. The materials are read here, since trimesh drops `map_d`."""

import io
import logging
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import read_mask, read_rgba
from wgterrain.formats.meshes.from_trimesh import trimesh_surfaces
from wgterrain.formats.meshes.model import with_alpha
from wgterrain.formats.meshes.surface import Finish, Surface

logger = logging.getLogger(__name__)

_MAP_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[rgbmlz]|[-+.\d]+)(?=\s))+)\s+", re.IGNORECASE)


def obj_surfaces(path: Path) -> Iterator[Surface]:
    """Still y-up."""
    import trimesh

    statements = _statements(path)
    library: dict[str, dict[str, str]] = {}
    for key, names in statements:
        if key == "mtllib":
            library |= _read_libraries(path, names)
    used = list(dict.fromkeys(["", *(rest for key, rest in statements if key == "usemtl")]))
    if library and (unknown := [name for name in used[1:] if name not in library]):
        logger.warning("%s: the material %s is in no .mtl file, so it is drawn plain", path, unknown[0])

    # trimesh gets the geometry alone, with the materials by number.
    lines = ["mtllib numbers", "usemtl 0"]
    lines += [
        f"{key} {used.index(rest) if key == 'usemtl' else rest.partition('#')[0]}"
        for key, rest in statements
        if key in ("v", "vt", "vn", "f", "usemtl")
    ]
    numbers: Any = {"numbers": "".join(f"newmtl {index}\n" for index in range(len(used)))}
    parsed = trimesh.exchange.obj.load_obj(io.StringIO("\n".join(lines)), resolver=numbers, process=False)
    settings = [library.get(name, {}) for name in used]
    for mesh in parsed.get("geometry", {}).values():
        if "vertex_colors" in mesh:
            mesh["vertex_attributes"] = {"color": mesh.pop("vertex_colors")}
        visual = mesh["visual"]
        if visual.uv is not None:
            options = _map_options(settings[int(visual.material.name)])
            scale, offset = ([*options.get(key, []), rest, rest][:2] for key, rest in (("s", 1), ("o", 0)))
            visual.uv = visual.uv * np.array(scale, float) + np.array(offset, float)
    scene = trimesh.load_scene(parsed) if parsed.get("geometry") else trimesh.Scene()
    finish = cache(lambda number: _finish(path, settings[number]))
    return trimesh_surfaces(scene, lambda material: finish(int(material.name)))


def _statements(path: Path) -> list[tuple[str, str]]:
    """Each line's keyword, in lower case, and the rest of it."""
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ").replace("\t", " ")
    lines = (line.strip().partition(" ") for line in text.splitlines())
    return [(key.lower(), rest.strip()) for key, _, rest in lines if key]


def _read_libraries(path: Path, names: str) -> dict[str, dict[str, str]]:
    """The settings of each material in one .mtl file, whose name may have spaces, or in several."""
    files = (
        [whole] if (whole := _find(path.parent, names)) else [_find(path.parent, n) for n in names.split()]
    )
    if not all(files):
        logger.warning("%s: %s is missing, so its materials are drawn plain; put it beside", path, names)
    library: dict[str, dict[str, str]] = {}
    for file in filter(None, files):
        settings: dict[str, str] = {}
        for key, rest in _statements(file):
            if key == "newmtl":
                settings = library[rest] = {"folder": str(file.parent)}
            else:
                settings[key] = rest
    return library


def _find(folder: Path, name: str) -> Path | None:
    """A named file, or its namesake in the folder: exporters write the paths of the author's machine."""
    file = folder / name.strip('"').replace("\\", "/")
    if file.is_file():
        return file
    folders = (place for place in (file.parent, folder) if place.is_dir())
    return next(
        (f for place in folders for f in place.iterdir() if f.name.lower() == file.name.lower()), None
    )


def _split_map(statement: str) -> tuple[dict[str, list[str]], str]:
    """The options of a `map_` statement, and its file name."""
    options = {}
    while match := _MAP_OPTION.match(statement):
        options[match[1].lower()], statement = match[2].lower().split(), statement[match.end() :]
    return options, statement


def _map_options(settings: dict[str, str]) -> dict[str, list[str]]:
    return _split_map(settings.get("map_kd") or settings.get("map_d", ""))[0]


def _finish(path: Path, settings: dict[str, str]) -> Finish:
    def map_file(key: str) -> Path:
        _, name = _split_map(settings[key])
        if file := _find(Path(settings["folder"]), name):
            return file
        raise InputError(f"{path}: its texture {name} is missing; put it in {settings['folder']}")

    texture = read_rgba(map_file("map_kd")) if "map_kd" in settings else None
    # Beside a texture, exporters leave Kd at their own default, which may be black.
    diffuse = settings.get("kd", "1").partition("#")[0] if texture is None else "1"
    color = np.resize(np.array(diffuse.split(), float), 3)
    is_cut = texture is not None and texture[..., 3].min() < 128 <= texture[..., 3].max()
    if "map_d" in settings:
        texture, is_cut = with_alpha(texture, read_mask(map_file("map_d"))), True
    wrap = "clamp-to-edge" if _map_options(settings).get("clamp") == ["on"] else "repeat"
    return Finish(texture, (*color.clip(0, 1), 1), "MASK" if is_cut else "OPAQUE", wrap=(wrap, wrap))
