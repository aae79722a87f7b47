"""Passes on their way to the queue, in named stages that a benchmark can time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, Self

import wgpu

from wgterrain.gpu import compat
from wgterrain.gpu.shaders import Shader

# Passes and copies that the device may not have finished. Metal loses the device at about 2,047.
MOST_IN_FLIGHT = 512


class Program(NamedTuple):
    """A pipeline with its resources bound."""

    pipeline: Any
    group: wgpu.GPUBindGroup
    shader: Shader


class Dispatch(NamedTuple):
    """Of that many workgroups, or of as many as `indirect` holds at `offset`."""

    program: Program
    columns: int = 1
    rows: int = 1
    indirect: wgpu.GPUBuffer | None = None
    offset: int = 0


class Draw(NamedTuple):
    """By default, one triangle over the whole target. An indirect draw has `indices`."""

    program: Program
    corners: int = 3
    instances: int = 1
    first_instance: int = 0
    vertices: wgpu.GPUBuffer | None = None
    indices: wgpu.GPUBuffer | None = None
    indirect: wgpu.GPUBuffer | None = None
    offset: int = 0
    scissor: tuple[int, ...] | None = None  # x, y, width and height; it holds for the later draws too


class Target:
    """What a render pass draws into. What it does not `clear` to zero, it keeps."""

    DEPTH_FORMAT = "depth32float"

    def __init__(
        self,
        *colors: wgpu.GPUTexture | wgpu.GPUTextureView,
        z: wgpu.GPUTexture | None = None,
        clear: bool = False,
        clear_z: bool = False,
    ) -> None:
        views = [one.create_view() if isinstance(one, wgpu.GPUTexture) else one for one in colors]
        self.formats = [view.texture.format for view in views]
        color = {"load_op": "clear" if clear else "load", "store_op": "store", "clear_value": (0, 0, 0, 0)}
        depth = {"depth_load_op": "clear" if clear_z else "load", "depth_store_op": "store"}
        self.descriptor: dict[str, Any] = {
            "color_attachments": [{"view": view, **color} for view in views],
            "depth_stencil_attachment": z and {"view": z.create_view(), "depth_clear_value": 0.0, **depth},
        }
        self.begin = compat.render_pass_beginner(self.descriptor)


class Progress:
    """How many passes and copies a device has been given, and how many of them it is known to have done."""

    def __init__(self) -> None:
        self.submitted = self.done = 0


@cache
def progress_of(device: wgpu.GPUDevice) -> Progress:
    return Progress()


def wait_for(device: wgpu.GPUDevice) -> None:
    """Returns when everything that was submitted or written has been done."""
    progress = progress_of(device)
    submitted = progress.submitted
    device.queue.read_buffer(device.create_buffer(size=4, usage="COPY_SRC"))
    progress.done = submitted


class Commands:
    """One submission, unless it grows too long. A `with` block submits it, unless it raises."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self.device = device
        self._progress = progress_of(device)
        self._encoder: wgpu.GPUCommandEncoder | None = None
        self._count, self._is_in_one_stage = 0, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.submit()

    @property
    def ms(self) -> dict[str, float]:
        """Each stage's time after `submit`, from the kinds in timing.py."""
        return {}

    def stage(self, name: str) -> None:
        """The commands that follow belong to this stage. A name may come more than once."""
        if not self._is_in_one_stage:
            self._begin_stage(name)

    @contextmanager
    def one_stage(self, name: str) -> Iterator[None]:
        """For passes that serve another here than they usually do."""
        self.stage(name)
        self._is_in_one_stage = True
        yield
        self._is_in_one_stage = False

    def _begin_stage(self, name: str) -> None:
        """Where the kinds in timing.py start their clocks."""

    def submit(self) -> None:
        self._flush()

    def compute(self, dispatches: Iterable[Dispatch]) -> None:
        work, pipeline = compat.begin_compute_pass(self.encoder()), None
        for program, columns, rows, indirect, offset in dispatches:
            if program.pipeline is not pipeline:
                work.set_pipeline(pipeline := program.pipeline)
            work.set_bind_group(0, program.group)
            if indirect:
                work.dispatch_workgroups_indirect(indirect, offset)
            else:
                work.dispatch_workgroups(columns, rows)
        work.end()

    def render(self, target: Target, draws: Iterable[Draw] = ()) -> None:
        work = target.begin(self.encoder())
        for draw in draws:
            encode_draw(work, draw)
        work.end()

    def clear(self, buffer: wgpu.GPUBuffer) -> None:
        compat.clear_buffer(self.encoder(), buffer)

    def copy_texture(
        self,
        source: wgpu.GPUTexture,
        target: wgpu.GPUTexture,
        origin: Sequence[int] = (0, 0, 0),
        level: int = 0,
        part: Sequence[int] | None = None,
    ) -> None:
        """One level of `source`, or the `part` of it at x and y with a width and a height, to `origin`."""
        x, y, width, height = part or (0, 0, max(source.width >> level, 1), max(source.height >> level, 1))
        self.encoder().copy_texture_to_texture(
            {"texture": source, "mip_level": level, "origin": (x, y, 0)},
            {"texture": target, "mip_level": level, "origin": tuple(map(int, origin))},
            (width, height, 1),
        )

    def encoder(self) -> wgpu.GPUCommandEncoder:
        """For one more pass or copy."""
        if self._progress.submitted + self._count - self._progress.done >= MOST_IN_FLIGHT:
            self._flush()
            wait_for(self.device)
        self._count += 1
        self._encoder = self._encoder or compat.create_encoder(self.device)
        return self._encoder

    def _flush(self) -> None:
        encoder, self._encoder = self._encoder, None
        if encoder:
            self._progress.submitted, self._count = self._progress.submitted + self._count, 0
            self.device.queue.submit([compat.finish(encoder)])


def encode_draw(work: wgpu.GPURenderPassEncoder, draw: Draw) -> None:
    work.set_pipeline(draw.program.pipeline)
    work.set_bind_group(0, draw.program.group)
    if draw.scissor:
        work.set_scissor_rect(*draw.scissor)
    if draw.vertices:
        work.set_vertex_buffer(0, draw.vertices)
    if draw.indices is None:
        work.draw(draw.corners, draw.instances, 0, draw.first_instance)
        return
    work.set_index_buffer(draw.indices, "uint32")
    if draw.indirect:
        work.draw_indexed_indirect(draw.indirect, draw.offset)
    else:
        work.draw_indexed(draw.corners, draw.instances)
