"""A real Dask cluster on loopback makes the same files as one process."""

import logging
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import dask
import distributed
import pytest
from commands import contents, ring, run, succeed, write_poses, write_scene

from wgterrain.batch import cluster as batch_cluster
from wgterrain.batch import video

COUNT = 60


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {
        "distributed.worker.multiprocessing-method": "spawn",  # a fork hangs once the GPU has been used
        "distributed.worker.profile.enabled": False,
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
    }
    with (
        dask.config.set(settings),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def command(tmp_path):
    poses = write_poses(tmp_path / "poses.csv", ring(COUNT))
    return ["render", write_scene(tmp_path), "--cameras", poses, "--size", "48x32", "--sun", "90", "12"]


def test_a_cluster_that_loses_a_worker_makes_the_files_of_one_process(client, command, tmp_path, monkeypatch):
    def kill_the_busiest():
        while not (folder / "000004.png").exists() and not ended.wait(0.005):
            pass
        address, tasks = max(client.processing().items(), key=lambda worker: len(worker[1]))
        os.kill(pids[address], getattr(signal, "SIGKILL", signal.SIGTERM))
        return tasks, len(list(folder.glob("[0-9]*.png")))

    succeed(*command, "--gbuffer", "-o", tmp_path / "alone")
    folder, pids, ended = tmp_path / "spread", client.run(os.getpid), Event()
    monkeypatch.chdir(tmp_path)
    command[1] = "scene.toml"  # the workers have another working folder
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_the_busiest)
        result = run(*command, "--gbuffer", "-o", "spread", "--scheduler", client.scheduler.address)
        ended.set()
    tasks, made = killing.result()
    assert result.status == 0, result.err
    assert tasks and made < COUNT
    assert contents(folder) == contents(tmp_path / "alone")
    assert not any(client.run(lambda: len(batch_cluster._kept)).values())


def test_a_cluster_makes_the_video_of_a_single_process(client, tmp_path, monkeypatch):
    """By the pictures that are encoded, since x264 does not always write the same bytes for them."""

    def noting(encoder, part, picture, is_last):
        pictures.append(picture.tobytes())
        add(encoder, part, picture, is_last)

    pictures, add = [], video._Encoder.add
    monkeypatch.setattr(video._Encoder, "add", noting)
    command = "render", write_scene(tmp_path), "--orbit", "0.5", "--size", "48x32", "--motion-blur", "0.05"
    succeed(*command, "-o", tmp_path / "alone.mp4")
    succeed(*command, "-o", tmp_path / "spread.mp4", "--scheduler", client.scheduler.address)
    assert len(set(pictures)) == 15 and pictures[:15] == pictures[15:]


def test_a_cluster_flies_a_spline_with_its_own_suns_and_flow_as_one_process_does(client, tmp_path):
    rows = [(*pose, 20 * index, 10 + 20 * index) for index, pose in enumerate(ring(8)[:2])]
    poses = write_poses(tmp_path / "poses.csv", rows, "roll", "sun_elevation")
    command = "render", write_scene(tmp_path), "--cameras", poses, "--size", "48x32", "--fps", 3
    command += "--arrays", "flow,occluded"
    succeed(*command, "-o", tmp_path / "alone")
    succeed(*command, "-o", tmp_path / "spread", "--scheduler", client.scheduler.address)
    assert contents(tmp_path / "spread") == contents(tmp_path / "alone")


def test_a_worker_that_finds_another_scene_at_the_path_draws_nothing(client, command, tmp_path, monkeypatch):
    connect = batch_cluster.connect

    def change_and_connect(job):
        write_scene(tmp_path, rest="")
        return connect(job)

    monkeypatch.setattr(batch_cluster, "connect", change_and_connect)
    result = run(*command, "-o", tmp_path / "frames", "--scheduler", client.scheduler.address)
    assert (result.status, "another scene on worker" in result.err) == (2, True), result.err
    assert not (tmp_path / "frames").exists()


def test_a_scheduler_that_does_not_answer_is_named(command, tmp_path, monkeypatch):
    monkeypatch.setattr(batch_cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = run(*command, "-o", tmp_path / "frames", "--scheduler", address)
    assert (result.status, f"{address}: no scheduler answers" in result.err) == (1, True), result.err
    assert not (tmp_path / "frames").exists()


@pytest.mark.parametrize("address", ["", "nonsense://127.0.0.1"])
def test_what_is_no_address_is_refused(command, tmp_path, address):
    result = run(*command, "-o", tmp_path / "frames", "--scheduler", address)
    assert (result.status, "is not an address" in result.err) == (2, True), result.err
