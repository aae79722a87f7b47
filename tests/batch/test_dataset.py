"""A data set describes its frames truly, is resumed after any stop, and is never mixed with another."""

import json
import shutil
import signal
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from commands import contents, mounds, picture, ring, room_for, run, start, succeed, write_poses, write_scene
from platforms import posix_only

import wgterrain as wt
from wgterrain.render.stills import Stills

COUNT = 40
SIZE = (48, 32)


def arguments(place, output, *more):
    inputs = [place / "scene.toml", "--cameras", place / "poses.csv"]
    return ["render", *inputs, "-o", output, "--size", "48x32", "--gbuffer", *more]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    place = tmp_path_factory.mktemp("dataset")
    write_scene(place)
    rows = [(*pose, 40 + index, index / 4) for index, pose in enumerate(ring(COUNT))]
    write_poses(place / "poses.csv", rows, "fov", "time")
    result = succeed(*arguments(place, place / "new" / "frames"))
    return SimpleNamespace(place=place, folder=place / "new" / "frames", rows=rows, err=result.err)


@pytest.fixture
def copy(made, tmp_path):
    """The scene, the poses and the finished folder, somewhere else."""
    shutil.copytree(made.place, tmp_path, dirs_exist_ok=True)
    return tmp_path / "new" / "frames"


def test_the_folder_holds_a_picture_and_arrays_for_each_pose_and_two_jsons(made):
    frames = {f"{index:06}.{kind}" for index in range(COUNT) for kind in ("png", "npz")}
    assert set(contents(made.folder)) == frames | {"dataset.json", "transforms.json"}
    assert f"{COUNT}/{COUNT} frames" in made.err


def test_a_frame_is_what_the_renderer_gives_for_its_pose_alone(made):
    with wt.Renderer(wt.Scene.open(made.place / "scene.toml"), SIZE) as renderer:
        for index in COUNT - 1, 7, 0:
            *pose, fov, seconds = made.rows[index]
            frame = renderer.render(wt.Camera(pose[:3], pose[3:], fov), gbuffer=True, time=seconds)
            assert np.array_equal(picture(made.folder / f"{index:06}.png"), frame.scene)
            with np.load(made.folder / f"{index:06}.npz") as arrays:
                assert set(arrays) == {"scene", "color", "normal", "position", "depth", "shadow", "label"}
                for name, array in arrays.items():
                    np.testing.assert_array_equal(array, getattr(frame, name), strict=True)


def test_the_json_projects_each_frames_positions_onto_their_pixels(made):
    manifest = json.loads((made.folder / "dataset.json").read_text())
    assert (manifest["format"], manifest["georeference"]) == (1, None)
    assert manifest["settings"].items() >= {"size": [48, 32], "pixel_error": 1, "gbuffer": True}.items()
    assert [frame["time"] for frame in manifest["frames"]] == [index / 4 for index in range(COUNT)]
    for frame in manifest["frames"]:
        with np.load(made.folder / f"{frame['name']}.npz") as arrays:
            label, position = arrays["label"], arrays["position"]
        assert {manifest["legend"][str(value)] for value in np.unique(label)} == {"sky", "moss"}
        rows, cols = np.nonzero(label)
        K, R, t = (np.array(frame[name]) for name in "KRt")
        pixels = cv2.projectPoints(position[rows, cols].astype(float), cv2.Rodrigues(R)[0], t, K, None)[0]
        assert np.abs(pixels[:, 0] - np.stack([cols, rows], 1)).max() < 0.01


def test_only_missing_and_cut_short_files_and_added_poses_are_drawn(made, copy, tmp_path):
    for name in "000003.png", "000004.npz", "000009.png", "000009.npz":
        (copy / name).unlink()
    (copy / "000011.png").write_bytes(b"")
    (copy / "000012.npz").write_bytes((copy / "000012.npz").read_bytes()[:-900])
    (copy / ".wgterrain-0123456789ab.png").write_bytes(b"half")
    write_poses(tmp_path / "poses.csv", [*made.rows, made.rows[5]], "fov", "time")
    before = {path.name: path.stat().st_mtime_ns for path in copy.iterdir()}
    succeed(*arguments(tmp_path, copy, "--pixel-error", "1"))

    written = {path.name for path in copy.iterdir() if path.stat().st_mtime_ns != before.get(path.name)}
    names = "000003.png 000004.npz 000009.png 000009.npz 000011.png 000012.npz 000040.png 000040.npz"
    assert written == {*names.split(), "dataset.json", "transforms.json"}
    found, expected = contents(copy), contents(made.folder)
    for name in "dataset.json", "transforms.json":
        assert len(json.loads(found.pop(name))["frames"]) == COUNT + 1
        del expected[name]
    assert found == expected | {f"000040.{kind}": expected[f"000005.{kind}"] for kind in ("png", "npz")}


def test_a_finished_folder_needs_no_renderer(made, copy, tmp_path, monkeypatch):
    monkeypatch.setattr(Stills, "__init__", None)
    assert "there already" in succeed(*arguments(tmp_path, copy)).err
    assert contents(copy) == contents(made.folder)


def other_heights(place, rows):
    heights = mounds()
    heights[7, 7] += 0.01
    write_scene(place, heights)


def other_material(place, rows):
    write_scene(place, rest='[[material.layers]]\nname = "moss"\ncolor = "#508041"\n')


def moved_pose(place, rows):
    write_poses(place / "poses.csv", [*rows[:6], rows[0], *rows[7:]], "fov", "time")


def fewer_poses(place, rows):
    write_poses(place / "poses.csv", rows[:9], "fov", "time")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (["--size", "32x32"], "size was [48, 32] and is now [32, 32]"),
        (["--max-error", "3"], "max_error was None"),
        (["--tier", "3"], "tier"),
        (["--sun", "10", "10"], "sun was"),
        (["--exaggeration", "2"], "exaggeration was 1"),
        (["--time", "1"], "other poses"),
        (other_heights, "another scene"),
        (other_material, "another scene"),
        (moved_pose, "frame 000006"),
        (fewer_poses, "40 poses"),
        (lambda place, _: (place / "new/frames/dataset.json").unlink(), "no dataset.json"),
        (lambda place, _: (place / "new/frames/dataset.json").write_text("[1]"), "damaged"),
    ],
)
def test_a_folder_that_was_made_otherwise_is_refused_and_left_alone(made, copy, tmp_path, change, words):
    (copy / "000002.png").unlink()
    if callable(change):
        change(tmp_path, made.rows)
    before = contents(copy)
    result = run(*arguments(tmp_path, copy, *([] if callable(change) else change)))
    assert (result.status, words in result.err) == (2, True), result.err
    assert contents(copy) == before


def test_a_run_that_made_no_frame_does_not_bind_the_next(made, copy, tmp_path):
    for path in copy.glob("0*"):
        path.unlink()
    write_poses(tmp_path / "poses.csv", ring(1))
    succeed(*arguments(tmp_path, copy))
    assert len(json.loads((copy / "dataset.json").read_text())["frames"]) == 1


def test_a_bad_pose_names_its_row_before_anything_is_made(tmp_path):
    write_scene(tmp_path)
    write_poses(tmp_path / "poses.csv", [*ring(3), (1, 2, 3, 1, 2, 3)])
    result = run(*arguments(tmp_path, tmp_path / "frames"))
    assert (result.status, "row 5: the eye is on its target" in result.err) == (2, True)
    assert not (tmp_path / "frames").exists()


@posix_only("signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_whole_files_and_the_same_command_finishes_it(made, tmp_path, stop):
    folder = tmp_path / "frames"
    with start(
        *arguments(made.place, folder), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not (folder / "000002.npz").exists() and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(getattr(signal, stop))
        err = process.communicate(timeout=60)[1]
    left, expected = contents(folder), contents(made.folder)
    if stop == "SIGINT":
        assert (process.returncode, err.splitlines()[-1]) == (1, "wgterrain: stopped")
        assert "Traceback" not in err
    else:
        left = {name: content for name, content in left.items() if not name.startswith(".")}
    assert left.items() < expected.items()
    succeed(*arguments(made.place, folder))
    assert contents(folder) == expected


@posix_only("limit on a file's size")
def test_a_write_that_finds_no_room_is_named_and_leaves_no_part(made, copy, tmp_path):
    for name in "000010.png", "000010.npz":
        (copy / name).unlink()
    before = contents(copy)
    with room_for(30_000):
        result = run(*arguments(tmp_path, copy))
    assert (result.status, "000010.npz" in result.err, "make room" in result.err) == (1, True, True)
    assert contents(copy) == before


@pytest.mark.parametrize(("output", "line"), [("frames", "0/6000 frames"), ("flight.mp4", "0/6000 poses")])
def test_a_long_run_shows_its_progress_before_it_has_read_its_poses_through(tmp_path, output, line):
    poses = write_poses(tmp_path / "poses.csv", [(0, 0, 90, 9, 9, 0)] * 5999 + [(1, 2, 3, 1, 2, 3)])
    first, rest = run("render", "absent.tif", "--cameras", poses, "-o", tmp_path / output).err.split("\n", 1)
    assert line in first and "row 6001" in rest


def test_a_long_run_makes_no_camera_before_its_frame_is_due(tmp_path, monkeypatch):
    def stop(*_, **__):
        raise KeyboardInterrupt

    cameras, check = [], wt.Camera.__post_init__
    monkeypatch.setattr(wt.Camera, "__post_init__", lambda camera: cameras.append(check(camera)))
    monkeypatch.setattr(Stills, "begin", stop)
    write_scene(tmp_path)
    write_poses(tmp_path / "poses.csv", ring(500))
    assert "stopped" in run(*arguments(tmp_path, tmp_path / "frames")).err
    assert len(json.loads((tmp_path / "frames/dataset.json").read_text())["frames"]) == 500
    assert len(cameras) < 5
