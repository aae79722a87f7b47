"""Times a frame of any version of wgterrain from outside, by watching wgpu's queue."""

import sys
import time


class FrameClock:
    """Make it after the renderer, so that wgpu is imported as wgterrain would have it."""

    def __init__(self):
        from wgpu.backends.wgpu_native import GPUQueue

        submit, self._marks = GPUQueue.submit, None

        def clocked(queue, command_buffers):
            before = time.thread_time()
            submit(queue, command_buffers)
            after = time.thread_time()
            if not sys._getframe(1).f_globals["__name__"].startswith("wgpu."):  # as it does to map a buffer
                self._marks = before, after

        GPUQueue.submit = clocked

    def time(self, draw):
        """What `draw()` returns, and its milliseconds.

        `frame` is by the clock, and `cpu` is of all threads. `encode` and `submit` are this thread's CPU time
        until just before and just after the frame's last submission, and are left out if none was seen.
        """
        self._marks = None
        start, cpu, thread = time.perf_counter(), time.process_time(), time.thread_time()
        result = draw()
        seconds = {"frame": time.perf_counter() - start, "cpu": time.process_time() - cpu}
        if self._marks:
            seconds |= {"encode": self._marks[0] - thread, "submit": self._marks[1] - thread}
        return result, {name: taken * 1e3 for name, taken in seconds.items()}
