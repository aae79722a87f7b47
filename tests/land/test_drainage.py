"""The lie of the land, on shapes whose drainage is known."""

import numpy as np
from drawing import hills

from wgterrain.procedural.drainage import REACH, lie_of

CELLS, CLIFF = (30.0, 30.0), 0.8


def test_water_gathers_along_a_valleys_floor_and_not_on_its_ridges():
    y, x = np.mgrid[:80, :41].astype(np.float32)
    flow, _, valley, _ = np.moveaxis(lie_of(9 * abs(x - 20) + 2 * y, CELLS, CLIFF)[10:-10], -1, 0)
    assert (flow.argmax(1) == 20).all() and flow[:, 20].min() > 128 and flow[:, [0, 40]].max() == 0
    assert valley[:, 20].min() > 200 and valley[:, 0].max() < 55


def test_scree_lies_under_a_cliff_and_not_over_it():
    x = np.arange(60, dtype=np.float32)
    heights = np.tile(8 * x + 60 * np.clip(x - 30, 0, 4), (20, 1))  # the cliff is from column 30 to 34
    scree = lie_of(heights, CELLS, CLIFF)[10, :, 1]
    assert scree[25:29].min() > 64 and scree[:18].max() == scree[38:].max() == 0


def test_a_window_with_its_margin_gives_what_the_whole_grid_does():
    heights = hills((140, 150), 3, 900)
    heights[70:73, 60:66] = np.nan
    window = lie_of(heights[11:131, 17:140], CELLS, CLIFF, (11, 17))[REACH:-REACH, REACH:-REACH]
    whole = lie_of(heights, CELLS, CLIFF)[11 + REACH : 131 - REACH, 17 + REACH : 140 - REACH]
    np.testing.assert_array_equal(window, whole)
