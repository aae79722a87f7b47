"""An edit gives exactly the frame of the edited heights, loaded afresh with the same relief."""

import numpy as np
import pytest
from drawing import (
    BACKENDS,
    SIZE,
    assert_same_frame,
    backend_in_turn,
    draw,
    extent,
    from_above,
    hills,
    plain_scene,
)

import wgterrain as wt


def random_edit(terrain, rng, kind):
    size = np.minimum(rng.integers(1, 24, 2), terrain.shape)
    room = terrain.shape - size
    row, col = np.clip(rng.integers(-room // 4 - 1, room * 5 // 4 + 1), 0, room)  # often at an edge
    block = np.array(terrain.heights[row : row + size[0], col : col + size[1]])
    terrain.edit(
        row,
        col,
        {
            "bumps": block + rng.normal(size=size),
            "peak": block + 60,
            "pit": block - 45,
            "level": np.full(size, 12),
            "void": np.where(rng.random(size) < 0.7, np.nan, block),
        }[kind],
    )
    return row, col, block


def afresh(scene):
    terrain = scene.terrain
    copy = wt.Terrain(terrain.heights, terrain.cell_size, exaggeration=terrain.exaggeration)
    return wt.Scene(copy, scene.material, scene.sun)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.first_cases(3)
def test_edits_and_their_undoing_give_the_frame_of_a_fresh_load(seed):
    rng = np.random.default_rng(seed)
    shape = (129, 129) if seed % 4 == 0 else tuple(rng.integers(40, 260, 2))
    terrain = wt.Terrain(hills(shape, seed, 25, 2.2), (1.0, rng.choice([1, 1.4])), exaggeration=1 + seed % 2)
    layers = [wt.Layer(color="green"), wt.Layer(color="grey", slope=(25, 90))] if seed % 5 else []
    sun = wt.Sun(rng.uniform(0, 360), rng.uniform(4, 50))
    scene, backend = wt.Scene(terrain, wt.Material(layers=layers, relief=(0, 25)), sun), backend_in_turn(seed)
    width, depth = extent(terrain)
    cameras = from_above(terrain), wt.Camera((-0.2 * width, -0.3 * depth, 90), (width / 2, depth / 2, 0))
    kinds = rng.permutation(["bumps", "peak", "pit", "level", "void"])
    with wt.Renderer(scene, SIZE, backend=backend) as renderer:

        def assert_as_if_fresh():
            with wt.Renderer(afresh(scene), SIZE, backend=backend) as fresh:
                for camera in cameras:
                    edited, loaded = renderer.render(camera, gbuffer=True), fresh.render(camera, gbuffer=True)
                    assert_same_frame(edited, loaded)
                    assert edited.stats == loaded.stats

        renderer.render()
        undo = [random_edit(terrain, rng, kinds[0])]
        assert_as_if_fresh()
        undo += [random_edit(terrain, rng, kind) for kind in np.resize(kinds[1:], 3 + 9 * (seed % 3 == 2))]
        assert_as_if_fresh()
        for edit in reversed(undo):
            terrain.edit(*edit)
        assert_as_if_fresh()


def test_every_renderer_of_a_terrain_shows_an_edit():
    terrain = wt.Terrain(np.zeros((33, 33)))
    scene, camera = plain_scene(terrain), from_above(terrain)
    with wt.Renderer(scene, (33, 33)) as first, wt.Renderer(scene, (33, 33), backend=BACKENDS[-1]) as second:
        terrain.edit(12, 12, np.full((9, 9), 5))
        for renderer in first, second:
            assert renderer.render(camera, gbuffer=True).position[16, 16, 2] == pytest.approx(5, abs=1e-3)


def test_a_new_exaggeration_gives_the_frame_of_a_fresh_load():
    scene = plain_scene(wt.Terrain(hills((50, 70))))
    with wt.Renderer(scene, SIZE) as renderer:
        renderer.render()
        scene.terrain.exaggeration = 0.4
        assert_same_frame(renderer.render(gbuffer=True), draw(afresh(scene)))
