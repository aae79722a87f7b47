import dataclasses
import os
import pickle
import re

import numpy as np
import pytest
import rasterio
import trimesh
from PIL import Image

import wgterrain as wt
from wgterrain.errors import InputError
from wgterrain.formats.meshes.reading import read_model
from wgterrain.render.frame import Stats
from wgterrain.scene.camera import Camera
from wgterrain.scene.cutouts import Prop, Vegetation
from wgterrain.scene.material import Layer, Material
from wgterrain.scene.scene import Scene, Sun, Water, fingerprint_of, parts_of, path_of
from wgterrain.scene.terrain import Terrain

HEIGHTS = np.arange(20, dtype=np.float32).reshape(4, 5)
PIXELS = np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8)
CLEAN = """format = 1
[terrain]
heights = "지형 자료/terrain.npy"
cell_size = 2.5
[material]
kind = "splat"
weights = ["textures/alpha.png"]
[[material.layers]]
name = "grass"
albedo = "textures/new.png"
height_map = "albedo"
[sun]
azimuth = 90
[water]
level = 3
[[vegetation]]
texture = "builtin:grass"
layer = "grass"
[[props]]
mesh = "builtin:rock"
position = [1, 2]
[camera]
eye = [1, 2, 30]
target = [4, 5, 6]
"""


@pytest.fixture
def opened(tmp_path):
    for folder in "지형 자료", "textures":
        (tmp_path / folder).mkdir()
    np.save(tmp_path / "지형 자료/terrain.npy", HEIGHTS)
    for name in "alpha", "new":
        Image.fromarray(PIXELS).save(tmp_path / f"textures/{name}.png")

    def opened(text=CLEAN, **keys):
        (tmp_path / "scene.TOML").write_bytes(text.encode())
        return Scene.open(tmp_path / "scene.TOML", **keys)

    return opened


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


VARIANTS = {
    "clean": CLEAN,
    "bom-crlf": "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
    "backslashes": CLEAN.replace("/", "\\"),
    "backslashes-that-look-like-escapes": CLEAN.replace("/t", "\\t").replace("/n", "\\n"),
    "doubled-backslashes": CLEAN.replace("/", "\\\\"),
    "case": CLEAN.replace("[sun]", "[Sun]").replace("kind", "KIND").replace("splat", "Splat"),
    "case-of-files": CLEAN.replace("textures/new.png", "Textures/NEW.PNG"),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_a_file_as_windows_saves_it_gives_every_table(opened, tmp_path, text):
    scene = opened(text)
    assert np.array_equal(scene.terrain.heights, HEIGHTS) and scene.terrain.cell_size == (2.5, 2.5)
    layer = Layer("grass", tmp_path / "textures/new.png", height_map="albedo")
    assert scene.material == Material("splat", [layer], str(tmp_path / "textures/alpha.png"))
    assert (scene.sun, scene.water) == (Sun(90, 30, True), Water(3))
    assert scene.vegetation == (Vegetation("builtin:grass", layer="grass"),)
    assert scene.props == (Prop("builtin:rock", (1, 2)),)
    assert scene.camera == Camera((1, 2, 30), (4, 5, 6))


def test_keys_override_the_files(opened):
    assert opened(cell_size=7).terrain.cell_size == (7, 7)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2\nfuture = 1", "format 2.*upgrade"),
        ("cell_size", "cellsize", "'cellsize'; did you mean 'cell_size'"),
        ("[sun]", "[snu]", "did you mean 'sun'"),
        ("albedo =", "albdo =", "layers number 1.*did you mean 'albedo'"),
        ("[terrain]", "", r"move it under \[terrain\]"),
        ("heights", "# heights", "heights is missing"),
        ("level = 3", "", "level is missing"),
        ("new.png", "absent.png", r"absent\.png: no such file"),
        ("2.5", "2,5", "line 4.*decimal point"),
        ("= 90", '= "90"', "azimuth.*without quotes"),
        ("= 90", "= nan", "azimuth"),
        ("azimuth = 90", "elevation = 91", "elevation.*-90 to 90"),
        ('kind = "splat"', "", 'set kind = "splat"'),
        ("builtin:rock", "builtin:rocks", "did you mean 'builtin:rock'"),
        ("[1, 2]", "[1]", r"props number 1: position.*\[x, y\]"),
        ("[4, 5, 6]", "[1, 2, 30]", "eye is on its target"),
        ("[sun]", "[[sun]]", "single brackets"),
    ],
)
def test_a_mistake_is_named_with_the_file_and_the_remedy(opened, old, new, cause):
    with pytest.raises(InputError, match=rf"scene\.TOML: .*{cause}"):
        opened(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Layer("rock"),
        lambda: Layer(color="#12345"),
        lambda: Layer(color=(1.0, 0.0, 0.0)),
        lambda: Layer(albedo="a.png", color="red"),
        lambda: Layer(color="red", repeat=0),
        lambda: Layer(color="red", slope=(40, 30)),
        lambda: Layer(albedo=np.zeros(3)),
        lambda: Material(layers=[Layer(color="red")] * 17),
        lambda: Material("splat"),
        lambda: Material("tiles", map="a.csv"),
        lambda: Vegetation(),
        lambda: Vegetation("a.png", per_m2=-1),
        lambda: Prop(3, (0, 0)),
        lambda: Scene(HEIGHTS),
        lambda: Scene(Terrain(HEIGHTS), water=3),
    ],
)
def test_python_objects_are_checked_as_they_are_made(make):
    with pytest.raises(InputError):
        make()


@pytest.mark.parametrize("name", ['a "b" = [c]\n#', "뒤\\t", "albedo", "builtin:rock"])
def test_a_saved_scene_opens_as_the_same_scene_whatever_its_names_contain(opened, tmp_path, name):
    scene = opened(exaggeration=2)
    image = tmp_path / (re.sub(r'["\n\\:]', "_", name) if os.name == "nt" else name)  # which Windows forbids
    Image.fromarray(PIXELS).save(image, "PNG")
    layer = Layer(name, image, height_map=image, elevation=(0, np.inf))
    scene.material = Material(layers=[layer])
    for path in tmp_path / "copy.toml", tmp_path / "textures/copy.toml":
        scene.save(path)
        again = Scene.open(path)
        assert parts_of(again) == parts_of(scene) and fingerprint_of(again) == fingerprint_of(scene)


def test_data_in_memory_is_saved_beside_the_scene_once_and_moves_with_it(tmp_path):
    terrain = Terrain(HEIGHTS, (2, 3), opacity=PIXELS[..., 0], curvature=True)
    scene = Scene(terrain, Material("splat", [Layer(albedo=PIXELS)], PIXELS / 255))
    box = trimesh.creation.box((1, 2, 3))
    box.visual.face_colors = PIXELS.reshape(-1, 4)[:12] | np.uint8([0, 0, 0, 255])
    card = trimesh.Trimesh(np.eye(3), [[0, 1, 2]])
    card.visual = trimesh.visual.TextureVisuals([[0, 0], [1, 0], [0, 0.5]], image=Image.fromarray(PIXELS))
    scene.props = [Prop(box, (1, 1)), Prop(card, (1, 1))]
    (tmp_path / "a").mkdir()
    scene.save(tmp_path / "a/scene.toml")
    first = files_in(tmp_path)
    scene.save(tmp_path / "a/scene.toml")
    assert files_in(tmp_path) == first
    again = Scene.open((tmp_path / "a").rename(tmp_path / "b") / "scene.toml")
    assert np.array_equal(again.terrain.heights, HEIGHTS) and again.terrain.cell_size == (2, 3)
    assert np.array_equal(again.terrain.opacity, terrain.opacity) and again.terrain.curvature
    assert np.array_equal(Image.open(again.material.layers[0].albedo), PIXELS)
    assert np.array_equal(np.load(again.material.weights[0]), PIXELS / 255)
    for props in zip(scene.props, again.props, strict=True):
        (before,), (after,) = (read_model(prop.mesh).parts for prop in props)
        for name in "positions", "normals", "uvs", "colors":
            assert np.allclose(getattr(before, name), getattr(after, name), atol=0.002), name
        assert np.array_equal(before.texture, after.texture) and before.cutoff == after.cutoff


def test_saving_edits_keeps_the_source_the_georeference_and_the_rules_relief(tmp_path):
    placed = rasterio.transform.from_origin(10, 50, 0.001, 0.001)
    with rasterio.open(tmp_path / "dem.tif", "w", "GTiff", 5, 4, 1, "EPSG:4326", placed, "float32") as file:
        file.write(HEIGHTS, 1)
    before = files_in(tmp_path)
    scene = Scene.open(tmp_path / "dem.tif", units="feet")
    scene.terrain.edit(1, 1, [[500]])
    scene.save(tmp_path / "dem.toml")
    again = Scene.open(tmp_path / "dem.toml")
    assert before.items() <= files_in(tmp_path).items()
    assert np.array_equal(again.terrain.heights, scene.terrain.heights)
    assert again.terrain.cell_size == scene.terrain.cell_size
    assert again.terrain.to_lonlat(30, 40) == pytest.approx(scene.terrain.to_lonlat(30, 40), abs=1e-9)
    assert again.material.relief == pytest.approx((0, 19 * 0.3048))


@pytest.mark.parametrize("placed", [False, True])
def test_saved_heights_that_look_like_nodata_stay_heights(placed, tmp_path):
    terrain = Terrain(HEIGHTS)
    if placed:
        terrain.save(tmp_path / "dem.tif")
        terrain = Terrain.open(tmp_path / "dem.tif")
    terrain.edit(0, 0, [[-9999, -32768, 32767, np.nan]])
    Scene(terrain).save(tmp_path / "a.toml")
    np.testing.assert_array_equal(Scene.open(tmp_path / "a.toml").terrain.heights, terrain.heights)


def test_a_tilde_is_the_home_folder_or_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    Terrain(HEIGHTS).save("~/a.npy")
    (tmp_path / "~draft.toml").write_text('[terrain]\nheights = "~/a.npy"')
    assert np.array_equal(Scene.open("~draft.toml").terrain.heights, HEIGHTS)
    for name in "~draft.tif", "", "a\0.tif":
        with pytest.raises(InputError):
            Scene.open(name)


def test_old_line_ends_are_read_and_an_invisible_space_is_named(opened):
    assert parts_of(opened(CLEAN.replace("\n", "\r"))) == parts_of(opened())
    with pytest.raises(InputError, match="non-breaking"):
        opened(CLEAN.replace("= 90", "=\xa090"))


def test_rows_of_files_with_a_missing_one_are_saved_as_rows(opened, tmp_path):
    scene = opened('[terrain]\nheights = [["지형 자료/terrain.npy", ""]]')
    scene.save(tmp_path / "textures/rows.toml")
    again = Scene.open(tmp_path / "textures/rows.toml").terrain
    assert again.shape[1] > 5 and np.array_equal(again.heights, scene.terrain.heights, equal_nan=True)
    assert not list(tmp_path.glob("textures/*.npy"))


def test_a_failed_save_changes_nothing(opened, tmp_path):
    scene = opened()
    scene.material = Material(layers=[Layer("\ud800", PIXELS)])
    before = files_in(tmp_path)
    for path in path_of(scene), tmp_path / "지형 자료/terrain.npy", tmp_path / "absent/scene.toml":
        with pytest.raises(InputError):
            scene.save(path)
    assert files_in(tmp_path) == before


def test_the_fingerprint_survives_pickling_and_follows_every_change(opened, tmp_path):
    scene = opened()
    (tmp_path / "a.obj").write_text("mtllib a.mtl\n")
    (tmp_path / "a.mtl").write_text("map_Kd -s 1 1 1 textures/alpha.png\n")
    scene.props = [Prop(trimesh.creation.box(), (1, 1)), Prop(tmp_path / "a.obj", (1, 1))]
    seen = [fingerprint_of(scene)]
    assert fingerprint_of(pickle.loads(pickle.dumps(scene))) == seen[0]
    for change in [
        lambda: setattr(scene, "sun", dataclasses.replace(scene.sun, shadows=False)),
        lambda: Image.fromarray(~PIXELS).save(tmp_path / "textures/new.png"),
        lambda: setattr(scene, "material", Material("drape", image=PIXELS)),
        lambda: setattr(scene, "material", Material("drape", image=~PIXELS)),
        lambda: Image.fromarray(~PIXELS).save(tmp_path / "textures/alpha.png"),
        lambda: scene.props[0].mesh.apply_scale(2),
        lambda: scene.terrain.edit(0, 0, [[1]]),
    ]:
        change()
        assert fingerprint_of(scene) not in seen
        seen.append(fingerprint_of(scene))


def test_assigning_what_would_do_nothing_raises_on_every_public_class():
    terrain = Terrain(HEIGHTS)
    scene = Scene(terrain, Material(layers=[Layer(color="red")]))
    frozen = [Camera((0, 0, 1), (1, 1, 0)), scene.material, scene.material.layers[0], scene.sun, Water(1)]
    frozen += [scene.sky, Vegetation("builtin:grass"), Prop("builtin:rock", (1, 1))]
    frozen += [wt.Frame(PIXELS, Stats(0, 0, 0, 2, 1)), Stats(0, 0, 0, 2, 1)]
    frozen += [wt.Overlay("route.gpx"), wt.Contours(), wt.Figure()]
    things = [*frozen, terrain, scene, *(kind.__new__(kind) for kind in (wt.Renderer, wt.Viewer))]
    classes = {kind for name in wt.__all__ if isinstance(kind := getattr(wt, name), type)}
    assert classes - set(map(type, things)) == {wt.InputError, wt.DeviceError}
    attempts = [(thing, name) for thing in things for name in ("colour", "pixel_error", "cell_size")]
    attempts += [(thing, field.name) for thing in frozen for field in dataclasses.fields(thing)]
    for thing, name in attempts:
        with pytest.raises(AttributeError):
            setattr(thing, name, 1)
