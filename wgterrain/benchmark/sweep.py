"""Runs every choice of settings on every adapter, then judges and ranks the runs."""

import json
import logging
import os
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from wgterrain.batch.recipe import Recipe
from wgterrain.benchmark import checks, process
from wgterrain.benchmark.machine import machine
from wgterrain.benchmark.results import FAILED, OK, WRONG, Results, Run
from wgterrain.errors import DeviceError, InputError
from wgterrain.limits import MAX_FRAMES

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweep:
    """`settings` are the renderer's other arguments. `backend` and `adapter` narrow the adapters."""

    recipe: Recipe
    frames: int
    timeout_s: float
    tiers: list[int | str | None]
    sizes: list[tuple[int, int]]
    pixel_errors: list[float]
    backend: str | None = None
    adapter: str | None = None
    drivers: list[Path] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)

    def run(self) -> Results:
        self._check()
        runs: list[Run] = []
        references: dict[object, Any] = {}
        refusals, noticed = [], set[str]()
        for driver, adapter in self._adapters():
            if adapter.status != OK:
                runs.append(adapter)
                continue
            for tier, size, pixel_error in product(self.tiers, self.sizes, self.pixel_errors):
                run = replace(adapter, tier=tier, size=size, pixel_error=pixel_error)
                log.info("%s (%s): %s", run.adapter, run.backend, run.settings_text)
                try:
                    figures = self._measure(run, driver)
                except process.RunError as error:
                    runs.append(replace(run, status=error.status, reason=str(error)))
                    refusals += [str(error)] * error.bad_input
                    continue
                for notice in sorted(set(figures.pop("notices")) - noticed):
                    noticed.add(notice)
                    log.warning("%s", notice)
                thumbnails, fault = figures.pop("thumbnails"), figures.pop("fault")
                runs.append(_judged(replace(run, **figures), thumbnails, fault, references))
        if len(refusals) == len(runs):
            raise InputError(refusals[0])
        _rank(runs)
        recipe = self.recipe
        conditions = {"input": recipe.path and recipe.path.name, "frames": self.frames}
        conditions |= {**recipe.terrain, **recipe.sun, **recipe.sky, **recipe.water, **self.settings}
        return Results(runs, json.loads(json.dumps(conditions, default=str), parse_constant=str), machine())

    def _check(self) -> None:
        """Refuses bad input here, once, before any process is started."""
        from wgterrain.gpu.adapters import BACKENDS
        from wgterrain.gpu.capabilities import TIERS
        from wgterrain.render.settings import Settings

        if not 0 < self.frames <= MAX_FRAMES:
            raise InputError(f"--frames: {self.frames} must be from 1 to {MAX_FRAMES:,}")
        if not self.timeout_s > 0:
            raise InputError(f"--timeout: {self.timeout_s:g} must be above 0 seconds")
        if self.backend is not None and self.backend.lower() not in BACKENDS:
            raise InputError(f"--backend: {self.backend!r} is none of {', '.join(BACKENDS)}")
        if wrong := [tier for tier in self.tiers if tier is not None and tier not in TIERS]:
            raise InputError(f"--tier: {wrong[0]!r} is none of 2, 3, 4, 6 and full")
        for pixel_error in self.pixel_errors:
            Settings(
                pixel_error=pixel_error, **{k: v for k, v in self.settings.items() if k != "supersample"}
            )
        for driver in self.drivers:
            _check_manifest(driver)
        self.recipe.open()  # which also fills the cache, so that no run pays for that

    def _adapters(self) -> list[tuple[Path | None, Run]]:
        """A driver that cannot list its adapters is a failed run."""
        found: list[tuple[Path | None, Run]] = []
        for driver in [None, *(path.absolute() for path in self.drivers)]:
            try:
                listed = process.call("adapters", (), driver, self.timeout_s)
                listed = [one for one in listed if driver is None or one[1] == "vulkan"]
                if not listed:
                    raise process.RunError(
                        FAILED, "it offers no adapter here, or its library cannot be loaded"
                    )
            except process.RunError as error:
                if not self.drivers:
                    raise DeviceError(f"listing the adapters {error.status}: {error}") from None
                name, backend = (driver.name, "vulkan") if driver else ("installed drivers", None)
                found.append((driver, Run(name, backend, status=error.status, reason=str(error))))
                continue
            # The renderer chooses by name, so it cannot tell two of one model apart.
            found += [(driver, Run(*one)) for one in dict.fromkeys(listed)]
        chosen = [(driver, run) for driver, run in found if run.status != OK or self._wants(run)]
        if not chosen:
            names = ", ".join(f"{run.adapter} ({run.backend})" for _, run in found)
            raise DeviceError(f"no adapter matches --backend and --adapter; choose from {names}")
        return chosen

    def _wants(self, run: Run) -> bool:
        named = (self.adapter or "").lower() in f"{run.adapter} {run.driver}".lower()
        return named and (self.backend is None or self.backend.lower() == run.backend)

    def _measure(self, run: Run, driver: Path | None) -> dict[str, Any]:
        settings = self.settings | {
            "backend": run.backend,
            "adapter": f"{run.adapter} {run.driver}",
            "tier": run.tier,
            "size": run.size,
            "pixel_error": run.pixel_error,
        }
        return dict(process.call("measure", (self.recipe, self.frames, settings), driver, self.timeout_s))


def _check_manifest(path: Path) -> None:
    remedy = "name a Vulkan driver's manifest, such as vk_swiftshader_icd.json"
    if not path.is_file():
        raise InputError(f"--driver {path}: there is no such file; {remedy}")
    if os.pathsep in str(path.absolute()):
        raise InputError(
            f"--driver {path}: Vulkan cannot take a path with {os.pathsep!r} in it; move the driver"
        )
    try:
        with path.open("rb") as file:
            json.loads(file.read(1 << 20))["ICD"]["library_path"]
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"--driver {path}: is no manifest that can be read; {remedy}") from None


def _judged(run: Run, thumbnails: Any, fault: str | None, references: dict[object, Any]) -> Run:
    """The first picture with no fault of its own becomes the reference for its settings."""
    if not fault:
        references.setdefault(run.settings, thumbnails)
    if run.settings in references:
        mean, far = checks.difference(thumbnails, references[run.settings])
        run.difference, run.far_share = round(mean, 3), round(far, 5)
        if not fault and (mean > checks.MOST_DIFFERENCE or far > checks.MOST_FAR_SHARE):
            fault = f"it is {mean:.1f} levels from the first adapter's, and {far:.1%} of it is far off"
    return replace(run, status=WRONG, reason=fault) if fault else run


def _rank(runs: list[Run]) -> None:
    ranked: dict[object, int] = {}
    for run in sorted((run for run in runs if run.status == OK), key=lambda run: run.median_ms or 0):
        run.rank = ranked[run.settings] = ranked.get(run.settings, 0) + 1
