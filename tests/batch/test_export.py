"""`wgterrain export` writes the ground within its error, and a GLB with the ground's own colour."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import trimesh
from commands import mounds, run, succeed, write_scene
from drawing import parts_of
from PIL import Image

import wgterrain as wt
from wgterrain.batch import export

COLORS = {"sw": (200, 40, 30), "se": (30, 160, 60), "nw": (40, 60, 210), "ne": (230, 220, 90)}
SPLAT = '[material]\nkind = "splat"\nweights = ["weights.png"]\n[water]\nlevel = 500\n' + "".join(
    f"[[material.layers]]\ncolor = {list(color)}\n" for color in COLORS.values()
)
VALIDATE = """
require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
    .then(report => console.log(JSON.stringify(report.issues)))
"""


def painted(x, y):
    """The layer at a place. The borders are at 125 of 400 m east, and at 200 of 320 m north."""
    return (x > 125) + 2 * (y > 200)


@pytest.fixture(scope="module")
def glb(tmp_path_factory):
    """Steep, curved and flooded, with a void, and baked in several tiles."""
    folder = tmp_path_factory.mktemp("export")
    heights = mounds() * 20
    heights[22:26, 26:31] = np.nan
    x, y = np.meshgrid(np.arange(400) + 0.5, 319.5 - np.arange(320))
    Image.fromarray(np.eye(4, dtype=np.uint8)[painted(x, y)] * 255).save(folder / "weights.png")
    scene = write_scene(folder, heights, SPLAT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "_TILE_PX", 32)
        flags = "--max-error", 2, "--texture-size", 80, "--exaggeration", 1.5, "--curvature"
        succeed("export", scene, "-o", folder / "ground.glb", *flags)
    return folder / "ground.glb"


def test_every_texel_has_the_colour_of_the_ground_under_it_and_a_void_that_of_its_rim(glb):
    texture = np.array(trimesh.load_mesh(glb).visual.material.baseColorTexture.convert("RGB"), int)
    assert texture.shape == (64, 80, 3)
    x, y = np.meshgrid(np.arange(2.5, 400, 5), np.arange(317.5, 0, -5))
    expected = np.array(list(COLORS.values()))[painted(x, y)]
    # A 5 m texel reads the weights' 4 and 8 m mips, and bilinear filtering reaches one and a half of those.
    beside_a_border = (np.abs(x - 125) < 12) | (np.abs(y - 200) < 12)
    assert np.abs(texture - expected)[~beside_a_border].max() <= 2
    nearest = np.linalg.norm(texture[..., None, :] - list(COLORS.values()), axis=-1).argmin(axis=-1)
    assert (nearest == painted(x, y)).all()


def test_a_glb_is_y_up_and_each_vertex_takes_its_own_colour(glb):
    mesh = trimesh.load_mesh(glb)
    x, y = mesh.vertices[:, 0], -mesh.vertices[:, 2]
    assert (x.min(), x.max(), y.min(), y.max()) == (0, 400, 0, 320)
    assert (mesh.vertex_normals[:, 1] > 0).all()
    clear = (np.abs(x - 125) > 12) & (np.abs(y - 200) > 12) & (x % 400 > 0) & (y % 320 > 0)
    found = mesh.visual.to_color().vertex_colors[clear, :3].astype(int)
    assert np.abs(found - np.array(list(COLORS.values()))[painted(x, y)][clear]).max() <= 2


def test_layers_that_follow_the_elevation_are_baked_where_the_true_ground_is_that_high():
    layers = [wt.Layer(color="#000000", elevation=(0, 30)), wt.Layer(color="#ffffff", elevation=(30, 99))]
    scene = wt.Scene(wt.Terrain(mounds(), 10), wt.Material(layers=layers))
    grey = export.bake_color(scene, 80, {}).image[..., 0]
    heights = scene.terrain.height_at(*np.meshgrid(np.arange(2.5, 400, 5), np.arange(317.5, 0, -5)))
    assert grey[heights < 29.5].max() < 188 < grey[heights > 30.5].min()  # 188 is half of white's light


def test_a_paged_terrain_is_baked_in_parts_with_its_layers_at_the_true_heights():
    layers = [wt.Layer(color="#000000", elevation=(0, 30)), wt.Layer(color="#ffffff", elevation=(30, 99))]
    scene = wt.Scene(wt.Terrain(mounds(385, 385), 10), wt.Material(layers=layers))
    with wt.Renderer(scene, pool_mb=2) as renderer:
        assert parts_of(renderer).store.layout.level > 0
    grey = export.bake_color(scene, 128, {"pool_mb": 2}).image[..., 0]
    heights = scene.terrain.height_at(*np.meshgrid(np.arange(15, 3840, 30), np.arange(3825, 0, -30)))
    assert grey[heights < 29].max() < 188 < grey[heights > 31].min()


@pytest.mark.skipif(
    not (shutil.which("node") and "NODE_PATH" in os.environ),
    reason="needs node, and NODE_PATH set to a node_modules that holds gltf-validator",
)
def test_the_khronos_validator_passes_the_commands_glb(glb):
    node = subprocess.run(["node", "-e", VALIDATE, glb], capture_output=True, text=True)
    if "Cannot find module" in node.stderr:
        pytest.skip("gltf-validator is not on NODE_PATH")
    report = json.loads(node.stdout)
    assert (report["numErrors"], report["numWarnings"]) == (0, 0), report["messages"]


@pytest.mark.parametrize("kind", ["obj", "PLY", "stl"])
def test_the_other_formats_are_z_up_and_coarser_at_a_larger_error(tmp_path, kind):
    meshes = []
    for error in 0, 3:
        result = succeed("export", write_scene(tmp_path), "-o", tmp_path / f"a.{kind}", "--max-error", error)
        meshes.append(trimesh.load_mesh(tmp_path / f"a.{kind}"))
    assert meshes[0].bounds[1] == pytest.approx((400, 320, mounds().max()))
    assert len(meshes[1].faces) < len(meshes[0].faces) / 3
    assert meshes[1].is_watertight if kind == "stl" else f"{len(meshes[1].faces):,} triangles" in result.out


def test_with_no_adapter_a_glb_says_so_and_can_be_made_with_no_colour(tmp_path, monkeypatch):
    monkeypatch.setattr("wgterrain.gpu.adapters.all_adapters", tuple)
    command = "export", write_scene(tmp_path), "-o", tmp_path / "a.glb", "--max-error", 1
    result = run(*command)
    assert result.status == 1
    assert "no graphics adapter" in result.err and "--texture-size 0" in result.err
    assert not (tmp_path / "a.glb").exists()
    succeed(*command, "--texture-size", 0)
    assert trimesh.load_mesh(tmp_path / "a.glb").extents[0] == 400
