"""The frames of a run, as columns of numbers. A camera is made only when its frame is drawn."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from wgterrain.formats.cameras.calibration import WEATHER
from wgterrain.scene.camera import Camera, axes, lens

Floats = NDArray[np.float64]
Size = tuple[int, int]

USUAL_CAMERA = Camera((0, 0, 0), (0, 1, 0))
_LENS_KEYS = "pixel_aspect", "shift", "width", "distortion", "panoramic"
DETAILS = "up", "size", "source", *_LENS_KEYS, *WEATHER  # what only some frames have


class Optics(NamedTuple):
    """A camera's lens, and the size of its pictures if that is not the run's."""

    camera: Camera = USUAL_CAMERA
    size: Size | None = None


class Take(NamedTuple):
    """One frame to draw."""

    camera: Camera
    time: float
    size: Size | None = None
    weather: dict[str, float] | None = None  # in place of the scene's, by the names of WEATHER
    flow_to: Camera | None = None
    shutter: "tuple[Take, Take] | None" = None  # as it opens and as it closes


@dataclass(frozen=True, eq=False)
class Takes(Sequence[Take]):
    """A row of each array for each frame. The rest is in `optics`, which has one row, or one each.

    `shutter` is the share of the time between frames for which it is open. A path that `loops` leads from its
    last frame to its first.
    """

    eyes: Floats
    targets: Floats
    fovs: Floats
    times: Floats
    ups: Floats | None = None
    optics: Sequence[Optics] = (Optics(),)
    weather: Floats | None = None  # a column for each of WEATHER; NaN is the scene's
    sources: Sequence[str | None] | None = None
    shutter: float = 0.0
    loops: bool = False

    def __len__(self) -> int:
        return len(self.times)

    @overload
    def __getitem__(self, index: int) -> Take: ...
    @overload
    def __getitem__(self, index: slice) -> list[Take]: ...
    def __getitem__(self, index: int | slice) -> Take | list[Take]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        index = range(len(self))[index]
        take = Take(
            self.camera(index), float(self.times[index]), self.optics_of(index).size, self._weather(index)
        )
        if self.shutter and len(self) > 1:
            return take._replace(shutter=(self._towards(take, index, -1), self._towards(take, index, 1)))
        return take

    def camera(self, index: int) -> Camera:
        base = self.optics_of(index).camera
        up = base.up if self.ups is None else self.ups[index]
        return replace(base, eye=self.eyes[index], target=self.targets[index], fov=self.fovs[index], up=up)

    def camera_after(self, index: int) -> Camera | None:
        return self.camera((index + 1) % len(self)) if self.loops or index + 1 < len(self) else None

    def optics_of(self, index: int) -> Optics:
        return self.optics[index % len(self.optics)]

    def _weather(self, index: int) -> dict[str, float]:
        values = [] if self.weather is None else self.weather[index].tolist()
        return {name: value for name, value in zip(WEATHER, values, strict=False) if not math.isnan(value)}

    def _towards(self, take: Take, index: int, way: int) -> Take:
        """Half of the shutter's time on or back. Past its ends, the path goes straight on."""
        way_in = way if self.loops or 0 <= index + way < len(self) else -way
        camera = between(
            take.camera, self.camera((index + way_in) % len(self)), way * way_in * self.shutter / 2
        )
        return Take(camera, take.time + way * self.shutter / 2 * float(self.times[1] - self.times[0]))

    def delayed(self, seconds: float) -> "Takes":
        return replace(self, times=self.times + seconds)

    def poses(self) -> Iterator[tuple[list[float], list[float], float, float]]:
        """The eye, target, field of view and time of each frame."""
        return zip(*(part.tolist() for part in (self.eyes, self.targets, self.fovs, self.times)), strict=True)

    def details(self) -> Iterator[dict[str, Any]]:
        """Those of DETAILS that each frame has, as JSON holds them."""

        @cache
        def of_lens(optics: Optics) -> dict[str, Any]:
            own = {key: getattr(optics.camera, key) for key in _LENS_KEYS} | {"size": optics.size}
            unusual = {key: value for key, value in own.items() if value != getattr(USUAL_CAMERA, key, None)}
            return {key: list(value) if isinstance(value, tuple) else value for key, value in unusual.items()}

        shared = of_lens(self.optics[0]) if len(self.optics) == 1 else None
        for index in range(len(self)):
            found = (of_lens(self.optics[index]) if shared is None else shared) | self._weather(index)
            if self.ups is not None:
                found["up"] = self.ups[index].tolist()
            if self.sources and self.sources[index]:
                found["source"] = self.sources[index]
            yield found

    def to_opencv(self, size: Size) -> tuple[list[list[list[float]] | None], Floats, Floats]:
        """As `Camera.to_opencv`, for every frame. A panorama has no `K`."""

        @cache
        def matrix(row: int, fov: float) -> list[list[float]] | None:
            camera, own_size = self.optics[row]
            return None if camera.panoramic else lens(camera, own_size or size, fov)

        ups = [self.optics[0].camera.up] * len(self) if self.ups is None else self.ups.tolist()
        rotations = np.array(list(map(axes, self.eyes.tolist(), self.targets.tolist(), ups)))
        lenses = [matrix(index % len(self.optics), fov) for index, fov in enumerate(self.fovs.tolist())]
        return lenses, rotations, (-rotations @ self.eyes[..., None])[..., 0]

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for value in (getattr(self, field.name) for field in fields(self)):
            digest.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
        return digest.hexdigest()


def between(first: Camera, second: Camera, share: float) -> Camera:
    parts: dict[str, Any] = {
        name: np.add(getattr(first, name), share * np.subtract(getattr(second, name), getattr(first, name)))
        for name in ("eye", "target", "up", "fov")
    }
    return replace(first, **parts | {"fov": np.clip(parts["fov"], 1e-6, 179.9)})
