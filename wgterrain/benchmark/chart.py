"""A benchmark's results as a chart: the frames, then the passes on a scale for each way of timing them."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wgterrain.benchmark.report import by_method, passes_title
from wgterrain.benchmark.results import OK, Results, Run
from wgterrain.errors import InputError
from wgterrain.formats.atomic import CheckedFile, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_KINDS = ("png", "svg", "pdf", "jpg", "jpeg", "webp")


def check_chart(path: Path) -> None:
    """Lets a caller refuse before it measures."""
    if path.suffix.lower()[1:] not in _KINDS:
        raise InputError(f"{path}: is not the name of a chart; end it in .{', .'.join(_KINDS)}")
    if not find_spec("matplotlib"):
        raise InputError('--plot: needs matplotlib; pip install "wgterrain[plot]"')


def save_chart(results: Results, path: Path) -> None:
    from matplotlib import rc_context

    # Names are text, whatever dollar signs they hold.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}):
        figure = chart_of(results)
        with replacing(path) as partial, CheckedFile(partial) as file:
            figure.savefig(file, format=path.suffix.lower()[1:])


def chart_of(results: Results) -> "Figure":
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    timed = by_method([run for run in results.runs if run.status == OK])
    heights = [0.85 + 0.42 * len(runs) for runs in (results.runs, *timed.values())]
    figure = Figure((11, 0.9 + sum(heights)), dpi=120, layout="constrained")
    first, *others = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    shared = results.conditions["input"] or "The demo", f"{results.conditions['frames']} frames"
    machine = ["wgterrain {wgterrain}, {cpu}".format_map(results.machine)] if results.machine else []
    figure.suptitle(", ".join([*shared, *machine]))
    _draw_frames(first, results.runs)

    stages = dict.fromkeys(stage for runs in timed.values() for run in runs for stage in run.passes_ms)
    colors = {stage: colormaps["tab20"](2 * n % 20 + n // 10 % 2) for n, stage in enumerate(stages)}
    for axes, (method, runs) in zip(others, timed.items(), strict=True):
        _draw_passes(axes, runs, colors)
        _label(axes, runs, passes_title(method))
    bars = {bar.get_label(): bar for axes in others for bar in axes.containers}
    figure.legend(bars.values(), bars.keys(), loc="outside lower center", ncols=8, frameon=False)
    return figure


def _draw_frames(axes: "Axes", runs: Sequence[Run]) -> None:
    for row, run in enumerate(runs):
        if run.status != OK:
            axes.text(0.01, row, run.status, color="firebrick", transform=axes.get_yaxis_transform())
    sound = [(row, run) for row, run in enumerate(runs) if run.status == OK]
    frames = [(ms, row) for row, run in sound for ms in run.frames_ms]
    axes.plot(*zip(*frames, strict=True), "|", color="0.6", markersize=14, label="each frame")
    if spans := [(row, *run.median_interval_ms) for row, run in sound if run.median_interval_ms]:
        axes.hlines(*zip(*spans, strict=True), color="black", lw=3, label="the median's 95% interval")
    for key, name, marker in ("median_ms", "median", "D"), ("p95_ms", "p95", "^"):
        points = [(getattr(run, key), row) for row, run in sound]
        axes.plot(*zip(*points, strict=True), marker, color="black", mec="white", markersize=8, label=name)
    _label(axes, runs, "Whole frames")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderaxespad=0)


def _draw_passes(axes: "Axes", runs: Sequence[Run], colors: dict[str, Any]) -> None:
    ends = [0.0] * len(runs)
    for stage, color in colors.items():
        if any(widths := [run.passes_ms.get(stage, 0) for run in runs]):
            axes.barh(range(len(runs)), widths, 0.6, ends, label=stage, color=color)
            ends = [end + width for end, width in zip(ends, widths, strict=True)]


def _label(axes: "Axes", runs: Sequence[Run], title: str) -> None:
    names = [f"{run.adapter}, {run.backend}\n{run.settings_text}".strip() for run in runs]
    axes.set_yticks(range(len(runs)), names)
    axes.set(ylim=(len(runs) - 0.5, -0.5), xlabel="ms", axisbelow=True)
    axes.set_xlim(left=0)
    axes.set_title(title, loc="left", fontsize=9, fontweight="bold")
    axes.grid(axis="x", color="0.88")
    axes.spines[["top", "right"]].set_visible(False)
