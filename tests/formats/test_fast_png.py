import cv2
import numpy as np
import pytest
from PIL import Image

from wgterrain.formats.images.png import write_png


@pytest.mark.parametrize("shape", [(1, 1), (7, 5), (170, 16384), (171, 16384)], ids=str)
@pytest.mark.parametrize("values", [1, 256])
def test_pillow_and_libpng_read_back_every_pixel(tmp_path, shape, values):
    """The wide pictures take several bands, and a plain one gives zlib nothing to put out until the end."""
    picture = 255 - np.random.default_rng(0).integers(0, values, (*shape, 3), np.uint8)
    with (tmp_path / "a.png").open("wb") as file:
        write_png(file, picture)
    with Image.open(tmp_path / "a.png") as image:
        assert np.array_equal(image, picture)
    assert np.array_equal(cv2.imread(str(tmp_path / "a.png"))[..., ::-1], picture)
