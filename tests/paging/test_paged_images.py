from dataclasses import replace

import numpy as np
import pytest
from drawing import SIZE, draw, hills, on_every_backend, parts_of
from PIL import Image

import wgterrain as wt
from wgterrain.gpu.capabilities import Capabilities
from wgterrain.render import poster


def picture(shape):
    return np.dstack([hills(shape, seed, 255, 1.3) for seed in range(3)]).astype(np.uint8)


@on_every_backend
@pytest.mark.first_cases(1)
def test_a_paged_drape_looks_like_the_whole_image_near_and_far(backend, plain_filtering):
    terrain = wt.Terrain(hills((33, 45), 0, 20, 2.5), 10)
    scene = wt.Scene(terrain, wt.Material("drape", image=picture((768, 1024))))
    renderer = wt.Renderer(scene, SIZE, pool_mb=3.9, backend=backend)
    assert parts_of(renderer).material.pages.levels >= 2
    for camera, tolerance in (
        (wt.Camera((200, 150, 45), (200, 150, 0)), 0.5),
        (wt.Camera((435, 5, 45), (435, 5, 0)), 0.5),
        (wt.Camera((30, 20, 60), (200, 150, 0)), 2),
        (wt.Camera((220, 160, 900), (220, 160, 0)), 2),
    ):
        frame, whole = renderer.render(camera, gbuffer=True), draw(scene, camera, backend=backend)
        ground = whole.label > 0
        assert whole.color[ground].std() > 10
        assert abs(frame.color.astype(int) - whole.color)[ground].mean() < tolerance


def test_anisotropy_brings_a_slanted_paged_drape_nearer_to_each_pixels_mean(monkeypatch, plain_filtering):
    terrain, camera = wt.Terrain(hills((33, 45), 0, 20, 2.5), 10), wt.Camera((30, 20, 60), (200, 150, 0))
    scene = wt.Scene(terrain, wt.Material("drape", image=picture((768, 1024))))
    fine, blocks = draw(scene, camera, size=(6 * SIZE[0], 6 * SIZE[1])), (SIZE[1], 6, SIZE[0], 6, -1)
    ground = (fine.label > 0).reshape(blocks).all((1, 3, 4))
    means = (fine.color**2.2).reshape(blocks).mean((1, 3)) ** (1 / 2.2)

    def error():
        return abs(draw(scene, camera, pool_mb=3.9).color - means)[ground].mean()

    plain_error, plain = error(), Capabilities.of
    monkeypatch.setattr(Capabilities, "of", lambda *a: replace(plain(*a), software=False, anisotropy=16))
    assert error() < 0.8 * plain_error


def test_a_paged_drape_is_mirrored_alike_wherever_a_poster_has_its_seams(monkeypatch):
    heights = np.where(np.arange(33)[:, None] < 12, 6.0 * (12 - np.arange(33))[:, None], -40) * np.ones(45)
    blocks = np.random.default_rng(0).integers(0, 256, (192, 256, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    scene = wt.Scene(wt.Terrain(heights, 10), wt.Material("drape", image=blocks), water=wt.Water(0))
    renderer, pictures = wt.Renderer(scene, SIZE, pool_mb=3.9, antialias=False), []
    monkeypatch.setattr(poster, "WHOLE_SIDE", 32)
    for side in 48, 100:
        monkeypatch.setattr(poster, "TILE_SIDE", side)
        frame = renderer.render(wt.Camera((220, 150, 4), (220, 210, -4), fov=15), gbuffer=True)
        pictures.append(frame.scene[frame.label == 2].astype(int))
    assert parts_of(renderer).material.pages.levels >= 2 and pictures[0].std(0).min() > 5
    assert abs(pictures[0] - pictures[1]).max() <= 2


def test_a_drape_wider_than_any_texture_keeps_its_pixels(tmp_path):
    image = np.zeros((40, 20_000, 3), np.uint8)
    image[:, 0::4] = image[:, 1::4] = 255
    Image.fromarray(image).save(tmp_path / "wide.tif")
    scene = wt.Scene(wt.Terrain(np.zeros((2, 501)), 40), wt.Material("drape", image=tmp_path / "wide.tif"))
    frame = draw(scene, wt.Camera((19_000, 20, 12), (19_000, 20, 0)))
    phase = frame.position[..., 0] % 4
    assert frame.color[abs(phase - 1) < 0.45].min() == 255
    assert frame.color[abs(phase - 3) < 0.45].max() == 0


@on_every_backend
@pytest.mark.first_cases(1)
def test_paged_weights_give_the_colours_of_the_whole_maps(backend, plain_filtering):
    weights = np.dstack([(255 * hills((900, 701), seed, 1, 1.6) ** 4).astype(np.uint8) for seed in range(6)])
    colors = "#c04040", "#40c040", "#4040c0", "#c0c040", "#40c0c0", "#c040c0"
    material = wt.Material(
        "splat", [wt.Layer(color=color) for color in colors], [weights[..., :4], weights[..., 4:]]
    )
    scene = wt.Scene(wt.Terrain(hills((33, 45), 0, 20, 2.5), 10), material)
    renderer = wt.Renderer(scene, SIZE, pool_mb=6, backend=backend)
    assert parts_of(renderer).material.pages.levels >= 2
    for camera in wt.Camera((435, 5, 45), (435, 5, 0)), wt.Camera((30, 20, 60), (200, 150, 0)):
        frame, whole = renderer.render(camera, gbuffer=True), draw(scene, camera, backend=backend)
        ground = whole.label > 0
        assert whole.color[ground].std() > 10
        assert abs(frame.color.astype(int) - whole.color)[ground].mean() < 1.5
