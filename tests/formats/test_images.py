import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.formats.images.imagery import open_imagery
from wgterrain.formats.images.pixels import read_mask, read_rgba

RGBA = np.random.default_rng(0).integers(0, 256, (6, 9, 4), np.uint8)
GREY = RGBA[..., 0]


@pytest.mark.parametrize("suffix", [".png", ".TGA", ".dds", ".tif"])
def test_colours_survive_under_any_alpha_and_the_same_way_up(tmp_path, suffix):
    pixels = RGBA.copy()
    pixels[:3, :, 3] = 0
    Image.fromarray(pixels).save(tmp_path / f"a{suffix}")
    assert np.array_equal(read_rgba(tmp_path / f"a{suffix}"), pixels)


def with_reversed_palette(grey):
    image = Image.fromarray(255 - grey).convert("P")
    image.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    return image


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    "image",
    [
        Image.fromarray(GREY),
        Image.fromarray(GREY).convert("RGBA"),
        Image.fromarray(GREY.astype(np.uint16) * 257),
        Image.fromarray(np.dstack([RGBA[..., 1:], GREY])),
        with_reversed_palette(GREY),
    ],
    ids=["grey", "opaque", "16-bit", "alpha", "palette"],
)
def test_a_mask_is_the_same_however_it_is_stored(tmp_path, image, suffix):
    image.save(tmp_path / f"mask{suffix}")
    assert np.array_equal(read_mask(tmp_path / f"mask{suffix}"), GREY)


def test_arrays_are_scaled_by_their_type():
    for array in GREY / 255, GREY.astype(np.int64), (GREY.astype(np.uint16) * 257).astype(">u2"):
        assert np.array_equal(read_mask(array), GREY)
    for array in GREY > 99, np.where(GREY > 99, 1, 0):
        assert np.array_equal(read_mask(array), (GREY > 99) * 255)
    with pytest.raises(InputError, match="from 0 to 1;"):
        read_mask(GREY.astype(float))


def test_floats_that_stray_from_their_range_here_and_there_are_clipped():
    values, wanted = GREY / 255, GREY.copy()
    values[0, :3], wanted[0, :3] = (1.2, -0.1, np.nan), (255, 0, 0)
    assert np.array_equal(read_mask(values), wanted)
    assert np.array_equal(read_rgba(values)[..., 0], wanted)


def test_a_photograph_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(RGBA).save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_rgba(tmp_path / "a.png"), np.rot90(RGBA, -1))


def test_a_small_file_that_claims_to_be_huge_is_refused_by_its_header(tmp_path):
    path = tmp_path / "huge.png"
    Image.fromarray(GREY).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", 900_000, 900_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"huge\.png.*900,000.*16,384"):
        read_rgba(path)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tga", ".dds", ".tif", ".bmp"])
def test_an_empty_cut_or_missing_file_is_named(tmp_path, suffix):
    path = tmp_path / f"rock{suffix}"
    Image.fromarray(np.tile(RGBA[..., :3], (8, 8, 1))).save(path)
    content = path.read_bytes()
    for length, cause in (0, "empty"), (9, "damaged"), (len(content) // 2, "damaged"):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=f"rock{suffix}: .*{cause}"):
            read_rgba(path)
    with pytest.raises(InputError, match=r"absent\.png: no such file"):
        read_rgba(tmp_path / "absent.png")


def test_a_real_palette_image_gives_grey_values(data):
    grey = read_mask(data / "textures/grass_depth.png")
    assert (grey.min(), grey.max()) == (5, 205)


def test_a_tiff_that_is_stored_bottom_up_is_read_upright(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8)
    Image.fromarray(pixels[::-1]).save(tmp_path / "a.tif", tiffinfo={0x0112: 4})
    assert np.array_equal(read_rgba(tmp_path / "a.tif")[..., :3], pixels)
    assert np.array_equal(open_imagery(tmp_path / "a.tif").read(slice(0, 3), slice(0, 4), 1), pixels)
