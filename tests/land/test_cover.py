"""Land-cover rasters: their legends, their place, and what is drawn from them."""

import numpy as np
import pytest
import rasterio
from drawing import draw, from_above
from PIL import Image
from rasterio.transform import Affine
from rasterio.warp import transform

import wgterrain as wt
from wgterrain.formats.images.land_cover import KINDS, read_cover
from wgterrain.scene.material import BUILT_IN_LAYERS, COVER_LAYERS

NAMES = ["forest", "shrub", "crop", "built", "wetland", "water", "snow", "grass"]
CODES = {
    "worldcover": [10, 20, 40, 50, 90, 80, 70, 30],
    "nlcd": [42, 52, 82, 23, 95, 11, 12, 71],
    "corine": [312, 323, 211, 112, 411, 512, 335, 321],
    "corine's grid": [24, 28, 12, 2, 35, 41, 34, 26],
}
UTM = Affine(30, 0, 400_000, 0, -30, 5_200_000)


def kinds(codes, legend=None):
    return [KINDS[kind] for kind in read_cover(np.array([codes]), legend, None)[0, ::2]]


def write(path, codes, **placing):
    with rasterio.open(path, "w", "GTiff", *codes.shape[::-1], 1, dtype=codes.dtype, **placing) as file:
        file.write(codes, 1)
    return path


@pytest.mark.parametrize("legend", CODES)
def test_the_legend_is_told_from_the_classes(legend, caplog):
    assert kinds(CODES[legend]) == [name.replace("snow", "ice") for name in NAMES]
    assert not caplog.messages


def test_classes_of_two_legends_get_a_notice_and_the_key_settles_them(caplog):
    assert kinds([41, 23]) == ["forest", "built"] and 'cover_legend = "corine"' in caplog.text
    assert kinds([41, 23], "corine") == ["water", "forest"]


def test_unknown_classes_are_named(caplog):
    assert kinds([10, 80, 77, 50]) == ["forest", "water", "unknown", "built"] and "77" in caplog.text
    for codes, legend, message in (
        ([177, 203, 80], None, "177, 203"),
        ([10, 80], "nlcd", "10, 80"),
        ([10.0, 14.5], None, "nearest"),
        ([0, 0], None, "no land cover"),
    ):
        with pytest.raises(wt.InputError, match=message):
            kinds(codes, legend)


def test_a_palette_gives_its_indices_and_a_picture_is_refused(tmp_path):
    image = Image.fromarray(np.array([[10, 80]], np.uint8))
    image.putpalette(list(range(255, -1, -1)) * 3)
    image.save(tmp_path / "classes.png")
    assert [KINDS[kind] for kind in read_cover(tmp_path / "classes.png", None, None)[0, ::2]] == [
        "forest",
        "water",
    ]
    image.convert("RGB").save(tmp_path / "picture.png")
    with pytest.raises(wt.InputError, match="3 bands"):
        read_cover(tmp_path / "picture.png", None, None)


@pytest.mark.parametrize("legend", ["worldcover", "corine"])
def test_an_array_of_classes_is_saved_with_its_scene(tmp_path, legend):
    codes = np.array([CODES[legend]] * 2, np.min_scalar_type(max(CODES[legend])))
    wt.Scene(wt.Terrain(np.zeros((3, 3))), wt.Material(cover=codes)).save(tmp_path / "scene.toml")
    saved = wt.Scene.open(tmp_path / "scene.toml").material.cover
    np.testing.assert_array_equal(read_cover(saved, None, None), read_cover(codes, None, None))


def test_a_raster_in_another_crs_labels_the_ground_where_its_classes_lie(tmp_path):
    terrain = wt.Terrain(np.tile(np.arange(97.0) * 2 + 500, (97, 1)), transform=UTM, crs="EPSG:32632")
    (west,), (north,) = transform("EPSG:32632", "EPSG:4326", [399_500], [5_200_500])
    blocks = np.arange(25).reshape(5, 5) % 8
    codes = np.array(CODES["worldcover"], np.uint8)[blocks].repeat(40, 0).repeat(40, 1)
    placing = {"transform": Affine(0.00027, 0, west, 0, -0.00018, north), "crs": "EPSG:4326"}
    material = wt.Material(cover=write(tmp_path / "cover.tif", codes, **placing))
    frame = draw(wt.Scene(terrain, material, water=wt.Water(0)), from_above(terrain), (96, 96))
    assert list(frame.legend.values()) == ["sky", *BUILT_IN_LAYERS, *COVER_LAYERS]

    seen = frame.label > 0
    lon, lat = terrain.to_lonlat(*frame.position[seen][:, :2].T)
    at = np.array([(north - lat) / 0.00018, (lon - west) / 0.00027])
    inside = (abs(at % 40 - 20) < 18).all(0)
    wanted = np.array(NAMES)[blocks[tuple((at // 40).astype(int))]]
    found = np.array([frame.legend[label] for label in frame.label[seen]])
    assert set(wanted[inside]) == set(NAMES) and (found == wanted)[inside].all()
    # The ground tilts by 1 in 15, and its lakes are level.
    assert abs(frame.normal[seen][inside & (wanted == "water"), 0].mean()) < 0.01

    far = write(tmp_path / "far.tif", codes, **placing | {"transform": Affine(0.001, 0, 0, 0, -0.001, 0)})
    with pytest.raises(wt.InputError, match=r"far\.tif.*no land cover on the terrain"):
        draw(wt.Scene(terrain, wt.Material(cover=far)))


def test_a_border_wanders_within_a_pixel_of_the_rasters_own():
    terrain = wt.Terrain(np.zeros((17, 17)), 30)
    cover = np.tile(np.where(np.arange(16) < 8, 10, 80), (16, 1))
    frame = draw(wt.Scene(terrain, wt.Material(cover=cover)), from_above(terrain), (160, 160))
    is_water = np.vectorize(frame.legend.get)(frame.label[2:-2]) == "water"
    shore_m = 3 * (160 - is_water.sum(1))
    assert abs(shore_m - 240).max() <= 30 and shore_m.std() > 3


def test_no_town_or_lake_climbs_a_cliff():
    terrain = wt.Terrain(np.tile(np.maximum(np.arange(17.0) - 8, 0) * 60, (17, 1)), 30)
    frame = draw(wt.Scene(terrain, wt.Material(cover=np.array([[50], [80]]))), from_above(terrain), (32, 32))
    names, x = np.vectorize(frame.legend.get)(frame.label), frame.position[..., 0]
    assert set(names[x < 180]) == {"built", "water"}
    assert "rock" in names[x > 300] and not {"built", "water"} & set(names[x > 300])
