import numpy as np
import pytest
from surfaces import extent, field_with, heights_on, is_opaque, random_surface, samples, triangles

from wgterrain.errors import InputError
from wgterrain.heightfield.queries import BATCH, height_at, normal_at


@pytest.mark.parametrize("seed", range(12))
def test_heights_are_those_of_the_drawn_triangles_borders_included(seed):
    surface, rng = random_surface(seed, 20), np.random.default_rng(seed)
    anywhere = rng.uniform(-0.1, 1.1, (200, 2)) * extent(surface)
    on_borders = rng.integers(-1, 2 * np.array(surface.store.shape[::-1]), (400, 2)) / 2 * surface.cell_size
    points = np.concatenate([anywhere, on_borders])
    expected = np.fmax.reduce(heights_on(triangles(surface), points), axis=1)
    expected[~is_opaque(surface, points)] = np.nan
    np.testing.assert_allclose(height_at(surface, *points.T), expected, atol=1e-8, rtol=0)


@pytest.mark.parametrize("seed", range(8))
def test_normals_are_the_triangles_own(seed):
    surface = random_surface(seed, 20)
    corners = triangles(surface)
    expected = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    centroids = corners.mean(axis=1)
    expected[~is_opaque(surface, centroids)] = np.nan
    np.testing.assert_allclose(normal_at(surface, centroids[:, 0], centroids[:, 1]), expected, atol=1e-10)


@pytest.mark.parametrize("cache", [None, {}], ids=["in memory", "sorted for the disk"])
def test_every_sample_is_found_though_cells_do_not_divide_exactly(cache):
    surface = field_with(np.random.default_rng(0).random((300, 300)), (0.1, 0.7))
    surface.store.derived_cache = cache
    x, y, z = np.moveaxis(samples(surface), -1, 0)
    assert x.size > BATCH
    np.testing.assert_allclose(height_at(surface, x, y), z, atol=1e-10)


def test_scalars_give_a_float_and_arrays_broadcast():
    surface = field_with([[2, 3], [0, 1]])
    assert isinstance(height_at(surface, 0.5, 0.25), float)
    assert height_at(surface, [0, 1], [[0], [1]]).tolist() == [[0, 1], [2, 3]]
    assert normal_at(surface, 0.5, 0.5).shape == (3,)
    assert normal_at(surface, [], []).shape == (0, 3)


def test_points_that_are_not_finite_are_off_the_ground():
    assert np.isnan(height_at(field_with(np.ones((2, 2))), [np.nan, np.inf, -np.inf, 1e300], 0.5)).all()


@pytest.mark.parametrize(("x", "y", "cause"), [([1, 2], [1, 2, 3], "shapes"), ("east", 1, "numbers")])
def test_bad_coordinates_are_refused_with_the_cause(x, y, cause):
    with pytest.raises(InputError, match=cause):
        height_at(field_with(np.ones((2, 2))), x, y)
