"""What a file that is dropped on the window, or opened, is taken for."""

from pathlib import Path

from wgterrain.errors import InputError
from wgterrain.scene import shaping
from wgterrain.scene.material import recovered
from wgterrain.scene.overlays import Overlay
from wgterrain.viewer import layering
from wgterrain.viewer.editor import Editor
from wgterrain.viewer.navigation import Point
from wgterrain.viewer.session import Question

_MESHES = (".glb", ".gltf", ".obj")
_VECTORS = (".gpx", ".geojson", ".json", ".shp", ".gpkg", ".kml", ".kmz", ".fgb")
_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga", ".dds", ".gif", ".exr", ".tif", ".tiff")


def ask_to_open(editor: Editor) -> None:
    text = "Open a scene, heights, an image, a mesh, a tile map or an overlay"
    editor.ask_for_file(text, "Open", lambda path: take(editor, path))


def take(editor: Editor, path: Path, ground: Point | None = None) -> None:
    """`ground` is where it was dropped. An image may be many things, so the user is asked which."""
    suffix, scene = path.suffix.lower(), editor.scene
    if not path.exists():
        raise InputError(f"{path}: no such file; check its name and folder")
    if suffix in _MESHES:
        editor.placer.use(path)
        if ground is not None:
            editor.placer.place(ground)
        _take_up(editor, "prop")
    elif suffix in _VECTORS:
        scene.overlays = (*scene.overlays, Overlay(path))
    elif suffix == ".tmx":
        answers = (
            ("o", "Open on flat ground", lambda: editor.open(path)),
            ("t", "Lay on this terrain", lambda: _cover(editor, "tiles", map=path)),
        )
        editor.question = Question(f"{path.name} is a tile map.", answers)
    elif suffix in _IMAGES and not _is_heights(path):
        choices = (
            ("l", "A layer", lambda: add_layer(editor, path)),
            ("d", "A drape", lambda: _cover(editor, "drape", image=path)),
            ("p", "A plant", lambda: add_plants(editor, path)),
            ("s", "A stamp", lambda: use_stamp(editor, path)),
            ("h", "Heights", lambda: editor.open(path)),
        )
        editor.question = Question(f"What is {path.name}?", choices)
    else:
        editor.open(path)


def _is_heights(path: Path) -> bool:
    """A TIFF of one band with more than eight bits."""
    from wgterrain.formats.heights.gdal import gdal
    from wgterrain.formats.images.files import decoding

    if path.suffix.lower() not in (".tif", ".tiff"):
        return False
    with decoding(path), gdal() as rasterio, rasterio.open(path.absolute(), driver="GTiff") as file:
        return bool(file.count == 1 and file.dtypes[0] != "uint8")


def _take_up(editor: Editor, tool: str) -> None:
    editor.sculptor.brush = tool
    editor.show_hint()


def _cover(editor: Editor, kind: str, **keys: Path) -> None:
    editor.scene.material = recovered(recovered(editor.scene.material, "tint"), kind, **keys)


def add_layer(editor: Editor, image: Path) -> None:
    editor.sculptor.layer = layering.add_layer(editor.scene, image.stem, albedo=image, hide_repeats=True)
    _take_up(editor, "paint")


def add_plants(editor: Editor, source: Path | str) -> None:
    is_card = isinstance(source, Path) and source.suffix.lower() not in _MESHES
    editor.sculptor.kind = layering.add_plants(editor.scene, source, is_card)
    _take_up(editor, "plant")


def use_stamp(editor: Editor, image: Path) -> None:
    editor.sculptor.stamp = shaping.read_stamp(image)
    _take_up(editor, "stamp")
