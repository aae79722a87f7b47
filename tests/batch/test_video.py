"""A video holds the frames of its flight, in order, at their times and in their colours."""

import os

import av
import numpy as np
import pytest
from commands import run, succeed, write_poses, write_scene

import wgterrain as wt
from wgterrain.batch.drawing import Local
from wgterrain.batch.takes import Take

RED = '[[material.layers]]\ncolor = "#d03020"\n'  # a wrong colour matrix shows most in strong colours


def decoded(path):
    with av.open(path) as container:
        frames = list(container.decode(video=0))
    return [frame.time for frame in frames], [
        frame.to_ndarray(format="rgb24").astype(int) for frame in frames
    ]


def test_a_flight_shows_each_place_on_its_path_at_its_time(tmp_path):
    def pose(seconds):
        return 40 + 200 * seconds, -100, 160, 40 + 200 * seconds, 160, 30

    scene = write_scene(tmp_path, rest=RED)
    poses = write_poses(tmp_path / "poses.csv", [(*pose(t), t + 7) for t in (0, 0.5, 1.5)], "time")
    film = tmp_path / ("a 100%d.MP4" if os.name == "nt" else "a: 100%d.MP4")
    succeed("render", scene, "--cameras", poses, "-o", film, "--size", "96x64", "--fps", 4)
    times, frames = decoded(str(film))
    assert times == pytest.approx(np.arange(7) / 4)
    with wt.Renderer(wt.Scene.open(scene), (96, 64), supersample=2) as renderer:
        drawn = [renderer.render(wt.Camera(pose(t)[:3], pose(t)[3:]), time=t + 7).scene for t in times]
    for index, frame in enumerate(frames):
        assert np.argmin([np.abs(frame - picture).mean() for picture in drawn]) == index
        assert np.abs((frame - drawn[index])[32:48].mean(axis=(0, 1))).max() < 3


def test_a_failed_video_leaves_the_earlier_one_as_it_was(tmp_path, monkeypatch):
    def fail_late(self, takes):
        yield from [np.zeros((16, 16, 3), np.uint8)] * 50
        raise KeyboardInterrupt

    monkeypatch.setattr(Local, "pictures", fail_late)
    (tmp_path / "out").mkdir()
    (video := tmp_path / "out" / "turn.mp4").write_bytes(b"earlier")
    result = run("render", write_scene(tmp_path), "--orbit", 3, "-o", video, "--size", "16x16")
    assert (result.status, "stopped" in result.err) == (1, True)
    assert video.read_bytes() == b"earlier"
    assert {path.name for path in video.parent.iterdir()} == {"turn.mp4", ".turn.mp4.parts"}


@pytest.mark.parametrize(("name", "count"), [("turn.mp4", 61), ("turn.mkv", 64)])
def test_a_stopped_video_goes_on_from_its_last_whole_part_and_ends_as_one_that_never_stopped(
    tmp_path, monkeypatch, name, count
):
    def stopping(self, takes):
        for take in takes:
            if len(drawn) == stop_at:
                raise KeyboardInterrupt
            drawn.append(round(take.time * 30))
            yield np.full((16, 16, 3), 3 * drawn[-1], np.uint8)

    monkeypatch.setattr(Local, "pictures", stopping)
    command = "render", write_scene(tmp_path), "--orbit", count / 30, "--size", "16x16", "-o", tmp_path / name
    drawn, stop_at = [], 40
    assert run(*command, "--fov", 30).status == 1
    drawn = []
    assert "starting again" in run(*command).err and drawn == list(range(40))
    drawn, stop_at = [], None
    assert f"30/{count} frames" in succeed(*command).err and drawn == list(range(30, count))
    times, frames = decoded(str(tmp_path / name))
    assert times == pytest.approx(np.arange(count) / 30, abs=1e-3)
    assert [frame.mean() for frame in frames] == pytest.approx(3 * np.arange(count), abs=2)
    assert not list(tmp_path.glob(".*"))


def test_a_frame_is_submitted_before_the_last_is_read_back_and_no_more_wait():
    events = []

    class Recorder:
        def begin(self, camera, gbuffer, time, flow_to):
            events.append(f"draw {time}")
            return lambda: events.append(f"read {time}") or wt.Frame(time, None)

    assert list(Local(Recorder()).pictures([Take(None, time) for time in range(3)])) == [0, 1, 2]
    assert events == ["draw 0", "draw 1", "read 0", "draw 2", "read 1", "read 2"]
