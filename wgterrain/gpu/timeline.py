"""A frame's commands, in named stages that a benchmark can time."""

import time

import wgpu


class Timeline:
    """Puts every stage in one submission."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self.device = device
        self.encoder = device.create_command_encoder()

    def stage(self, name: str) -> wgpu.GPUCommandEncoder:
        """The encoder for the commands of the stage that starts here. A name may come more than once."""
        return self.encoder

    def submit(self) -> None:
        self.device.queue.submit([self.encoder.finish()])


def wait_for(device: wgpu.GPUDevice) -> None:
    """Returns when everything that was submitted or written has been done."""
    device.queue.read_buffer(device.create_buffer(size=4, usage="COPY_SRC"))


class TimedSubmissions(Timeline):
    """Submits each stage alone and waits for it, which times it on any backend but adds the waits."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        super().__init__(device)
        self.ms: dict[str, float] = {}
        self._name: str | None = None

    def stage(self, name: str) -> wgpu.GPUCommandEncoder:
        self.submit()
        self._name = name
        return self.encoder

    def submit(self) -> None:
        start = time.perf_counter()
        super().submit()
        wait_for(self.device)
        if self._name:
            self.ms[self._name] = self.ms.get(self._name, 0) + (time.perf_counter() - start) * 1e3
        self._name, self.encoder = None, self.device.create_command_encoder()
