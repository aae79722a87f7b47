"""The files that a scene's parts read are all found, and a change to any is seen."""

import json
import os
import struct

import pytest

from wgterrain import Layer, Material, Prop, Vegetation
from wgterrain.scene.files import files_of, stamps


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    (folder / "unrelated.png").write_text("")


def found(folder, part):
    return {file.relative_to(folder).as_posix() for file in files_of(part) if file.exists()}


def glb(header):
    text = json.dumps(header).encode()
    return (
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON")
        + text
        + b'"uri":"unrelated.png"'
    )


@pytest.mark.parametrize(
    "files",
    [
        {"a.gltf": '{"buffers": [{"uri": "a%20b.bin"}, {"uri": "data:x"}]}', "a b.bin": ""},
        {"a.glb": glb({"images": [{"uri": "maps/bark.png"}]}), "maps/bark.png": ""},
        {
            "a.obj": "mtllib my a.mtl\r\n",
            "my a.mtl": "map_Kd -s 2 2 1 -imfchan r maps\\b.png",
            "maps/b.png": "",
        },
        {
            "a.obj": "mtllib a.mtl b.mtl",
            "a.mtl": "",
            "b.mtl": "map_d C:\\Users\\me\\leaf.png",
            "leaf.png": "",
        },
    ],
)
def test_a_mesh_brings_the_files_that_it_names(folder, files):
    write(folder, files)
    mesh = folder / next(iter(files))
    assert found(folder, [Prop(mesh, (x, 0)) for x in range(3)]) == set(files)
    assert found(folder, Vegetation(mesh=mesh)) == set(files)


def test_a_tiled_map_brings_its_tilesets_and_their_images(folder):
    files = {"a.tmx": "<tileset source='sets/a.tsx'/>", "sets/a.tsx": '<image source="../r&amp;b.png"/>'}
    write(folder, files | {"r&b.png": ""})
    assert found(folder, Material("tiles", map=folder / "a.tmx")) == {*files, "r&b.png"}


def test_a_material_brings_its_layers_and_each_file_once(folder):
    write(folder, {"a.png": "", "b.png": "", "w.png": ""})
    layers = [Layer(albedo=folder / "a.png", normal=folder / "b.png"), Layer(albedo=folder / "a.png")]
    files = files_of(Material("splat", [*layers, Layer(albedo="builtin:rock")], [folder / "w.png"]))
    assert sorted(file.name for file in files) == ["a.png", "b.png", "w.png"]


def test_stamps_change_with_a_source_of_a_mosaic_and_with_a_new_sidecar(folder):
    write(folder, {"all.vrt": '<SourceFilename relativeToVRT="1">a.tif</SourceFilename>', "a.tif": "1"})
    files = files_of(Material("drape", image=folder / "all.vrt"))
    seen = [stamps(files)]
    assert stamps(files) == seen[0]

    def replace_keeping_size_and_date():
        status = (folder / "a.tif").stat()
        (folder / "new").write_text("33")
        os.utime(folder / "new", ns=(status.st_atime_ns, status.st_mtime_ns))
        (folder / "new").replace(folder / "a.tif")

    for change in (
        lambda: (folder / "a.tif").write_text("22"),
        replace_keeping_size_and_date,
        (folder / "all.prj").touch,
        (folder / "a.tif").unlink,
    ):
        change()
        assert stamps(files) not in seen
        seen.append(stamps(files))
