"""A picture that is too large to draw at once shows no trace of its tiles."""

import numpy as np
import pytest
from commands import mounds

import wgterrain as wt

# Rough, so that many silhouettes and shadows cross each border between tiles.
HEIGHTS = mounds(65, 81) + np.random.default_rng(0).uniform(0, 12, (65, 81))
MATERIAL = wt.Material(
    layers=[wt.Layer(albedo=np.random.default_rng(1).integers(90, 200, (16, 16, 3), np.uint8))]
)
SCENE = wt.Scene(wt.Terrain(HEIGHTS, 5), MATERIAL, sun=wt.Sun(250, 15))
EYE, TARGET = (200, -150, 140), (200, 160, 30)
WIDE, NARROW, HIGH = 4200, 4096, 96  # the first is drawn in tiles, and the second whole


def strip(width, factor):
    """Through one lens, so that the narrow strip is the middle of the wide one."""
    size = width // factor, HIGH
    _, rotation, shift = wt.Camera(EYE, TARGET).to_opencv(size)
    lens = [[3000 / factor, 0, (size[0] - 1) / 2], [0, 200, (HIGH - 1) / 2], [0, 0, 1]]
    with wt.Renderer(SCENE, size, max_error=0, supersample=factor) as renderer:
        return renderer.render(wt.Camera.from_opencv(lens, rotation, shift, size), gbuffer=True)


@pytest.mark.parametrize("supersample", [1, 2])
def test_a_tiled_picture_is_the_one_drawn_whole(supersample):
    tiled, whole = strip(WIDE, supersample), strip(NARROW, supersample)
    margin = (WIDE - NARROW) // 2 // supersample
    middle, inner = np.s_[:, margin + 32 : -margin - 32], np.s_[:, 32:-32]
    assert (whole.label > 0).mean() > 0.5
    gap = np.abs(tiled.scene[middle].astype(int) - whole.scene[inner]).max(axis=2)
    # Rounding tips a stray pixel on an edge. A seam gathers them in one column.
    assert (gap > 1).sum(axis=0).max() <= 4
    assert (gap > 2).mean() < 1e-3
    same = np.isclose(tiled.depth[middle], whole.depth[inner], rtol=1e-4, equal_nan=True)
    assert (~same).sum(axis=0).max() <= 1
    assert same.mean() == pytest.approx(1, abs=1e-3)
