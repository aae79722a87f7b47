"""Writes the files of a folder in stored/ with whichever wgterrain is installed: `record.py FOLDER`.

Run it once for each release, into a new folder. The folders of earlier releases never change.
"""

import dataclasses
import json
import os
import sys
from pathlib import Path

import numpy as np
import rasterio
import trimesh
from rasterio.transform import from_origin

import wgterrain as wt
from wgterrain.apps.main import main

SIZE = (48, 32)
CAMERA = wt.Camera((80, -40, 110), (80, 60, 20), 60)


def heights():
    y, x = np.mgrid[:13, :17]
    z = (20 + 9 * np.sin(x / 3) * np.cos(y / 2.5) + 0.3 * x).astype(np.float32)
    z[1, 2] = np.nan
    return z


def write_placed(path):
    place = {"crs": "EPSG:32610", "transform": from_origin(500_000, 4_100_000, 10, 10)}
    with rasterio.open(path, "w", "GTiff", 17, 13, 1, dtype="float32", **place) as file:
        file.write(heights(), 1)


def scenes():
    rng = np.random.default_rng(0)

    def image(*shape):
        return rng.integers(40, 220, shape, np.uint8)

    edited = wt.Terrain.open("placed.tif", exaggeration=1.5)
    edited.edit(4, 5, np.full((3, 4), 33.0))
    layers = [
        wt.Layer("moss", image(4, 4, 3), repeat=60, specular=0.3),
        wt.Layer("clay", color="#b06040", cliff_projection=True),
    ]
    opacity = np.ones((8, 8))
    opacity[5:7, 1:3] = 0
    ruled = [wt.Layer("low", color="teal"), wt.Layer("high", color="white", elevation=(25, 99))]
    return {
        "splat": wt.Scene(
            wt.Terrain(heights(), (10, 9), opacity=opacity),
            wt.Material("splat", layers, image(6, 6, 2)),
            wt.Sun(120, 20),
            wt.Water(15),
            props=[wt.Prop(trimesh.creation.box((12, 12, 30)), (60, 40), 30, name="tower")],
            camera=CAMERA,
        ),
        "rules": wt.Scene(
            edited,
            wt.Material("rules", ruled),
            vegetation=[wt.Vegetation("builtin:grass", layer="low", per_m2=0.01, height=5, seed=3)],
            camera=CAMERA,
        ),
        "tiles": wt.Scene(
            wt.Terrain.open("placed.tif", curvature=True),
            wt.Material("tiles", atlas=image(8, 8, 3), grid=(2, 2), map=np.array([[0, 1], [-1, 3]])),
            camera=CAMERA,
        ),
        "drape": wt.Scene(
            wt.Terrain.open("placed.tif", voids="fill"),
            wt.Material("drape", image=image(5, 5, 3)),
            camera=CAMERA,
        ),
    }


def record():
    import surface

    Path("names.json").write_text(_by_line(surface.public_names()))
    Path("flags.json").write_text(_by_line(surface.flags()))
    write_placed("placed.tif")
    wt.Terrain.open("placed.tif").save("saved-placed.tif")
    wt.Terrain(heights(), (10, 9)).save("saved-plain.tif")
    wt.Terrain(heights(), (10, 9)).save("saved-plain.npy")
    for name, scene in scenes().items():
        scene.save(f"{name}.toml")
        with wt.Renderer(wt.Scene.open(f"{name}.toml"), SIZE) as renderer:
            frame = renderer.render(gbuffer=True)
        arrays = {key: getattr(frame, key) for key in ("depth", "color", "shadow", "label")}
        facts = json.dumps({"legend": frame.legend, "stats": dataclasses.asdict(frame.stats)})
        np.savez_compressed(f"{name}.npz", facts=facts, **arrays)
    Path("poses.csv").write_text("eye_x,eye_y,eye_z,target_x,target_y,target_z\n80,-40,110,80,60,20\n")
    for command in (
        "render drape.toml --cameras poses.csv -o dataset --gbuffer --size 12x8",
        "bench drape.toml --frames 2 --size 48x32 --backend vulkan --json bench.json",
    ):
        assert main(command.split()) == 0


def _by_line(table):
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(v)}" for key, v in table.items()) + "\n}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    record()
