"""What has changed since an earlier benchmark, and whether by more than the noise."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wgterrain.benchmark.report import FIGURES, aligned, figure
from wgterrain.benchmark.results import OK, Results, Run
from wgterrain.benchmark.spread import FEWEST, median_of

_LEAST_DRIFT = 1.03  # from one process to the next, on a quiet machine


def changes(old: Results, new: Results) -> str:
    """Each run beside the earlier one with the same adapter, backend and settings."""
    lines = [
        f"The conditions differ: {key} was {before}, and is {now}"
        for key in {**old.conditions, **new.conditions}
        for before, now in [(old.conditions.get(key, "not given"), new.conditions.get(key, "not given"))]
        if before != now
    ]
    lines += [
        f"{key}: was {old.machine[key]}, and is {now}"
        for key, now in new.machine.items()
        if old.machine.get(key, now) != now
    ]
    left = list(old.runs)
    for run in new.runs:
        alike = [one for one in left if (one.adapter, one.backend) == (run.adapter, run.backend)]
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
        for key in ("status", "driver")
        if getattr(old, key) != getattr(new, key) and getattr(old, key) and getattr(new, key)
    ]
    if not old.status == new.status == OK:
        return lines or [f"status: is still {new.status}"]
    if old.passes_timed_by != new.passes_timed_by:
        lines.append(f"passes: not compared, as {old.passes_timed_by} has become {new.passes_timed_by}")
    rows = [
        [
            name,
            figure(before),
            figure(now),
            _percent(now / before) if before and now is not None else "-",
            verdict,
        ]
        for name, before, now, verdict in _figures(old, new)
        if before or now
    ]
    return lines + aligned([["", "before", "now", "change", ""], *rows], texts=(0, 4))


def _figures(old: Run, new: Run) -> Iterator[tuple[str, float | None, float | None, str]]:
    verdicts = dict.fromkeys(("setup_s", "p95_ms", "peak_mb"), "one reading")
    verdicts["median_ms"] = _verdict(old.frames_ms, new.frames_ms, old.median_ms)
    for key, name in FIGURES.items():
        yield name, getattr(old, key), getattr(new, key), verdicts.get(key, "")
    if old.passes_timed_by == new.passes_timed_by:
        for stage in new.passes_ms | old.passes_ms:
            before, now = old.passes_ms.get(stage), new.passes_ms.get(stage)
            frames = old.pass_frames_ms.get(stage, []), new.pass_frames_ms.get(stage, [])
            yield f"{stage} ms", before, now, _verdict(*frames, before) if all(frames) else "one reading"


def _percent(ratio: float) -> str:
    return f"{ratio - 1:+z.0%}"


def _verdict(old: Sequence[float], new: Sequence[float], before: float | None) -> str:
    """`before` stands for the old frames where the file has kept none."""
    if not before:
        return ""
    now, then = median_of(new).interval if new else None, median_of(old).interval if old else (before, before)
    if not (now and then and min(*now, *then) > 0):
        return "too few frames to tell"
    low, high, drift = now[0] / then[1], now[1] / then[0], _LEAST_DRIFT
    if len(old) == len(new) and min(*old, *new) > 0:
        # Frame by frame, which takes the flight's own variation out. A disturbance slows neighbours
        # together, so each of six stretches counts once: their range is a 95% interval.
        ratios = [after / first for after, first in zip(new, old, strict=True)]
        ends = pairwise(len(ratios) * n // FEWEST for n in range(FEWEST + 1))
        low, *_, high = sorted(statistics.median(ratios[start:end]) for start, end in ends)
        # What slows a whole run does not show in its frames. A machine that varies within runs is taken
        # to vary as much again between them.
        drift = max((high / low) ** 0.5, drift)
    low, high = low / drift, high * drift
    word = "slower" if low > 1 else "faster" if high < 1 else "within the noise"
    return f"{word} ({_percent(low)} to {_percent(high)})"
