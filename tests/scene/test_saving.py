"""Whatever can be built and saved opens again as the same picture, legend and heights."""

import os
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from drawing import GREY, assert_same_frame, hills
from height_files import upright, write_grid
from PIL import Image
from platforms import posix_only
from rasterio import Affine

import wgterrain as wt
from wgterrain.scene.material import layer_names
from wgterrain.scene.scene import parts_of

SEEDS = int(os.environ.get("WGTERRAIN_TEST_SEEDS", "6"))
NAMES = [None] * 6 + ["", "prop", "vegetation", "prop 2", "layer 1", "water", 'a "b"\\t\t\r\n#\xa0뒤']
PLACES = [
    {"cell_size": 2},
    {"cell_size": (0.7, 3)},
    {"transform": Affine(2, 0, 100, 0, 3, -50)},
    {"transform": upright(7.1, 46.2, 1e-5), "crs": "EPSG:4326"},
]


class Builder:
    """Makes one seed's scene, with each piece of data either in memory or in a file."""

    def __init__(self, seed, folder):
        self.rng, self.folder = np.random.default_rng(seed), folder
        self.kind = ["rules", "splat", "tiles", "drape"][seed % 4]

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def file(self, suffix):
        folder = self.folder / f"{len(list(self.folder.iterdir()))}"
        folder.mkdir()
        return folder / (self.pick("prop", "vegetation", "a b") + suffix)

    def image(self, *channels, shape=(6, 4)):
        pixels = self.rng.integers(0, 256, (*shape, self.pick(*channels)), np.uint8)
        pixels[0, 0] = 255
        if self.pick(True, False, False):
            pixels[..., -1] = 255
        plain = pixels[..., 0] if pixels.shape[2] == 1 else pixels
        if self.pick(True, False, False, False):
            Image.fromarray(plain).save(path := self.file(".png"))
            return path
        deep = (pixels * np.uint16(257)).astype(">u2")
        return self.pick(pixels, plain, plain[::-1], np.asfortranarray(plain), deep, plain / 255, plain > 60)

    def maybe(self, value):
        return self.pick(None, value)

    def terrain(self):
        shape = self.pick((9, 12), (12, 9), (2, 3), (11, 3))
        heights = hills(shape, self.rng.integers(99), self.pick(1, 9)) + self.pick(0, 0, 2500, -12_000)
        heights[0, 0] = self.pick(heights[0, 0], np.nan)
        keys = {"exaggeration": self.pick(1, 1.7), "curvature": self.pick(True, False)}
        keys["opacity"] = self.pick(None, self.rng.random((3, 5)) > 0.2)
        form = self.pick("array", "npy", "png", "rows", "utm", "degrees", "folder")
        if form == "array":
            return wt.Terrain(heights, **self.pick(*PLACES), **keys)
        if keys["opacity"] is not None and self.pick(True, False):
            Image.fromarray(keys["opacity"]).save(mask := self.file(".png"))
            keys["opacity"] = mask
        if form == "png":
            Image.fromarray(hills(shape, 1, 255).astype(np.uint8)).save(path := self.file(".png"))
            keys |= {"height_range": np.array([-2, 7]), "smooth": self.pick(True, False), "cell_size": 2}
        elif form in ("npy", "rows"):
            np.save(path := self.file(".npy"), heights)
            keys |= {"cell_size": (2, 1.5), "first_row": self.maybe("south"), "nodata": np.nan}
        else:
            place = upright(7.1, 46.2, 1e-5) if form == "degrees" else upright(cell=2)
            path = write_grid(self.file(".tif"), heights, place, 4326 if form == "degrees" else 32610)
            keys |= {"units": self.maybe("feet"), "voids": self.maybe("fill"), "nodata": np.nan}
            keys["cell_size"] = self.pick(None, None, 3)
        terrain = wt.Terrain.open({"rows": [[path, None]], "folder": path.parent}.get(form, path), **keys)
        self.source = path
        if isinstance(keys["opacity"], os.PathLike) and self.pick(True, False):
            Image.new("L", (2, 2), 255).save(keys["opacity"])
        match self.pick("kept", "kept", "saved over", "replaced", "removed"):
            case "saved over" if form != "png":
                terrain.save(path)
            case "replaced":
                path.write_bytes(b"something else")
            case "removed":
                path.unlink()
        return terrain

    def layer(self):
        albedo = self.pick(None, self.image(1, 2, 3, 4), self.image(4))
        return wt.Layer(
            self.pick(*NAMES),
            albedo,
            color=(9, 200, 30) if albedo is None else None,
            normal=self.maybe(self.image(3, 4)),
            height_map=self.pick(None, albedo, self.image(1, 2, 4)),
            repeat=self.maybe(1.3),
            slope=self.maybe((10, 90)) if self.kind == "rules" else None,
        )

    def material(self):
        if self.kind == "drape":
            return wt.Material("drape", image=self.image(1, 2, 3, 4), detail=self.maybe(self.image(1, 3)))
        if self.kind == "tiles":
            numbers = self.rng.integers(0, 6, (3, 4)).astype(self.pick("u1", "i8", "f4"))
            return wt.Material("tiles", atlas=self.image(3, 4), grid=(3, 2), map=numbers)
        layers = [self.layer() for _ in range(self.pick(2, 3, 4))]
        weights = self.pick([self.image(len(layers))], [self.image(1) for _ in layers])
        keys = {"weights": weights} if self.kind == "splat" else {}
        keys["biome"] = self.pick("auto", "desert")
        if self.pick(True, False):
            keys |= {"cover": self.rng.choice([111, 312], (3, 4)), "cover_legend": self.maybe("corine")}
        return wt.Material(self.kind, layers, blend="height", **keys)

    def mesh(self):
        mesh = trimesh.creation.box(self.pick((1, 2, 3), (2, 1, 1)))
        match self.pick("plain", "faces", "vertices", "texture", "scene", "file"):
            case "faces":
                mesh.visual.face_colors = self.rng.integers(0, 256, (12, 3), np.uint8)
            case "vertices":
                mesh.visual.vertex_colors = self.rng.integers(0, 256, (8, 3), np.uint8)
            case "texture":
                image = Image.fromarray(self.rng.integers(0, 256, (4, 4, self.pick(3, 4)), np.uint8))
                mesh.visual = trimesh.visual.TextureVisuals(self.rng.uniform(-1, 2, (8, 2)), image=image)
            case "scene":
                mesh = trimesh.Scene([mesh, trimesh.creation.cone(1, 3, 5)])
                mesh.apply_translation((0.3, 0.1, 0.7))
            case "file":
                mesh.export(path := self.file(".glb"))
                return path
        return mesh

    def brush(self, scene):
        block = self.rng.random((2, 2))
        if names := layer_names(scene.material):
            scene.paint(self.pick(*names), 0, 1, block)
        elif self.kind == "tiles":
            scene.set_tiles(1, 1, [[2, -1]])
        if scene.vegetation:
            scene.plant(0, 0, 0, block, 0.3)
        scene.props = [replace(prop, pitch=10, roll=-20, align=True) for prop in scene.props]

    def scene(self):
        terrain = self.terrain()
        level = float(np.nanmean(terrain.heights))
        for _ in range(self.pick(0, 0, 1, 2)):
            terrain.edit(self.pick(0, 1), 1, [[level + self.pick(6, -4), self.pick(level, level, np.nan)]])
        terrain.exaggeration *= self.pick(1, 1, 0.5)
        terrain.detail = self.pick(*[0] * 9, 1.5)
        scene = wt.Scene(terrain, self.material(), wt.Sun(self.rng.uniform(0, 360), self.pick(30, 8)))
        scene.water = self.pick(None, None, None, wt.Water(level))
        if scene.water:
            scene.water = wt.Water(level, self.pick(False, True, "backdrop"))
        scene.sky = self.pick(wt.Sky(), wt.Sky(2, 0.3, level, -0.5), wt.Sky(look="map", background=(9, 8, 7)))
        z, meshes = level * terrain.exaggeration, [self.mesh(), self.mesh()]
        for _ in range(self.pick(0, 0, 3)):
            place = (*self.rng.uniform(0, 6, 2), z + 1)
            scene.props += (wt.Prop(self.pick(*meshes), place, 25, name=self.pick(*NAMES)),)
        for _ in range(self.pick(0, 0, 2)):
            look = {"texture": self.image(3, 4), "opacity": self.maybe(self.image(1))}
            look = self.pick(*[look] * 9, {"mesh": meshes[0]})
            keys = {"density": self.maybe(self.image(1)), "name": self.pick(*NAMES)}
            keys |= self.pick({}, {"slope": (0, 40), "elevation": [level - 3, 9e3], "tint": (200, 90, 9)})
            scene.vegetation += (wt.Vegetation(**look, **keys, per_m2=0.3, height=1.5),)
        if self.pick(True, False):
            self.brush(scene)
        camera = wt.Camera((-9, -12, z + 14), (4, 4, z), 40, (0.1, 0, 1))
        scene.camera = self.pick(None, camera, replace(camera, shift=(0.1, 0), pixel_aspect=1.1))
        if self.pick(True, False, False):
            line = {"type": "LineString", "coordinates": self.rng.uniform(0, 6, (3, 2)) * [[0.1], [1], [1]]}
            track = wt.Overlay(line, (1, 2, 3), name=self.pick(*NAMES), crs="world")
            scene.overlays = wt.Overlay(self.image(1, 3, 4), opacity=0.5), track
            scene.contours, scene.figure = wt.Contours(self.maybe(2)), wt.Figure(self.pick(*NAMES))
        return scene


@pytest.fixture(scope="module")
def drawn():
    """One renderer, which compiles each shader once. It takes a scene's parts for its own."""
    shown = wt.Scene(wt.Terrain(np.zeros((2, 2))), GREY)

    def drawn(scene):
        for name, part in (parts_of(scene) | {"terrain": scene.terrain}).items():
            setattr(shown, name, part)
        return renderer.render(gbuffer=True)

    with wt.Renderer(shown, (40, 24)) as renderer:
        yield drawn


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.first_cases(3)
def test_a_saved_scene_opens_as_the_same_picture_legend_and_heights(drawn, tmp_path, monkeypatch, seed):
    if seed % 3 == 2:
        monkeypatch.setattr("wgterrain.formats.heights.opening.MAX_SAMPLES_IN_MEMORY", 0)
    builder = Builder(seed, tmp_path)
    scene = builder.scene()
    path = builder.pick(tmp_path, getattr(builder, "source", tmp_path / "a").parent) / "saved.toml"
    for _ in range(2):  # the second time over the file that it came from, and edited again
        frame = drawn(scene)
        scene.save(path)
        again = wt.Scene.open(path)
        np.testing.assert_array_equal(again.terrain.heights, scene.terrain.heights)
        assert (again.terrain.cell_size, again.terrain.crs) == (scene.terrain.cell_size, scene.terrain.crs)
        reopened = drawn(again)
        assert reopened.legend == frame.legend
        assert_same_frame(reopened, frame)
        scene = again
        scene.terrain.edit(0, 1, [[np.nanmax(scene.terrain.heights) + 3]])


@pytest.mark.parametrize("most", [0, 81], ids=["vast", "large"])
def test_a_cached_terrain_whose_pit_was_filled_opens_with_the_same_walls(drawn, tmp_path, monkeypatch, most):
    monkeypatch.setattr("wgterrain.heightfield.disk_store.MOST_SAMPLES_RESCANNED", most)
    monkeypatch.setattr("wgterrain.formats.heights.opening.MAX_SAMPLES_IN_MEMORY", 0)
    np.save(tmp_path / "pit.npy", heights := hills((9, 9), relief=2))
    scene = wt.Scene(wt.Terrain.open(tmp_path / "pit.npy"), GREY, camera=wt.Camera((4, -15, 3), (4, 4, 0)))
    for height in -5, heights[4, 4]:
        scene.terrain.edit(4, 4, [[height]])
    frame = drawn(scene)
    scene.save(tmp_path / "filled.toml")
    assert_same_frame(drawn(wt.Scene.open(tmp_path / "filled.toml")), frame)


def test_a_scene_that_is_saved_among_its_tiles_leaves_their_folder_as_it_read(tmp_path):
    write_grid(tmp_path / "tile.tif", heights := hills((5, 6)))
    scene = wt.Scene.open(tmp_path)
    scene.terrain.edit(1, 1, [[99]])
    scene.save(tmp_path / "edited.toml")
    assert wt.Scene.open(tmp_path / "edited.toml").terrain.heights[1, 1] == 99
    np.testing.assert_array_equal(wt.Terrain.open(tmp_path).heights, heights.astype(np.float32))


def test_heights_that_could_not_be_opened_again_are_not_saved(tmp_path):
    terrain = wt.Terrain(np.zeros((2, 2)))
    terrain.edit(0, 0, np.full((2, 2), np.nan))
    with pytest.raises(wt.InputError, match="nothing but voids"):
        wt.Scene(terrain).save(tmp_path / "a.toml")
    assert not list(tmp_path.iterdir())


@posix_only("links")
def test_a_scene_is_not_saved_through_a_link_to_its_own_heights(tmp_path):
    np.save(tmp_path / "a.npy", hills((3, 4)))
    (tmp_path / "a.toml").symlink_to("a.npy")
    with pytest.raises(wt.InputError, match="which the scene reads"):
        wt.Scene.open(tmp_path / "a.npy").save(tmp_path / "a.toml")
