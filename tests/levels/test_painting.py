"""Painting layers, plants, holes and tiles, and tilting props."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from drawing import BACKENDS, GREY, assert_same_frame, draw, hills, parts_of
from trimesh.transformations import rotation_matrix

import wgterrain as wt
from wgterrain.formats.images.srgb import to_linear

LAYERS = [wt.Layer("red", color="#f00"), wt.Layer("green", color="#0f0", slope=(80, 90))]
LAYERS += [wt.Layer("blue", color="#00f", slope=(85, 90))]
ABOVE, SIZE = wt.Camera((48, 32, 400), (48, 32, 0), 9), (96, 64)


def flat(material=GREY, **parts):
    return wt.Scene(wt.Terrain(np.zeros((65, 97))), material, camera=ABOVE, **parts)


def at(frame, row, col):
    """The pixel nearest a sample."""
    away = np.nan_to_num(np.linalg.norm(frame.position[..., :2] - (col, 64 - row), axis=2), nan=1e9)
    return np.unravel_index(away.argmin(), away.shape)


@pytest.mark.parametrize(("kind", "tier"), [("rules", None), ("splat", 2)])
def test_paint_lies_over_the_rest_with_its_opacity_and_can_be_wiped_off(kind, tier):
    keys = {"weights": np.array([[[255, 0, 0]]], np.uint8)} if kind == "splat" else {}
    scene = flat(wt.Material(kind, LAYERS, **keys))
    scene.paint("green", 5, 10, np.full((20, 70), 0.8))
    scene.paint("blue", 5, 40, np.full((20, 50), 0.25))
    scene.paint(None, 5, 60, np.ones((20, 10)))
    frame = draw(scene, size=SIZE, tier=tier)
    wanted = {20: (0.2, 0.8, 0), 50: (0.15, 0.6, 0.25), 65: (1, 0, 0), 85: (0.75, 0, 0.25)}
    for col, shares in wanted.items():
        assert to_linear(frame.color[at(frame, 15, col)]) == pytest.approx(shares, abs=0.015)
        assert frame.legend[frame.label[at(frame, 15, col)]] == LAYERS[np.argmax(shares)].name
    assert tuple(frame.color[at(frame, 50, 50)]) == (255, 0, 0)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.first_cases(1)
def test_strokes_give_a_fresh_renderer_s_frame_and_so_does_the_saved_scene(backend, tmp_path):
    woods = wt.Vegetation(mesh="builtin:bush", density=np.zeros((2, 2)), layer="grass", per_m2=0.02, height=4)
    scene = wt.Scene(wt.Terrain(hills((70, 140), 1, 6)), vegetation=[woods])
    if backend != BACKENDS[0]:  # the built-in ground takes long to compile
        layers = [wt.Layer("grass", color="green"), wt.Layer("snow", color="white", slope=(80, 90))]
        scene.material = wt.Material(layers=layers)
    scene.props = [wt.Prop("builtin:rock", (x, 30), scale=4) for x in (20, 40, 60)]
    with wt.Renderer(scene, SIZE, backend=backend) as renderer:
        for step in range(2):
            renderer.render()
            parts = parts_of(renderer)
            scene.paint(["snow", "grass"][step], 10 + step, 50 + 10 * step, np.full((57, 30), 0.9))
            scene.plant("bush", 40 * step, 50, np.ones((30, 90 - 50 * step)))
            scene.terrain.cut(5, 5 + 9 * step, np.ones((9, 7)))
            scene.props = [*scene.props[:2], replace(scene.props[2], position=(90, 9 + step), align=True)]
        frame = renderer.render(gbuffer=True)
        assert parts_of(renderer).cutouts is parts.cutouts and parts_of(renderer).material is parts.material
    assert {"snow", "bush"} <= {frame.legend[label] for label in np.unique(frame.label)}
    scene.save(tmp_path / "level.toml")
    assert_same_frame(frame, draw(wt.Scene.open(tmp_path / "level.toml"), size=SIZE, backend=backend))


def test_plants_grow_where_they_are_painted_and_not_where_they_are_erased():
    scene = flat(vegetation=[wt.Vegetation(mesh="builtin:bush", per_m2=0.2, height=1, distance=900)])
    scene.plant(0, 0, 0, np.ones((65, 97)), density=0)
    scene.plant("bush", 10, 60, np.ones((15, 25)))
    frame = draw(scene, size=SIZE)
    x, y, _ = frame.position[frame.label == frame.label.max()].T
    assert len(x) > 20 and x.min() > 57 and x.max() < 87 and y.min() > 37 and y.max() < 57


def test_a_cut_opens_just_its_cells_even_in_a_coarser_or_finer_map_and_closes_again():
    for opacity in None, np.ones((2, 2)), np.ones((24, 36)):
        terrain = wt.Terrain(np.zeros((9, 13)), opacity=opacity)
        terrain.cut(1, 2, [[True, False], [True, True]])
        rows, cols = np.indices((8, 12))
        assert np.argwhere(np.isnan(terrain.height_at(cols + 0.5, 7.5 - rows))).tolist() == [
            [1, 2],
            [2, 2],
            [2, 3],
        ]
        terrain.cut(0, 0, np.ones((8, 12)), close=True)
        assert terrain.opacity.min() == 255


def test_set_tiles_shows_at_once_and_nearest_keeps_texels_whole():
    atlas = np.random.default_rng(0).integers(0, 256, (2, 4, 3), np.uint8)
    scene = flat(wt.Material("tiles", atlas=atlas, grid=(1, 2), map=np.zeros((2, 3), int), filter="nearest"))
    with wt.Renderer(scene, SIZE) as renderer:
        for block in [[1]], [[1, -1]]:
            renderer.render()
            scene.set_tiles(1, 0, block)
        frame = renderer.render(gbuffer=True)
    assert [frame.label[at(frame, 50, 16)], frame.label[at(frame, 10, 16)], frame.label[50, 48]] == [2, 1, 0]
    assert {*map(tuple, frame.color[frame.label > 0])} == {*map(tuple, atlas.reshape(-1, 3))}
    assert_same_frame(frame, draw(scene, size=SIZE))
    scene.material = wt.Material("drape", image=atlas, filter="nearest")
    assert {*map(tuple, draw(scene, size=SIZE).color[2:-2, 2:-2].reshape(-1, 3))} == {
        *map(tuple, atlas.reshape(-1, 3))
    }


def test_tiles_that_are_smaller_than_a_pixel_are_lit_as_their_mean_and_keep_their_own_color():
    atlas, numbers = (
        np.array([[[0] * 3, [255] * 3]], np.uint8),
        np.random.default_rng(0).integers(0, 2, (512, 768)),
    )
    frame = draw(flat(wt.Material("tiles", atlas=atlas, grid=(1, 2), map=numbers)), size=SIZE)
    even = draw(flat(wt.Material("tiles", atlas=atlas * 0 + 188, grid=(1, 2), map=numbers)), size=SIZE)
    assert np.abs(frame.scene.astype(int) - even.scene).mean() < 4
    assert set(np.unique(frame.color)) == {0, 255}


@pytest.mark.parametrize("align", [False, True])
def test_a_prop_pitches_rolls_and_stands_on_the_slope(align):
    rows, cols = np.indices((65, 97))
    scene = wt.Scene(wt.Terrain(0.3 * cols + 0.2 * rows), GREY, camera=ABOVE)
    slab = trimesh.creation.box(bounds=[(-9, -9, 8), (9, 9, 9)])
    scene.props = [wt.Prop(slab, (48, 32), 70, pitch=20 * (not align), roll=30 * (not align), align=align)]
    turns = [rotation_matrix(np.radians(a), np.eye(3)[axis]) for a, axis in ((-70, 2), (20, 0), (30, 1))]
    up = scene.terrain.normal_at(48, 32) if align else np.linalg.multi_dot(turns)[:3, 2]
    frame = draw(scene, size=SIZE)
    top = (frame.label == frame.label.max()) & (frame.normal @ up > 0.999)
    assert top.sum() > 200
    assert (frame.position[top] - (48, 32, scene.terrain.height_at(48, 32))) @ up == pytest.approx(
        9, abs=0.02
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda it: it.paint("rok", 0, 0, [[1]]), "did you mean 'rock'"),
        (lambda it: it.paint("rock", 0, 0, [[255]]), "outside 0 to 1"),
        (lambda it: it.paint("rock", 0, 0, [[np.nan]]), "outside 0 to 1"),
        (lambda it: it.paint("rock", 64, 0, [[1], [1]]), "reaches outside"),
        (lambda it: it.plant("fir", 0, 0, [[1]]), "no vegetation"),
        (lambda it: it.set_tiles(0, 0, [[1]]), "a tile map"),
        (lambda it: it.terrain.erode(-1), "erode amount"),
        (lambda it: it.terrain.ramp((-5, 0), (9, 9), 3), "off the ground"),
        (lambda it: it.terrain.generate((9000, 9000)), "generate shape"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, cause):
    scene = flat(wt.Material())
    with pytest.raises(wt.InputError, match=cause):
        call(scene)
    assert scene.material == wt.Material() and not scene.terrain.heights.any()


@pytest.mark.parametrize("tier", ["full", 4])
def test_an_extra_layer_has_its_own_color_where_painted_and_leaves_the_biome_s_ground(tier, tmp_path):
    scene = wt.Scene(wt.Terrain(np.zeros((65, 97))), wt.Material(biome="desert"), camera=ABOVE)
    before = draw(scene, size=SIZE)
    road = wt.Layer(albedo=np.full((2, 2, 3), (200, 30, 90), np.uint8))
    scene.material = wt.Material(biome="desert", extra_layers=[road])
    scene.paint("layer 6", 0, 0, np.ones((65, 49)))
    scene.save(tmp_path / "road.toml")
    frame = draw(wt.Scene.open(tmp_path / "road.toml"), size=SIZE, tier=tier)
    west, east = frame.position[..., 0] < 44, frame.position[..., 0] > 53
    assert frame.legend[6] == "layer 6" and (frame.label[west] == 6).all()
    assert np.abs(frame.color[west] - np.array((200, 30, 90))).max() <= 2
    assert (frame.label[east] == before.label[east]).all()
    assert frame.color[east].mean(0) == pytest.approx(before.color[east].mean(0), rel=0.1)
