"""Seeded terrains and cameras, and brute-force checks of what a renderer made of them."""

import os

import numpy as np
import pytest

import wgterrain as wt
from wgterrain.gpu.adapters import all_adapters, backend_of

# Those of this machine, the best first, or those of them that WGTERRAIN_TEST_BACKENDS names.
BACKENDS = tuple(
    name
    for name in dict.fromkeys(map(backend_of, all_adapters()))
    if name in os.environ.get("WGTERRAIN_TEST_BACKENDS", name)
)
WINDOW_BACKEND = next((name for name in BACKENDS if name != "opengl"), None)  # which cannot present
on_every_backend = pytest.mark.parametrize("backend", BACKENDS)
TIERS = ("full", 6, 4, 3, 2)
on_every_tier = pytest.mark.parametrize("tier", TIERS)

EARTH_RADIUS_M = 6_371_008.8
NEAR_M = 0.02
SIZE = (160, 96)
GREY = wt.Material(layers=[wt.Layer("grey", color="#808080")])


def backend_in_turn(number):
    return BACKENDS[number % len(BACKENDS)]


def plain_scene(terrain, **parts):
    """One plain layer, which is the quickest to compile and to draw."""
    return wt.Scene(terrain, GREY, **parts)


def draw(scene, camera=None, size=SIZE, **settings):
    with wt.Renderer(scene, size, **settings) as renderer:
        return renderer.render(camera, gbuffer=True)


def driver_of(renderer):
    return renderer._stills.driver


def parts_of(renderer):
    return driver_of(renderer).parts


def passes_of(renderer, kind):
    """The last frame's passes of one class."""
    passes = driver_of(renderer)._keep._made["FramePasses"][1]
    return [one for one in passes.in_order if isinstance(one, kind)]


def extent(terrain):
    return (np.array(terrain.shape[::-1]) - 1) * terrain.cell_size


def from_above(terrain, height=None):
    """Straight down at the centre. Level ground just fills a picture of its own proportions."""
    width, depth = extent(terrain)
    height = height or 4 * max(width, depth)
    z = float(np.nanmean(terrain.heights[:])) * terrain.exaggeration
    fov = np.degrees(2 * np.arctan(depth / 2 / height))
    return wt.Camera((width / 2, depth / 2, z + height), (width / 2, depth / 2, z), fov)


def hills(shape, seed=0, relief=30.0, roughness=1.7):
    """Fractal heights from 0 to `relief`. A lower `roughness` is rougher."""
    rng = np.random.default_rng(seed)
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(shape[1]), np.fft.fftfreq(shape[0])))
    z = np.fft.ifft2(np.fft.fft2(rng.normal(size=shape)) / (frequency + 2 / max(shape)) ** roughness).real
    return ((z - z.min()) / np.ptp(z) * relief).astype(np.float32)


def random_terrain(seed, largest=140):
    """By seed: thin, odd or 2^n + 1 grids, some with cliffs, spikes, voids, exaggeration and curvature."""
    rng = np.random.default_rng([seed, 1])
    shape = [
        rng.integers(2, largest, 2),
        rng.integers(largest // 2, largest, 2),
        rng.permutation([rng.integers(2, 4), rng.integers(2, largest)]),
        [2 ** rng.integers(0, largest.bit_length()) + 1] * 2,
    ][rng.choice(4, p=[0.3, 0.35, 0.15, 0.2])]
    shape = tuple(map(int, shape))
    curved = rng.random() < 0.2
    cell = 10 ** rng.uniform(-0.5, 1.5) * (300 if curved else 1) * np.array([1, rng.choice([1, 0.3, 1.7])])
    relief = min(max(shape) * cell[0] * 10 ** rng.uniform(-1.7, -0.4), 8000)
    heights = hills(shape, seed, relief, rng.uniform(1.4, 2.6))
    if rng.random() < 0.3:
        heights += relief * (heights > np.median(heights))
    if rng.random() < 0.3:
        heights.flat[rng.integers(heights.size, size=3)] += relief * rng.uniform(-1, 1, 3)
    if rng.random() < 0.35 and min(shape) > 5:
        heights[hills(shape, seed + 1, 1) > 0.75] = np.nan
        heights.flat[rng.integers(heights.size, size=4)] = np.nan
    exaggeration = rng.choice([1, 1, 0.4, 2.5])
    return wt.Terrain(
        heights + rng.choice([0, -400, 3000]), cell, exaggeration=exaggeration, curvature=curved
    )


def random_camera(terrain, seed, size=SIZE):
    """By seed: walking, flying, straight down, outside or below, with any lens, roll and principal point."""
    rng = np.random.default_rng([seed, 2])
    points = drawn_samples(terrain).reshape(-1, 3)
    points = points[np.isfinite(points[:, 2])]
    here, target = points[rng.integers(len(points), size=2)]
    reach = np.linalg.norm(np.ptp(points, axis=0))
    aside = np.append(rng.normal(size=2), 0)
    up = np.array([0, 0, 1.0])
    eye = [
        here + 1.7 * up + 0.1 * aside * terrain.cell_size[0],
        here + reach * (10 ** rng.uniform(-1.5, 0) * up + 0.1 * aside),
        target + reach * 10 ** rng.uniform(-1.5, 0.3) * up,
        here + reach * (rng.uniform(0, 0.8) * up + aside),
        here + reach * (0.3 * aside - rng.uniform(0.02, 0.5) * up),
    ][seed % 5]
    camera = wt.Camera(eye, target, rng.choice([50, 50, 3, 20, 100, 150]))
    if rng.random() < 0.3:
        lens, rotation, _ = camera.to_opencv(size)
        lens[0, 0] *= rng.uniform(0.6, 1.6)
        lens[:2, 2] += rng.uniform(-0.6, 0.6, 2) * size
        roll = rng.uniform(0, 2 * np.pi)
        rotation = [[np.cos(roll), np.sin(roll), 0], [-np.sin(roll), np.cos(roll), 0], [0, 0, 1]] @ rotation
        camera = wt.Camera.from_opencv(lens, rotation, -rotation @ eye, size)
    return camera


def drawn_samples(terrain):
    """`[y, x]`, from the south-west, is that sample's position after exaggeration and curvature."""
    heights = np.asarray(terrain.heights[:], float)[::-1]
    y, x = np.indices(heights.shape) * np.array(terrain.cell_size[::-1])[:, None, None]
    width, depth = extent(terrain)
    drop = terrain.curvature * ((x - width / 2) ** 2 + (y - depth / 2) ** 2) / (2 * EARTH_RADIUS_M)
    return np.stack([x, y, heights * terrain.exaggeration - drop], axis=-1)


def project(camera, size, points):
    """Pixels, with the top-left one's centre at (0.5, 0.5), and depths."""
    lens, rotation, _ = camera.to_opencv(size)
    seen = (points - np.array(camera.eye)) @ rotation.T @ lens.T
    with np.errstate(divide="ignore", invalid="ignore"):
        return seen[..., :2] / seen[..., 2:] + 0.5, seen[..., 2]


def in_view(camera, size, points, margin_px=0.0):
    pixels, depth = project(camera, size, points)
    return (depth > NEAR_M) & (pixels >= margin_px).all(-1) & (pixels <= np.subtract(size, margin_px)).all(-1)


def pixel_rays(camera, size):
    """`[row, column]` is the ray through that pixel's centre, to a depth of one metre."""
    lens, rotation, _ = camera.to_opencv(size)
    columns, rows = np.meshgrid(np.arange(size[0]), np.arange(size[1]))
    return np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(lens).T @ rotation


def corners_of(mesh, terrain):
    """`(n, 3, 2)`: the sample at each corner of each triangle."""
    samples = mesh.vertices[:, :2] / terrain.cell_size
    assert np.abs(samples - np.rint(samples)).max(initial=0) < 1e-6, "a vertex lies between samples"
    return np.rint(samples).astype(np.int64)[mesh.faces].reshape(-1, 3, 2)


def rasterise(mesh, terrain, offset=(0, 0)):
    """`[y, x]`: the mesh's height at that sample plus `offset`, or NaN; and how many triangles are there."""
    corners, z = corners_of(mesh, terrain), mesh.vertices[:, 2][mesh.faces]
    shape = np.maximum(terrain.shape, corners.max(axis=(0, 1), initial=0)[::-1] + 1)
    heights, count = np.full(shape, np.nan), np.zeros(shape, int)
    spans = corners[:, 1:] - corners[:, :1]
    keys = np.sign(spans).reshape(-1, 4) @ [1, 3, 9, 27] + 81 * (abs(spans).max(2) @ [1, 1 << 24])
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    assert (spans == spans[firsts][which]).all(), "an edge runs neither along the grid nor diagonally"
    for number, edges in enumerate(spans[firsts]):
        (x0, y0), (x1, y1) = edges.min(axis=0, initial=0), edges.max(axis=0, initial=0)
        steps = np.mgrid[x0 : x1 + 1, y0 : y1 + 1].reshape(2, -1).T
        weights = (steps + offset) @ np.linalg.inv(edges)
        weights = np.column_stack([1 - weights.sum(axis=1), weights])
        inside, chosen = (weights > -1e-9).all(axis=1), which.ravel() == number
        x, y = np.moveaxis(corners[chosen, :1] + steps[inside], -1, 0)
        heights[y, x] = z[chosen] @ weights[inside].T
        np.add.at(count, (y, x), 1)
    rows, columns = terrain.shape
    return heights[:rows, :columns], count[:rows, :columns]


def rounding_m(terrain):
    """How far float32 arithmetic may move a drawn height."""
    raised = np.asarray(terrain.heights[:], float)[::-1] * terrain.exaggeration
    return 4e-7 * np.nanmax(np.abs(raised) + 2 * (raised - drawn_samples(terrain)[..., 2])) + 1e-9


def worst_errors(mesh, terrain, camera, size):
    """The largest error in pixels, of samples whose drawn or true point is in view; and in metres, of all."""
    true = drawn_samples(terrain)
    drawn = np.dstack([true[..., :2], rasterise(mesh, terrain)[0]])
    covered = np.isfinite(drawn[..., 2] + true[..., 2])
    drawn, true, rounding = drawn[covered], true[covered], rounding_m(terrain)
    true[:, 2] += np.clip(drawn[:, 2] - true[:, 2], -rounding, rounding)
    (here, depth), (there, true_depth) = project(camera, size, drawn), project(camera, size, true)
    pixels = np.where(np.minimum(depth, true_depth) > 0, np.linalg.norm(here - there, axis=1), np.inf)
    shown = in_view(camera, size, drawn) | in_view(camera, size, true)
    return pixels[shown].max(initial=0), np.abs(drawn - true).max(initial=0)


def assert_no_cracks(mesh, terrain):
    """No degenerate or upturned triangle, no edge twice in one direction, and no vertex inside an edge."""
    corners = corners_of(mesh, terrain)
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    assert (a[:, 0] * b[:, 1] > a[:, 1] * b[:, 0]).all(), "a triangle is degenerate or faces down"
    keys = corners @ [1, 1 << 20]
    assert len(np.unique(keys)) == len(np.unique(mesh.faces)), "two vertices stand on one sample"
    starts, ends = mesh.faces.ravel(), np.roll(mesh.faces, -1, axis=1).ravel()
    assert len(np.unique(starts << 32 | ends)) == len(starts), "two triangles overlap"
    lone = ~np.isin(starts << 32 | ends, ends << 32 | starts)
    first, last = corners.reshape(-1, 2)[lone], np.roll(corners, -1, axis=1).reshape(-1, 2)[lone]
    lengths = np.abs(last - first).max(axis=1)
    for length in np.unique(lengths[lengths > 1]):
        chosen = lengths == length
        inner = first[chosen] + (last - first)[chosen] // length * np.arange(1, length)[:, None, None]
        assert not np.isin(inner @ [1, 1 << 20], keys).any(), "a T-junction"


def assert_covers_the_ground_in_view(mesh, terrain, camera, size):
    """Each quarter of each cell is under one triangle at most: none in a void, one if it is in view."""
    grid = drawn_samples(terrain)
    sw, se, nw, ne = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    rising = (np.indices(sw.shape[:2]).sum(axis=0) % 2 == 0)[..., None]
    middle = np.where(rising, sw + ne, se + nw) / 2
    area = 0
    for offset, side in (
        ((0.5, 0.25), sw + se),
        ((0.75, 0.5), se + ne),
        ((0.5, 0.75), nw + ne),
        ((0.25, 0.5), sw + nw),
    ):
        points, count = side / 4 + middle / 2, rasterise(mesh, terrain, offset)[1][:-1, :-1]
        assert count.max() <= 1, "two triangles overlap"
        assert not count[np.isnan(points[..., 2])].any(), "a triangle lies over a void"
        assert count[in_view(camera, size, points)].all(), "ground in view is missing"
        area += count.sum() / 4
    a, b = np.moveaxis(np.diff(corners_of(mesh, terrain), axis=1), 1, 0)
    assert (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]).sum() / 2 == area, "a triangle reaches past the outline"


def assert_sound(renderer, frame, terrain, camera):
    """The last frame's mesh is whole, and within the error that its stats state. Returns `worst_errors`."""
    mesh, size = renderer.mesh(), frame.scene.shape[1::-1]
    assert len(mesh.faces) == frame.stats.triangles >= frame.stats.drawn
    assert_no_cracks(mesh, terrain)
    assert_covers_the_ground_in_view(mesh, terrain, camera, size)
    pixels, metres = worst_errors(mesh, terrain, camera, size)
    assert pixels <= frame.stats.pixel_error
    return pixels, metres


def assert_same_frame(first, second):
    for name in "depth", "position", "normal", "color", "shadow", "label", "scene":
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), err_msg=name)


def to_linear(srgb):
    share = np.asarray(srgb) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def to_srgb(light):
    """From 0 to 255, and not rounded."""
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def filtered(image, places, repeat=False):
    """Bilinear samples of a north-first image, at `(n, 2)` shares of its sides from the south-west."""
    size = np.array(image.shape[1::-1])
    first, rest = np.divmod(places * size - 0.5, 1)
    total = 0
    for step in np.ndindex(2, 2):
        at = first.astype(int) + step
        x, y = (at % size if repeat else at.clip(0, size - 1)).T
        total = total + image[::-1][y, x] * np.where(step, rest, 1 - rest).prod(axis=1, keepdims=True)
    return total
