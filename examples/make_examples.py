"""Writes the images and maps of the scenes in splat/ and tiles/. Run: python examples/make_examples.py"""

from pathlib import Path

import numpy as np
from PIL import Image

from wgterrain.procedural.noise import fractal, smoothstep
from wgterrain.procedural.textures import ground_layer

HERE = Path(__file__).parent
TILE = 64


def save(path, pixels):
    Image.fromarray(pixels).save(HERE / path, optimize=True)


def shrunk(pixels, side):
    return np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BOX))


def noise(seed, side, low, high, falloff=1.5):
    """Seamless noise with a last row and column that repeat the first."""
    return np.pad(fractal(np.random.default_rng(seed), side, low, high, falloff), (0, 1), "wrap")


def make_splat():
    """A track that winds up a valley, with rock on the steep sides, as a game engine would export it."""
    north, east = np.mgrid[256:-1:-1, 0:257].astype(float)
    off_track = np.abs(east - 128 - 34 * np.sin(north / 38) - 9 * np.sin(north / 17 + 1))
    off_valley = np.abs(east - 128 - 24 * np.sin(north / 38)) + 7 * noise(1, 256, 3, 12)
    side = smoothstep(20, 85, off_valley)
    metres = 6 + north / 25 + side * (26 + 5 * noise(2, 256, 2, 40, 2.1)) + 0.5 * noise(3, 256, 4, 30, 2)
    metres -= 0.3 * smoothstep(4, 1, off_track)
    save("splat/heights.png", np.rint(metres / 64 * 65535).clip(0, 65535).astype(np.uint16))

    ragged = noise(4, 256, 12, 100, 1)
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(metres))))
    rock = smoothstep(30, 40, slope + 2.5 * ragged)
    dirt = (1 - rock) * smoothstep(4, 1.5, off_track + 0.5 * ragged)
    dirt = np.maximum(dirt, (1 - rock) * 0.6 * smoothstep(24, 36, slope + 2.5 * ragged))
    save("splat/weights.png", np.rint(255 * np.dstack([1 - rock - dirt, dirt, rock])).astype(np.uint8))
    for name in "grass", "dirt", "rock":
        layer = ground_layer(name)
        save(f"splat/{name}.png", np.dstack([shrunk(layer.albedo, 128), shrunk(layer.height, 128)]))
    save("splat/rock_normal.png", shrunk(ground_layer("rock").normal, 128))


def make_tiles():
    """Roads between fields. The four bits of a number under 16 are roads north, east, south and west."""
    grass, dirt, sand, rock = (
        shrunk(ground_layer(it).albedo, TILE) for it in ("grass", "dirt", "sand", "rock")
    )
    down, across = (np.indices((TILE, TILE)) + 0.5) / TILE - 0.5
    ragged = 0.015 * noise(5, TILE, 4, 20, 1)[:-1, :-1]
    tiles = []
    for number in range(16):
        gap = np.ones((TILE, TILE))
        for bit, along in enumerate([-down, across, down, -across]):
            if number >> bit & 1:
                gap = np.minimum(gap, np.hypot(across if bit % 2 == 0 else down, np.minimum(along, 0)))
        road = smoothstep(0.3, 0.22, gap + ragged)[..., None]
        tiles.append(grass + road * (sand.astype(float) - grass))
    furrows = (0.5 + 0.5 * np.cos(8 * np.pi * across))[..., None]
    crop = dirt + furrows * (1.25 * grass - dirt)
    joints = np.minimum(np.abs(np.sin(4 * np.pi * down)), np.abs(np.sin(4 * np.pi * across)))
    tiles += [
        dirt * (0.8 + 0.4 * furrows),
        crop,
        crop.swapaxes(0, 1),
        rock * (1 + 0.4 * (joints > 0.2))[..., None],
    ]
    atlas = np.reshape(tiles, (5, 4, TILE, TILE, 3)).swapaxes(1, 2).reshape(5 * TILE, 4 * TILE, 3)
    save("tiles/atlas.png", np.rint(atlas).clip(0, 255).astype(np.uint8))

    road = np.zeros((26, 26), int)  # with a border of one cell, so that roads run off the map
    road[13, :] = road[:, 12] = road[5, 4:13] = road[5:14, 4] = road[13:22, 20] = road[21, 12:21] = 1
    sides = road[:-2, 1:-1], road[1:-1, 2:], road[2:, 1:-1], road[1:-1, :-2]
    cells = road[1:-1, 1:-1] * sum(side << bit for bit, side in enumerate(sides))
    cells[6:10, 5:10], cells[14:19, 14:18], cells[14:21, 3:9], cells[3:10, 14:21] = 16, 18, 17, 18
    cells[11:14, 10:13] = 19
    np.savetxt(HERE / "tiles/map.csv", cells, "%d", ",")
    metres = 6 + 1.6 * noise(6, 64, 1, 5, 2)
    save("tiles/heights.png", np.rint(metres / 16 * 65535).clip(0, 65535).astype(np.uint16))


if __name__ == "__main__":
    make_splat()
    make_tiles()
