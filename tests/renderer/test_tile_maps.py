"""Tile maps: every pixel shows its own tile, and nothing of the tile's neighbours in the atlas."""

import numpy as np
import pytest
from drawing import (
    draw,
    extent,
    filtered,
    from_above,
    hills,
    on_every_backend,
    on_every_tier,
    to_linear,
    to_srgb,
)

import wgterrain as wt

GROUND = wt.Terrain(hills((41, 61), 0, 3, 3), 2.0)


def tile_material(tiles, grid, index, margin=0, spacing=0):
    """Lays `(n, h, w, 3)` tiles out in an atlas whose gutters are magenta."""
    _, height, width, _ = tiles.shape
    shape = np.multiply(grid, (height + spacing, width + spacing)) - spacing + 2 * margin
    atlas = np.full((*shape, 3), (255, 0, 255), np.uint8)
    for tile, (row, col) in zip(tiles, np.ndindex(grid), strict=True):
        atlas[margin + row * (height + spacing) :, margin + col * (width + spacing) :][:height, :width] = tile
    return wt.Material("tiles", atlas=atlas, grid=grid, margin=margin, spacing=spacing, map=index)


def tiles_under(frame, terrain, index):
    """The pixels of ground that are clear of a border, their tiles, and their places in those."""
    places = frame.position.reshape(-1, 3)[:, :2] / extent(terrain) * index.shape[::-1]
    (pixels,) = np.nonzero((np.abs(places - places.round()) > 2e-3).all(axis=1))
    cells, within = np.divmod(places[pixels], 1)
    x, y = cells.astype(int).T
    return pixels, index[::-1][y, x], within


@on_every_backend
@pytest.mark.parametrize(
    ("grid", "shape", "gutters"),
    [
        ((8, 8), (16, 16), (0, 0)),
        ((32, 32), (8, 8), (2, 4)),
        ((3, 5), (21, 13), (1, 1)),
        ((2, 1), (1, 1), (0, 0)),
    ],
)
def test_nothing_bleeds_at_any_distance_or_angle(backend, grid, shape, gutters):
    rng, count = np.random.default_rng(0), grid[0] * grid[1]
    colors = rng.integers(0, 256, (count, 3), np.uint8)
    index = rng.permutation(40 * 50).reshape(40, 50) % count
    material = tile_material(
        np.broadcast_to(colors[:, None, None], (count, *shape, 3)), grid, index, *gutters
    )
    cameras = [
        wt.Camera((61, 41, 5), (62, 42, 0)),
        wt.Camera((1, 1, 4), (120, 80, 0)),
        from_above(GROUND),
        wt.Camera((-300, -500, 200), (60, 40, 0)),
    ]
    with wt.Renderer(wt.Scene(GROUND, material), (192, 128), backend=backend) as renderer:
        for camera in cameras:
            frame = renderer.render(camera, gbuffer=True)
            pixels, numbers, _ = tiles_under(frame, GROUND, index)
            assert len(pixels) > 50
            assert np.abs(frame.color.reshape(-1, 3)[pixels].astype(int) - colors[numbers]).max() <= 1
            assert [frame.legend[n] for n in frame.label.ravel()[pixels]] == [f"tile {n}" for n in numbers]


@on_every_backend
@on_every_tier
def test_tiles_are_upright_and_sharp_on_every_tier(backend, tier):
    rng = np.random.default_rng(1)
    tiles, index = rng.integers(40, 256, (6, 4, 6, 3), np.uint8), rng.integers(0, 6, (4, 5))
    scene = wt.Scene(GROUND, tile_material(tiles, (2, 3), index))
    frame = draw(scene, from_above(GROUND), (150, 100), backend=backend, tier=tier)
    pixels, numbers, within = tiles_under(frame, GROUND, index)
    assert frame.stats.passes == 1
    for number, tile in enumerate(tiles):
        color = to_srgb(filtered(to_linear(tile), within[numbers == number]))
        assert np.abs(frame.color.reshape(-1, 3)[pixels[numbers == number]] - color).max() <= 2


@on_every_backend
@pytest.mark.parametrize("side", [32, 22])
def test_a_finely_striped_tile_fades_to_its_mean_with_no_seams(backend, side):
    tiles = np.zeros((4, side, side, 3), np.uint8)
    tiles[2, ::2] = 255
    flat = wt.Terrain(np.zeros((2, 2)), 100.0)
    scene = wt.Scene(flat, tile_material(tiles, (2, 2), np.full((50, 50), 2)))
    for camera in from_above(flat), wt.Camera((-50, -80, 60), (50, 50, 0)), from_above(flat, 900):
        frame = draw(scene, camera, (110, 110), backend=backend)
        assert np.abs(frame.color[frame.label > 0] - to_srgb(np.array(0.5))).max() <= 6


@on_every_backend
def test_minus_one_is_a_hole(backend):
    index = np.random.default_rng(2).integers(-1, 2, (8, 8))
    flat = wt.Terrain(np.zeros((2, 2)), 8.0)
    material = tile_material(np.full((2, 2, 2, 3), 99, np.uint8), (1, 2), index)
    frame = draw(wt.Scene(flat, material), from_above(flat), (32, 32), backend=backend)
    np.testing.assert_array_equal(frame.label, np.kron(index + 1, np.ones((4, 4))))
    np.testing.assert_array_equal(np.isnan(frame.depth), frame.label == 0)


def test_the_far_corner_of_the_largest_map_is_sharp():
    rng = np.random.default_rng(3)
    tiles, index = rng.integers(40, 256, (4, 4, 4, 3), np.uint8), rng.integers(0, 4, (4096, 4096), np.int16)
    flat = wt.Terrain(np.zeros((2, 2)), 4096.0)
    camera = wt.Camera((4094, 4094, 2), (4094, 4094, 0), 90)
    frame = draw(wt.Scene(flat, tile_material(tiles, (2, 2), index)), camera, (16, 16))
    wanted = np.vstack([np.hstack(tiles[row]) for row in index[:4, -4:]])
    assert np.abs(frame.color.astype(int) - wanted).max() <= 2


@pytest.mark.parametrize("name", ["desert.tmx", "orthogonal-outside.tmx"])
def test_a_tiled_map_looks_as_its_layers_pasted_by_another_reader(data, name):
    import pytmx
    from PIL import Image

    def loader(file, colorkey, **_):
        sheet = Image.open(file).convert("RGBA")

        def cut(rect, flags):
            tile = sheet.crop((rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3]))
            turns = (
                Image.Transpose.TRANSPOSE,
                Image.Transpose.FLIP_LEFT_RIGHT,
                Image.Transpose.FLIP_TOP_BOTTOM,
            )
            for turn, on in zip(turns, (flags[2], flags[0], flags[1]), strict=True):
                tile = tile.transpose(turn) if on else tile
            return tile

        return cut

    level = pytmx.TiledMap(str(data / "tiles" / name), image_loader=loader)
    size = level.width * level.tilewidth, level.height * level.tileheight
    pasted = Image.new("RGBA", size)
    for layer in level.visible_tile_layers:
        for x, y, tile in level.layers[layer].tiles():
            pasted.alpha_composite(tile, (x * level.tilewidth, y * level.tileheight))
    flat = wt.Terrain(np.zeros((2, 2)), size)
    frame = draw(wt.Scene(flat, wt.Material("tiles", map=data / "tiles" / name)), from_above(flat), size)
    assert np.abs(frame.color.astype(int) - np.asarray(pasted)[..., :3]).max() <= 4
