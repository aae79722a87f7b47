"""Compares the checkout with a commit, turn about, and prints the checkout's figures over the commit's.

    against.py --dem rainier_ned_30m.tif    every row, against the first release
    against.py HEAD --rows small demo       what the changes since the last commit do to two frames
    against.py FOLDER                       with no git: a source tree, or a folder that pip installed into

A ratio is the median over the rounds, with its 95% interval. Each side runs from a copy that is made at
the start, on this Python's packages. Needs Linux or macOS.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np
import peer_scene
import sides
from PIL import Image
from processes import HERE, NoFigureError, conversation, landscape_file, output_of

from wgterrain.apps.options import parse_size
from wgterrain.benchmark.spread import FEWEST, ratio_of

RELEASE = "d0f9212"
VIEWS = {"flight": "the flight", "air": "from the air", "foot": "on foot"}
SHOWN = "firs", "meadow", "water"


def show(name, unit, rounds, key):
    """Each of the `rounds` is a pair of figures by key: the checkout's, and the other side's."""
    if not all(key in figures for pair in rounds for figures in pair):
        print(f"  {name:32} no figure: a side makes no call of wgpu's queue.submit")
        return
    ours, theirs = ([pair[side][key] for pair in rounds] for side in (0, 1))
    ratio, interval = ratio_of(ours, theirs)
    spread = "{:.3f} to {:.3f}".format(*interval) if interval else f"under {FEWEST} rounds"
    medians = f"{statistics.median(ours):8.2f} {unit} against {statistics.median(theirs):.2f}"
    is_noise = interval and interval[0] <= 1 <= interval[1]
    print(f"  {name:32} {ratio:.3f} ({spread}) {medians}" + "; within the noise" * bool(is_noise))


def difference(pairs):
    """Of the pair of PNG files that differs most."""
    pictures = ([np.asarray(Image.open(path).convert("RGB"), np.int16) for path in pair] for pair in pairs)
    return max(abs(ours - theirs).mean() for ours, theirs in pictures)


@cache
def flown(row):
    """For each view: its rounds, how far its pictures differ, and what each side's middle one holds."""
    if row in ("small", "large"):
        scene = "peer", landscape_file(getattr(options, row))
    else:
        scene = row, str(dem_file()) if row == "dem" else None
    with ExitStack() as stack:
        asks = {}
        for side, env in environments.items():
            ask = asks[side] = stack.enter_context(conversation(sys.executable, HERE / "turns.py", env=env))
            opened = ask("open", *scene, options.size, options.backend)
            if not Path(opened["package"]).is_relative_to(scratch / side):
                raise NoFigureError(f"the {side} side imported {opened['package']}, and not its own copy")
        views = {view: {"rounds": []} for view in opened["views"]}

        for view, found in views.items():  # which also warms up both sides
            pairs = {n: [options.out / f"{row}-{view}-{n}-{side}.png" for side in asks] for n in range(3)}
            for n, pair in pairs.items():
                for ask, path in zip(asks.values(), pair, strict=True):
                    ask("picture", view, n / 2, str(path))
            found["difference"] = difference(pairs.values())
        # Strictly in turn, so that every burst follows one of the other side's, and finds the caches as cold.
        steps = options.rounds * options.burst
        for view, found in views.items():
            for shares in np.reshape((np.arange(steps) + 0.5) / steps, (options.rounds, -1)).tolist():
                found["rounds"].append([ask("burst", view, shares) for ask in asks.values()])
        if row == "dem":
            for view, found in views.items():
                found["cover"] = [ask("cover", view) for ask in asks.values()]
    return views


def averaged(views):
    """Each round's mean over the views."""
    return [
        [
            {key: statistics.mean(pair[side][key] for pair in pairs) for key in pairs[0][side]}
            for side in (0, 1)
        ]
        for pairs in zip(*(found["rounds"] for found in views.values()), strict=True)
    ]


def frames(row, title):
    print(f"\n{row}: a frame of {title}")
    views = flown(row)
    rounds = averaged(views)
    show("time", "ms", rounds, "frame")
    if len(views) > 1:
        for view, found in views.items():
            show(f"  {VIEWS[view]}", "ms", found["rounds"], "frame")
    show("CPU time of all threads", "ms", rounds, "cpu")
    gaps = (f"{found['difference']:.2f} {VIEWS[view]}" for view, found in views.items())
    print(f"  {'pictures differ, of 255':32} {', '.join(gaps)}")
    for view, found in views.items():
        if cover := found.get("cover"):
            shares = (f"{name} {cover[0][name]:.1%} against {cover[1][name]:.1%}" for name in SHOWN)
            print(f"  {'seen ' + VIEWS[view]:32} {', '.join(shares)}")


def python():
    print("\npython: the calling thread's CPU time for a frame's commands")
    for row in dict.fromkeys(["large", *(row for row in options.rows if row in ("small", "demo", "dem"))]):
        if row != "dem" or options.dem:
            rounds = averaged(flown(row))
            show(f"{row}, until the submit", "ms", rounds, "encode")
            show(f"{row}, with the submit", "ms", rounds, "submit")


def started(run):
    """Rounds of whole processes, after one that fills the caches."""
    return [[run(side, env) for side, env in environments.items()] for _ in range(options.starts + 1)][1:]


def dem_file():
    if not options.dem:
        raise NoFigureError("give --dem FILE")
    return options.dem


def flags():
    return ["--backend", options.backend] if options.backend else []


def render():
    print("\nrender: wgterrain render DEM")
    pictures = {side: options.out / f"render-{side}.png" for side in environments}
    size = "x".join(map(str, options.size))
    command = sys.executable, "-P", "-m", "wgterrain", "render", dem_file(), "--size", size, *flags()
    rounds = started(lambda side, env: {"wall_s": output_of(*command, "-o", pictures[side], env=env)[1]})
    show("start to PNG", "s", rounds, "wall_s")
    print(f"  {'pictures differ, of 255':32} {difference([pictures.values()]):.2f}")


def start():
    print(f"\nstart: the peer scene at {options.large}")
    scene = landscape_file(options.large), "--cell", peer_scene.cell_m(options.large), "--splat"
    command = sys.executable, HERE / "peers" / "peer_wgterrain.py", *scene, "--frames", 0, *flags()
    rounds = started(lambda _, env: json.loads(output_of(*command, "--size", *options.size, env=env)[0]))
    show("start to first picture", "s", rounds, "setup_s")
    show("peak memory", "MB", rounds, "peak_rss_mb")


ROWS = {
    "small": lambda: frames("small", f"the peer scene at {options.small}"),
    "large": lambda: frames("large", f"the peer scene at {options.large}"),
    "demo": lambda: frames("demo", "the demo"),
    "dem": lambda: frames("dem", "Mount Rainier with firs, grass and water"),
    "python": python,
    "render": render,
    "start": start,
}


def count(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give at least 1")
    return int(text)


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("other", nargs="?", default=RELEASE, metavar="COMMIT", help=f"{RELEASE} by default")
parser.add_argument("--rows", nargs="+", choices=ROWS, help="by default, all that have their input")
parser.add_argument("--dem", type=Path, help="the GeoTIFF of Mount Rainier, for the rows dem and render")
parser.add_argument("--size", type=parse_size, default=peer_scene.SIZE, metavar="WxH")
parser.add_argument("--backend")
parser.add_argument("--rounds", type=count, default=20, help="each side's turns at a view; 20")
parser.add_argument("--burst", type=count, default=1, help="frames in a turn; 1, and give more on a GPU")
parser.add_argument("--starts", type=count, default=9, help="rounds of the rows render and start; 9")
parser.add_argument("--small", type=int, default=1025, help="samples a side of the small landscape")
parser.add_argument("--large", type=int, default=4097, help="and of the large one")
parser.add_argument("--out", type=Path, help="a folder for the pictures; by default a new temporary one")
options = parser.parse_args()
options.rows = options.rows or [row for row in ROWS if options.dem or row not in ("dem", "render")]
if options.dem and not options.dem.exists():
    parser.error(f"--dem: there is no {options.dem}")

with tempfile.TemporaryDirectory(prefix="wgterrain-sides-") as temporary:
    scratch, failures = Path(temporary), 0
    try:
        sources = {"checkout": sides.CHECKOUT, "other": options.other}
        environments = {side: sides.install(source, scratch / side) for side, source in sources.items()}
    except NoFigureError as error:
        parser.error(str(error))
    options.out = options.out or Path(tempfile.mkdtemp(prefix="wgterrain-pictures-"))
    options.out.mkdir(parents=True, exist_ok=True)
    sys.stdout.reconfigure(line_buffering=True)
    print(f"The checkout over {options.other}, with 95% intervals, at {options.size[0]} x {options.size[1]}")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; pictures in {options.out}")
    for row in options.rows:
        try:
            ROWS[row]()
        except NoFigureError as error:
            print(f"  no figure: {error}")
            failures += 1
sys.exit(bool(failures))
