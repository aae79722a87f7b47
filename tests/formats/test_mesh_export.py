import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import trimesh
from surfaces import extent, field_with, random_surface

from wgterrain.errors import InputError
from wgterrain.formats.meshes.export import write_mesh
from wgterrain.heightfield.simplify import simplify

# North-west red, north-east green, south-west blue, south-east white.
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)


def load(path):
    return trimesh.load(path, force="mesh", process=False)


def gltf_json(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


@pytest.mark.parametrize("name", ["ground.obj", "ground.ply", "GROUND.PLY"])
def test_obj_and_ply_hold_the_mesh_as_it_is(tmp_path, name):
    vertices, faces = simplify(random_surface(3), 0.5)
    write_mesh(tmp_path / name, vertices, faces, (QUARTERS, (1.0, 1.0)))
    np.testing.assert_allclose(load(tmp_path / name).triangles, vertices[faces], rtol=1e-7, atol=1e-7)
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("color", [None, (QUARTERS, (8.0, 4.0))])
def test_a_glb_is_y_up_with_the_slopes_normals_and_is_no_metal(tmp_path, color):
    y, x = np.indices((5, 9))
    vertices, faces = simplify(field_with((0.5 * x + 2 * y)[::-1]), 0)
    write_mesh(tmp_path / "a.glb", vertices, faces, color)
    mesh = trimesh.load(tmp_path / "a.glb", process=False).geometry["ground"]
    east, up, south = mesh.vertices.T
    assert (east.max(), south.min()) == (8, -4)
    np.testing.assert_allclose(up, 0.5 * east - 2 * south)
    normal = np.array([-0.5, 1, 2]) / np.sqrt(5.25)
    np.testing.assert_allclose([*mesh.vertex_normals, *mesh.face_normals] - normal, 0, atol=1e-6)
    tree = gltf_json(tmp_path / "a.glb")
    primitive = tree["meshes"][0]["primitives"][0]
    assert "NORMAL" in primitive["attributes"]
    assert tree["materials"][primitive["material"]]["pbrMetallicRoughness"]["metallicFactor"] == 0


def test_a_glbs_colour_lies_north_up_over_its_extent_even_where_the_mesh_is_smaller(tmp_path):
    heights = np.random.default_rng(0).random((9, 9))
    heights[:, 7:] = np.nan
    write_mesh(tmp_path / "a.glb", *simplify(field_with(heights), 0), (QUARTERS, (8.0, 8.0)))
    mesh = load(tmp_path / "a.glb")
    np.testing.assert_allclose(
        mesh.visual.uv, mesh.vertices[:, [0, 2]] / [8, -8], atol=1e-6
    )  # v runs upwards
    assert np.array_equal(mesh.visual.material.baseColorTexture, QUARTERS)
    tree = gltf_json(tmp_path / "a.glb")
    assert tree["samplers"][tree["textures"][0]["sampler"]]["wrapS"] == 33071  # clamped


def speckled(seed):
    """So many voids that the ground touches itself at single points."""
    rng = np.random.default_rng(seed)
    return field_with(np.where(rng.random((24, 30)) < 0.3, np.nan, rng.random((24, 30))), (2.0, 3.0))


@pytest.mark.parametrize(
    "surface", [field_with(np.zeros((2, 2))), *map(random_surface, range(5)), *map(speckled, range(3))]
)
def test_an_stl_is_a_watertight_solid_with_the_volume_under_the_ground(tmp_path, surface):
    vertices, faces = simplify(surface, 0.5)
    write_mesh(tmp_path / "a.stl", vertices, faces)
    solid = trimesh.load(tmp_path / "a.stl")
    assert solid.is_watertight
    assert solid.is_winding_consistent
    assert solid.area_faces.min() > 0
    base = solid.bounds[0, 2]
    assert base < vertices[:, 2].min()
    corners = vertices[faces]
    plan_areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    assert solid.volume == pytest.approx(plan_areas @ (corners[..., 2].mean(axis=1) - base), rel=1e-3)


def test_an_unknown_suffix_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"a\.fbx.*\.glb, \.obj, \.ply, \.stl"):
        write_mesh(tmp_path / "a.fbx", *simplify(random_surface(0), 1))
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(mesh, file, file_type):
        file.write(b"part")
        raise OSError("no space")

    monkeypatch.setattr(trimesh.Trimesh, "export", fill_the_disk)
    (tmp_path / "a.ply").write_text("earlier")
    with pytest.raises(OSError, match="no space"):
        write_mesh(tmp_path / "a.ply", *simplify(random_surface(0), 1))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


VALIDATE = """
require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
    .then(report => console.log(JSON.stringify(report.issues)))
"""


@pytest.mark.skipif(
    not (shutil.which("node") and "NODE_PATH" in os.environ),
    reason="needs node, and NODE_PATH set to a node_modules that holds gltf-validator",
)
@pytest.mark.parametrize("colored", [True, False])
def test_the_khronos_validator_passes_a_glb(tmp_path, colored):
    surface = random_surface(3)
    write_mesh(tmp_path / "a.glb", *simplify(surface, 0.5), (QUARTERS, extent(surface)) if colored else None)
    run = subprocess.run(["node", "-e", VALIDATE, tmp_path / "a.glb"], capture_output=True, text=True)
    if "Cannot find module" in run.stderr:
        pytest.skip("gltf-validator is not on NODE_PATH")
    report = json.loads(run.stdout)
    assert (report["numErrors"], report["numWarnings"]) == (0, 0), report["messages"]
