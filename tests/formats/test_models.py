import base64
import io
import json
import sys
from contextlib import contextmanager

import numpy as np
import pytest
import trimesh
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.formats.meshes.glb_writer import as_glb
from wgterrain.formats.meshes.gltf_file import GltfFile
from wgterrain.formats.meshes.reading import read_model

# One triangle that stands in glTF's x-y plane and faces +z.
POSITIONS = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0]], np.float32)
UVS = np.array([[0, 1], [1, 1], [0, 0]], np.float32)
PICTURE = np.array([[[255, 0, 0, 255], [0, 255, 0, 100]], [[0, 0, 255, 0], [9, 9, 9, 200]]], np.uint8)
QUAD = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n{}f 1/1 2/2 3/3 4/4\n"


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def write_gltf(folder, material=None, texture=None, attributes=None, uri=None, **header):
    arrays = {"POSITION": POSITIONS, "TEXCOORD_0": UVS} | (attributes or {})
    png = io.BytesIO()
    Image.fromarray(PICTURE).save(png, "PNG")
    primitive = {"attributes": {name: index for index, name in enumerate(arrays)}, "material": 0}
    textured = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0} | (texture or {})}}
    kinds = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [textured | (material or {})],
        "textures": [{"source": 0}],
        "images": [{"uri": uri or data_uri(png.getvalue())}],
        "buffers": [{"uri": data_uri(a.tobytes()), "byteLength": a.nbytes} for a in arrays.values()],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, a in enumerate(arrays.values())],
        "accessors": [
            {"bufferView": i, "componentType": kinds[a.dtype.name], "count": 3, "type": f"VEC{a.shape[1]}"}
            for i, a in enumerate(arrays.values())
        ],
    }
    path = folder / "sign.gltf"
    path.write_text(json.dumps(document | header))
    return path


@contextmanager
def editing(path):
    document = json.loads(path.read_text())
    yield document
    path.write_text(json.dumps(document))


def add_view(document, content, **keys):
    document["buffers"].append({"uri": data_uri(content), "byteLength": len(content)})
    document["bufferViews"].append(
        {"buffer": len(document["buffers"]) - 1, "byteLength": len(content)} | keys
    )
    return len(document["bufferViews"]) - 1


def write_obj(folder, mtl):
    (folder / "my sign.mtl").write_text("newmtl old paint\n" + mtl)
    path = folder / "sign.obj"
    path.write_text("mtllib my sign.mtl\n" + QUAD.format("usemtl old paint\n"))
    return path


def only_part(source, opacity=None):
    (part,) = read_model(source, opacity).parts
    return part


def face_normals(part):
    a, b, c = part.positions[part.faces.T]
    normals = np.cross(b - a, c - a)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def test_gltf_stands_z_up_with_the_top_of_its_texture_at_v_0(tmp_path):
    part = only_part(write_gltf(tmp_path))
    np.testing.assert_allclose(part.positions, [[0, 0, 0], [1, 0, 0], [0, 0, 2]])
    np.testing.assert_allclose(part.normals, [[0, -1, 0]] * 3)
    np.testing.assert_allclose(part.uvs, UVS)
    assert (part.texture[..., :3] == PICTURE[..., :3]).all()


def test_nested_and_mirrored_nodes_keep_their_fronts_and_share_one_part(tmp_path):
    nodes = [{"children": [1, 2], "translation": [0, 5, 0]}, {"mesh": 0}, {"mesh": 0, "scale": [1, 1, -3]}]
    normals = np.array([[0, 0, 1]] * 3, np.float32)
    part = only_part(write_gltf(tmp_path, attributes={"NORMAL": normals}, nodes=nodes))
    assert set(part.positions[:, 2]) == {5, 7}
    assert sorted(face_normals(part)[:, 1]) == [-1, 1]
    np.testing.assert_allclose(part.normals[part.faces[:, 0]], face_normals(part), atol=1e-6)


def test_normals_stay_square_to_a_stretched_surface(tmp_path):
    slanted = np.eye(3, dtype=np.float32)
    attributes = {"POSITION": slanted, "NORMAL": np.full((3, 3), 3**-0.5, np.float32)}
    part = only_part(write_gltf(tmp_path, attributes=attributes, nodes=[{"mesh": 0, "scale": [1, 2, 5]}]))
    np.testing.assert_allclose(part.normals, face_normals(part).repeat(3, 0), atol=1e-6)


@pytest.mark.parametrize(
    ("material", "cutoff"),
    [({}, 0), ({"alphaMode": "MASK"}, 0.5), ({"alphaMode": "MASK", "alphaCutoff": 0.25}, 0.25)],
)
def test_masks_cut_at_their_own_cutoff_and_opaque_ignores_alpha(tmp_path, material, cutoff):
    part = only_part(write_gltf(tmp_path, material))
    assert part.cutoff == cutoff
    assert (part.texture[..., 3] == (PICTURE[..., 3] if cutoff else 255)).all()


def test_blend_is_cut_at_one_half_with_a_notice(tmp_path, caplog):
    assert only_part(write_gltf(tmp_path, {"alphaMode": "BLEND"})).cutoff == 0.5
    assert "sign.gltf" in caplog.text and "BLEND" in caplog.text


def test_faint_glass_is_drawn_solid(tmp_path):
    glass = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.2]}}
    assert only_part(write_gltf(tmp_path, glass)).cutoff == 0


@pytest.mark.parametrize("stored", [np.float32([0.4, 1, 0.2]), np.uint16([26214, 65535, 13107])])
def test_gltf_vertex_colours_are_linear_and_multiply_the_base_colour(tmp_path, stored):
    material = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.6, 0.2, 1]}}
    part = only_part(write_gltf(tmp_path, material, attributes={"COLOR_0": np.tile(stored, (3, 1))}))
    np.testing.assert_allclose(part.colors, [[0.4, 0.6, 0.04, 1]] * 3, atol=1e-3)


def test_a_texture_follows_its_own_coordinates_and_transform(tmp_path):
    transform = {"KHR_texture_transform": {"scale": [2, 4], "offset": [0.5, 0]}}
    path = write_gltf(tmp_path, None, {"texCoord": 1, "extensions": transform}, {"TEXCOORD_1": UVS / 4})
    np.testing.assert_allclose(only_part(path).uvs, UVS * [0.5, 1] + [0.5, 0])


def test_a_texture_beside_a_gltf_may_have_spaces_in_its_name(tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / "old paint.png")
    assert only_part(write_gltf(tmp_path, uri="old%20paint.png")).texture.shape == (2, 2, 4)


def test_an_opacity_map_of_any_size_becomes_the_alpha(tmp_path):
    opacity = np.tril(np.full((8, 8), 255, np.uint8))
    part = only_part(write_gltf(tmp_path), opacity)
    assert part.cutoff == 0.5
    assert (part.texture[..., 3] == opacity).all()
    assert tuple(part.texture[0, 0, :3]) == (255, 0, 0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"uri": "lost.png"}, "lost.png, which is missing"),
        ({"uri": data_uri(b"no picture")}, "texture in it cannot be decoded"),
        ({"buffers": [{"uri": "lost.bin", "byteLength": 36}]}, "lost.bin, which is missing"),
        ({"extensionsRequired": ["KHR_texture_basisu"]}, "KTX2"),
        ({"material": {"alphaMode": "MASK", "alphaCutoff": 1.5}}, "nothing would show"),
        ({"attributes": {"POSITION": POSITIONS * 0}}, "no triangles"),
        ({"attributes": {"POSITION": POSITIONS * np.nan}}, "NaN"),
        ({"attributes": {"TEXCOORD_0": UVS.astype(np.uint16)}}, "plain floats"),
        ({"nodes": [{"mesh": 0, "scale": [0, 0, 0]}]}, "no triangles"),
    ],
)
def test_a_gltf_that_would_not_show_as_made_is_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"sign.gltf.*{cause}"):
        read_model(write_gltf(tmp_path, **changes))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.glb", trimesh.creation.box().export(file_type="glb")[:-40], "cut short"),
        ("a.glb", b"<html>Not found</html>", "damaged"),
        ("a.gltf", b"", "empty"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\n", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nf 1 2 9\n", "damaged"),
        ("a.fbx", b"Kaydara", r"export it as \.glb"),
    ],
    ids=range(6),
)
def test_damaged_files_are_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_model(tmp_path / name)


def test_obj_takes_its_alpha_from_map_d_however_the_paths_were_written(tmp_path):
    Image.fromarray(PICTURE[..., :3]).save(tmp_path / "old paint.png")
    Image.fromarray(PICTURE[..., 3]).save(tmp_path / "mask.png")
    mtl = "Kd 0 0 0\nmap_Kd -s 2 1 1 -clamp off C:\\art\\Old Paint.PNG\n\tmap_d mask.png\n"
    part = only_part(write_obj(tmp_path, mtl))
    assert (part.texture == PICTURE).all() and part.cutoff == 0.5 and (part.colors == 1).all()
    np.testing.assert_allclose(part.uvs, part.positions[:, [0, 2]] * [2, -0.5] + [0, 1])


def test_obj_materials_give_one_part_each(tmp_path):
    path = write_obj(tmp_path, "Kd 1 0.2 0\nnewmtl grey\nKd 0.4\n")
    path.write_text(path.read_text() + "usemtl grey\nf 1/1 2/2 3/3\n")
    colors = {len(part.faces): part.colors[0] for part in read_model(path).parts}
    np.testing.assert_allclose([colors[2], colors[1]], [[1, 0.2, 0, 1], [0.4, 0.4, 0.4, 1]], atol=1e-6)


def test_obj_vertex_colours_are_srgb(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0 1 0.5 0\nv 1 0 0 1 0.5 0\nv 0 1 0 1 0.5 0\nf 1 2 3\n")
    np.testing.assert_allclose(only_part(tmp_path / "a.obj").colors, [[1, 0.214, 0, 1]] * 3, atol=3e-3)


def test_obj_reads_the_same_from_a_windows_editor(tmp_path):
    (tmp_path / "a.obj").write_text(QUAD.format(""))
    typed = QUAD.format("# the face\n\n  ").replace("v ", "v\t").replace("\n", " \r\n")
    (tmp_path / "B.OBJ").write_bytes(typed.encode("utf-8-sig"))
    clean, other = only_part(tmp_path / "a.obj"), only_part(tmp_path / "B.OBJ")
    assert (clean.positions[clean.faces] == other.positions[other.faces]).all()


def test_a_missing_obj_texture_is_refused_and_a_missing_library_noticed(tmp_path, caplog):
    path = write_obj(tmp_path, "map_Kd lost.png\n")
    with pytest.raises(InputError, match=r"sign\.obj.*lost\.png is missing"):
        read_model(path)
    (tmp_path / "my sign.mtl").unlink()
    assert only_part(path).texture is None
    assert "my sign.mtl is missing" in caplog.text


def test_a_trimesh_box_stays_z_up_with_flat_sides_and_its_face_colours():
    box = trimesh.creation.box((1, 2, 3))
    box.visual.face_colors = np.where(box.face_normals[:, 2:] > 0, [255, 128, 0, 255], [0, 0, 0, 255])
    part = only_part(box)
    np.testing.assert_allclose(np.ptp(part.positions, axis=0), [1, 2, 3])
    np.testing.assert_allclose(part.normals[part.faces[:, 1]], face_normals(part), atol=1e-6)
    np.testing.assert_allclose(part.colors[part.normals[:, 2] > 0], [[1, 0.216, 0, 1]] * 6, atol=1e-3)


def test_missing_normals_are_smooth_on_a_sphere_and_flat_on_a_box():
    sphere, box = only_part(trimesh.creation.icosphere(2)), only_part(trimesh.creation.box())
    np.testing.assert_allclose(sphere.normals, sphere.positions, atol=0.02)
    np.testing.assert_allclose(box.normals[box.faces[:, 0]], face_normals(box), atol=1e-6)


def test_an_opacity_map_needs_texture_coordinates():
    with pytest.raises(InputError, match="no texture coordinates"):
        read_model(trimesh.creation.box(), np.full((2, 2), 255, np.uint8))


@pytest.mark.parametrize(
    ("name", "triangles", "extents"),
    [
        ("AlphaBlendModeTest.glb", 61, (8.6, 1.3, 2.4)),
        ("grass.glb", 6, (1.96, 1.77, 2.0)),
        ("flower_white.glb", 788, (1.44, 1.74, 1.77)),
        ("RockA.glb", 248, (5.19, 7.13, 7.41)),
        ("grass_quad_x3.obj", 6, (0.87, 1.0, 1.0)),
    ],
)
def test_real_models_keep_their_triangles_and_size(data, name, triangles, extents):
    parts = read_model(data / "cutouts" / name).parts
    assert sum(len(part.faces) for part in parts) == triangles
    np.testing.assert_allclose(np.ptp(np.concatenate([p.positions for p in parts]), 0), extents, atol=0.01)


def test_the_real_alpha_panels_cut_at_their_own_cutoffs(data, caplog):
    parts = read_model(data / "cutouts/AlphaBlendModeTest.glb").parts
    assert sorted(part.cutoff for part in parts) == [0, 0, 0.25, 0.5, 0.5, 0.75]
    assert "BLEND" in caplog.text


def test_the_real_draco_rock_fills_the_box_that_its_header_gives(data):
    pytest.importorskip("DracoPy")
    file = GltfFile(data / "cutouts/rock1.glb")
    file.unpack(primitive := file.header["meshes"][0]["primitives"][0])
    index = primitive["attributes"]["POSITION"]
    points, stated = file.accessor(index), file.header["accessors"][index]
    assert [*points.min(0), *points.max(0)] == pytest.approx(
        stated["min"] + stated["max"], abs=float(np.ptp(points)) / 100
    )
    assert len(read_model(data / "cutouts/rock1.glb").parts[0].faces) > 10


@pytest.mark.parametrize("library", ["DracoPy", "meshopt"])
def test_a_compressed_gltf_reads_as_the_plain_one_or_names_the_extra(tmp_path, library, monkeypatch):
    codec, path = pytest.importorskip(library), write_gltf(tmp_path)
    (plain,) = read_model(path).parts
    with editing(path) as document:
        if library == "DracoPy":
            content = codec.encode(
                POSITIONS, np.array([[0, 1, 2]]), 16, preserve_order=True, generic_attributes={7: UVS}
            )
            ids = {"POSITION": codec.decode(content).get_attribute_by_type(0)["unique_id"], "TEXCOORD_0": 7}
            name, holder = "KHR_draco_mesh_compression", document["meshes"][0]["primitives"][0]
            packed = {"bufferView": 2, "attributes": ids}
            document["bufferViews"].append({"buffer": 2, "byteLength": len(content)})
            for accessor in document["accessors"]:
                del accessor["bufferView"]
        else:
            content = codec.encode_gltf_buffer(POSITIONS, "ATTRIBUTES")
            name, holder = "EXT_meshopt_compression", document["bufferViews"][0]
            packed = {
                "buffer": 2,
                "byteLength": len(content),
                "byteStride": 12,
                "count": 3,
                "mode": "ATTRIBUTES",
            }
            del document["buffers"][0]["uri"]
        holder["extensions"], document["extensionsRequired"] = {name: packed}, [name]
        document["buffers"].append({"uri": data_uri(content), "byteLength": len(content)})
    (part,) = read_model(path).parts
    assert part.positions[part.faces] == pytest.approx(plain.positions[plain.faces], abs=1e-3)
    assert np.array_equal(part.uvs[part.faces], plain.uvs[plain.faces])
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"sign.gltf.*wgterrain\[gltf\]"):
        read_model(path)


def test_strips_and_fans_are_triangles_that_face_one_way(tmp_path):
    path = write_gltf(tmp_path)
    document = json.loads(path.read_text())
    square = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [1, 2, 0]], np.float32)
    document["buffers"][0] = {"uri": data_uri(square.tobytes()), "byteLength": square.nbytes}
    document["bufferViews"][0]["byteLength"] = square.nbytes
    document["accessors"][0]["count"] = 4
    primitives = document["meshes"][0]["primitives"] = [{"attributes": {"POSITION": 0}, "mode": 5}]
    path.write_text(json.dumps(document))
    assert np.allclose(face_normals(only_part(path)), [[0, -1, 0]] * 2) and len(only_part(path).faces) == 2
    primitives[0]["mode"] = 6
    document["buffers"][0]["uri"] = data_uri(square[[0, 1, 3, 2]].tobytes())
    path.write_text(json.dumps(document))
    assert np.allclose(face_normals(only_part(path)), [[0, -1, 0]] * 2) and len(only_part(path).faces) == 2


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_normalised_integers_are_shares_of_their_largest_value(tmp_path, dtype):
    limits = np.iinfo(dtype)
    stored = np.array([[limits.min, 0, 0], [limits.max, 0, 0], [0, 100, 0]], dtype)
    path = write_gltf(tmp_path, attributes={"POSITION": stored, "TEXCOORD_0": stored[:, :2]})
    with editing(path) as document:
        document["extensionsRequired"] = ["KHR_mesh_quantization"]
        for accessor in document["accessors"]:
            accessor["normalized"] = True
    wanted = [[-1 if limits.min else 0, 0], [1, 0], [0, 100 / limits.max]]
    part = only_part(path)
    np.testing.assert_allclose([part.uvs, part.positions[:, ::2]], [wanted] * 2, atol=1e-7)


def test_interleaved_and_sparse_accessors_and_morphs_give_their_values(tmp_path):
    with editing(path := write_gltf(tmp_path)) as document:
        vertices = np.hstack([UVS, POSITIONS, POSITIONS]).tobytes()[:-12]  # the last stride is not whole
        view = add_view(document, bytes(4) + vertices, byteStride=32, byteOffset=4, byteLength=len(vertices))
        sparse = {
            "count": 1,
            "indices": {"bufferView": add_view(document, bytes([2])), "componentType": 5121},
            "values": {"bufferView": add_view(document, np.float32([0, 6, 0]).tobytes())},
        }
        document["accessors"][0] |= {"bufferView": view, "byteOffset": 8, "sparse": sparse}
        document["accessors"][1]["bufferView"] = view
    np.testing.assert_array_equal(only_part(path).positions, [[0, 0, 0], [1, 0, 0], [0, 0, 6]])
    np.testing.assert_array_equal(only_part(path).uvs, UVS)
    with editing(path) as document:
        document["accessors"].append({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse})
        document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 2}]
        document["meshes"][0]["weights"] = [0.5]
    np.testing.assert_array_equal(only_part(path).positions, [[0, 0, 0], [1, 0, 0], [0, 0, 9]])
    with editing(path) as document:
        document["accessors"][0]["count"] = 4
    with pytest.raises(InputError, match=r"sign\.gltf: is damaged"):
        read_model(path)


def test_each_axis_wraps_as_the_file_says_and_nearest_texels_stay_square(tmp_path):
    assert only_part(write_gltf(tmp_path)).wrap == ("repeat", "repeat")
    sampler = {"wrapT": 33648, "magFilter": 9728}
    part = only_part(write_gltf(tmp_path, textures=[{"source": 0, "sampler": 0}], samplers=[sampler]))
    assert part.wrap == ("repeat", "mirror-repeat")
    assert np.array_equal(part.texture[..., :3], PICTURE[..., :3].repeat(16, 0).repeat(16, 1))
    Image.fromarray(PICTURE).save(tmp_path / "a.png")
    assert only_part(write_obj(tmp_path, "map_Kd -clamp on a.png")).wrap == ("clamp-to-edge",) * 2


def test_a_written_model_reads_back_exactly(tmp_path):
    sampled = {"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 33071}]}
    sphere = trimesh.creation.icosphere(1)
    sphere.visual.vertex_colors = np.random.default_rng(0).integers(
        0, 256, (len(sphere.vertices), 3), np.uint8
    )
    for source in write_gltf(tmp_path, {"alphaMode": "MASK", "alphaCutoff": 0.3}, **sampled), sphere:
        (tmp_path / "copy.glb").write_bytes(as_glb(read_model(source)))
        np.testing.assert_equal(vars(only_part(tmp_path / "copy.glb")), vars(only_part(source)))
