"""Seeded damage to each kind of file that a scene names ends in a result or an InputError, never a crash."""

import base64
import zlib
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.formats.cameras.poses import read_poses
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.material import Layer, Material
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import Terrain

TERRAIN = Terrain(np.zeros((2, 2)))
PIXELS = np.random.default_rng(0).integers(0, 4, (8, 8, 3), np.uint8)
CELLS = base64.b64encode(zlib.compress(np.array([1, 2, 0, 4], "<u4").tobytes())).decode()
TEXTS = {
    "poses.csv": "eye_x;eye_y;eye_z;target_x;target_y;target_z;fov\n1,5;2;3;4;5;6;40\n",
    "map.csv": "0,1,2\n3,-1,5\n",
    "level.tmx": '<map width="2" height="2" tilewidth="4" tileheight="4" backgroundcolor="#102030">'
    '<tileset firstgid="1" tilewidth="4" tileheight="4" margin="0"><image source="a.png"/></tileset>'
    f'<layer opacity="0.5" offsetx="1"><data encoding="base64" compression="zlib">{CELLS}</data>'
    "</layer></map>",
    "scene.toml": 'format = 1\n[terrain]\nheights = "a.npy"\ncell_size = [1, 2]\n[[material.layers]]\n'
    'albedo = "a.png"\nslope = [0, 30]\n[[material.layers]]\ncolor = "#123456"\n[camera]\n'
    "eye = [1, 2, 3]\ntarget = [0, 0, 0]\n",
}


def uses(path):
    """Every way in which the file can be read."""
    if path.name == "poses.csv":
        return [lambda: read_poses(path)]
    if path.name == "scene.toml":
        return [lambda: load_covering(Scene.open(path).material, TERRAIN)]
    if path.name in TEXTS:
        materials = [Material("tiles", map=path, atlas=PIXELS if path.suffix == ".csv" else None)]
    else:
        layer = Layer(albedo=path, normal=path, height_map=path)
        materials = [Material("splat", [layer], path), Material("drape", image=path, detail=path)]
    return [lambda material=material: load_covering(material, TERRAIN) for material in materials]


@pytest.mark.parametrize("name", [*TEXTS, "b.png", "b.jpg", "b.tga", "b.dds", "b.tif", "b.npy"])
def test_damaged_copies_raise_input_errors_and_nothing_else(tmp_path, name):
    path = tmp_path / name
    Image.fromarray(PIXELS).save(tmp_path / "a.png")
    np.save(tmp_path / "a.npy", np.eye(3))
    if name in TEXTS:
        path.write_text(TEXTS[name])
    elif name == "b.npy":
        np.save(path, PIXELS)
    else:
        Image.fromarray(PIXELS).save(path)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for use in uses(path):
        use()
    for trial in range(60):
        content = bytearray(whole[: rng.integers(1, len(whole))] if trial % 4 == 0 else whole)
        content[rng.integers(min(len(content), 400))] = rng.choice(list(b'\0\xff\n"\\[-.,;09ex '))
        path.write_bytes(content)
        for use in uses(path):
            refused += 1
            with suppress(InputError):
                use()
                refused -= 1
    assert refused >= 10
