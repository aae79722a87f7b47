"""Runs wgterrain beside other renderers, each in its own process, and prints the ratios. Linux only.

    peers.py                                   every row but Rainier's, in an environment that it makes
    peers.py --peers panda3d --rows small      one short comparison

The scene is peer_scene.py's. A frame's time is the median from a new camera to the picture as an array.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import venv
from functools import cache
from pathlib import Path

import numpy as np
import peer_scene
from PIL import Image
from platformdirs import user_cache_path
from processes import HERE, NoFigureError, landscape_file, output_of, say

PEERS = ("panda3d", "pyvista", "pygfx", "forge3d")
US = "wgterrain"
SMALL = 1025

# In a process of its own, because a child's peak of memory starts from its parent's.
CONVERT = """
import json, sys, numpy, wgterrain
from wgterrain.scene.framing import framed
scene = wgterrain.Scene.open(sys.argv[1])
heights, camera = scene.terrain.heights[:], framed(scene, (1280, 720))
numpy.save(sys.argv[2], numpy.nan_to_num(heights, nan=numpy.nanmin(heights)))
print(json.dumps(["--cell", scene.terrain.cell_size[0], "--eye", *camera.eye, "--target", *camera.target,
                  "--fov", camera.fov]))
"""


@cache
def peers_python():
    folder = options.venv or user_cache_path("wgterrain-peers")
    python = folder / "bin" / "python"
    if not options.venv:
        say(f"installing {', '.join(options.peers)} in {folder}")
        if not python.exists():
            venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "numpy", "pillow", *options.peers], check=True)
    return python


def drive(name, *arguments):
    """The driver's figures, and `wall_s`."""
    script = (options.drivers if options.drivers and name != US else HERE / "peers") / f"peer_{name}.py"
    if not script.exists():
        raise NoFigureError(f"there is no {script.name} in {script.parent}; give --drivers")
    env = {}
    if name == "forge3d" and options.forge3d_icd:
        env["VK_ICD_FILENAMES"] = str(options.forge3d_icd)
    line, wall_s = output_of(sys.executable if name == US else peers_python(), script, *arguments, env=env)
    return json.loads(line) | {"wall_s": wall_s}


@cache
def try_flight(name, samples, splat, their_weights):
    title = f"{name}-{samples}" + "-default" * (not splat) + "-their-weights" * their_weights
    arguments = [landscape_file(samples), "--cell", peer_scene.cell_m(samples), *["--splat"] * splat]
    arguments += ["--frames", 0 if their_weights else options.frames, "--png", options.out / f"{title}.png"]
    if name == US:
        arguments += ["--backend", options.backend, "--ground", options.out / f"ground-{samples}.npy"]
    if their_weights:
        arguments += ["--weigher", options.drivers / "common.py"]
    try:
        figures = drive(name, *arguments)
    except NoFigureError as error:
        say(f"{title}: {error}")
        return error
    say(f"{title}: {json.dumps(figures)}")
    return figures


def flown(name, samples, splat=True, their_weights=False):
    """Each flight is made once, however many rows need it."""
    figures = try_flight(name, samples, splat, their_weights)
    if isinstance(figures, NoFigureError):
        raise figures
    return figures


def ground_missing(name, samples):
    """The share of wgterrain's ground that has the colour of the sky in a peer's first picture."""
    picture = np.asarray(Image.open(options.out / f"{name}-{samples}.png"))
    return (picture == picture[0, 0]).all(axis=2)[np.load(options.out / f"ground-{samples}.npy")].mean()


def against_peers(title, target, unit, ours, theirs, *, speed=False, peers=PEERS):
    """A `speed` is the peer's figure over ours. Any other ratio is ours over the peer's."""
    print(f"\n{title} ({target})")
    for name in (name for name in options.peers if name in peers):
        try:
            mine, other = ours(), theirs(name)
            ratio = other / mine if speed else mine / other
            print(f"  {name:8} {ratio:6.2f}x   {mine:,.1f} {unit} against {other:,.1f}")
        except NoFigureError as error:
            print(f"  {name:8} no figure: {error}")


def frame_rate(title, target, samples, splat=True):
    def theirs(name):
        median_ms = flown(name, samples)["median_ms"]
        if (missing := ground_missing(name, samples)) > 0.01:
            print(f"  {name:8} left out {missing:.0%} of the ground; see {options.out}")
        return median_ms

    title = f"{title} at {samples}: frame rate over the peer's"
    against_peers(title, target, "ms", lambda: flown(US, samples, splat)["median_ms"], theirs, speed=True)


def large():
    frame_rate("Peer scene", "Panda3D: must 11x, aim 18x", options.large)


def small():
    frame_rate("Peer scene", "Panda3D: must 2.5x, aim 4x", SMALL)


def start():
    # The given drivers make the splat map in one piece, which takes more time and memory than in strips.
    for theirs in (False, True) if options.drivers else (False,):
        title = f"Peer scene at {options.large}" + ", with the splat map made their way" * theirs
        for key, name, unit in (
            ("setup_s", "start to first picture", "s"),
            ("peak_rss_mb", "peak memory", "MB"),
        ):
            against_peers(
                f"{title}: {name}, of the peer's",
                "Panda3D: must 0.7x, aim 0.5x",
                unit,
                lambda key=key, theirs=theirs: flown(US, options.large, their_weights=theirs)[key],
                lambda peer, key=key: flown(peer, options.large)[key],
            )


def rainier():
    """The peers are handed the heights as an .npy. The best of three whole processes counts."""
    if not options.rainier:
        raise NoFigureError("give --rainier FILE")
    heights = options.out / "rainier.npy"
    view = json.loads(output_of(sys.executable, "-c", CONVERT, options.rainier, heights)[0])

    @cache
    def ours():
        command = (
            "render",
            options.rainier,
            "--backend",
            options.backend,
            "-o",
            options.out / f"{US}-rainier.png",
        )
        return min(output_of(sys.executable, "-m", US, *command)[1] for _ in range(3))

    def theirs(name):
        arguments = heights, *view, "--frames", 0, "--png", options.out / f"{name}-rainier.png"
        return min(drive(name, *arguments)["wall_s"] for _ in range(3))

    title, target = "Rainier with defaults: start to PNG, of the peer's", "PyVista: must 1x; Panda3D: aim 1x"
    against_peers(title, target, "s", ours, theirs, peers=("panda3d", "pyvista"))


def python():
    figures = flown(US, options.large)
    print(f"\nPython time for one frame's commands at {options.large} (must 1 ms, aim 0.3 ms)")
    for key, text in ("encode_ms", "to encode"), ("submit_ms", "to encode and submit"):
        print(
            f"  {figures[key]:.2f} ms of CPU {text}, {figures[key] / figures['median_ms']:.1%} of the frame"
        )


def default():
    frame_rate("Default material", "Panda3D: must 4x", options.large, splat=False)
    big, little = (flown(US, samples, splat=False) for samples in (options.large, SMALL))
    print(f"\nDefault material at {options.large}: peak memory, of 1 GB (must 1x)")
    print(f"  {big['peak_rss_mb'] * 2**20 / 1e9:.2f}x   {big['peak_rss_mb']:,.0f} MB")
    print(f"\nDefault material: a frame at {options.large}, of one at {SMALL} (must 1.6x)")
    slow, fast = big["median_ms"], little["median_ms"]
    print(f"  {slow / fast:.2f}x   {slow:,.1f} ms against {fast:,.1f}")


ROWS = {row.__name__: row for row in (large, small, start, rainier, python, default)}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
parser.add_argument("--frames", type=int, default=peer_scene.FRAMES)
parser.add_argument("--large", type=int, default=4097, help="samples a side of the large landscape")
parser.add_argument("--backend", default="vulkan", help="wgterrain's")
parser.add_argument("--rainier", type=Path, help="the GeoTIFF of Mount Rainier")
parser.add_argument("--venv", type=Path, help="an environment that has the peers already")
parser.add_argument(
    "--drivers", type=Path, help="a folder of peer_NAME.py to run in place of those in peers/"
)
parser.add_argument(
    "--forge3d-icd", type=Path, help="a Vulkan driver for forge3d, which aborts on lavapipe 22"
)
parser.add_argument(
    "--out", type=Path, help="a folder for the first pictures; by default a new temporary one"
)
options = parser.parse_args()
if options.frames < 1:
    parser.error("--frames: give at least 1")
if options.venv and not (options.venv / "bin" / "python").exists():
    parser.error(f"--venv: {options.venv} has no bin/python")
options.out = options.out or Path(tempfile.mkdtemp(prefix="wgterrain-pictures-"))
options.out.mkdir(parents=True, exist_ok=True)
sys.stdout.reconfigure(line_buffering=True)
print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; pictures in {options.out}")
for row in options.rows:
    try:
        ROWS[row]()
    except NoFigureError as error:
        print(f"\n{row}: no figure: {error}")
