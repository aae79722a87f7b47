"""A benchmark's results as a chart: a bar of passes for each run, with its median and p95."""

from importlib.util import find_spec
from pathlib import Path

from wgterrain.benchmark.results import OK, Results
from wgterrain.errors import InputError
from wgterrain.formats.atomic import CheckedFile, replacing

_KINDS = ("png", "svg", "pdf", "jpg", "jpeg", "webp")


def check_chart(path: Path) -> None:
    """Lets a caller refuse before it measures."""
    if path.suffix.lower()[1:] not in _KINDS:
        raise InputError(f"{path}: is not the name of a chart; end it in .{', .'.join(_KINDS)}")
    if not find_spec("matplotlib"):
        raise InputError('--plot: needs matplotlib; pip install "wgterrain[plot]"')


def save_chart(results: Results, path: Path) -> None:
    from matplotlib import colormaps, rc_context
    from matplotlib.figure import Figure

    runs = results.runs
    sound = {row: run for row, run in enumerate(runs) if run.status == OK}
    rows, ends = list(sound), [0.0] * len(sound)
    # Names are text, whatever dollar signs they hold.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}):
        figure = Figure((11, 1.9 + 0.6 * len(runs)), dpi=120, layout="constrained")
        axes, palette = figure.subplots(), colormaps["tab20"]
        for number, stage in enumerate(dict.fromkeys(key for run in sound.values() for key in run.passes_ms)):
            widths = [run.passes_ms.get(stage, 0) for run in sound.values()]
            axes.barh(
                rows, widths, 0.55, ends, label=stage, color=palette(2 * number % 20 + number // 10 % 2)
            )
            ends = [end + width for end, width in zip(ends, widths, strict=True)]
        for key, name, marker in ("median_ms", "median frame", "D"), ("p95_ms", "p95 frame", "^"):
            values = [getattr(run, key) for run in sound.values()]
            axes.plot(values, rows, marker, color="black", markeredgecolor="white", markersize=8, label=name)
        for row, run in enumerate(runs):
            if row not in sound:
                axes.text(0.01, row, run.status, color="firebrick", transform=axes.get_yaxis_transform())

        details = (", ".join(filter(None, [run.settings_text, run.passes_timed_by])) for run in runs)
        labels = [f"{run.adapter}, {run.backend}\n{text}" for run, text in zip(runs, details, strict=True)]
        axes.set_yticks(range(len(runs)), labels)
        axes.set(ylim=(len(runs) - 0.5, -0.5), xlabel="ms a frame", axisbelow=True)
        axes.set_xlim(left=0)
        axes.set_title(f"{results.conditions['input'] or 'The demo'}, {results.conditions['frames']} frames")
        axes.grid(axis="x", color="0.88")
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=8, frameon=False)
        with replacing(path) as partial, CheckedFile(partial) as file:
            figure.savefig(file, format=path.suffix.lower()[1:])
