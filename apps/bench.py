"""`wgterrain bench`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from wgterrain.apps.options import RendererOptions, SunOptions, TerrainOptions, given, parse_size
from wgterrain.apps.parsing import Command, flag
from wgterrain.errors import DeviceError, InputError

Several = list[str] | None


@dataclass(frozen=True)
class SweepOptions(RendererOptions):
    """Three of the renderer's flags take several values here: repeated, or with commas between."""

    tier: Annotated[Several, flag("Material tiers; by default the best.", "2|3|4|6|full,...")] = None  # type: ignore[assignment]
    size: Annotated[Several, flag("Picture sizes; 1280x720 by default.", "WxH,...")] = None  # type: ignore[assignment]
    pixel_error: Annotated[Several, flag("Errors on screen; 1 by default.", "PIXELS,...")] = None  # type: ignore[assignment]

    def settings(self) -> dict[str, Any]:
        """The keyword arguments of `Sweep` that these give."""
        rest = given(self)
        tiers, sizes, errors = (
            [part.strip().lower() for text in rest.pop(name, []) for part in text.split(",")]
            for name in ("tier", "size", "pixel_error")
        )
        return {
            "tiers": list(dict.fromkeys(int(tier) if tier.isdecimal() else tier for tier in tiers)) or [None],
            "sizes": list(dict.fromkeys(map(parse_size, sizes))) or [(1280, 720)],
            "pixel_errors": list(dict.fromkeys(map(_parse_pixels, errors))) or [1.0],
            "backend": rest.pop("backend", None),
            "adapter": rest.pop("adapter", None),
            "settings": rest,
        }


def _parse_pixels(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"--pixel-error: {text!r} is no number; write it as 1, or as 0.5,1,2") from None


@Command
def bench(
    sweep: SweepOptions,
    sun: SunOptions,
    terrain: TerrainOptions,
    frames: Annotated[int, flag("Timed frames in a run; 30 by default.", "N")] = 30,
    json: Annotated[Path | None, flag("Write the results as JSON.", "FILE", "--json")] = None,
    plot: Annotated[Path | None, flag("Write a chart: .png, .svg or .pdf.", "FILE")] = None,
    compare: Annotated[Path | None, flag("Show what has changed since these results.", "OLD.json")] = None,
    driver: Annotated[list[Path] | None, flag("Also run this Vulkan driver; repeatable.", "ICD.json")] = None,
    timeout: Annotated[float, flag("Give up on a run that is this long over a frame; 120.", "SECONDS")] = 120,
) -> None:
    """Time one flight on every adapter and backend."""
    from wgterrain.batch.outputs import check_file, naming
    from wgterrain.benchmark import chart, comparison, report
    from wgterrain.benchmark.results import OK, Results
    from wgterrain.benchmark.sweep import Sweep

    earlier = Results.read(compare) if compare else None
    if plot:
        chart.check_chart(plot)
    if json and plot and json.resolve() == plot.resolve():
        raise InputError(f"{json}: is named by both --json and --plot; give each a file of its own")
    outputs, recipe, settings = [path for path in (json, plot) if path], terrain.recipe(sun), sweep.settings()
    for path in outputs:
        check_file(path)
    if outputs:
        recipe.open_for(outputs, driver or [])

    results = Sweep(recipe, frames, timeout, drivers=driver or [], **settings).run()
    print(report.tables(results))
    if earlier:
        print(f"\nSince {compare}:\n{comparison.changes(earlier, results)}")
    if all(run.status != OK for run in results.runs):
        raise DeviceError("no run gave a sound picture; the table says why")
    if json:
        with naming(json):
            results.save(json)
    if plot:
        with naming(plot):
            chart.save_chart(results, plot)
