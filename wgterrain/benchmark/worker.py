"""What runs in a process of its own: `python -m wgterrain.benchmark.worker FOLDER`. See process.py."""

import logging
import pickle
import re
import sys
import time
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.batch.recipe import Recipe
from wgterrain.benchmark import checks, flight
from wgterrain.errors import InputError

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

    cameras, frame_ms, triangles = flight.flight(scene, frames), [], []
    for number, camera in enumerate(cameras):
        _alive()
        start = time.perf_counter()
        stats = renderer.render(camera, time=number / 30).stats
        frame_ms.append((time.perf_counter() - start) * 1e3)
        triangles.append(stats.triangles)
    peak_mb, gpu_mb = _peak_mb(), allocated_bytes() / 2**20

    # Apart from the frames above, because timing the passes slows them.
    timer, timelines = timer_for(renderer.driver.gpu), []

    def timeline(device: Any) -> Any:
        timelines.append(timer(device))
        return timelines[-1]

    plain, renderer.driver.commands = renderer.driver.commands, timeline
    cameras, passes_ms = flight.flight(scene, min(frames, _TIMED_BY_PASS)), dict[str, float]()
    for camera in cameras:
        _alive()
        renderer.render(camera)
        while timelines:
            for name, ms in timelines.pop().ms.items():
                passes_ms[name] = passes_ms.get(name, 0) + ms / len(cameras)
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
        "median_ms": round(float(np.median(frame_ms)), 3),
        "p95_ms": round(float(np.percentile(frame_ms, 95)), 3),
        "triangles": int(np.median(triangles)),
        "peak_mb": peak_mb and round(peak_mb, 1),
        "gpu_mb": round(gpu_mb, 1),
        "passes_ms": {name: round(ms, 3) for name, ms in passes_ms.items()},
        "passes_timed_by": timer.METHOD,
        "thumbnails": np.stack(thumbnails),
        "fault": fault,
        "notices": [record.getMessage() for record in notices.buffer],
    }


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
