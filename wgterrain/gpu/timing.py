"""Times the stages of a frame: by the GPU's timestamps where they tell the truth, else by submitting each."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import wgpu

from wgterrain.gpu import textures
from wgterrain.gpu.context import ADD, Context
from wgterrain.gpu.timeline import TimedSubmissions, Timeline, wait_for

TIMESTAMPS, SUBMISSIONS = "timestamps", "timed submissions"

_MARKS = 256  # stages past this many are counted with the one before
_PROBE_MS = 20  # long enough to hide the cost of a submission


class Timestamps(Timeline):
    """One submission, with a timestamp between the stages."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        super().__init__(device)
        self._names: list[str] = []
        self._ticks = device.create_buffer(size=8 * _MARKS, usage="QUERY_RESOLVE|COPY_SRC")

    def stage(self, name: str) -> wgpu.GPUCommandEncoder:
        if self._names[-1:] != [name] and len(self._names) < _MARKS - 1:
            self._mark()
            self._names.append(name)
        return self.encoder

    def submit(self) -> None:
        self._mark()
        self.encoder.resolve_query_set(_queries(self.device), 0, len(self._names) + 1, self._ticks, 0)
        super().submit()

    @cached_property
    def ms(self) -> dict[str, float]:
        """Waits for the submission."""
        ticks = np.frombuffer(self.device.queue.read_buffer(self._ticks), np.int64)
        ms = dict.fromkeys(self._names, 0.0)
        for name, taken in zip(self._names, np.diff(ticks).tolist(), strict=False):
            ms[name] += max(taken, 0) * _tick_ms(self.device)
        return ms

    def _mark(self) -> None:
        """An empty pass is the one place for a timestamp that every backend has."""
        writes = {"query_set": _queries(self.device), "end_of_pass_write_index": len(self._names)}
        self.encoder.begin_compute_pass(timestamp_writes=writes).end()


@dataclass(frozen=True)
class Timer:
    """Called with a device, it makes a timeline whose `ms` has each stage's time after `submit`."""

    method: str  # TIMESTAMPS or SUBMISSIONS

    def __call__(self, device: wgpu.GPUDevice) -> Timestamps | TimedSubmissions:
        return Timestamps(device) if self.method == TIMESTAMPS else TimedSubmissions(device)


_timers: dict[wgpu.GPUDevice, Timer] = {}


def timer_for(gpu: Context) -> Timer:
    """The first call for a device measures whether its timestamps can be believed."""
    if gpu.device not in _timers:
        sane = gpu.capabilities.timestamps and _timestamps_are_sane(gpu)
        _timers[gpu.device] = Timer(TIMESTAMPS if sane else SUBMISSIONS)
    return _timers[gpu.device]


@cache
def _queries(device: wgpu.GPUDevice) -> wgpu.GPUQuerySet:
    """One for all timelines, because Metal has few."""
    return device.create_query_set(type="timestamp", count=_MARKS)


@cache
def _tick_ms(device: wgpu.GPUDevice) -> float:
    from wgpu.backends.wgpu_native._ffi import lib  # wgpu 0.33 has no wrapper for this call

    return float(lib.wgpuQueueGetTimestampPeriod(device.queue._internal)) * 1e-6


def _timestamps_are_sane(gpu: Context) -> bool:
    """Computing and drawing must each be charged to their own stage, for as long as the clock says."""
    target = textures.create(gpu, (128, 128), "rgba8unorm", textures.TARGET).create_view()
    computing = gpu.having(churned=gpu.buffer(4 << 14, "STORAGE")).compute("busy", "compute")
    drawing = gpu.render("busy", [{"format": "rgba8unorm", "blend": ADD}], fragment="draw")

    def compute(encoder: wgpu.GPUCommandEncoder, rounds: int) -> None:
        work = computing.use(encoder.begin_compute_pass())
        work.dispatch_workgroups(256, rounds)
        work.end()

    def draw(encoder: wgpu.GPUCommandEncoder, rounds: int) -> None:
        work = drawing.use(encoder.begin_render_pass(color_attachments=[textures.attach(target)]))
        work.draw(3, rounds)
        work.end()

    return all(_is_timed_truly(gpu.device, encode) for encode in (compute, draw))


def _is_timed_truly(device: wgpu.GPUDevice, encode: Callable[[wgpu.GPUCommandEncoder, int], None]) -> bool:
    def run(rounds: int) -> tuple[float, float]:
        timeline = Timestamps(device)
        encode(timeline.stage("busy"), rounds)
        timeline.stage("idle")
        wait_for(device)
        start = time.perf_counter()
        timeline.submit()
        return timeline.ms["busy"], (time.perf_counter() - start) * 1e3

    rounds = 1
    run(rounds)  # drivers compile on first use
    while run(rounds)[1] < _PROBE_MS and rounds < 1 << 14:
        rounds *= 4
    # A busy machine can stretch the clock's time, so one agreement in three will do.
    return any(0.6 * clock <= stamped <= 1.05 * clock for stamped, clock in map(run, [rounds] * 3))
