"""A benchmark's results as text: its tables, and what has changed since an earlier one."""

from collections.abc import Sequence

from wgterrain.benchmark.results import OK, Results, Run

_FIGURES = {
    "setup_s": "set-up s",
    "median_ms": "median ms",
    "p95_ms": "p95 ms",
    "triangles": "triangles",
    "peak_mb": "peak MB",
    "gpu_mb": "GPU MB",
}


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.1 else f"{value:.2f}"


def _aligned(rows: Sequence[Sequence[str]], texts: int) -> list[str]:
    """The first `texts` columns to the left, and the figures after them to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell:{'<' if i < texts else '>'}{widths[i]}}" for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]


def _identity(run: Run) -> tuple[str, str | None, str]:
    return run.adapter, run.backend, run.driver


def _names(runs: Sequence[Run]) -> list[str]:
    """Of each run's adapter: its number in the list of adapters, and its backend."""
    adapters = list(dict.fromkeys(map(_identity, runs)))
    return [f"{adapters.index(_identity(run)) + 1} {run.backend or ''}" for run in runs]


def tables(results: Results) -> str:
    runs = list(zip(_names(results.runs), results.runs, strict=True))
    adapters = dict.fromkeys((name, run.adapter, run.driver) for name, run in runs)
    frames = [["adapter", "settings", "status", "rank", *_FIGURES.values(), "difference"]]
    for name, run in runs:
        figures = [_figure(getattr(run, key)) for key in ("rank", *_FIGURES, "difference")]
        frames.append([name, run.settings_text, run.status, *figures])
    sections = [_aligned(list(adapters), 3), _aligned(frames, 3)]

    if stages := list(dict.fromkeys(stage for run in results.runs for stage in run.passes_ms)):
        passes = [["adapter", "settings", "ms by", *stages]]
        for name, run in runs:
            if run.passes_timed_by:
                figures = [_figure(run.passes_ms.get(stage)) for stage in stages]
                passes.append([name, run.settings_text, run.passes_timed_by, *figures])
        sections.append(_aligned(passes, 3))
    sections.append(
        [
            f"{', '.join(filter(None, [name, run.settings_text]))}: {run.status}: {run.reason}"
            for name, run in runs
            if run.status != OK
        ]
    )
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def changes(old: Results, new: Results) -> str:
    """Each run beside the earlier one with the same adapter, backend and settings."""
    lines = [
        f"The conditions differ: {key} was {before}, and is {now}"
        for key in {**old.conditions, **new.conditions}
        for before, now in [(old.conditions.get(key, "not given"), new.conditions.get(key, "not given"))]
        if before != now
    ]
    left = list(old.runs)
    for run in new.runs:
        alike = [one for one in left if _identity(one)[:2] == _identity(run)[:2]]
        # A run that ended early never learnt which tier is the best.
        alike = [
            one
            for one in alike
            if one.settings == run.settings
            or (None in (one.tier, run.tier) and one.settings[1:] == run.settings[1:])
        ]
        if not alike:
            lines.append(f"{_title(run)}: is new")
            continue
        before = min(alike, key=lambda one: one.driver != run.driver)
        left.remove(before)
        lines += [_title(run), *(f"  {line}" for line in _changed(before, run))]
    return "\n".join([*lines, *(f"{_title(run)}: was not run this time" for run in left)])


def _title(run: Run) -> str:
    return ", ".join(filter(None, [f"{run.adapter} ({run.backend})", run.settings_text]))


def _changed(old: Run, new: Run) -> list[str]:
    lines = [
        f"{key}: was {getattr(old, key)}, and is {getattr(new, key)}"
        for key in ("status", "driver", "passes_timed_by")
        if getattr(old, key) != getattr(new, key) and getattr(old, key) and getattr(new, key)
    ]
    if not old.status == new.status == OK:
        return lines or [f"status: is still {new.status}"]
    pairs = [(name, getattr(old, key), getattr(new, key)) for key, name in _FIGURES.items()]
    pairs += [
        (f"{stage} ms", old.passes_ms.get(stage), new.passes_ms.get(stage))
        for stage in new.passes_ms | old.passes_ms
    ]
    rows = [
        [
            name,
            _figure(before),
            _figure(now),
            f"{now / before - 1:+.0%}" if before and now is not None else "-",
        ]
        for name, before, now in pairs
    ]
    return lines + _aligned([["", "before", "now", "change"], *rows], 1)
