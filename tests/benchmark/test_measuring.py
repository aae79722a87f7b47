"""The flight, the checks of a picture and the timing of stages."""

import dataclasses

import numpy as np
import pytest
from drawing import BACKENDS, SIZE, draw, extent, hills, on_every_backend, plain_scene, random_terrain

import wgterrain as wt
from wgterrain.benchmark import checks, flight
from wgterrain.gpu import compat, timing
from wgterrain.gpu.adapters import find_adapter
from wgterrain.gpu.commands import Dispatch
from wgterrain.gpu.device import Gpu


@pytest.mark.parametrize("seed", range(12))
def test_the_flight_stays_over_the_terrain_and_out_of_its_ground_and_water(seed):
    terrain = random_terrain(seed)
    level = float(np.nanmedian(terrain.heights))
    eyes = np.array([camera.eye for camera in flight.flight(wt.Scene(terrain, water=wt.Water(level)), 20)])
    assert (eyes[:, :2] > 0).all() and (eyes[:, :2] < extent(terrain)).all()
    assert (eyes[:, 2] > np.fmax(terrain.height_at(*eyes.T[:2]), level * terrain.exaggeration)).all()


def test_missing_and_misplaced_ground_are_faults_and_coarse_ground_is_not():
    heights = hills((65, 65), 1, 120, 2.2)
    scene = plain_scene(wt.Terrain(heights, 10))
    for camera in flight.checkpoints(scene):
        for settings in {}, {"pixel_error": 6}, {"budget": 40}:
            assert checks.fault_in(draw(scene, camera, **settings), camera, scene, 1) is None
    frame = draw(scene, camera)
    holed = dataclasses.replace(frame, label=frame.label * (np.arange(SIZE[0]) < SIZE[0] / 2))
    mirrored = draw(plain_scene(wt.Terrain(heights[:, ::-1] / 2, 10)), camera)
    for wrong in holed, mirrored:
        assert "missing or misplaced" in checks.fault_in(wrong, camera, scene, 1)


def test_a_small_patch_that_is_far_off_counts_and_grain_does_not():
    plain = np.full((200, 200, 3), 100, np.uint8)
    grainy, patched = plain + np.random.default_rng(0).integers(-12, 13, plain.shape), plain.copy()
    patched[:28, :28] = 200
    for picture, is_wrong in (grainy.astype(np.uint8), False), (patched, True):
        mean, far = checks.difference(checks.thumbnail(picture)[None], checks.thumbnail(plain)[None])
        assert mean < checks.MOST_DIFFERENCE and (far > checks.MOST_FAR_SHARE) == is_wrong


@on_every_backend
def test_every_stage_is_timed_however_often_it_comes(backend):
    gpu = Gpu(find_adapter(backend))
    busy = gpu.compute("lib/busy", timing.Churned(gpu.buffer(4 << 14, "STORAGE")), entry="compute")
    with timing.timer_for(gpu)(gpu.device) as commands:
        for name in "busy", "idle", "busy":
            commands.stage(name)
            commands.compute([Dispatch(busy, 256, 4)] * (name == "busy"))
    assert list(commands.ms) == ["busy", "idle"] and commands.ms["busy"] > 0


@pytest.mark.parametrize("tick_ns", [0.0, 1e3], ids=["zero", "too long"])
def test_timestamps_that_disagree_with_the_clock_are_not_used(tick_ns, monkeypatch):
    monkeypatch.setattr(timing, "_timers", {})
    monkeypatch.setattr(compat, "timestamp_period_ns", lambda _: tick_ns)
    assert timing.timer_for(Gpu(find_adapter(BACKENDS[-1]))).METHOD == "timed submissions"
