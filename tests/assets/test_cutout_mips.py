import numpy as np
import pytest
from PIL import Image

from wgterrain.procedural.plants import plant_model, plant_texture
from wgterrain.render.vegetation.cutout_mips import cutout_mips


def cutout(mask, color=(40, 200, 60)):
    """One colour where the mask is set, and transparent black elsewhere."""
    return (mask[..., None] * np.array([*color, 255])).astype(np.uint8)


def thin_blades(rows=250, cols=190):
    return cutout(np.tile(np.arange(cols) % 8 == 0, (rows, 1)))


def assert_keeps_its_area(image, cutoff):
    area = np.mean(image[..., 3] / 255 >= cutoff)
    for mip in cutout_mips(image, cutoff):
        passing = mip[..., 3] / 255 >= cutoff
        assert passing.any()
        if max(passing.shape) >= 15:
            assert passing.mean() == pytest.approx(area, rel=0.1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (250, 190), (64, 4)])
def test_levels_have_the_sizes_that_the_gpu_expects(shape):
    sizes = [mip.shape for mip in cutout_mips(thin_blades(*shape), 0.5)]
    assert sizes == [(max(1, shape[0] >> n), max(1, shape[1] >> n), 4) for n in range(len(sizes))]
    assert sizes.index((1, 1, 4)) == len(sizes) - 1


@pytest.mark.parametrize("cutoff", [0.02, 0.25, 0.5, 0.75, 1.0])
def test_fine_patterns_keep_their_area_and_never_vanish(cutoff):
    assert_keeps_its_area(thin_blades(256, 256), cutoff)
    assert_keeps_its_area(plant_texture("grass"), cutoff)


@pytest.mark.parametrize("name", ["grass", "flowers", "fir", "broadleaf"])
def test_the_area_holds_under_bilinear_filtering_too(name):
    image = plant_texture(name) if name in ("grass", "flowers") else plant_model(name).parts[0].texture
    for mip in cutout_mips(image, 0.5)[:-4]:
        filtered = np.asarray(Image.fromarray(mip[..., 3]).resize((1024, 1024), Image.Resampling.BILINEAR))
        assert np.mean(filtered >= 128) == pytest.approx(np.mean(image[..., 3] >= 128), rel=0.1)


def test_transparent_black_darkens_no_texel_of_any_level():
    image = thin_blades()
    image[:, 60:] = 0
    for mip in cutout_mips(image, 0.5):
        assert (mip[..., :3] == (40, 200, 60)).all()


def test_the_first_level_keeps_its_alpha_and_its_visible_colours():
    image = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)
    first, visible = cutout_mips(image, 0.5)[0], image[..., 3] >= 128
    assert (first[..., 3] == image[..., 3]).all() and (first[visible] == image[visible]).all()


def test_an_opaque_texture_is_averaged_in_linear_light_whatever_its_alpha():
    black_and_white = np.array([[[0, 0, 0, 0], [255, 255, 255, 255]]], np.uint8)
    assert cutout_mips(black_and_white, 0.0)[1].tolist() == [[[188, 188, 188, 255]]]


def test_the_real_billboard_neither_thins_nor_darkens(data):
    image = np.array(Image.open(data / "cutouts/grass_billboard.png"))
    assert_keeps_its_area(image, 0.5)
    green = image[image[..., 3] >= 128][:, 1].mean()
    for mip in cutout_mips(image, 0.5)[:6]:
        assert mip[mip[..., 3] < 128][:, 1].mean() > 0.9 * green
