"""An opacity map cuts the ground, its shadow and its queries alike."""

import numpy as np
import pytest
from drawing import draw, from_above, hills, on_every_backend, passes_of, pixel_rays, plain_scene

import wgterrain as wt
from wgterrain.render.terrain.depth import DepthPass


@on_every_backend
def test_the_picture_has_holes_where_the_queries_have(backend):
    opacity = np.random.default_rng(1).integers(0, 256, (7, 11), np.uint8)
    terrain = wt.Terrain(hills((40, 55), 0, 12, 2.5), (2.0, 3.0), opacity=opacity)
    camera, size = wt.Camera((20, 10, 70), (60, 60, 0), 70), (120, 90)
    frame = draw(plain_scene(terrain), camera, size, backend=backend, max_error=0)
    rays = pixel_rays(camera, size)
    hits = terrain.raycast(np.broadcast_to(camera.eye, (120 * 90, 3)), rays.reshape(-1, 3)).reshape(
        rays.shape
    )
    assert 0.1 < np.isfinite(frame.depth).mean() < 0.6
    assert np.isclose(frame.position, hits, atol=0.01, equal_nan=True).all(axis=2).mean() > 0.997


@on_every_backend
@pytest.mark.parametrize("gap", ["hole", "void"])
def test_the_sun_shines_through_a_gap_in_a_wall(backend, gap):
    heights, opacity = np.zeros((65, 129)), np.ones((64, 128))
    heights[:, 10] = 20
    opacity[24:40, 7:13] = 0
    if gap == "void":
        heights[24:41, 8:13], opacity = np.nan, None
    terrain = wt.Terrain(heights, opacity=opacity)
    frame = draw(
        plain_scene(terrain, sun=wt.Sun(270, 15)), from_above(terrain, 1e5), (128, 64), backend=backend
    )
    assert (frame.shadow[26:38, 14:] == 1).all()
    assert (frame.shadow[:21, 14:70] == 0).all() and (frame.shadow[43:, 14:70] == 0).all()


@pytest.mark.parametrize("opacity", [None, np.eye(2)])
def test_only_ground_with_holes_is_drawn_with_a_discard(opacity):
    with wt.Renderer(plain_scene(wt.Terrain(np.zeros((5, 5)), opacity=opacity)), (8, 8)) as renderer:
        renderer.render()
        (depth,) = passes_of(renderer, DepthPass)
    code = depth.program(tops_only=False).shader.code
    assert ("discard" in code) == (opacity is not None)
