import numpy as np
import OpenEXR
import pytest

from wgterrain.errors import InputError
from wgterrain.formats.images.pixels import read_channels, read_rgba

LEVELS = np.random.default_rng(0).integers(1, 256, (4, 6, 3), np.uint8)
R, G, B = np.moveaxis(LEVELS / np.float32(255), 2, 0).copy()
ONE = np.ones_like(R)


@pytest.fixture
def exr(tmp_path):
    def write(channels, **header):
        OpenEXR.File(header, channels).write(str(tmp_path / "a.exr"))
        return tmp_path / "a.exr"

    return write


def rgb(layer, names="RGB"):
    return {layer + name: plane for name, plane in zip(names, (R, G, B), strict=True)}


@pytest.mark.parametrize(
    "channels",
    [
        rgb(""),
        rgb("splat.", "rgb"),
        rgb("normal.", "XYZ"),
        rgb("diffuse.", ["red", "green", "blue"]) | {"Z": ONE},
        rgb("ViewLayer.Combined.") | rgb("ViewLayer.DiffCol.", "BGR") | {"ViewLayer.Depth.Z": ONE},
        rgb("Composite.Combined.") | rgb("ViewLayer.Combined.", "BGR"),
    ],
    ids=range(6),
)
def test_the_picture_is_found_among_the_layers(exr, channels):
    assert np.array_equal(read_channels(exr(channels)), LEVELS)


def test_the_picture_is_found_among_the_parts(tmp_path):
    parts = [OpenEXR.Part({}, rgb("", "BGR"), "diffuse"), OpenEXR.Part({}, rgb(""), "rgba")]
    OpenEXR.File(parts).write(str(tmp_path / "a.exr"))
    assert np.array_equal(read_channels(tmp_path / "a.exr"), LEVELS)


def test_one_channel_is_grey_and_two_are_red_and_green(exr):
    for channels in {"Y": R, "Z": ONE}, {"mask.V": R}, {"Z": R}:
        assert np.array_equal(read_channels(exr(channels)), LEVELS[..., :1])
    assert np.array_equal(read_channels(exr({"R": R, "G": G})), LEVELS * [1, 1, 0])


def test_layers_with_no_finished_picture_are_refused_with_their_names(exr):
    with pytest.raises(InputError, match=r"a\.exr: has the channels grass\.Y, rock\.Y"):
        read_channels(exr({"grass.Y": R, "rock.Y": G}))


def test_colours_are_premultiplied_light_and_highlights_clip(exr):
    """Half of white's light is 188."""
    assert (
        read_rgba(exr({"R": ONE / 10, "G": 9 * ONE, "B": 0 * ONE, "A": ONE / 5})) == (188, 255, 0, 51)
    ).all()
    assert (read_rgba(exr({"Y": ONE / 2, "A": 0 * ONE})) == (188, 188, 188, 0)).all()


def test_a_cropped_picture_keeps_its_place_in_the_display_window(exr):
    windows = {"dataWindow": np.int32([[2, -1], [7, 2]]), "displayWindow": np.int32([[0, 0], [9, 4]])}
    path = exr(rgb(""), **{name: tuple(corners) for name, corners in windows.items()})
    assert np.array_equal(read_channels(path), np.pad(LEVELS[1:], ((0, 2), (2, 2), (0, 0))))
