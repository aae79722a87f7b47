import tracemalloc

import numpy as np
import pytest
from surfaces import extent, field_with, heights_on, is_opaque, random_surface, samples, triangles

from wgterrain import limits
from wgterrain.errors import InputError
from wgterrain.heightfield import simplify as module
from wgterrain.heightfield.simplify import simplify


@pytest.fixture(params=[10, 2], ids=["one tile", "many tiles"])
def tiles(request, monkeypatch):
    monkeypatch.setattr(module, "TILE_LEVEL", request.param)


def areas(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2


def outline_length(vertices, faces):
    """The plan length of the edges with a face on one side only. A crack or a T-junction adds to it."""
    edges = [(a, b) for face in faces.tolist() for a, b in zip(face, face[1:] + face[:1], strict=True)]
    assert len(set(edges)) == len(edges)
    lone = np.array(list(set(edges) - {(b, a) for a, b in edges}))
    return np.linalg.norm(vertices[lone[:, 0], :2] - vertices[lone[:, 1], :2], axis=1).sum()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.first_cases(8)
def test_the_mesh_covers_the_ground_within_the_error_and_has_no_cracks(seed, tiles):
    surface = random_surface(seed, 28)
    max_error = (0.3, 1.0, 4.0)[seed % 3]
    vertices, faces = simplify(surface, max_error)
    ground = triangles(surface)
    ground = ground[is_opaque(surface, ground.mean(axis=1))]
    points, ground_faces = np.unique(ground.reshape(-1, 3), axis=0, return_inverse=True)

    assert areas(vertices[faces]).min() > 0.49 * np.prod(surface.cell_size)
    assert areas(vertices[faces]).sum() == pytest.approx(areas(ground).sum())
    assert outline_length(vertices, faces) == pytest.approx(
        outline_length(points, ground_faces.reshape(-1, 3))
    )
    assert len(np.unique(vertices, axis=0)) == len(vertices) == len(np.unique(faces))
    points = np.concatenate([points, ground.mean(axis=1)[::3]])
    gaps = np.abs(heights_on(vertices[faces], points) - points[:, 2:])
    assert np.isfinite(gaps).any(axis=1).all()
    assert np.nanmax(gaps) <= max_error + 1e-9


@pytest.mark.parametrize("max_error", [0.5, 2.0])
def test_no_vertex_can_be_spared(max_error, tiles):
    """Merging any diamond of four faces, or two on the outline, back into its triangles breaks the bound."""
    surface = random_surface(0)
    vertices, faces = simplify(surface, max_error)
    grid, tried = samples(surface).reshape(-1, 3), 0
    for vertex in range(len(vertices)):
        fan = faces[(faces == vertex).any(axis=1)]
        on_outline = np.isclose(vertices[vertex, :2], [[0, 0], extent(surface)]).sum()
        if (fan[:, 0] != vertex).any() or len(fan) != (4, 2, 0)[on_outline]:
            continue
        merged = np.array([(a[2], a[1], b[2]) for a in fan for b in fan if a[2] == b[1]])
        hypotenuses = np.rint(vertices[merged[:, 0], :2] / surface.cell_size).astype(int)
        age = np.bitwise_or.reduce(hypotenuses, axis=1) | 64
        merged = merged[(age & -age) == (age & -age).min()]
        assert np.nanmax(np.abs(heights_on(vertices[merged], grid) - grid[:, 2:])) > max_error
        tried += 1
    assert tried > 5


def test_a_plane_takes_two_triangles(tiles):
    y, x = np.indices((65, 65))
    assert len(simplify(field_with(3 * x - y), 0)[1]) == 2


def test_ground_that_fills_part_of_its_square_is_not_refined_along_a_straight_border(tiles):
    assert len(simplify(field_with(np.zeros((33, 65))), 0.1)[1]) == 3


@pytest.mark.parametrize("place", [(1, 1), (37, 22), (64, 63)])
def test_one_spike_in_a_plain_is_kept(place, tiles):
    heights = np.zeros((65, 65))
    heights[place] = 1.01
    vertices, faces = simplify(field_with(heights), 1.0)
    assert vertices[:, 2].max() == np.float32(1.01)
    assert len(faces) < 150


def test_memory_follows_the_mesh_and_not_the_terrain(monkeypatch):
    monkeypatch.setattr(module, "TILE_LEVEL", 7)
    y, x = np.ogrid[:2049, :2049]
    surface = field_with(40 * np.sin(x / 300) * np.cos(y / 200))
    tracemalloc.start()
    simplify(surface, 1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < surface.store.north_first.nbytes / 4


def test_a_mesh_past_the_limit_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MESH_TRIANGLES", 500)
    with pytest.raises(InputError, match="more than 500 triangles; give a larger max_error"):
        simplify(random_surface(0), 0.0)


@pytest.mark.parametrize("max_error", [-1, float("nan"), "1", None])
def test_an_error_that_is_no_length_is_refused(max_error):
    with pytest.raises(InputError, match="max_error"):
        simplify(random_surface(0), max_error)


def test_ground_that_is_all_holes_is_refused():
    with pytest.raises(InputError, match="no ground"):
        simplify(field_with(np.ones((5, 5)), opacity=np.zeros((2, 2), np.uint8)), 1)
