"""What runs in a process of its own: `python -m wgterrain.benchmark.worker FOLDER`. See process.py."""

import logging
import pickle
import re
import sys
import time
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wgterrain.batch.recipe import Recipe
from wgterrain.benchmark import checks, flight
from wgterrain.benchmark.spread import median_of
from wgterrain.errors import InputError

if TYPE_CHECKING:
    from wgterrain.render.vegetation.cutouts import Cutouts

_TIMED_BY_PASS = 8  # frames, spread over the flight


def adapters() -> list[tuple[str, str, str]]:
    """Each one's name, backend and driver, the best first."""
    from wgterrain.gpu.adapters import all_adapters, backend_of, find_adapter

    find_adapter()  # with none, this says what to install
    return [(one.info["device"], backend_of(one), one.info["description"]) for one in all_adapters()]


def measure(recipe: Recipe, frames: int, settings: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Run`, with `thumbnails`, `fault` and `notices`."""
    start = time.perf_counter()
    from wgterrain.gpu.compat import allocated_bytes
    from wgterrain.gpu.timing import timer_for
    from wgterrain.render.stills import Stills

    scene = recipe.open()
    # The notices about the input have been given already, by the process that started this one.
    logging.getLogger("wgterrain").addHandler(notices := BufferingHandler(1000))
    renderer, checkpoints = Stills(scene, **settings), flight.checkpoints(scene)
    _alive()
    renderer.render(checkpoints[0])
    setup_s = time.perf_counter() - start
    for camera in checkpoints:
        _alive()
        renderer.render(camera)

    cameras, frames_ms, counts = flight.flight(scene, frames), [], []
    for number, camera in enumerate(cameras):
        _alive()
        start = time.perf_counter()
        stats = renderer.render(camera, time=number / 30).stats
        frames_ms.append(round((time.perf_counter() - start) * 1e3, 3))
        counts.append((stats.triangles, *_plants_and_props(renderer.driver.parts.cutouts)))
    peak_mb, gpu_mb = _peak_mb(), allocated_bytes() / 2**20

    # Apart from the frames above, because timing the passes slows them.
    timer, timelines = timer_for(renderer.driver.gpu), []

    def timeline(device: Any) -> Any:
        timelines.append(timer(device))
        return timelines[-1]

    plain, renderer.driver.commands = renderer.driver.commands, timeline
    cameras, passes_ms = flight.flight(scene, min(frames, _TIMED_BY_PASS)), dict[str, list[float]]()
    for number, camera in enumerate(cameras):
        _alive()
        renderer.render(camera)
        while timelines:
            for name, ms in timelines.pop().ms.items():
                passes_ms.setdefault(name, [0.0] * len(cameras))[number] += ms
    renderer.driver.commands = plain

    thumbnails, fault = [], None
    for camera in checkpoints:
        _alive()
        frame = renderer.render(camera, gbuffer=True)
        thumbnails.append(checks.thumbnail(frame.scene))
        fault = fault or checks.fault_in(frame, camera, scene, len(renderer.driver.parts.material.names))
    return {
        "tier": stats.tier,
        "setup_s": round(setup_s, 3),
        "median_ms": round(float(np.median(frames_ms)), 3),
        "median_interval_ms": median_of(frames_ms).interval,
        "p95_ms": round(float(np.percentile(frames_ms, 95)), 3),
        "frames_ms": frames_ms,
        **dict(zip(("triangles", "plants", "props"), map(int, np.median(counts, axis=0)), strict=True)),
        "peak_mb": peak_mb and round(peak_mb, 1),
        "gpu_mb": round(gpu_mb, 1),
        "passes_ms": {name: round(float(np.mean(ms)), 3) for name, ms in passes_ms.items()},
        "pass_frames_ms": {name: np.round(ms, 4).tolist() for name, ms in passes_ms.items()},
        "passes_timed_by": timer.METHOD,
        "thumbnails": np.stack(thumbnails),
        "fault": fault,
        "notices": [record.getMessage() for record in notices.buffer],
    }


def _plants_and_props(cutouts: "Cutouts | None") -> list[int]:
    """How many of each the last frame drew, as meshes or as quads."""
    drawn = [0, 0]
    for batch in cutouts.drawn if cutouts else ():
        counts = batch.counts()
        drawn[batch.is_prop] += counts["meshes"] + counts["quads"]
    return drawn


def _alive() -> None:
    print(flush=True)


def _peak_mb() -> float | None:
    """Resident. On Linux, getrusage would count the peak of the process that started this one."""
    if sys.platform == "linux":
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**10
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return None


def main() -> None:
    folder = Path(sys.argv[1])
    name, arguments = pickle.loads((folder / "job").read_bytes())
    try:
        answer: Any = {"adapters": adapters, "measure": measure}[name](*arguments)  # type: ignore[operator]
    except InputError as error:
        answer = InputError(str(error))
    except Exception as error:  # the driver's errors are of any type, and may not pickle
        answer = RuntimeError(" ".join(str(error).split()) or type(error).__name__)
    (folder / "answer").write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    main()
