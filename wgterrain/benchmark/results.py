"""The record of a benchmark, and its JSON file."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing

FORMAT = 1
OK, WRONG, CRASHED, HUNG, FAILED = "ok", "wrong picture", "crashed", "hung", "failed"

_MOST_BYTES = 1 << 26
_FIGURES = (
    "pixel_error",
    "setup_s",
    "median_ms",
    "p95_ms",
    "triangles",
    "plants",
    "props",
    "peak_mb",
    "gpu_mb",
)


@dataclass
class Run:
    """One adapter with one choice of settings. What a run did not get as far as measuring is None."""

    adapter: str
    backend: str | None
    driver: str = ""
    tier: int | str | None = None
    size: tuple[int, int] | None = None
    pixel_error: float | None = None
    status: str = OK
    reason: str | None = None  # for any other status
    rank: int | None = None  # among the sound runs with the same settings
    setup_s: float | None = None
    median_ms: float | None = None
    p95_ms: float | None = None
    triangles: int | None = None
    peak_mb: float | None = None
    gpu_mb: float | None = None
    passes_ms: dict[str, float] = field(default_factory=dict)
    passes_timed_by: str | None = None
    difference: float | None = None  # from the first sound picture with the same settings
    far_share: float | None = None
    median_interval_ms: tuple[float, float] | None = None
    plants: int | None = None
    props: int | None = None
    frames_ms: list[float] = field(default_factory=list)
    pass_frames_ms: dict[str, list[float]] = field(default_factory=dict)  # what `passes_ms` is the mean of

    @property
    def settings(self) -> tuple[object, ...]:
        return self.tier, self.size, self.pixel_error

    @property
    def settings_text(self) -> str:
        if self.size is None:
            return ""
        return f"tier {self.tier or 'best'}, {self.size[0]}x{self.size[1]}, {self.pixel_error:g} px"


@dataclass
class Results:
    runs: list[Run]
    conditions: dict[str, Any]  # what all the runs share: input, frames and the other settings
    machine: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        record: dict[str, object] = {"format": FORMAT, "machine": self.machine, "conditions": self.conditions}
        record["runs"] = list(map(asdict, self.runs))
        with replacing(path) as partial:
            partial.write_text(json.dumps(record, indent=1, allow_nan=False) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Results":
        remedy = "give a file that wgterrain bench --json wrote"
        if not path.is_file():
            raise InputError(f"{path}: there is no such file; {remedy}")
        try:
            with path.open("rb") as file:
                record = json.loads(file.read(_MOST_BYTES))
            if int(record["format"]) == FORMAT:
                shared = (dict(record.get(key, {})) for key in ("conditions", "machine"))
                return cls(list(map(_run, record["runs"])), *shared)
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}); {remedy}") from None
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            raise InputError(f"{path}: is not a benchmark's results; {remedy}") from None
        raise InputError(
            f"{path}: has format {record['format']!r}, and this version reads {FORMAT}; upgrade wgterrain"
        )


def _run(record: dict[str, Any]) -> Run:
    """Keys that a later version has added are left out."""
    run = Run(**{key: value for key, value in record.items() if key in Run.__annotations__})
    if run.size is not None:
        width, height = map(int, run.size)
        run.size, run.pixel_error = (width, height), float(record["pixel_error"])
    figures = [*(getattr(run, key) or 0 for key in _FIGURES), *run.passes_ms.values()]
    figures += [ms for frames in (run.frames_ms, *run.pass_frames_ms.values()) for ms in frames]
    names = run.adapter, run.backend or "", run.driver, run.status
    if not all(math.isfinite(x) and x >= 0 for x in figures) or not all(isinstance(x, str) for x in names):
        raise TypeError
    hash(run.settings)
    return run
