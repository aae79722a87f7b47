"""How far a long run has come: a bar at a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger(__name__)

_SECONDS_A_LINE = 10
_LONG_RUN = 5000


def announce(name: str, total: int, done: int = 0, unit: str = "frames") -> None:
    """A first line for a run that is so long that even preparing it takes a while."""
    if total >= _LONG_RUN:
        log.info("%s: %d/%d %s; preparing", name, min(done, total), total, unit)


@contextmanager
def progress(name: str, total: int, done: int = 0, unit: str = "frames") -> Iterator[Callable[[], None]]:
    """Yields the function to call after each one."""
    if not sys.stderr.isatty():
        yield _lines(name, total, done, unit)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task(name, total=total, completed=done)
        yield lambda: bar.advance(task)


def _lines(name: str, total: int, first: int, unit: str) -> Callable[[], None]:
    done = first
    start = shown = time.monotonic()
    log.info("%s: %d/%d %s", name, done, total, unit)

    def advance() -> None:
        nonlocal done, shown
        done, now = done + 1, time.monotonic()
        if done == total:
            log.info("%s: %d/%d %s in %.1f s", name, done, total, unit, now - start)
        elif now - shown >= _SECONDS_A_LINE:
            shown, left = now, timedelta(seconds=round((now - start) / (done - first) * (total - done)))
            log.info("%s: %d/%d %s, %s to go", name, done, total, unit, left)

    return advance
