"""Names and the figure's parts, found by what they change in the picture."""

import itertools

import numpy as np
import pytest
from drawing import driver_of, plain_scene
from PIL import Image
from rasterio.transform import from_origin

import wgterrain as wt
from wgterrain.formats.images.matte import cut_out
from wgterrain.render.figure import annotations, text
from wgterrain.render.view import View
from wgterrain.scene.terrain import field_of

SIZE = (320, 200)
RIDGE = np.zeros((65, 65), np.float32)
RIDGE[31:34] = 60
ABOVE = wt.Camera.orthographic((320, 320, 0), 640)


def named(*places):
    points = [
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": xy}, "properties": {"name": name}}
        for name, *xy in places
    ]
    return wt.Overlay(points, label="name", crs="world")


@pytest.fixture(scope="module")
def renderer():
    with wt.Renderer(plain_scene(wt.Terrain(RIDGE, 10)), SIZE) as renderer:
        yield renderer


@pytest.fixture
def scene(renderer):
    scene = driver_of(renderer).scene
    scene.overlays, scene.figure = (), None
    return scene


def sprites(renderer, camera, size=SIZE, fades=True):
    driver_of(renderer).update()
    return driver_of(renderer).sprites(View.of(camera, size), None, fades)


def test_names_and_the_figure_are_in_the_scene_alone_and_a_name_stands_over_its_point(renderer, scene):
    scene.overlays = [wt.Overlay(named(("", 400, 200)).source, crs="world")]
    bare = renderer.render(ABOVE, gbuffer=True)
    scene.overlays = [named(("<b>{x}$a_1$", 400, 200))]
    rows, columns = np.nonzero((renderer.render(ABOVE).scene != bare.scene).any(2))
    assert abs((columns.min() + columns.max()) / 2 - 200) < 3 and 135 < rows.min() < rows.max() < 157
    assert np.ptp(columns) == pytest.approx(text.width_of("<b>{x}$a_1$", 12), abs=6)
    scene.figure = wt.Figure("Title", "Credit")
    frame = renderer.render(ABOVE, gbuffer=True)
    assert (frame.scene[:30, :60] != bare.scene[:30, :60]).any()
    for name in "color", "label", "depth":
        np.testing.assert_array_equal(getattr(frame, name), getattr(bare, name))


def test_a_name_hides_behind_a_ridge_and_fades_as_it_comes_over(renderer, scene):
    scene.overlays = [named(("Beyond", 320, 450))]
    heights = np.linspace(100, 240, 60)  # the sight line clears the ridge from 225 m up
    found = [sprites(renderer, wt.Camera((320, 0, z), (320, 450, 0))) for z in heights]
    opacity = np.array([sum(sprite.opacity for sprite in one) for one in found])
    assert not opacity[heights < 160].any() and opacity[-1] == 1
    assert np.diff(opacity).min() >= 0 and np.diff(opacity).max() < 0.3


@pytest.mark.parametrize("fades", [True, False])
def test_crowded_names_never_overlap(renderer, scene, fades):
    places = np.random.default_rng(0).uniform(0, 640, (200, 2)).tolist()
    scene.overlays = [named(*((f"Hut {n}", *xy) for n, xy in enumerate(places)))]
    shown, covered = sprites(renderer, ABOVE, fades=fades), np.zeros(SIZE[::-1], int)
    for left, top, right, bottom in (sprite.box for sprite in shown):
        covered[top:bottom, left:right] += 1
    assert len(shown) > 12 and covered.max() == 1
    assert fades or {sprite.opacity for sprite in shown} == {1}


def test_no_name_jumps_in_or_out_as_the_camera_draws_back(renderer, scene):
    scene.overlays = [named(("First", 280, 200), ("Second", 360, 200), ("Third", 440, 200))]
    found = [sprites(renderer, wt.Camera.orthographic((360, 200, 0), w)) for w in np.arange(400, 900, 2.0)]
    opacities = [{id(sprite.rgba): sprite.opacity for sprite in one} for one in found]
    assert (len(found[0]), len(found[-1])) == (3, 2)
    for before, after in itertools.pairwise(opacities):
        assert all(abs(before.get(key, 0) - after.get(key, 0)) < 0.2 for key in before | after)


def test_a_script_that_no_font_has_gets_a_notice(caplog):
    assert text.width_of("a\U000f1234\0", 12) > 0 and "no installed font" in caplog.text


@pytest.mark.parametrize("size", [(1280, 720), (5120, 2880)])
def test_a_scale_bar_is_true_and_only_where_scale_is(renderer, scene, size):
    scene.figure = wt.Figure(north=False)
    (bar,) = sprites(renderer, ABOVE, size)
    dark = np.flatnonzero(bar.rgba[round(bar.rgba.shape[0] * 26.3 / 42), :, 0] < 128)
    assert np.ptp(dark) + 1 == pytest.approx(100 / 640 * size[0], abs=1.5)
    assert not sprites(renderer, wt.Camera.around((320, 320, 0), 900), size)


def test_the_parts_keep_their_proportions_on_a_poster(renderer, scene):
    scene.overlays, scene.figure = [named(("Hut", 320, 250))], wt.Figure("A title", "A credit")
    small, large = ([it.box for it in sprites(renderer, ABOVE, (1280 * n, 720 * n))] for n in (1, 4))
    assert len(small) == 6
    np.testing.assert_allclose(np.divide(large, 4), small, atol=5)


def test_the_arrow_points_to_true_north():
    # Three degrees east of the central meridian at 60 N, true north is 3 sin(60) degrees left of the grid's.
    terrain = wt.Terrain(np.zeros((3, 3)), transform=from_origin(667_295, 6_655_205, 10, 10), crs=32632)
    north = annotations._true_north(field_of(terrain))
    for heading in 0, 90:
        view = View.of(wt.Camera.orthographic((0, 0, 0), 100, heading), SIZE)
        assert annotations._north_on_screen(view, north) == pytest.approx(-2.6 - heading, abs=0.11)


def test_a_saved_sky_is_clear_and_what_is_written_on_it_is_not(renderer, scene, tmp_path):
    scene.figure = wt.Figure("Title", north=False)
    frame = renderer.render(wt.Camera((320, 50, 30), (320, 320, 60)), gbuffer=True)
    frame.save(tmp_path / "a.png", transparent=True)
    saved = np.asarray(Image.open(tmp_path / "a.png"))
    np.testing.assert_array_equal(saved[30:, :, 3], 255 * np.isfinite(frame.depth[30:]))
    np.testing.assert_array_equal(saved[..., :3], frame.scene)
    assert np.isnan(frame.depth[10, 10]) and (saved[10, 10, 3], saved[10, 200, 3]) == (255, 0)
    with pytest.raises(wt.InputError, match="cannot be transparent"):
        frame.save(tmp_path / "a.jpg", transparent=True)


def test_a_pixel_that_is_half_sky_keeps_none_of_its_color():
    picture = np.array([[[0, 0, 255], [188, 0, 188], [255, 0, 0]]], np.uint8)
    edge = cut_out(picture, np.array([[255, 128, 0]], np.uint8))[0, 1]
    np.testing.assert_allclose(edge, [255, 0, 0, 127], atol=8)


def test_the_legend_has_a_ramp_for_numbers_even_with_gaps_and_a_row_for_each_text(renderer, scene):
    def keys(*values):
        source = named(*((value, 100, 100) for value in values)).source
        scene.overlays = [wt.Overlay(source, color_by="name", name="Huts", crs="world")]
        driver_of(renderer).update()
        return driver_of(renderer).parts.keys

    assert [key.ramp.span for key in keys(2, "7.5", "N/A", None)] == [(2, 7.5)]
    assert [key.title for key in keys("shut", "open", "shut")] == ["Huts", "open", "shut"]
