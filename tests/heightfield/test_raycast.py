import numpy as np
import pytest
from surfaces import extent, field_with, is_opaque, random_surface, samples, triangles

from wgterrain.errors import InputError
from wgterrain.heightfield import raycast, raycast_bounds
from wgterrain.heightfield.field import HeightField
from wgterrain.heightfield.store import HeightStore


def brute_force(surface, origins, directions):
    """Solves each ray against each triangle by Cramer's rule."""
    corners = triangles(surface)
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normal = np.cross(first, second)
    hits = np.full(origins.shape, np.nan)
    for hit, origin, direction in zip(hits, origins, directions, strict=True):
        offset = origin - corners[:, 0]
        turned, facing = np.cross(offset, direction), -normal @ direction
        u, v, t = np.array([second * turned, -first * turned, offset * normal]).sum(axis=2) / facing
        points = (
            origin
            + np.sort(t[(np.minimum(u, v) > -1e-10) & (u + v < 1 + 1e-10) & (t >= 0)])[:, None] * direction
        )
        points = points[is_opaque(surface, points)] if len(points) else points
        if len(points):
            hit[:] = points[0]
    return hits


def rays_at(surface, rng, count=150):
    """From all round, above and below, towards the ground; some run along the grid's lines and diagonals."""
    grid = samples(surface).reshape(-1, 3)
    targets = rng.choice(grid[np.isfinite(grid[:, 2])], count)
    targets[count // 2 :] += rng.normal(size=(count - count // 2, 3))
    directions = rng.normal(size=(count, 3)) * [1, 1, 0.4]
    directions[: count // 3, :2] = rng.integers(-1, 2, (count // 3, 2)) * surface.cell_size
    return targets - directions * rng.uniform(0.1, 1, (count, 1)) * extent(surface).max(), directions


@pytest.fixture(params=["whole", "in small parts"])
def parts(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(raycast_bounds, "TILE_LEVEL", 3)
        monkeypatch.setattr(raycast_bounds, "MAX_BLOCKS", 100)
        monkeypatch.setattr(raycast, "RAYS_AT_ONCE", 64)
        monkeypatch.setattr(raycast, "SPANS_AT_ONCE", 96)


@pytest.mark.parametrize("seed", range(12))
def test_hits_are_the_first_that_brute_force_finds(seed, parts):
    surface = random_surface(seed)
    origins, directions = rays_at(surface, np.random.default_rng(seed))
    expected = brute_force(surface, origins, directions)
    assert np.isfinite(expected[:, 0]).sum() > 30
    np.testing.assert_allclose(raycast.raycast(surface, origins, directions), expected, atol=1e-6, rtol=0)


def test_rays_that_are_sorted_for_the_disk_come_back_in_their_own_order(parts):
    surface = random_surface(3)
    surface.store.derived_cache = {}
    origins, directions = rays_at(surface, np.random.default_rng(0))
    expected = brute_force(surface, origins, directions)
    np.testing.assert_allclose(raycast.raycast(surface, origins, directions), expected, atol=1e-6, rtol=0)


def test_rays_see_an_edit(parts):
    surface, rng = random_surface(0), np.random.default_rng(0)
    raycast.raycast(surface, *rays_at(surface, rng))
    surface.write(8, 16, np.full((8, 1), 1000, np.float32))
    origins = np.array(
        [[-5, y * surface.cell_size[1], 920 * surface.exaggeration] for y in np.arange(14.1, 25, 0.5)]
    )
    directions = np.tile([1.0, 0, 0], (len(origins), 1))
    expected = brute_force(surface, origins, directions)
    assert np.isfinite(expected).any()
    np.testing.assert_allclose(raycast.raycast(surface, origins, directions), expected, atol=1e-6, rtol=0)


def test_flat_ground_is_hit_at_its_corner_from_afar_and_not_from_behind():
    flat = field_with(np.zeros((2, 2)))
    origins = [[1, 1, 1e9], [0.5, 0.5, -3], [0.5, 0.5, 3], [0.5, 0.5, 3], [0.5, 0.5, 0]]
    directions = [[0, 0, -1e-200], [0, 0, 1e200], [0, 0, 1], [1, 0, 0], [0, 1, 1]]
    expected = [[1, 1, 0], [0.5, 0.5, 0], [np.nan] * 3, [np.nan] * 3, [0.5, 0.5, 0]]
    np.testing.assert_allclose(raycast.raycast(flat, origins, directions), expected, atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_rays_without_a_direction_or_a_finite_origin_miss():
    origins = [[0.5, 0.5, 0], [np.nan, 0, 1], [0.5, 0.5, np.inf], [0.5, 0.5, 1]]
    directions = [[0, 0, 0], [0, 0, -1], [0, 0, -1], [0, np.nan, -1]]
    assert np.isnan(raycast.raycast(field_with(np.zeros((2, 2))), origins, directions)).all()


def test_origins_and_directions_broadcast():
    flat = field_with(np.zeros((3, 3)))
    assert raycast.raycast(flat, (1, 1, 1), (0, 0, -1)).shape == (1, 3)
    assert raycast.raycast(flat, np.empty((0, 3)), (0, 0, -1)).shape == (0, 3)
    np.testing.assert_allclose(
        raycast.raycast(flat, (1, 1, 1), [(1, 0, -1), (0, -1, -2)]), [[2, 1, 0], [1, 0.5, 0]]
    )
    with pytest.raises(InputError, match=r"\(n, 3\)"):
        raycast.raycast(flat, [(1, 1)], [(0, 1)])


class Ramp(HeightStore):
    """The largest terrain, rising 1 m in 64 to the east. It counts the samples that are read."""

    shape, range, derived_cache, read = (65537, 65537), (0.0, 1024.0), None, 0

    def window(self, rect, level=0):
        y, x = np.mgrid[rect.y0 : rect.y1, rect.x0 : rect.x1] << level
        return self.gather(x, y)

    def gather(self, x, y):
        self.read += x.size
        return np.float32(x / 64)

    write = None


def test_a_ray_reads_only_the_part_of_a_huge_terrain_that_it_crosses():
    store = Ramp()
    hit = raycast.raycast(HeightField(store, (1.0, 1.0)), (65000.25, 65500, 1100), (1, 0, -1))
    run = (1100 - 65000.25 / 64) / (1 + 1 / 64)
    np.testing.assert_allclose(hit, [[65000.25 + run, 65500, 1100 - run]], atol=1e-6, rtol=0)
    assert store.read < 500_000
