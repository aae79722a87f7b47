"""The processes that peers.py and against.py measure."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
PATIENCE_S = 900


class NoFigureError(Exception):
    """Says why."""


def say(text):
    print(text, file=sys.stderr, flush=True)


def ended(status, errors):
    last_words = (errors.strip().splitlines() or [""])[-1]
    return NoFigureError(f"exit status {status}: {last_words.strip()[:200]}")


def output_of(*command, env=None):
    """The last line that it printed, and how long it ran."""
    start = time.time()
    env = os.environ | (env or {}) | {"DRIVER_STARTED": repr(start)}
    try:
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, env=env, timeout=PATIENCE_S
        )
    except subprocess.TimeoutExpired:
        raise NoFigureError(f"took over {PATIENCE_S} s") from None
    lines = done.stdout.strip().splitlines() or [""]
    if done.returncode and not lines[-1].startswith("{"):  # some crash as they end
        raise ended(done.returncode, done.stderr)
    return lines[-1], time.time() - start


def landscape_file(samples):
    """Made in a process of its own, because a child's peak of memory starts from its parent's."""
    return output_of(sys.executable, HERE / "peer_scene.py", samples)[0]


@contextmanager
def conversation(*command, env):
    """A function that sends its arguments to one living process as a line of JSON, and returns the answer."""
    with tempfile.TemporaryFile("w+") as errors:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        process = subprocess.Popen(list(map(str, command)), text=True, env=os.environ | env, **pipes)

        def ask(*question):
            watchdog = threading.Timer(PATIENCE_S, process.kill)
            watchdog.start()
            try:
                with suppress(BrokenPipeError):
                    print(json.dumps(question), file=process.stdin, flush=True)
                answer = next((line for line in process.stdout if line.startswith("{")), None)
            finally:
                watchdog.cancel()
            if answer is None:
                status = process.wait()
                errors.seek(0)
                raise ended(status, errors.read())
            return json.loads(answer)

        try:
            yield ask
        finally:
            process.kill()
            process.communicate()
