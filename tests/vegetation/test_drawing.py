import subprocess
import sys

import numpy as np
import pytest
from cutout_samples import RED, disc, panel, pixels_of, post
from drawing import parts_of

import wgterrain as wt
from wgterrain.render import poster
from wgterrain.render.vegetation import plants

ARRAYS = ("scene", "color", "normal", "depth", "shadow", "label")
WALL = [[-2, 0, 0], [2, 0, 0], [2, 0, 4], [-2, 0, 4]]


def valley(material):
    """A ridge across the view, with plants and props before it and behind it."""
    y = np.linspace(128, 0, 65)[:, None] + np.zeros(65)
    return wt.Scene(
        wt.Terrain(9 * np.exp(-(((y - 30) / 8) ** 2)), 2.0),
        material,
        vegetation=[wt.Vegetation(disc(), per_m2=1), wt.Vegetation(mesh=post(2, 6), per_m2=0.01)],
        props=[wt.Prop(post(2, 3), (60, 18)), wt.Prop(post(2, 3), (64, 70))],
    )


def test_a_cut_out_has_its_outline_colour_normal_and_position(each_studio):
    frame = each_studio.set(props=[wt.Prop(panel(WALL, disc()), (64, 64), name="sign")]).shoot(
        (64, 57, 2), (64, 64, 2)
    )
    sign = pixels_of(frame, "sign")
    x, y, z = (frame.position[sign] - (64, 64, 2)).T
    assert np.abs(y).max() < 1e-3 and np.hypot(x, z).max() == pytest.approx(1.6, abs=0.06)
    assert sign.sum() == pytest.approx(np.pi * (1.6 / 7 * 120 / np.tan(np.radians(25))) ** 2, rel=0.02)
    assert np.abs(frame.color[sign] - RED[0, 0, :3].astype(int)).max() <= 2  # so no dark fringe
    np.testing.assert_allclose(frame.normal[sign], np.broadcast_to((0, -1, 0), (sign.sum(), 3)), atol=1e-3)


def test_both_sides_are_lit_and_face_the_eye(studio):
    studio.set(sun=wt.Sun(180, 40), props=[wt.Prop(panel(WALL, disc()), (64, 64), name="sign")])
    front, back = (studio.shoot((64, y, 2), (64, 64, 2)) for y in (57, 71))
    night = studio.set(sun=wt.Sun(180, -10), props=studio.scene.props).shoot((64, 71, 2), (64, 64, 2))
    assert back.normal[120, 160] == pytest.approx((0, 1, 0), abs=1e-3)
    assert back.shadow[pixels_of(back, "sign")].min() == 1
    assert night.scene[120, 160, 0] < 0.7 * front.scene[120, 160, 0] < back.scene[120, 160, 0]


def test_thin_blades_keep_their_area_at_a_distance(studio):
    blades = np.zeros((256, 256, 4), np.uint8)
    y, x = np.indices((256, 256))
    blades[(np.random.default_rng(0).random(256) < 0.25)[(x + y * y // 600) % 256]] = RED[0, 0]
    studio.set(props=[wt.Prop(panel(WALL, blades), (64, 64, 20), name="sign")])
    for distance in (5, 15, 50):
        covered = pixels_of(studio.shoot((64, 64 - distance, 22), (64, 64, 22)), "sign").sum()
        square = (4 / distance * 120 / np.tan(np.radians(25))) ** 2
        assert covered / square == pytest.approx(np.mean(blades[..., 3] > 0), rel=0.1)


def test_trimming_a_card_to_its_outline_cuts_nothing_off(studio, monkeypatch):
    def meadow(texture):
        frame = studio.set(vegetation=[wt.Vegetation(texture, name="plant")]).shoot((64, 50, 2), (64, 56, 0))
        return pixels_of(frame, "plant")

    y, x = np.indices((64, 64))
    fan = RED[0, 0] * ((abs(x - 28) < (64 - y) / 2.5) & (y > 12))[..., None].astype(np.uint8)
    trimmed = meadow(fan)
    whole = {"outline": (0, 1, 0, 1), "outline_top": 0}
    monkeypatch.setattr("wgterrain.render.vegetation.models.trapezium", lambda _: whole)
    monkeypatch.setattr("wgterrain.render.vegetation.models.triangle", lambda _: (-1, 2, 0.5, -2))
    untrimmed = meadow(fan // (1, 2, 1, 1))
    assert untrimmed.mean() > 0.05 and np.sum(trimmed != untrimmed) < 0.02 * untrimmed.sum()


def test_an_impostor_looks_as_its_mesh_does(each_studio, monkeypatch):
    def woods(reach_m):
        monkeypatch.setattr(plants.Species, "_mesh_reach_m", lambda *_: reach_m)
        frame = each_studio.shoot((64, -150, 70), (64, 64, 0), fov=28)
        trees = pixels_of(frame, "fir")
        return trees, frame, each_studio.species[0].counts()

    each_studio.set(vegetation=[wt.Vegetation(mesh="builtin:fir", per_m2=0.002)])
    (meshes, true, mesh_counts), (quads, stand_in, quad_counts) = woods(1e4), woods(0)
    assert mesh_counts["meshes"] == quad_counts["quads"] > 20 and not quad_counts["meshes"]
    both = meshes & quads
    assert quads.sum() == pytest.approx(meshes.sum(), rel=0.1) and both.sum() > 0.75 * meshes.sum()
    np.testing.assert_allclose(stand_in.color[quads].mean(0), true.color[meshes].mean(0), atol=4)
    np.testing.assert_allclose(stand_in.normal[quads].mean(0), true.normal[meshes].mean(0), atol=0.12)
    assert np.median(np.abs(stand_in.depth - true.depth)[both]) < 1.0


def test_trees_stay_in_sight_kilometres_away_at_two_triangles_each(studio):
    studio.set(
        wt.Terrain(np.zeros((33, 33)), 30.0), vegetation=[wt.Vegetation(mesh="builtin:fir", per_m2=0.01)]
    )
    frame = studio.shoot((480, -3500, 900), (480, 480, 0), fov=12)
    counts = studio.species[0].counts()
    assert counts["meshes"] == 0 < counts["quads"]
    assert pixels_of(frame, "fir").sum() > pixels_of(frame, "soil").sum()


def test_the_legend_tells_everything_apart_from_any_camera(studio):
    plants = [wt.Vegetation(disc(), name="tuft"), wt.Vegetation(mesh=post(), per_m2=0.1)]
    box = post(2, 2)
    props = [wt.Prop(box, (60, 64)), wt.Prop(box, (68, 64)), wt.Prop(box, (64, 68), name="hut")]
    studio.set(water=wt.Water(-1), vegetation=plants, props=[*props, wt.Prop(post(2, 3), (64, 60))])
    frame = studio.above(64, 64, 20)
    assert list(frame.legend.values()) == [
        "sky",
        "soil",
        "water",
        "tuft",
        "vegetation",
        "prop",
        "hut",
        "prop 2",
    ]
    assert set(np.unique(frame.label)) == set(frame.legend) - {0, 2}
    assert studio.shoot((64, 64, 50), (64, 65, 99)).legend == frame.legend


def test_occlusion_culling_drops_plants_and_changes_no_pixel(studio):
    frames, drawn = [], []
    for occlusion in (True, False):
        with wt.Renderer(
            valley(studio.material), (320, 240), occlusion=occlusion, antialias=False
        ) as renderer:
            frames.append(renderer.render(wt.Camera((64, 2, 3), (64, 60, 6)), gbuffer=True))
            drawn.append(parts_of(renderer).cutouts.species[0].counts()["quads"])
    assert 100 < drawn[0] < drawn[1] / 2
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(frames[0], name), getattr(frames[1], name))


@pytest.mark.parametrize("pixel_error", [1, 4])
def test_tiles_agree_with_the_whole_picture(studio, monkeypatch, pixel_error):
    camera = wt.Camera((64, 2, 14), (64, 60, 0))
    with wt.Renderer(
        valley(studio.material), (320, 240), pixel_error=pixel_error, antialias=False
    ) as renderer:
        whole = renderer.render(camera, gbuffer=True)
        monkeypatch.setattr(poster, "WHOLE_SIDE", 128)
        monkeypatch.setattr(poster, "TILE_SIDE", 128)
        tiled = renderer.render(camera, gbuffer=True)
    assert np.mean(whole.label > 1) > 0.1
    assert np.mean(whole.label != tiled.label) < 0.001
    assert np.mean(np.abs(whole.shadow - tiled.shadow) > 0.1) < 0.002


def test_a_frame_does_not_depend_on_those_before_it(studio):
    camera, scene = wt.Camera((64, 2, 14), (64, 60, 0)), valley(studio.material)
    with wt.Renderer(scene, (320, 240), antialias=False) as renderer:
        fresh = renderer.render(camera, gbuffer=True)
        renderer.render(wt.Camera((10, 100, 2), (90, 20, 0), 110), time=5)
        plants, scene.vegetation = scene.vegetation, []
        assert len(renderer.render(camera).legend) == len(fresh.legend) - 2
        scene.vegetation = plants
        again = renderer.render(camera, gbuffer=True)
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(fresh, name), getattr(again, name))


def test_the_lowest_tier_draws_the_same_plants_over_the_same_ground():
    layers = [wt.Layer(color=color) for color in ("tan", "gray", "green")]
    scene, frames = valley(wt.Material(layers=layers)), []
    for tier in ("full", 2):
        with wt.Renderer(scene, (160, 120), tier=tier, antialias=False) as renderer:
            frames.append(renderer.render(wt.Camera((64, 2, 14), (64, 60, 0)), gbuffer=True))
    np.testing.assert_array_equal(frames[0].label, frames[1].label)
    assert np.abs(frames[0].color.astype(int) - frames[1].color).max() <= 2
    assert np.nanmax(np.abs(frames[0].shadow - frames[1].shadow)) < 0.02


def test_a_bare_scene_imports_and_compiles_nothing_for_cut_outs():
    program = """
import sys, numpy as np, wgterrain as wt
from wgterrain.gpu import shaders
read, names = shaders._read, []
shaders._read = lambda name: names.append(name) or read(name)
scene = wt.Scene(wt.Terrain(np.zeros((3, 3))), wt.Material(layers=[wt.Layer(color="red")]))
wt.Renderer(scene, (8, 8)).render()
print(*names, *sys.modules)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "lighting" in loaded
    assert not [
        word for word in ("vegetation", "render.water", "trimesh", "procedural.plants") if word in loaded
    ]
