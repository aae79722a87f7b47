"""Times the stages of a frame: by the GPU's timestamps where they tell the truth, else by submitting each."""

import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import wgpu

from wgterrain.gpu import compat, textures
from wgterrain.gpu.commands import Commands, Dispatch, Draw, Target, wait_for
from wgterrain.gpu.device import ADD, Buffer, Gpu

_MARKS = 256  # stages past this many are counted with the one before
_PROBE_MS = 20  # long enough to hide the cost of a submission


class Churned(NamedTuple):
    churned: Buffer


class Timestamps(Commands):
    """One submission, with a timestamp between the stages."""

    METHOD = "timestamps"

    def __init__(self, device: wgpu.GPUDevice) -> None:
        super().__init__(device)
        self._names: list[str] = []
        self._ticks = device.create_buffer(size=8 * _MARKS, usage="QUERY_RESOLVE|COPY_SRC")

    def _begin_stage(self, name: str) -> None:
        if self._names[-1:] != [name] and len(self._names) < _MARKS - 1:
            self._mark()
            self._names.append(name)

    def submit(self) -> None:
        self._mark()
        self.encoder().resolve_query_set(_queries(self.device), 0, len(self._names) + 1, self._ticks, 0)
        super().submit()

    @property
    def ms(self) -> dict[str, float]:
        """Waits for the submission."""
        ticks = np.frombuffer(self.device.queue.read_buffer(self._ticks), np.int64)
        ms, tick_ms = dict.fromkeys(self._names, 0.0), compat.timestamp_period_ns(self.device) * 1e-6
        for name, taken in zip(self._names, np.diff(ticks).tolist(), strict=False):
            ms[name] += max(taken, 0) * tick_ms
        return ms

    def _mark(self) -> None:
        """An empty pass is the one place for a timestamp that every backend has."""
        writes = {"query_set": _queries(self.device), "end_of_pass_write_index": len(self._names)}
        self.encoder().begin_compute_pass(timestamp_writes=writes).end()


class TimedSubmissions(Commands):
    """Submits each stage alone and waits for it, which times it on any backend but adds the waits."""

    METHOD = "timed submissions"

    def __init__(self, device: wgpu.GPUDevice) -> None:
        super().__init__(device)
        self._ms: dict[str, float] = {}
        self._name: str | None = None

    def _begin_stage(self, name: str) -> None:
        self.submit()
        self._name = name

    def submit(self) -> None:
        start = time.perf_counter()
        super().submit()
        wait_for(self.device)
        if self._name:
            self._ms[self._name] = self._ms.get(self._name, 0) + (time.perf_counter() - start) * 1e3
        self._name = None

    @property
    def ms(self) -> dict[str, float]:
        return self._ms


Timer = type[Timestamps] | type[TimedSubmissions]
_timers: dict[wgpu.GPUDevice, Timer] = {}


def timer_for(gpu: Gpu) -> Timer:
    """The first call for a device measures whether its timestamps can be believed."""
    if gpu.device not in _timers:
        is_sane = gpu.capabilities.timestamps and _timestamps_are_sane(gpu)
        _timers[gpu.device] = Timestamps if is_sane else TimedSubmissions
    return _timers[gpu.device]


@cache
def _queries(device: wgpu.GPUDevice) -> wgpu.GPUQuerySet:
    """One for all frames, because Metal has few."""
    return device.create_query_set(type="timestamp", count=_MARKS)


def _timestamps_are_sane(gpu: Gpu) -> bool:
    """Computing and drawing must each be charged to their own stage, for as long as the clock says."""
    target = Target(textures.create(gpu, (128, 128), "rgba8unorm", textures.TARGET))
    computing = gpu.compute("lib/busy", Churned(gpu.buffer(4 << 14, "STORAGE")), entry="compute")
    drawing = gpu.render("lib/busy", target=target, states=[ADD], fragment="draw")
    loads: list[Callable[[Commands, int], None]] = [
        lambda commands, rounds: commands.compute([Dispatch(computing, 256, rounds)]),
        lambda commands, rounds: commands.render(target, [Draw(drawing, instances=rounds)]),
    ]
    return all(_is_timed_truly(gpu.device, encode) for encode in loads)


def _is_timed_truly(device: wgpu.GPUDevice, encode: Callable[[Commands, int], None]) -> bool:
    def run(rounds: int) -> tuple[float, float]:
        commands = Timestamps(device)
        commands.stage("busy")
        encode(commands, rounds)
        commands.stage("idle")
        wait_for(device)
        start = time.perf_counter()
        commands.submit()
        return commands.ms["busy"], (time.perf_counter() - start) * 1e3

    rounds = 1
    run(rounds)  # drivers compile on first use
    while run(rounds)[1] < _PROBE_MS and rounds < 1 << 14:
        rounds *= 4
    # A busy machine can stretch the clock's time, so one agreement in three will do.
    return any(0.6 * clock <= stamped <= 1.05 * clock for stamped, clock in map(run, [rounds] * 3))
