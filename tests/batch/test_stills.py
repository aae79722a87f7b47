"""A picture that is too large to draw at once shows no trace of its tiles."""

import numpy as np
import pytest
from commands import mounds

import wgterrain as wt

SCENE = wt.Scene(wt.Terrain(mounds(65, 81), 5), sun=wt.Sun(250, 15))
EYE, TARGET = (200, -150, 140), (200, 160, 30)
WIDE, NARROW, HIGH = 4200, 4096, 24  # the first is drawn in tiles, and the second whole


def strip(width, **settings):
    """Through one lens, so that the narrow strip is the middle of the wide one."""
    _, rotation, shift = wt.Camera(EYE, TARGET).to_opencv((width, HIGH))
    lens = [[3000, 0, (width - 1) / 2], [0, 200, (HIGH - 1) / 2], [0, 0, 1]]
    with wt.Renderer(SCENE, (width, HIGH), max_error=0, **settings) as renderer:
        return renderer.render(wt.Camera.from_opencv(lens, rotation, shift, (width, HIGH)), gbuffer=True)


def test_a_tiled_picture_is_the_one_drawn_whole():
    tiled, whole = strip(WIDE), strip(NARROW)
    margin = (WIDE - NARROW) // 2
    middle, inner = np.s_[:, margin + 32 : -margin - 32], np.s_[:, 32:-32]
    assert (whole.label > 0).mean() > 0.5
    gap = np.abs(tiled.scene[middle].astype(int) - whole.scene[inner]).max(axis=2)
    # Rounding may tip one pixel on an edge. A seam is a whole column.
    assert (gap > 2).sum(axis=0).max() <= 2
    assert (gap > 2).mean() < 1e-3
    same = np.isclose(tiled.depth[middle], whole.depth[inner], rtol=1e-4, equal_nan=True)
    assert (~same).sum(axis=0).max() <= 1
    assert same.mean() == pytest.approx(1, abs=1e-3)
