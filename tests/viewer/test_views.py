"""The debug views, with no window."""

import numpy as np
import pytest
from commands import succeed, write_scene
from drawing import draw, from_above, hills, on_every_backend, plain_scene, project
from PIL import Image

import wgterrain as wt
from wgterrain.render.post.debug_views import label_color
from wgterrain.render.settings import VIEWS

SIZE = (160, 96)
CAMERA = wt.Camera((128, -30, 150), (128, 120, 10))


def painted(red="#c03020"):
    """Red in the west, shading evenly into blue in the east."""
    east = np.tile(np.linspace(0, 255, 64).round(), (4, 1))
    layers = [wt.Layer("red", color=red, specular=0.64), wt.Layer("blue", color="#2040c0", specular=0.64)]
    material = wt.Material("splat", layers, np.stack([255 - east, east], -1).astype(np.uint8))
    return wt.Scene(wt.Terrain(hills((33, 33), relief=50), 8), material, wt.Sun(250, 12), camera=CAMERA)


def hue_of(picture):
    return np.asarray(Image.fromarray(picture).convert("HSV"))[..., 0] / 255


@on_every_backend
@pytest.mark.first_cases(1)
def test_each_target_is_shown_as_it_is_and_no_view_changes_the_arrays(backend):
    scene = painted()
    frames = {view: draw(scene, backend=backend, view=view) for view in VIEWS}
    plain, (low, high) = frames["textured"], (0, 50)
    ground = plain.label > 0
    palette = np.array([label_color(label) for label in range(3)])
    east = (plain.position[..., :1] / 256 * 64 - 0.5) / 63
    east[np.abs(east - 0.5) > 0.25] = np.nan  # filtering bends the ramp towards its ends
    expected = {
        "color": plain.color / 255,
        "specular": np.full((*ground.shape, 1), 0.8),
        "normal": 0.5 + 0.5 * plain.normal,
        "position": (plain.position - (0, 0, low)) / (256, 256, high - low),
        "shadow": plain.shadow[..., None],
        "label": palette[plain.label],
        "coverage": (1 - east) * palette[1] + east * palette[2],
    }
    assert 0.05 < np.nanmean(plain.shadow) < 0.95 and not ground.all()
    for view, values in expected.items():
        assert np.nanmax(np.abs(frames[view].scene - 255 * values)[ground]) < 2, view
        assert not frames[view].scene[~ground].any(), view
    by_depth = frames["depth"].scene[ground][np.argsort(plain.depth[ground]), 0].astype(int)
    assert (np.diff(by_depth) <= 0).all() and by_depth[0] > by_depth[-1] + 40
    for frame in frames.values():
        assert all(
            np.array_equal(getattr(frame, key), getattr(plain, key), equal_nan=True)
            for key in ("color", "depth", "shadow")
        )


def test_the_lit_view_has_the_shadows_and_none_of_the_colours():
    red, green = (draw(painted(colour), view="lit", antialias=False) for colour in ("#c03020", "#10f010"))
    assert np.array_equal(red.scene, green.scene)
    assert red.scene[red.shadow == 1].mean() > 1.3 * red.scene[red.shadow == 0].mean()


@pytest.mark.parametrize("settings", [{"pixel_error": 12}, {"budget": 150}])
def test_the_wireframe_lies_on_the_edges_of_the_mesh(settings):
    terrain = wt.Terrain(hills((33, 33), relief=40), 8)
    camera, size = from_above(terrain, 300), (200, 200)
    with wt.Renderer(plain_scene(terrain), size, view="wireframe", antialias=False, **settings) as renderer:
        frame, mesh = renderer.render(camera, gbuffer=True), renderer.mesh()
    starts, ends = project(camera, size, mesh.vertices)[0][mesh.edges_unique.T]
    pixels = np.argwhere(frame.label > 0)[::7]
    offsets, along = pixels[:, None, ::-1] + 0.5 - starts, ends - starts
    shares = np.clip((offsets * along).sum(-1) / (along**2).sum(-1), 0, 1)
    distance = np.linalg.norm(offsets - shares[..., None] * along, axis=-1).min(1)
    brightness = frame.scene[tuple(pixels.T)][:, 0]
    assert 50 < len(mesh.faces) < 1000
    assert brightness[distance < 0.1].max() < 130 < brightness[distance > 1].min()


def test_level_and_priority_follow_the_triangles_size_and_the_budget():
    terrain = wt.Terrain(hills((33, 33), relief=40), 8)
    scene, camera = plain_scene(terrain), from_above(terrain, 300)
    with wt.Renderer(scene, (200, 200), view="level", pixel_error=12, antialias=False) as renderer:
        frame, mesh = renderer.render(camera), renderer.mesh()
    sides = mesh.triangles[:, 1:, :2] - mesh.triangles[:, :1, :2]
    splits = np.log2(np.abs(np.linalg.det(sides)) / 64)
    x, y = project(camera, (200, 200), mesh.triangles_center)[0].astype(int).T
    large = (splits >= 2) & (np.minimum(x, y) >= 0) & (np.maximum(x, y) < 200)
    assert len(set(splits[large].round())) > 2
    assert 12 * hue_of(frame.scene)[y[large], x[large]] == pytest.approx(splits[large], abs=0.4)

    free, held = (
        draw(scene, camera, (96, 96), view="priority", antialias=False, budget=n) for n in (None, 20)
    )
    starved = [(hue_of(frame.scene)[frame.label > 0] > 0.75).mean() for frame in (free, held)]
    assert starved[0] == 0 and starved[1] > 0.8


def test_the_render_command_draws_a_view(tmp_path):
    path = write_scene(tmp_path)
    succeed("render", path, "-o", tmp_path / "normal.png", "--size", "160x96", "--view", "normal")
    assert np.array_equal(Image.open(tmp_path / "normal.png"), draw(wt.Scene.open(path), view="normal").scene)
