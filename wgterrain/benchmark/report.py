"""A benchmark's results as tables."""

from collections.abc import Container, Sequence

from wgterrain.benchmark.results import OK, Results, Run

FIGURES = {
    "setup_s": "set-up s",
    "median_ms": "median ms",
    "p95_ms": "p95 ms",
    "triangles": "triangles",
    "plants": "plants",
    "props": "props",
    "peak_mb": "peak MB",
    "gpu_mb": "GPU MB",
}


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, int) or value >= 100:
        return f"{value:,.0f}"
    return f"{value:.3g}" if value >= 0.1 else f"{value:.3f}"


def aligned(rows: Sequence[Sequence[str]], texts: Container[int]) -> list[str]:
    """The columns that `texts` numbers to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(f"{cell:{'<' if i in texts else '>'}{widths[i]}}" for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]


def by_method(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Passes that were timed in different ways cannot be compared, so they are never shown together."""
    methods = dict.fromkeys(filter(None, (run.passes_timed_by for run in runs)))
    return {method: [run for run in runs if run.passes_timed_by == method] for method in methods}


def passes_title(method: str) -> str:
    waits = ": each includes a wait, so they add up to more than a frame"
    return f"Passes in ms, by {method}" + waits * (method != "timestamps")


def _identity(run: Run) -> tuple[str, str | None, str]:
    return run.adapter, run.backend, run.driver


def tables(results: Results) -> str:
    adapters = dict.fromkeys(map(_identity, results.runs))
    names = {one: f"{number} {one[1] or ''}" for number, one in enumerate(adapters, 1)}

    def labels(run: Run) -> list[str]:
        return [names[_identity(run)], run.settings_text]

    shown = {"rank": "rank", **FIGURES, "difference": "difference"}
    for key in "plants", "props":
        if not any(getattr(run, key) for run in results.runs):
            del shown[key]
    shown["median_ms"] += " (95%)"
    frames = [["adapter", "settings", "status", *shown.values()]]
    frames += [[*labels(run), run.status, *(_cell(run, key) for key in shown)] for run in results.runs]
    sections = [aligned([(name, one[0], one[2]) for one, name in names.items()], range(3))]
    sections.append(aligned(frames, range(3)))

    for method, runs in by_method(results.runs).items():
        stages = dict.fromkeys(stage for run in runs for stage in run.passes_ms)
        rows = [[*labels(run), *(figure(run.passes_ms.get(stage)) for stage in stages)] for run in runs]
        sections.append([passes_title(method), *aligned([["adapter", "settings", *stages], *rows], range(2))])
    sections.append(
        [
            f"{', '.join(filter(None, labels(run)))}: {run.status}: {run.reason}"
            for run in results.runs
            if run.status != OK
        ]
    )
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _cell(run: Run, key: str) -> str:
    interval = run.median_interval_ms if key == "median_ms" else None
    return figure(getattr(run, key)) + (" ({} to {})".format(*map(figure, interval)) if interval else "")
