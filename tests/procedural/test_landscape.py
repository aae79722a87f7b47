from functools import cache

import numpy as np
import pytest

from wgterrain.procedural.erosion import carved, slumped
from wgterrain.procedural.landscape import landscape

made = cache(landscape)


@pytest.fixture(params=[0, 1])
def land(request):
    return made(request.param)


def slope_degrees(land):
    return np.degrees(np.arctan(np.hypot(*np.gradient(land.heights, land.cell_m))))


def test_the_seed_alone_decides_the_landscape():
    first, again, other = made(1).heights, landscape(1).heights, made(0).heights
    assert first.shape == (1025, 1025) and first.dtype == np.float32
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_peaks_stand_north_of_a_lake_that_is_wholly_inside(land):
    above = land.heights - land.water_level
    rows, cols = np.nonzero(above < 0)
    assert 0.03 < len(rows) / above.size < 0.15
    assert min(rows.min(), cols.min()) > 50 and max(rows.max(), cols.max()) < 975
    assert 1000 < above.max() < 1300
    assert above.max(axis=1).argmax() < rows.min()


def test_there_are_both_dry_flats_and_cliffs(land):
    slope = slope_degrees(land)[land.heights > land.water_level]
    assert np.mean(slope < 5) > 0.08 and np.mean(slope > 50) > 0.05


def test_slopes_face_the_grid_no_more_than_other_ways(land):
    aspect = np.arctan2(*np.gradient(land.heights))[slope_degrees(land) > 15]
    for fold in (4, 8):
        assert abs(np.cos(fold * aspect).mean()) < 0.06


def test_nothing_grows_in_water_on_cliffs_or_on_summits(land):
    above = land.heights - land.water_level
    barren = (above < 0.5) | (slope_degrees(land) > 45) | (above > 700)
    for density in (land.forest, land.groves, land.scrub, land.meadow, land.flowers):
        assert density.any() and not density[barren].any()
    for density in (land.forest, land.meadow):
        assert np.mean(density > 128) > 0.1


def test_water_cuts_deepest_where_it_gathers():
    rows, cols = np.indices((41, 41), np.float32)
    valley = rows + 0.8 * np.abs(cols - 20)
    cut = valley - carved(np.random.default_rng(0), valley, np.full_like(valley, 0.05), 6)
    assert cut.min() >= 0
    assert cut[5:20, 20].mean() > 3 * cut[5:20, 3].mean()


def test_a_pillar_slumps_without_losing_its_volume():
    heights = np.zeros((31, 31), np.float32)
    heights[13:18, 13:18] = 20
    for _ in range(200):
        heights = slumped(heights, np.ones_like(heights))
    assert heights.sum() == pytest.approx(500, rel=1e-4)
    # A cone of slope 1 has a volume of pi h^3 / 3.
    assert heights.max() == pytest.approx((3 * 500 / np.pi) ** (1 / 3), rel=0.2)
