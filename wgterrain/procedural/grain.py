"""The built-in ground's grain: seamless images of departures from a mean colour, for wgsl/land/grain.wgsl.

Their channels are the tilt along x and y, brightness and warmth. Each is 0 on average, in steps of 1/64 from 128.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cache_folder import cache_folder

SIDE = 512
_SIDES = [SIDE >> level for level in range(SIDE.bit_length())]
_BYTES = sum(4 * side * side for side in _SIDES)


def grain_levels(names: Sequence[str]) -> list[NDArray[np.uint8]]:
    """For each mip level, (images, side, side, 4). A name is that of a painter in grain_images.py."""
    chains, levels = [_chain(name) for name in names], []
    for side in _SIDES:
        size = 4 * side * side
        levels.append(np.stack([chain[:size].reshape(side, side, 4) for chain in chains]))
        chains = [chain[size:] for chain in chains]
    return levels


@cache
def _version() -> str:
    sources = (Path(__file__).with_name(f"{name}.py") for name in ("grain", "grain_images", "noise"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


@cache
def _chain(name: str) -> NDArray[np.uint8]:
    """An image's levels, end to end. They are kept in the cache's folder, if that can be written to."""
    path = cache_folder() / "grain" / f"{name}-{_version()}.bin"
    with suppress(OSError):
        if len(stored := np.fromfile(path, np.uint8)) == _BYTES:
            return stored
    chain = _painted(name)
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_bytes(chain.tobytes())
    return chain


def _painted(name: str) -> NDArray[np.uint8]:
    from wgterrain.procedural.grain_images import PAINTERS

    channels = np.stack(PAINTERS[name](np.random.default_rng([*name.encode()])), dtype=np.float32)
    channels = channels.clip(-1.9, 1.9)
    channels = (channels - channels.mean((1, 2), keepdims=True)) * 64 + 128.5
    levels = []
    for _ in _SIDES:
        levels.append(np.moveaxis(channels.clip(0, 255).astype(np.uint8), 0, -1).ravel())
        if channels.shape[1] > 1:
            channels = channels[:, ::2] + channels[:, 1::2]
            channels = (channels[..., ::2] + channels[..., 1::2]) / 4
    return np.concatenate(levels)
