import numpy as np
import pytest
from drawing import hills

import wgterrain as wt


@pytest.mark.parametrize("shape", [(65, 120), (2, 3)])
def test_a_generated_landscape_has_its_shape_and_relief_and_follows_its_seed(shape):
    first, again, other = (wt.Terrain.generate(shape, (2, 3), relief=80, seed=seed) for seed in (1, 1, 2))
    assert (first.shape, first.cell_size) == (shape, (2, 3))
    assert (first.heights.min(), first.heights.max()) == (0, 80)
    assert np.array_equal(first.heights, again.heights) and not np.allclose(first.heights, other.heights)


def test_erosion_moves_ground_downhill_cuts_gullies_and_leaves_voids():
    rows, cols = np.indices((90, 130))
    away = np.hypot(rows - 45, cols - 65)
    cone = np.maximum(120 - 3.2 * away, 0).astype(np.float32)
    cone[:3, :4] = np.nan
    changes = []
    for amount in 0, 1, 3:
        terrain = wt.Terrain(cone, 4)
        terrain.erode(amount)
        assert np.array_equal(np.isnan(terrain.heights), np.isnan(cone))
        changes.append(np.nan_to_num(terrain.heights - cone))
    none, some, more = changes
    assert not none.any() and np.abs(more).sum() > 1.5 * np.abs(some).sum()
    assert some[away < 25].mean() < 0 < some[(away > 36) & (away < 42)].mean()
    assert some[np.abs(away - 20) < 0.5].std() > 0.1


def test_a_ramp_is_a_plane_along_its_middle_and_changes_nothing_beyond_its_width():
    terrain = wt.Terrain(before := hills((41, 61)), 2)
    terrain.ramp((20, 30, 5), (100, 30, 25), 20, falloff=0.5)
    x = np.arange(20, 101)
    assert terrain.height_at(x, 34) == pytest.approx(x / 4, abs=1e-4)
    assert np.array_equal(terrain.heights[:21], before[:21])


def test_a_stamp_lies_top_to_its_heading_and_noise_keeps_to_its_height():
    image = np.zeros((10, 10))
    image[1:4, 3:7] = 0.5
    terrain = wt.Terrain(np.zeros((101, 101)))
    terrain.stamp(image, 50, 50, 40, 7, heading=90)
    assert terrain.height_at([60, 50, 40], [50, 62, 50]) == pytest.approx([7, 0, 0])
    terrain = wt.Terrain(np.zeros((101, 101)))
    terrain.add_noise(3, 16)
    assert 1.5 < np.abs(terrain.heights).max() <= 3 and np.abs(np.diff(terrain.heights)).max() < 1.5


def test_a_tiled_map_opens_on_flat_ground_and_takes_new_tiles(data, tmp_path):
    scene = wt.Scene.open(data / "tiles" / "desert.tmx", cell_size=2)
    assert (scene.terrain.shape, scene.terrain.cell_size) == ((41, 41), (2, 2))
    scene.set_tiles(3, 4, [[-1, 2]])
    scene.save(tmp_path / "desert.toml")
    assert np.load(wt.Scene.open(tmp_path / "desert.toml").material.map)[3, 4:6].tolist() == [-1, 2]
