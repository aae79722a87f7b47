"""The relief between the samples, as queries, rays and exports see it."""

import pickle

import numpy as np
import pytest
from drawing import assert_no_cracks, drawn_samples, extent, hills

import wgterrain as wt


def rugged(cell_m=(30.0, 24.0), voids=True, **keys):
    heights = hills((21, 26), 3, 9 * cell_m[0], 1.9)
    if voids:
        heights[4:6, 7] = heights[15, 20] = np.nan
    return wt.Terrain(heights, cell_m, **{"detail": 1.0, **keys})


def scattered(terrain, count):
    return np.random.default_rng(1).random((2, count)) * np.reshape(extent(terrain), (2, 1))


@pytest.mark.parametrize("cell_m", [(1.0, 1.0), (30.0, 24.0), (74.0, 92.0)])
def test_it_passes_through_every_sample_and_leaves_the_voids_as_they_are(cell_m):
    terrain, bare = (rugged(cell_m, detail=detail, exaggeration=1.5, curvature=True) for detail in (2, 0))
    x, y, z = drawn_samples(terrain).reshape(-1, 3).T
    known = ~np.isnan(z)
    np.testing.assert_allclose(terrain.height_at(x[known], y[known]), z[known], rtol=0, atol=1e-4)
    gaps = terrain.height_at(*(at := scattered(terrain, 5000))) - bare.height_at(*at)
    assert np.array_equal(np.isnan(gaps), np.isnan(bare.height_at(*at)))
    assert np.nanstd(gaps) > 0.02 * cell_m[0]


def test_there_is_relief_down_to_a_hands_breadth_and_more_of_it_on_cliffs():
    def bends(slope, apart_m):
        terrain = wt.Terrain(np.tile(30.0 * slope * np.arange(9), (9, 1)), 30.0, detail=1)
        return np.diff(terrain.height_at(100.0, np.arange(40, 200, apart_m)), 2).std()

    assert bends(0.05, 0.12) > 1e-3 and bends(0.05, 2) > 0.02
    assert bends(1.6, 7) > 10 * bends(0.05, 7)


def test_level_ground_beside_a_slope_stays_level():
    terrain = wt.Terrain(np.tile(np.maximum(np.arange(12) - 5, 0) * 20.0, (9, 1)), 30.0, detail=4)
    x, y = scattered(terrain, 2000)
    assert not terrain.height_at(x[x <= 150], y[x <= 150]).any()


def test_the_creases_between_cells_are_gone():
    def crease(detail):
        terrain, y = rugged(voids=False, detail=detail), np.linspace(50, 400, 200)
        return np.median(abs(terrain.normal_at(299.9, y) - terrain.normal_at(300.1, y)).sum(1))

    assert crease(0.01) < crease(0) / 5


def test_a_ray_stops_at_the_first_ground_that_a_fine_march_finds():
    terrain, rng = rugged(exaggeration=1.2), np.random.default_rng(2)
    x, y = scattered(terrain, 40) / 2 + 200
    origins = np.column_stack([x, y, np.nan_to_num(terrain.height_at(x, y)) + 3])
    ways = rng.normal(size=(40, 3)) * (1, 1, 0.2) - (0, 0, 0.2)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    hits, along = terrain.raycast(origins, ways), np.arange(0, 120, 0.05)
    path = origins[:, None] + ways[:, None] * along[:, None]
    over = path[..., 2] - terrain.height_at(path[..., 0], path[..., 1])
    crosses = over[:, 1:] * over[:, :-1] <= 0
    met = crosses.any(1)
    assert met.sum() > 15
    np.testing.assert_allclose(
        np.linalg.norm(hits - origins, axis=1)[met], along[crosses.argmax(1)][met], atol=0.051
    )
    np.testing.assert_allclose(hits[met, 2], terrain.height_at(*hits[met, :2].T), atol=1e-6)


@pytest.mark.parametrize("max_error", [4, 60])
def test_an_exported_mesh_is_within_its_error_of_the_relief(max_error):
    terrain = rugged(exaggeration=1.3)
    mesh = terrain.to_mesh(max_error)
    assert_no_cracks(mesh, wt.Terrain(np.zeros((2, 2)), np.divide(terrain.cell_size, 256)))
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], len(mesh.faces))
    x, y, z = np.einsum("nc,nca->an", shares, mesh.triangles)
    assert max_error / 20 < abs(terrain.height_at(x, y) - z).max() <= max_error


def test_an_edit_gives_the_ground_of_a_new_terrain():
    terrain = rugged()
    down = np.column_stack([*scattered(terrain, 200), np.full(200, 2000)]), (0, 0, -1)
    terrain.raycast(*down)
    terrain.edit(8, 9, [[900, 0], [np.nan, 400]])
    fresh = wt.Terrain(terrain.heights, terrain.cell_size, detail=1)
    np.testing.assert_allclose(terrain.raycast(*down), fresh.raycast(*down), atol=1e-6)
    assert np.array_equal(terrain.to_mesh(8).vertices, fresh.to_mesh(8).vertices)


def test_it_is_saved_pickled_and_assigned(tmp_path):
    terrain = rugged(detail=0)
    terrain.detail = 1.5
    wt.Scene(terrain).save(tmp_path / "scene.toml")
    for copy in wt.Scene.open(tmp_path / "scene.toml").terrain, pickle.loads(pickle.dumps(terrain)):
        assert copy.height_at(111.1, 222.2) == rugged(detail=1.5).height_at(111.1, 222.2)


@pytest.mark.parametrize("detail", [-1, 4.5, np.nan, "much", True])
def test_a_strength_out_of_range_is_refused(detail):
    with pytest.raises(wt.InputError, match=r"detail is .* from 0, for none, to 4"):
        rugged(detail=detail)
