"""Spreads frames over a Dask cluster. A worker opens the scene from shared storage, and keeps a renderer."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from wgterrain.batch import shooting
from wgterrain.batch.drawing import Job, Order, Picture, facts_of
from wgterrain.batch.outputs import MANIFEST, save_all
from wgterrain.batch.recipe import Recipe
from wgterrain.batch.takes import Take
from wgterrain.errors import DeviceError, InputError
from wgterrain.render.frame import Frame
from wgterrain.render.stills import Stills
from wgterrain.scene.scene import fingerprint_of

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_TASKS_A_THREAD = 4  # in flight at once, so that memory is flat and a stopped run stops soon
_AGAIN = "then run the same command again"


@dataclass(frozen=True)
class Brief:
    """All that a worker needs to draw as the command's own process would."""

    recipe: Recipe
    settings: dict[str, Any]
    fingerprint: str
    version: str


@contextmanager
def connect(job: Job) -> Iterator["Cluster"]:
    name = f"--scheduler {job.scheduler}"
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise InputError(f"{name}: a cluster needs an extra; pip install 'wgterrain[cluster]'") from None

    brief = Brief(job.recipe.absolute(), job.settings, fingerprint_of(job.scene), version("wgterrain"))
    for part in "distributed", "distributed.client":  # they log tracebacks for what is also raised
        logging.getLogger(part).setLevel(logging.CRITICAL)
    try:
        if not job.scheduler:  # Dask would start a cluster of its own
            raise ValueError
        client = Client(job.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, OverflowError):
        raise InputError(f"{name}: is not an address; write it as tcp://HOST:8786") from None
    except (OSError, RuntimeError):
        raise DeviceError(f"{name}: no scheduler answers; check the address, or run dask scheduler") from None
    with client:
        if not client.nthreads():
            log.warning("%s: has no workers; waiting for one. Start it with dask worker ADDRESS", name)
        try:
            yield Cluster(client, brief)
        except KilledWorker:
            raise DeviceError(f"{name}: workers keep dying on one frame; see their logs, {_AGAIN}") from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise DeviceError(f"{name}: the scheduler was lost; start it, {_AGAIN}") from None
        with suppress(OSError):
            client.run(_release, brief, on_error="ignore")


@dataclass
class Cluster:
    client: Any
    brief: Brief
    tier: object = None  # the first worker's, which the others must match

    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = self.client.submit(_facts, self.brief, pure=False).result()
        self.tier = facts["tier"]
        return facts

    def save(self, orders: Sequence[Order], advance: Callable[[], None]) -> None:
        for _ in self._map(_save, orders):
            advance()

    def pictures(self, takes: Iterable[Take]) -> Iterator[Picture]:
        self.facts()
        return self._map(_picture, takes)

    def _map(self, task: Callable[..., Any], items: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """The results in order. Dask runs a dead worker's tasks again on the others."""
        running: deque[Any] = deque()
        most = 0
        for index, item in enumerate(items):
            if index % 64 == 0:  # workers come and go
                most = _TASKS_A_THREAD * max(sum(self.client.nthreads().values()), 2)
            running.append(self.client.submit(task, self.brief, self.tier, *item, pure=False))
            while len(running) >= most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


# What follows runs on the workers. Their threads draw in turn, and write at the same time.
_lock = threading.RLock()
_kept: list[tuple[Brief, Stills]] = []


def _renderer(brief: Brief) -> Stills:
    if _kept and _kept[0][0] != brief:
        _release(_kept[0][0])
    if not _kept:
        if (own := version("wgterrain")) != brief.version:
            raise DeviceError(f"{_who()} has wgterrain {own}; install {brief.version} there, {_AGAIN}")
        try:
            scene = brief.recipe.open()
        except InputError as error:
            raise InputError(
                f"{_who()} needs the scene on shared storage, at the same path: {error}"
            ) from None
        if fingerprint_of(scene) != brief.fingerprint:
            raise InputError(f"{brief.recipe.path}: is another scene on {_who()}; put it on shared storage")
        try:
            _kept.append((brief, Stills(scene, **brief.settings)))
        except DeviceError as error:
            raise DeviceError(f"{_who()}: {error}") from None
    return _kept[0][1]


def _release(brief: Brief) -> None:
    with _lock:
        if _kept and _kept[0][0] == brief:
            _kept.clear()


def _who() -> str:
    from distributed import get_worker

    return f"worker {get_worker().address}"


def _facts(brief: Brief) -> dict[str, Any]:
    with _lock:
        return facts_of(_renderer(brief))


def _draw(brief: Brief, tier: object, take: Take, arrays: tuple[str, ...]) -> Frame:
    with _lock:
        frame = shooting.begin(_renderer(brief), take, arrays)()
    if frame.stats.tier != tier:
        raise InputError(f"{_who()} has tier {frame.stats.tier} and another {tier}; give the lower as --tier")
    return frame


def _picture(brief: Brief, tier: object, *take: Any) -> Picture:
    return _draw(brief, tier, Take(*take), ()).scene


def _save(brief: Brief, tier: object, *parts: Any) -> None:
    order = Order(*parts)
    if not (order.paths[0].parent / MANIFEST).exists():
        raise InputError(f"{order.paths[0].parent}: {_who()} cannot see it; put it on shared storage")
    save_all(_draw(brief, tier, order.take, order.arrays), order.paths, order.arrays, order.transparent)
