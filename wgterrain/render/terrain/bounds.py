"""Builds the diamonds' errors and height ranges, from the smallest diamonds up."""

from functools import partial
from typing import NamedTuple

from wgterrain.gpu.commands import Commands, Dispatch, Program
from wgterrain.gpu.device import Buffer, Gpu
from wgterrain.gpu.jobs import Jobs
from wgterrain.gpu.structs import Struct
from wgterrain.heightfield.store import Rect
from wgterrain.render.terrain.region import Region

# `first` is in half-sizes and even; `last` is in samples.
_JOB = Struct("BoundsJob", first="vec2i", last="vec2i", half_size="i32", stride="i32", squares="u32")

# Diamonds up to this half-size are scanned sample by sample, and larger ones at this many steps a half-size.
# That keeps the build linear in the samples, for errors that are a few percent above the exact ones.
_STEPS = 8
REACH = 3  # in half-sizes: no descendant of a diamond has a sample further than this from its centre


class _Job(NamedTuple):
    job: Buffer
    strided: bool


class BoundsBuilder:
    """Builds the bounds of whatever heights a region holds."""

    def __init__(self, gpu: Gpu, region: Region) -> None:
        self._gpu, self._region, self._jobs = gpu, region, Jobs(gpu)

    def encode(
        self, commands: Commands, changed: Rect, stored: Rect, levels: range, known_level: int = 0
    ) -> None:
        """Rebuilds the diamonds of `levels`, centred in `stored`, that depend on the samples in `changed`.

        If the region's finest level, `known_level`, is above 0, its bounds are there already.
        """
        dispatches = []
        for level in levels:
            s = 1 << level
            starts = zip(changed[:2], stored[:2], strict=True)
            x0, y0 = (max(a - REACH * s, b) // (2 * s) * 2 for a, b in starts)
            x1, y1 = (min(a + REACH * s, b) - 1 for a, b in zip(changed[2:], stored[2:], strict=True))
            stride = max(s // _STEPS, 2 << known_level if known_level else 1)
            kind = "main" if level else "finest", stride > 1
            for squares in (0, 1) if level else (1,):
                job = _JOB.pack(first=(x0, y0), last=(x1, y1), half_size=s, stride=stride, squares=squares)
                program = self._jobs(commands, kind, job, partial(self._program, *kind))
                columns, rows = (x1 // s - x0) // 2 + 1, ((y1 // s - y0) >> squares) + 1
                dispatches.append(Dispatch(program, -(-columns // 32), -(-rows // 2)))
        commands.compute(dispatches)

    def _program(self, entry: str, strided: bool, job: Buffer) -> Program:
        return self._gpu.compute("terrain/bounds", self._region, _Job(job, strided), entry=entry)
