"""Chooses what draws a job's frames: this process, or a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from wgterrain.batch.drawing import Job, Local, Order, Picture
from wgterrain.batch.takes import Take
from wgterrain.render.stills import Stills


class Drawer(Protocol):
    """This process, or a cluster."""

    def facts(self) -> dict[str, Any]:
        """What only a renderer knows: see `facts_of`."""

    def save(self, orders: Sequence[Order], advance: Callable[[], None]) -> None:
        """Makes the files, and calls `advance` as each order is done."""

    def pictures(self, takes: Iterable[Take]) -> Iterator[Picture]:
        """The lit pictures, in order."""


@contextmanager
def drawer_for(job: Job) -> Iterator[Drawer]:
    if job.scheduler is not None:
        from wgterrain.batch.cluster import connect

        with connect(job) as cluster:
            yield cluster
    else:
        yield Local(Stills(job.scene, **job.settings))
