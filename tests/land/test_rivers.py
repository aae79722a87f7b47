"""Rivers, on a valley whose course is known."""

import numpy as np
import pytest
from drawing import assert_same_frame, draw
from rasterio.transform import from_origin

import wgterrain as wt
from wgterrain.procedural.rivers import BANK, rivers_of

ROWS, COLUMNS = np.mgrid[:120, :101].astype(np.float32)
ASIDE = abs(COLUMNS - 50 - 12 * np.sin(ROWS / 17))  # from the valley's floor, which falls to row 0
VALLEY = 300 + 6 * ASIDE + 2 * ROWS


@pytest.mark.parametrize("dam_m", [0, 25])
def test_a_river_keeps_to_the_floor_and_goes_on_past_a_hollow(dam_m):
    is_bed = rivers_of(VALLEY + dam_m * (abs(ROWS - 40) < 4), (100.0, 100.0)) > BANK
    assert is_bed[4:80].any(1).mean() > 0.95
    assert np.quantile(ASIDE[is_bed], 0.9) < 2 and not is_bed[112:].any()


def test_there_is_none_on_a_small_site_a_level_sea_or_in_voids():
    assert not rivers_of(VALLEY, (5.0, 5.0)).any()
    for low in 0, np.nan:
        found = rivers_of(np.where(ROWS < 40, np.float32(low), VALLEY), (100.0, 100.0))
        assert found[44:60].max() > BANK and not found[:32].any()


def test_it_is_painted_on_a_real_place_and_follows_an_edit_far_upstream():
    terrain = wt.Terrain(VALLEY, transform=from_origin(7e5, 1e5, 100, 100), crs="EPSG:32632")
    scene, camera = wt.Scene(terrain), wt.Camera.orthographic((6000, 9500, 350), 4000)
    with wt.Renderer(scene, (96, 64)) as renderer:
        before = renderer.render(camera, gbuffer=True)
        scene.terrain.edit(92, 0, np.zeros((28, 101)))
        after = renderer.render(camera, gbuffer=True)
    sand = next(label for label, name in before.legend.items() if name == "sand")
    x, y, _ = before.position[before.label == sand].T / 100
    assert len(x) > 60 and abs(x - 50 - 12 * np.sin((119 - y) / 17)).max() < 2.5
    assert (after.label == sand).sum() < len(x)
    assert_same_frame(after, draw(scene, camera, size=(96, 64)))
