"""Calls a function of worker.py in a new process, which may crash or hang without harm to this one."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from wgterrain.benchmark.results import CRASHED, FAILED, HUNG
from wgterrain.errors import InputError

WORKER = [sys.executable, "-P", "-m", "wgterrain.benchmark.worker"]


class RunError(Exception):
    def __init__(self, status: str, reason: str, *, bad_input: bool = False) -> None:
        super().__init__(reason)
        self.status, self.bad_input = status, bad_input


def call(name: str, arguments: tuple[Any, ...], driver: Path | None, patience_s: float) -> Any:
    """A `driver` is the manifest of the only Vulkan driver that the process sees.

    The worker prints a line for each frame, and has hung when it is silent for `patience_s`.
    """
    only = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), str(driver)) if driver else {}
    with tempfile.TemporaryDirectory(prefix="wgterrain-bench-") as temporary:
        folder = Path(temporary)
        (folder / "job").write_bytes(pickle.dumps((name, arguments)))
        with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:
            process = subprocess.Popen(
                [*WORKER, temporary], stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=os.environ | only
            )
        try:
            status = _wait(process, folder / "out", patience_s)
        finally:
            process.kill()
            process.wait()
        if status is None:
            raise RunError(HUNG, f"no frame for {patience_s:g} s; if it is only slow, raise --timeout")
        # A driver that crashes as it is unloaded has still been measured.
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):
            answer = pickle.loads((folder / "answer").read_bytes())
            if isinstance(answer, Exception):
                raise RunError(FAILED, str(answer), bad_input=isinstance(answer, InputError))
            return answer
        words = " ".join((folder / "err").read_text(errors="replace").split())[-300:]
    ending = f"exit status {status}" if status >= 0 else signal.strsignal(-status) or f"signal {-status}"
    raise RunError(CRASHED, f"{ending}: {words}" if words else ending)


def _wait(process: "subprocess.Popen[bytes]", output: Path, patience_s: float) -> int | None:
    heard, written = time.monotonic(), 0
    while time.monotonic() - heard < patience_s:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(patience_s / 4, 1))
        if (size := output.stat().st_size) > written:
            heard, written = time.monotonic(), size
    return None
