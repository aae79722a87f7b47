"""The scene and the flight on which wgterrain is compared with other renderers.

A landscape 8192 m square and 900 m high, four tiling layers that repeat every 40 m, sun shadows, no
antialiasing, 1280 x 720 and one pixel of error. Only NumPy is imported until a wgterrain object is asked
for, so the other renderers' drivers can use this too.

    peer_scene.py SAMPLES     prints the path of the landscape's .npy, and makes it if need be
"""

import math
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

SIDE_M, HEIGHT_M, REPEAT_M = 8192.0, 900.0, 40.0
SIZE, FOV, FRAMES = (1280, 720), 50.0, 30
SETTINGS = {"size": SIZE, "antialias": False, "pixel_error": 1.0}  # for wt.Renderer
TO_SUN = np.array([-0.80, 0.45, 0.36]) / math.hypot(0.80, 0.45, 0.36)
COLORS = {
    "dirt": (0.62, 0.56, 0.38),
    "grass": (0.25, 0.42, 0.16),
    "rock": (0.45, 0.41, 0.38),
    "snow": (0.95, 0.95, 0.97),
}

_CELLS = 4096  # coarser landscapes keep every nth sample of this one


def _synthesise(seed):
    """Random phases under a power law. South first, and wrapped to 4097 samples a side."""
    across, along = np.fft.rfftfreq(_CELLS, 1 / _CELLS), np.fft.fftfreq(_CELLS, 1 / _CELLS)
    amplitude = (np.hypot(across, along[:, None]) ** 2 + 9) ** -1.1
    phase = np.random.default_rng(seed).random(amplitude.shape)
    heights = np.fft.irfft2(np.exp(2j * np.pi * phase) * amplitude)
    heights = (heights - heights.min()) / np.ptp(heights) * HEIGHT_M
    return np.pad(heights.astype(np.float32), (0, 1), "wrap")


def landscape_path(samples, seed=1):
    """A north-first .npy of 2^n + 1 samples a side, kept in the temporary folder."""
    if samples < 2 or _CELLS % (samples - 1):
        raise ValueError(f"samples: {samples} is not a power of two plus one, up to {_CELLS + 1}")
    path = Path(tempfile.gettempdir()) / f"wgterrain-landscape-{seed}-{samples}.npy"
    if not path.exists():
        step = _CELLS // (samples - 1)
        full = np.load(landscape_path(_CELLS + 1, seed)) if step > 1 else _synthesise(seed)[::-1]
        partial = path.with_name(f"{path.stem}-{os.getpid()}.npy")
        np.save(partial, np.ascontiguousarray(full[::step, ::step]))
        partial.replace(path)
    return path


def landscape(samples, seed=1):
    return np.load(landscape_path(samples, seed))


def cell_m(samples):
    return SIDE_M / (samples - 1)


def weights(heights, cell):
    """uint8 shares of the four layers, made in strips to keep the peak of memory the renderer's."""
    shares = np.empty((*heights.shape, 4), np.uint8)
    low, rise = heights.min(), np.ptp(heights)
    for first in range(0, len(heights), 64):
        above = min(first, 1)
        rows = slice(above, above + 64)
        strip = heights[first - above : first + 65]
        slope = np.hypot(*(part[rows] for part in np.gradient(strip, cell)))
        level = (strip[rows] - low) / rise
        rock = ((slope - 0.5) * 5).clip(0, 1)
        dirt, snow = ((0.3 - level) * 12).clip(0, 1), ((level - 0.68) * 12).clip(0, 1)
        soft = 1 - rock
        for layer, share in enumerate((dirt * soft, (1 - dirt - snow) * soft, rock, snow * soft)):
            shares[first : first + 64, :, layer] = share * 255
    return shares


def layer_textures():
    """(4, 64, 64, 3) uint8, south first: each layer's colour in 8 x 8 blocks of random brightness."""
    blocks = np.random.default_rng(0).uniform(0.7, 1, (4, 8, 8))
    brightness = np.kron(blocks, np.ones((1, 8, 8)))
    colors = np.array(list(COLORS.values()), np.float32)
    return (colors[:, None, None] * brightness[..., None] * 255).astype(np.uint8)


def poses(frames=FRAMES):
    """(eye, target) of the first picture, and of that many timed frames after it."""
    return [((4096, 600 + 30 * n, 850), (4096, 2600 + 30 * n, 450)) for n in range(frames + 1)]


def flight(frames=FRAMES):
    """The same as cameras."""
    import wgterrain as wt

    return [wt.Camera(eye, target, FOV) for eye, target in poses(frames)]


def scene(samples, splat=True):
    """The peer scene, or its landscape and sun with wgterrain's default material."""
    return scene_of(np.load(landscape_path(samples), mmap_mode="r"), cell_m(samples), splat)


def scene_of(heights, cell, splat=True, shares=None):
    import wgterrain as wt

    terrain = wt.Terrain(heights, cell)
    sun = wt.Sun(math.degrees(math.atan2(*TO_SUN[:2])) % 360, math.degrees(math.asin(TO_SUN[2])))
    if not splat:
        return wt.Scene(terrain, sun=sun)
    layers = [
        wt.Layer(name, albedo=texture[::-1], repeat=REPEAT_M)
        for name, texture in zip(COLORS, layer_textures(), strict=True)
    ]
    material = wt.Material("splat", layers, weights(terrain.heights, cell) if shares is None else shares)
    return wt.Scene(terrain, material, sun)


if __name__ == "__main__":
    print(landscape_path(int(sys.argv[1])))
