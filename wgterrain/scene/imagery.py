"""Switching a fetched place between its land cover and its imagery."""

from pathlib import Path

from wgterrain.errors import InputError
from wgterrain.formats.fetched import FILES, listed_files
from wgterrain.scene.material import Material, recovered
from wgterrain.scene.terrain import Terrain, source_of


def imagery_of(terrain: Terrain) -> Path | None:
    """That which was fetched with the heights, which may since have been edited and saved beside it."""
    source = source_of(terrain)
    if source and isinstance(source.heights, Path):
        folder = source.heights.parent
        return folder / FILES["imagery"] if FILES["imagery"] in listed_files(folder) else None
    return None


def with_imagery(material: Material, terrain: Terrain) -> Material:
    if (image := imagery_of(terrain)) is None:
        raise InputError("--drape: no imagery was fetched with this ground; name an image file after it")
    return recovered(material, "drape", image=image)
