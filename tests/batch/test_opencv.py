"""What is drawn is where OpenCV says that it is."""

import cv2
import numpy as np
import pytest
from commands import mounds

import wgterrain as wt

SIZE = (96, 64)
TERRAIN = wt.Terrain(mounds(65, 81) + np.random.default_rng(0).uniform(0, 1.5, (65, 81)), 5)
LENSES = {
    "centred": [[80, 0, 47.5], [0, 80, 31.5], [0, 0, 1]],
    "wide pixels, off centre": [[60, 0, 20.25], [0, 150, 50.5], [0, 0, 1]],
    "narrow pixels, centre outside": [[260, 0, 130], [0, 70, -12], [0, 0, 1]],
}
# Looking north and down, with some roll, from (200, -60, 170).
TURN = np.array([2.1, 0.25, -0.15])
ROTATION = cv2.Rodrigues(TURN)[0]
SHIFT = -ROTATION @ (200, -60, 170)


def project(points, lens):
    return cv2.projectPoints(points.astype(float), TURN, SHIFT, np.array(lens, float), None)[0][:, 0]


@pytest.fixture(scope="module")
def renderer():
    scene = wt.Scene(TERRAIN, wt.Material(layers=[wt.Layer(color="#808080")]), wt.Sun(shadows=False))
    with wt.Renderer(scene, SIZE, pixel_error=0.5, antialias=False) as renderer:
        yield renderer


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_each_pixel_shows_the_ground_that_projects_onto_it_within_the_error_bound(renderer, lens):
    frame = renderer.render(wt.Camera.from_opencv(lens, ROTATION, SHIFT, SIZE), gbuffer=True)
    rows, cols = np.nonzero(frame.label)
    points = frame.position[rows, cols]
    assert len(points) > 1000
    assert np.abs(project(points, lens) - np.stack([cols, rows], 1)).max() < 0.01
    assert frame.depth[rows, cols] == pytest.approx((points @ ROTATION.T + SHIFT)[:, 2], rel=1e-5)

    # A wrong lens would also put the points off the ground, which the two lines above cannot tell.
    true = np.column_stack([points[:, :2], TERRAIN.height_at(points[:, 0], points[:, 1])])
    inside = np.isfinite(true[:, 2])
    assert inside.mean() > 0.99
    errors = np.linalg.norm(project(true[inside], lens) - project(points[inside], lens), axis=1)
    assert 0.05 < errors.max() <= 0.5


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_the_matrices_come_back_as_they_went_in(lens):
    found = wt.Camera.from_opencv(lens, ROTATION, SHIFT, SIZE).to_opencv(SIZE)
    for matrix, given in zip(found, (lens, ROTATION, SHIFT), strict=True):
        assert matrix == pytest.approx(np.array(given), abs=1e-9)
