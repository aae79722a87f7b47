"""Seeded properties of every format: a grid reads back as it was written, and damage is an InputError."""

import numpy as np
import pytest
from height_writers import FORMATS, written

from wgterrain.errors import InputError
from wgterrain.formats.heights import opening as heights
from wgterrain.formats.heights import pictures as height_images
from wgterrain.scene.terrain import Terrain, field_of


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("name", FORMATS)
def test_any_grid_reads_back_the_same_and_the_same_way_up(name, on_disk, tmp_path, monkeypatch):
    if on_disk:
        monkeypatch.setattr(heights, "MAX_SAMPLES_IN_MEMORY", 0)
    rng = np.random.default_rng([on_disk, *name.encode()])
    for longest in (300,) if on_disk else (2, 33, 530):
        grid, keys = written(tmp_path, name, rng, longest)
        terrain = Terrain.open(tmp_path / name, **keys)
        np.testing.assert_array_equal(terrain.heights[:], grid)
        assert terrain.heights.dtype == np.float32


@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_or_empty_copy_is_refused_by_name(name, tmp_path):
    _, keys = written(tmp_path, name, np.random.default_rng(1), 60)
    path = tmp_path / name
    whole = path.read_bytes()
    for size in (0, 7, len(whole) // 3, len(whole) // 3 * 2 + 1):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="is empty" if size == 0 else name):
            Terrain.open(path, **keys)


@pytest.mark.parametrize("name", FORMATS)
def test_a_scrambled_copy_is_sound_ground_or_an_input_error(name, tmp_path):
    rng = np.random.default_rng(list(name.encode()))
    _, keys = written(tmp_path, name, rng, 20)
    path = tmp_path / name
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for reach in (40, 200, 400, len(whole)) * 2:
        damaged = whole.copy()
        damaged[rng.integers(0, min(reach, len(whole)), 3)] = rng.integers(0, 256, 3)
        path.write_bytes(damaged.tobytes())
        try:
            terrain = Terrain.open(path, **keys)
        except InputError as error:
            assert name in str(error)
        else:
            assert np.isfinite([*field_of(terrain).store.range, *terrain.cell_size]).all()


@pytest.mark.parametrize("name", ["8.tga", "packed.tga", "rgb.bmp", "8.png", "rgba.png"])
def test_a_picture_too_large_to_decode_whole_reads_back_and_is_refused_if_cut(name, tmp_path, monkeypatch):
    monkeypatch.setattr(height_images, "WHOLE_SAMPLES", 0)
    grid, keys = written(tmp_path, name, np.random.default_rng(0), 300)
    path = tmp_path / name
    np.testing.assert_array_equal(Terrain.open(path, **keys).heights, grid)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="truncated"):
        Terrain.open(path, **keys)
