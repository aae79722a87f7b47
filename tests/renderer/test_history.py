"""A headless frame is a fresh renderer's, whatever came before."""

import os
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from drawing import BACKENDS, assert_same_frame, draw, driver_of, hills, parts_of, plain_scene, random_camera
from PIL import Image

import wgterrain as wt
from wgterrain.gpu import commands
from wgterrain.gpu.readback import Readback
from wgterrain.render.frame import ARRAYS, arrays_of
from wgterrain.scene.material import layer_names

SIZE = (64, 40)


def render_until(renderer, camera, calls):
    """Ctrl-C comes as that many calls into the package have begun. Returns how many began."""
    begun, tracer = 0, sys.gettrace()

    def trace(frame, *_):
        nonlocal begun
        if frame.f_globals["__name__"].startswith("wgterrain") and not frame.f_code.co_flags & 0x20:
            begun += 1  # but not into generators, which may be resumed by a finaliser
            if begun == calls:
                raise KeyboardInterrupt

    sys.settrace(trace)
    try:
        with suppress(KeyboardInterrupt):
            renderer.render(camera)
    finally:
        sys.settrace(tracer)
    return begun


class Story:
    """A scene, and the things that may happen to it."""

    def __init__(self, folder, seed):
        self.rng, self.folder = np.random.default_rng(seed), folder
        self.repaint(), self.remodel(), self.resow()
        terrain = wt.Terrain(hills((65, 97), seed, 30, 2.2), 3.0)
        self.scene = wt.Scene(terrain, water=wt.Water(12))
        self.cover(), self.plant()

    def repaint(self):
        Image.fromarray(self.rng.integers(0, 256, (8, 8, 3), np.uint8)).save(self.folder / "image.png")

    def remodel(self):
        trimesh.creation.box(self.rng.uniform(5, 30, 3)).export(self.folder / "box.glb")

    def resow(self):
        Image.fromarray(self.rng.integers(0, 256, (4, 4), np.uint8)).save(self.folder / "density.png")

    def cover(self):
        layers = [
            wt.Layer(albedo=self.folder / "image.png", repeat=40),
            wt.Layer(color="tan", slope=(20, 90)),
        ]
        self.scene.material = wt.Material(layers=layers, relief=(0, int(self.rng.integers(20, 40))))

    def grow_wild(self):
        cover = self.rng.choice([10, 30, 50, 80], (5, 7)) if self.rng.random() < 0.5 else None
        self.scene.material = wt.Material(biome=str(self.rng.choice(["auto", "steppe"])), cover=cover)

    def plant(self):
        density, per_m2 = self.folder / "density.png", self.rng.uniform(0.002, 0.02)
        keys = {"density": density, "per_m2": per_m2, "slope": (0, self.rng.uniform(20, 90))}
        self.scene.vegetation = [wt.Vegetation(mesh="builtin:bush", height=6, **keys)]
        self.scene.props = [wt.Prop(self.folder / "box.glb", (*self.rng.uniform(20, 180, 2), 25))]

    def clear(self):
        self.scene.vegetation = self.scene.props = ()

    def edit(self):
        height = self.rng.choice([-10, 5, 70, np.nan])
        self.scene.terrain.edit(*self.rng.integers(0, 50, 2), np.full(self.rng.integers(1, 15, 2), height))

    def brush(self):
        row, col, block = *self.rng.integers(0, 40, 2), self.rng.random((20, 20))
        self.scene.terrain.cut(row, col, block[:5] > 0.5, close=self.rng.random() < 0.3)
        if names := layer_names(self.scene.material):
            self.scene.paint(str(self.rng.choice(names)), row, col, block)
        if self.scene.vegetation:
            self.scene.plant(0, row, col, block, self.rng.random())

    def exaggerate(self):
        self.scene.terrain.exaggeration = self.rng.uniform(0.5, 2)

    def move_sun(self):
        self.scene.sun = wt.Sun(
            self.rng.uniform(0, 360), self.rng.uniform(-2, 50), bool(self.rng.random() < 0.8)
        )

    def change_sky(self):
        look, fog = self.rng.choice(["natural", "natural", "map"]), self.rng.choice([None, None, 15])
        self.scene.sky = wt.Sky(self.rng.uniform(0, 3), self.rng.choice([0, 0.5]), fog, look=str(look))

    def flood(self):
        sea = [False, False, True, "backdrop"][self.rng.integers(4)]
        self.scene.water = wt.Water(self.rng.choice([5, 14.2, 23]), sea) if self.rng.random() < 0.8 else None

    def annotate(self):
        line = {"type": "LineString", "coordinates": self.rng.uniform(0, 190, (4, 2)).tolist()}
        track = wt.Overlay({"type": "Feature", "geometry": line, "properties": {"n": "a"}}, label="n")
        self.scene.overlays = [wt.Overlay(self.folder / "density.png", opacity=0.5), track]
        self.scene.contours, self.scene.figure = wt.Contours(), wt.Figure()

    def advance(self):
        events = "repaint remodel resow cover plant brush brush clear edit edit exaggerate move_sun flood"
        for name in self.rng.choice([*events.split(), "change_sky", "grow_wild"], self.rng.integers(1, 4)):
            getattr(self, name)()
        return random_camera(self.scene.terrain, int(self.rng.integers(1000)), SIZE)


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("WGTERRAIN_TEST_SEEDS", "1"))))
@pytest.mark.first_cases(1)
def test_after_frames_edits_assignments_changed_files_and_ctrl_c(store, seed, tmp_path):
    story = Story(tmp_path, seed + 100 * (store == "paged"))
    with wt.Renderer(story.scene, SIZE) as renderer:
        for turn in range(4):
            if seed % 2 and turn > 1:
                story.annotate()
            renderer.render(story.advance(), gbuffer=story.rng.random() < 0.5, time=story.rng.random())
            if story.rng.random() < 0.4:
                render_until(renderer, story.advance(), story.rng.integers(1, 400))
            camera = story.advance()
            frame, fresh = renderer.render(camera, gbuffer=True), draw(story.scene, camera, SIZE)
            assert_same_frame(frame, fresh)
            assert (frame.stats, frame.legend) == (fresh.stats, fresh.legend)


def test_after_ctrl_c_anywhere_in_a_frame_that_follows_an_edit():
    scene, camera = plain_scene(wt.Terrain(hills((9, 9)))), wt.Camera((4, -9, 40), (4, 4, 10))

    def raise_to(height):
        scene.terrain.edit(3, 3, np.full((3, 3), height))

    with wt.Renderer(scene, (16, 16), antialias=False) as renderer:
        raise_to(35)
        right = renderer.render(camera).scene
        raise_to(35)
        for calls in np.linspace(1, render_until(renderer, camera, None), 25).astype(int):
            raise_to(0)
            renderer.render(camera)
            raise_to(35)
            render_until(renderer, camera, calls)
            np.testing.assert_array_equal(renderer.render(camera).scene, right)


def test_what_was_loaded_outlives_its_file_and_a_damaged_file_is_refused(tmp_path):
    story = Story(tmp_path, 0)
    with wt.Renderer(story.scene, SIZE) as renderer:
        before, image = renderer.render(gbuffer=True), (tmp_path / "image.png").read_bytes()
        (tmp_path / "image.png").write_bytes(image[:40])
        with pytest.raises(wt.InputError, match="image"):
            renderer.render()
        (tmp_path / "image.png").write_bytes(image)
        renderer.render()
        for file in tmp_path.iterdir():
            file.unlink()
        assert_same_frame(renderer.render(gbuffer=True), before)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("pool_mb", [None, 0.5], ids=["whole", "paged"])
@pytest.mark.first_cases(1)
def test_changed_weights_and_densities_give_the_frame_of_the_new_maps(backend, pool_mb):
    rng, terrain = np.random.default_rng(0), wt.Terrain(hills((17, 17), 0, 5), 10)
    layers, camera = [wt.Layer(color="red"), wt.Layer(color="blue")], wt.Camera((60, 20, 60), (80, 90, 0))

    def scene_of(weights, density):
        plants = wt.Vegetation(mesh="builtin:bush", density=density, per_m2=0.01, height=6)
        return wt.Scene(terrain, wt.Material("splat", layers, weights), vegetation=[plants])

    scene = scene_of(rng.integers(1, 256, (333, 301, 2), np.uint8), np.zeros((8, 8), np.uint8))
    with wt.Renderer(scene, SIZE, backend=backend, pool_mb=pool_mb) as renderer:
        before, parts = renderer.render(camera, gbuffer=True), parts_of(renderer)
        assert bool(parts.material.pages) == bool(pool_mb)
        weights, density = parts.material.painted.weights, parts.cutouts.species[0].density.mask
        weights.write(150, 97, np.full((71, 60, 2), (0, 255), np.uint8))
        density.write(2, 3, np.full((3, 4), 255, np.uint8))
        after = renderer.render(camera, gbuffer=True)
    assert (after.label == 2).sum() > (before.label == 2).sum() and after.label.max() > before.label.max()
    assert_same_frame(
        after, draw(scene_of(weights.texels, density.texels), camera, SIZE, backend=backend, pool_mb=pool_mb)
    )


def test_the_passes_in_flight_stay_under_their_limit_whatever_the_edits(store, monkeypatch):
    """Counts wgpu's own passes from one wait to the next. Metal loses the device at about 2,047."""
    monkeypatch.setattr(commands, "MOST_IN_FLIGHT", 40)
    scene = plain_scene(wt.Terrain(hills((129, 129))))
    with wt.Renderer(scene, SIZE) as renderer:
        counts, encoder, wait_for = [0], commands.Commands.encoder, commands.wait_for

        def counted(self):
            found = encoder(self)
            counts[-1] += 1
            return found

        monkeypatch.setattr(commands.Commands, "encoder", counted)
        mapped = Readback.mapped
        monkeypatch.setattr(Readback, "mapped", lambda self: counts.append(0) or mapped(self))
        monkeypatch.setattr(commands, "wait_for", lambda device: (wait_for(device), counts.append(0)))
        for index in range(8):
            scene.terrain.edit(15 * index, 15 * index, [[50.0]])
        driver_of(renderer).update()
    assert sum(counts) > 2 * 40 >= 2 * max(counts)


def test_after_other_lenses_and_arrays_and_an_edit():
    scene, usual = plain_scene(wt.Terrain(hills((17, 17)), 5)), wt.Camera((40, -20, 70), (40, 40, 10))
    cameras = usual, replace(usual, distortion=(-0.2, 0.05, 0, 0))

    def arrays(renderer, camera):
        return arrays_of(renderer.render(camera, gbuffer=ARRAYS, flow_to=usual))

    with wt.Renderer(scene, (32, 16)) as used, wt.Renderer(scene, (32, 16)) as fresh:
        before = arrays(used, cameras[1])
        used.render(wt.Camera.panorama((40, 40, 60)))
        scene.terrain.edit(5, 5, np.full((6, 6), 45))
        expected = [arrays(fresh, camera) for camera in reversed(cameras)]
        np.testing.assert_equal([arrays(used, camera) for camera in cameras][::-1], expected)
    assert (before["scene"] != expected[0]["scene"]).any()
