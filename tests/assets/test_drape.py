import tracemalloc

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.transform import from_bounds, from_origin
from rasterio.warp import transform

from wgterrain.errors import InputError
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.material import Material
from wgterrain.scene.terrain import Terrain

WHOLE = (0, 0, 1, 1)
PLAIN = Terrain(np.zeros((2, 2)))
NOISE = np.random.default_rng(0).integers(0, 256, (600, 1100, 3), np.uint8)
UTM, WEST, NORTH = "EPSG:32610", 600_000, 5_200_000


def drape(image, terrain=PLAIN, **keys):
    return load_covering(Material("drape", image=image, **keys), terrain)


def write_tiff(path, pixels, placed, crs=UTM, **keys):
    bands = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, placed, bands.dtype, **keys) as file:
        file.write(bands)
    return path


@pytest.fixture
def terrain(tmp_path):
    """Its outermost samples are 1 km apart, and the north-west one is at (WEST, NORTH)."""
    placed = from_origin(WEST - 50, NORTH + 50, 100, 100)
    return Terrain.open(write_tiff(tmp_path / "dem.tif", np.zeros((11, 11), "f4"), placed))


def test_an_image_comes_back_exactly_and_its_edge_repeats():
    ground = drape(NOISE, detail=NOISE[..., 0])
    assert np.array_equal(ground.read(WHOLE, ground.shape), NOISE)
    assert np.array_equal(ground.read((0.5, 0.5, 1, 1), (300, 550)), NOISE[:300, 550:])
    beyond = ground.read((0, -1, 2, 1), (1200, 2200))
    assert np.array_equal(beyond, np.pad(NOISE, ((0, 600), (0, 1100), (0, 0)), "edge"))
    assert np.array_equal(ground.detail, NOISE[..., 0])


@pytest.mark.parametrize("shape", [(300, 550), (75, 275), (200, 100), (600, 10)])
def test_shrinking_gives_the_mean_of_the_light(shape):
    encoded = NOISE / 255
    light = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    mean = light.reshape(shape[0], -1, shape[1], 1100 // shape[1], 3).mean((1, 3))
    expected = 255 * np.where(mean > 0.0031308, 1.055 * mean ** (1 / 2.4) - 0.055, mean * 12.92)
    assert np.abs(drape(NOISE).read(WHOLE, shape) - expected).max() <= 0.6


@pytest.mark.parametrize("crs", [UTM, "EPSG:4326", "EPSG:3857"])
def test_a_georeferenced_image_lands_where_it_belongs(tmp_path, terrain, crs):
    xs, ys = transform(UTM, crs, [WEST - 300, WEST + 1500], [NORTH - 1200, NORTH + 400])
    placed = from_bounds(xs[0], ys[0], xs[1], ys[1], 360, 320)
    east, north = np.reshape(
        transform(crs, UTM, *rasterio.transform.xy(placed, *np.indices((320, 360)).reshape(2, -1))),
        (2, 320, 360),
    )
    # Red and green count the metres from the terrain's north-west corner, in fours.
    pixels = np.dstack([east - WEST, NORTH - north, 0 * east]).clip(0, 1020) / 4
    ground = drape(write_tiff(tmp_path / "ortho.tif", pixels.round().astype("u1"), placed, crs), terrain)
    assert ground.shape == pytest.approx((200, 200), rel=0.05)
    for side in 50, 625:
        metres = (np.arange(side) + 0.5) * 1000 / side
        expected = np.dstack(np.meshgrid(metres, metres)) / 4
        assert np.abs(ground.read(WHOLE, (side, side))[..., :2] - expected).max() < 1.5


def test_a_world_file_places_a_png_and_the_rest_is_grey(tmp_path, terrain, caplog):
    Image.new("RGB", (50, 100), "red").save(tmp_path / "ortho.png")
    (tmp_path / "ortho.pgw").write_text(f"10\n0\n0\n-10\n{WEST + 5}\n{NORTH - 5}\n")
    pixels = drape(tmp_path / "ortho.png", terrain).read(WHOLE, (10, 10))
    assert (pixels[:, :5] == (255, 0, 0)).all() and (pixels[:, 5:] == 128).all()
    assert "covers only 5" in caplog.text


def test_an_image_of_somewhere_else_is_refused(tmp_path, terrain):
    path = write_tiff(tmp_path / "ortho.tif", NOISE[:9, :9], from_origin(WEST + 5000, NORTH, 10, 10))
    with pytest.raises(InputError, match=r"ortho\.tif.*not on the terrain"):
        drape(path, terrain)


def test_a_huge_image_is_read_a_window_at_a_time_and_shrunk_in_linear_light(tmp_path, terrain):
    side, placed = 30_000, from_origin(WEST, NORTH, 1 / 30, 1 / 30)
    options = {"tiled": True, "sparse_ok": True}
    with rasterio.open(
        tmp_path / "a.tif", "w", "GTiff", side, side, 1, UTM, placed, "uint8", **options
    ) as file:
        file.write((np.indices((1024, 1024)).sum(0) % 2 * 255).astype("u1"), 1, window=((0, 1024), (0, 1024)))
    tracemalloc.start()
    ground = drape(tmp_path / "a.tif", terrain)
    pixels = ground.read((0, 0.97, 0.03, 1), (100, 100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ground.shape == (side, side) and (pixels == 188).all() and peak < side**2 / 10


@pytest.mark.parametrize("white", [1, 255])
@pytest.mark.parametrize("is_file", [False, True])
def test_a_float_drape_keeps_its_brightness_beside_glint_and_fill_values(tmp_path, white, is_file):
    pixels = NOISE[:20, :20].copy()
    stored = pixels * np.float32(white / 255)
    stored[0], pixels[0] = 1.8 * white, 255
    stored[1:4], pixels[1:4] = np.reshape([np.nan, -9999, 3e38], (3, 1, 1)), 128
    image = write_tiff(tmp_path / "a.tif", stored, rasterio.Affine.scale(2, -2)) if is_file else stored
    assert np.array_equal(drape(image).read(WHOLE, (20, 20)), pixels)


def test_a_narrow_swath_sets_its_own_white(tmp_path):
    pixels = np.zeros((8, 1200), "u2")
    pixels[:, 300:350], pixels[:, 350:400] = 5000, 1000
    ground = drape(write_tiff(tmp_path / "a.tif", pixels, rasterio.Affine.scale(2, -2), nodata=0))
    assert ground.read(WHOLE, (8, 1200))[0, [0, 320, 370], 0].tolist() == [128, 255, 51]


def test_counts_are_stretched_with_a_notice_and_infrared_is_no_alpha(tmp_path, caplog):
    bands = np.dstack([NOISE[:20, :20] // 5, NOISE[20:40, :20, 0]]).astype("u2") * 100
    ground = drape(write_tiff(tmp_path / "a.tif", bands, rasterio.Affine.scale(2, -2)))
    assert np.abs(ground.read(WHOLE, (20, 20)) - bands[..., :3] / 20).max() <= 5
    assert "as white" in caplog.text


@pytest.mark.parametrize(("ground", "image"), [(238, -122), (-122, 238)])
def test_longitudes_from_0_to_360_meet_those_from_minus_180(ground, image, tmp_path):
    terrain = Terrain(np.zeros((11, 11)), transform=from_origin(ground - 0.05, 46.05, 0.1, 0.1), crs=4326)
    path = write_tiff(tmp_path / "a.tif", NOISE[:8, :8], from_origin(image, 46, 1 / 8, 1 / 8), "EPSG:4326")
    assert np.abs(drape(path, terrain).read(WHOLE, (8, 8)).astype(int) - NOISE[:8, :8]).max() <= 1


@pytest.mark.parametrize(("ground", "image"), [(0, -180), (-180, 0)])
@pytest.mark.parametrize("crs", [4326, 4269])
def test_a_global_image_wraps_round_a_globe_that_starts_elsewhere(ground, image, crs, tmp_path, caplog):
    terrain = Terrain(np.zeros((13, 37)), transform=from_origin(ground - 5, 65, 10, 10), crs=crs)
    path = write_tiff(tmp_path / "a.tif", NOISE[:24, :72], from_origin(image, 60, 5, 5), "EPSG:4326")
    expected = np.roll(NOISE[:24, :72], 36, axis=1)
    assert np.abs(drape(path, terrain).read(WHOLE, (24, 72)).astype(int) - expected).max() <= 1
    assert "covers only" not in caplog.text
