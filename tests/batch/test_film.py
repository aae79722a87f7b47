"""Numbered frames along a spline, a moving sun, a followed track, motion blur, and plants that do not pop."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import rasterio
from commands import mounds, picture, succeed, write_poses, write_scene
from drawing import plain_scene, to_linear
from PIL import Image

import wgterrain as wt
from wgterrain.batch.flight import fly, orbit, time_lapse
from wgterrain.batch.tracks import follow
from wgterrain.formats.cameras.calibration import Pose
from wgterrain.scene.scene import sun_of

PLACED = wt.Terrain(mounds(), transform=rasterio.Affine(10, 0, 5e5, 0, -10, 5e6), crs="EPSG:32632")


def test_a_spline_writes_numbered_supersampled_frames_with_arrays_under_a_moving_sun(tmp_path):
    scene, rows = write_scene(tmp_path), [(x, -100, 160, x, 160, 30, s) for x, s in ((100, 5), (300, 45))]
    poses = write_poses(tmp_path / "poses.csv", rows, "sun_elevation")
    command = "render", scene, "--cameras", poses, "-o", tmp_path / "out", "--size", "48x32"
    succeed(*command, "--fps", 4, "--arrays", "depth")
    frames = json.loads((tmp_path / "out" / "dataset.json").read_text())["frames"]
    assert [frame["sun_elevation"] for frame in frames] == pytest.approx([5, 15, 25, 35, 45])
    (opened := wt.Scene.open(scene)).sun = wt.Sun(elevation=15)
    with wt.Renderer(opened, (48, 32), supersample=2) as renderer:
        frame = renderer.render(wt.Camera((150, -100, 160), (150, 160, 30)), gbuffer=["depth"], time=0.25)
    assert (picture(tmp_path / "out" / "000001.png") == frame.scene).all()
    np.testing.assert_array_equal(np.load(tmp_path / "out" / "000001.npz")["depth"], frame.depth)


@pytest.mark.parametrize(("first", "last", "middle"), [(60, 300, 180), (350, 30, 10), (0, 360, 180)])
def test_the_sun_goes_round_as_typed_but_crosses_north_the_short_way(first, last, middle):
    poses = [
        Pose(2, (0, 0, 99), (9, 9, 0), 50, time, sun_azimuth=at) for time, at in enumerate((first, last))
    ]
    assert fly(Path(), poses, wt.Scene(PLACED), 2)[1].weather["sun_azimuth"] % 360 == pytest.approx(middle)


def test_a_time_lapse_has_the_true_sun_of_each_moment():
    scene = wt.Scene(PLACED, sun=wt.Sun(when="2026-06-21T06:00+02:00"))
    takes = time_lapse(orbit(wt.Camera((0, 0, 99), (9, 9, 0)), scene, 1, 3), scene, "2026-06-21T18:00Z")
    scene.sun = wt.Sun(when="2026-06-21T11:00Z")
    assert takes[1].weather == {
        "sun_azimuth": sun_of(scene).azimuth,
        "sun_elevation": sun_of(scene).elevation,
    }


def test_a_flight_follows_a_wiggly_track_calmly_from_behind_and_keeps_it_in_sight(tmp_path):
    turn = np.linspace(0, np.pi, 200)
    track = np.column_stack([200 + 120 * np.cos(turn), 100 + 120 * np.sin(turn)])
    noisy = track + np.random.default_rng(0).normal(0, 0.5, track.shape)
    points = "".join(
        f'<trkpt lon="{x}" lat="{y}"/>' for x, y in zip(*PLACED.to_lonlat(*noisy.T), strict=True)
    )
    (path := tmp_path / "a.gpx").write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")
    poses = follow(path, wt.Scene(PLACED), 10, 60, None, None)
    eyes, targets = (np.array([pose[part] for pose in poses]) for part in (1, 2))
    assert poses[-1].time == 10 and abs(targets[[0, -1], :2] - track[[0, -1]]).max() < 2
    assert abs(np.hypot(*(targets[:, :2] - (200, 100)).T) - 120).max() < 2
    looks = targets - eyes
    assert ((looks * np.gradient(targets, axis=0))[:, :2].sum(1) > 0).all()
    assert abs(np.diff(np.unwrap(np.arctan2(*looks.T[:2])))).max() < 2 * np.pi / len(poses)
    lines = targets - looks * np.linspace(0.3, 1, 20)[:, None, None]
    assert np.nanmin(lines[..., 2] - PLACED.height_at(lines[..., 0], lines[..., 1])) > 0


def test_motion_blur_spreads_an_edge_over_the_way_that_it_goes_while_the_shutter_is_open(tmp_path):
    """A pixel is a metre, and the camera goes 16 of them a frame."""
    rest = '[material]\nkind = "drape"\nimage = "halves.npy"\n[sky]\nlook = "map"\n'
    wt.Frame(np.repeat(np.uint8([0, 255]), 600).reshape(1, 400, 3).repeat(320, 0), None).save(
        tmp_path / "halves.png"
    )
    scene = write_scene(tmp_path, np.zeros((33, 41), np.float32), rest.replace("npy", "png"))
    poses = write_poses(tmp_path / "poses.csv", [(x, 160, 16, x, 160, 0, 90) for x in (184, 216)], "fov")
    command = "render", scene, "--cameras", poses, "-o", tmp_path / "out", "--size", "32x32", "--fps", 2
    succeed(*command, "--motion-blur", 0.5)
    row = to_linear(picture(tmp_path / "out" / "000001.png"))[16, :, 1]
    assert row / row[-1] == pytest.approx(np.clip((np.arange(32) - 15.5) / 8 + 0.5, 0, 1), abs=0.06)


def test_motion_blur_spreads_the_edge_of_a_clear_sky_too(tmp_path):
    scene = write_scene(tmp_path, np.zeros((33, 41), np.float32))
    poses = write_poses(tmp_path / "poses.csv", [(x, 160, 16, x, 160, 0, 90) for x in (-16, 16)], "fov")
    command = "render", scene, "--cameras", poses, "-o", tmp_path / "out", "--size", "32x32", "--fps", 2
    succeed(*command, "--motion-blur", 0.5, "--transparent")
    alpha = np.array(Image.open(tmp_path / "out" / "000001.png"))[16, :, 3] / 255
    assert 6 <= ((alpha > 0.05) & (alpha < 0.95)).sum() <= 9 and alpha[0] == 0 and alpha[-1] == 1


def test_where_a_plain_frame_pops_a_tree_or_its_shadow_into_another_form_a_film_does_not():
    spot = np.pad(np.full((1, 1), 255, np.uint8), 8)
    tree = wt.Vegetation(mesh="builtin:broadleaf", per_m2=0.05, height=12, density=spot)
    scene = plain_scene(wt.Terrain(np.zeros((9, 9)), 10), vegetation=[tree], sun=wt.Sun(100, 45))

    @cache
    def seen(renderer, place):
        fov = np.degrees(2 * np.arctan(12 / place[0]))
        return renderer.render(wt.Camera.around((40, 40, 5), *place, fov)).scene.astype(int)

    def changed(first, second):
        return (abs(first - second).max(-1) > 25).sum()

    # Distances, headings and tilts: from mesh to impostor, and from one of its pictures to the next.
    moves = [(60, 0, 80), (100, 0, 80)], [(120, 0, 80), (120, 45, 80)], [(120, 0, 85), (120, 0, 50)]
    with wt.Renderer(scene, (64, 64)) as plain, wt.Renderer(scene, (64, 64), supersample=2) as film:
        for move in moves:
            for count in 6, *[3] * 6:
                places = list(map(tuple, np.linspace(*move, count)))
                pictures = [seen(plain, place) for place in places]
                worst = np.argmax(list(map(changed, pictures, pictures[1:])))
                move = places[worst : worst + 2]
            assert changed(*pictures[worst : worst + 2]) > 100
            assert changed(*(seen(film, place) for place in move)) < 20
