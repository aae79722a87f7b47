"""Draws many frames in this process, while earlier ones are read back and written."""

import math
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wgterrain.batch import shooting
from wgterrain.batch.outputs import save_all
from wgterrain.batch.recipe import Recipe
from wgterrain.batch.takes import Take
from wgterrain.render.frame import Frame
from wgterrain.render.stills import Stills
from wgterrain.scene.scene import Scene

Picture = NDArray[np.uint8]

_MOST_WRITERS = 8
_WAITING_PIXELS = 1 << 23  # of frames that wait to be written, which bounds the memory


class Order(NamedTuple):
    """One frame, and the files to make of it."""

    take: Take
    paths: list[Path]
    arrays: tuple[str, ...]  # of the .npz among them, if there is one
    transparent: bool = False


@dataclass(frozen=True)
class Job:
    """A scene, the recipe that made it, the arguments of its `Renderer`, and the cluster to use, if any."""

    scene: Scene
    recipe: Recipe
    settings: dict[str, Any]
    scheduler: str | None = None
    transparent: bool = False


def facts_of(stills: Stills) -> dict[str, Any]:
    parts = stills.driver.parts
    return {"adapter": stills.adapter, "tier": parts.material.tier, "legend": parts.legend}


@dataclass(frozen=True)
class Local:
    stills: Stills

    def facts(self) -> dict[str, Any]:
        return facts_of(self.stills)

    def save(self, orders: Sequence[Order], advance: Callable[[], None]) -> None:
        frames = self._frames((order.take, order.arrays) for order in orders)
        writes = (
            partial(save_all, frame, order.paths, order.arrays, order.transparent)
            for frame, order in zip(frames, orders, strict=True)
        )
        writers = min(os.cpu_count() or 1, _MOST_WRITERS, _WAITING_PIXELS // math.prod(self.stills.size))
        run_behind(writes, max(writers, 1), advance)

    def pictures(self, takes: Iterable[Take]) -> Iterator[Picture]:
        return (frame.scene for frame in self._frames((take, ()) for take in takes))

    def _frames(self, takes: Iterable[tuple[Take, tuple[str, ...]]]) -> Iterator[Frame]:
        """Each frame is submitted before the one before it is read back."""
        begun: deque[Callable[[], Frame]] = deque()
        for take, arrays in takes:
            with _uninterrupted():
                begun.append(shooting.begin(self.stills, take, arrays))
                frame = begun.popleft()() if len(begun) > 1 else None
            if frame is not None:
                yield frame
        for finish in begun:
            with _uninterrupted():
                frame = finish()
            yield frame


def run_behind(writes: Iterable[Callable[[], object]], threads: int, advance: Callable[[], None]) -> None:
    """Runs each write on a thread while the next is being made. One thread keeps their order."""
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[object]] = deque()
        for write in writes:
            running.append(pool.submit(write))
            while running and (len(running) > threads or running[0].done()):
                running.popleft().result()
                advance()
        for future in running:
            future.result()
            advance()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds a first Ctrl-C until the block ends. wgpu's callbacks and finalisers would swallow it."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    held = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]

    def hold(number: int, _: object) -> None:
        if caught:
            raise KeyboardInterrupt
        caught.append(number)

    for number in held:
        signal.signal(number, hold)
    try:
        yield
    finally:
        for number in held:
            signal.signal(number, signal.default_int_handler)
    if caught:
        raise KeyboardInterrupt
