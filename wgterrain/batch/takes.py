"""The frames of a run, as columns of numbers. A camera is made only when its frame is drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from wgterrain.scene.camera import Camera, axes, lens

Floats = NDArray[np.float64]

USUAL_CAMERA = Camera((0, 0, 0), (0, 1, 0))


class Take(NamedTuple):
    """One frame to draw."""

    camera: Camera
    time: float


@dataclass(frozen=True, eq=False)
class Takes(Sequence[Take]):
    """A row of each array for each frame. What they do not give is as in `base`."""

    eyes: Floats
    targets: Floats
    fovs: Floats
    times: Floats
    ups: Floats | None = None
    base: Camera = USUAL_CAMERA

    def __len__(self) -> int:
        return len(self.times)

    @overload
    def __getitem__(self, index: int) -> Take: ...
    @overload
    def __getitem__(self, index: slice) -> list[Take]: ...
    def __getitem__(self, index: int | slice) -> Take | list[Take]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        up = self.base.up if self.ups is None else self.ups[index]
        eye, target, fov = self.eyes[index], self.targets[index], self.fovs[index]
        return Take(replace(self.base, eye=eye, target=target, fov=fov, up=up), float(self.times[index]))

    def delayed(self, seconds: float) -> "Takes":
        return replace(self, times=self.times + seconds)

    def poses(self) -> Iterator[tuple[list[float], list[float], float, float]]:
        """The eye, target, field of view and time of each frame."""
        return zip(*(part.tolist() for part in (self.eyes, self.targets, self.fovs, self.times)), strict=True)

    def to_opencv(self, size: tuple[int, int]) -> tuple[list[list[list[float]]], Floats, Floats]:
        """As `Camera.to_opencv`, for every frame."""
        ups = [self.base.up] * len(self) if self.ups is None else self.ups.tolist()
        rotations = np.array(list(map(axes, self.eyes.tolist(), self.targets.tolist(), ups)))
        lenses = list(map(cache(lambda fov: lens(self.base, size, fov)), self.fovs.tolist()))
        return lenses, rotations, (-rotations @ self.eyes[..., None])[..., 0]
