import numpy as np
import pytest
from drawing import hills

import wgterrain as wt


@pytest.mark.parametrize("seed", range(4))
def test_a_sample_is_seen_if_its_sight_line_is_over_the_ground_all_the_way(seed):
    rng, heights = np.random.default_rng(seed), hills((19, 26), seed, 40)
    heights[3:5, 4:7] = np.nan if seed % 2 else 50
    terrain = wt.Terrain(heights, (10, 14), exaggeration=1 + seed, curvature=seed == 2)
    x, y = (120, 140) if seed == 0 else rng.uniform(0, 180, 2)
    eye = np.array([x, y, terrain.height_at(x, y) + 6 * terrain.exaggeration])
    east, north = np.meshgrid(np.arange(26) * 10.0, np.arange(19)[::-1] * 14.0)
    ends = np.stack([east, north, terrain.height_at(east, north)], -1)
    along = eye + (ends - eye) * np.linspace(0, 1, 1000)[1:-1, None, None, None]
    least = np.fmin.reduce(along[..., 2] - terrain.height_at(along[..., 0], along[..., 1]))
    seen = terrain.viewshed(x, y, 6)
    assert not seen[(least < -0.001) | np.isnan(heights)].any() and 0.05 < seen.mean() < 0.95
    assert (~seen[(least > 0) & np.isfinite(heights)]).sum() <= 2  # the steps may pass over a crest


def test_a_plain_is_all_seen_and_the_curved_earth_to_its_horizon():
    assert wt.Terrain(np.zeros((9, 9)), 5).viewshed(12, 20, 0).all()
    seen = wt.Terrain(np.zeros((3, 201)), 100, curvature=True).viewshed(10_000, 100, 2)
    assert (seen[1].sum() - 1) * 50 == pytest.approx(np.sqrt(2 * 6_371_000 * 2), abs=100)
    with pytest.raises(wt.InputError, match="no ground"):
        wt.Terrain(np.zeros((9, 9))).viewshed(-121.7, 46.8)
