"""One image over the terrain, with a detail texture."""

import numpy as np
import pytest
import rasterio
from drawing import (
    draw,
    extent,
    filtered,
    from_above,
    hills,
    on_every_backend,
    on_every_tier,
    to_linear,
    to_srgb,
)
from rasterio.transform import Affine

import wgterrain as wt

GROUND = wt.Terrain(hills((30, 50), 0, 8, 3), (2.0, 3.0))
IMAGE = np.random.default_rng(0).integers(30, 200, (7, 12, 3), np.uint8)


def places(frame):
    return frame.position[frame.label > 0][:, :2].astype(float)


@on_every_backend
@on_every_tier
def test_a_drape_covers_the_terrain_edge_to_edge_and_its_detail_repeats(backend, tier):
    detail = np.array([[100, 160], [130, 90], [140, 100]], np.uint8)
    material = wt.Material("drape", image=IMAGE, detail=detail, detail_repeat=15)
    frame = draw(wt.Scene(GROUND, material), from_above(GROUND), backend=backend, tier=tier)
    light = filtered(to_linear(IMAGE), places(frame) / extent(GROUND))
    light *= filtered(detail[..., None], places(frame) / 15, repeat=True) / detail.mean()
    assert np.abs(frame.color[frame.label > 0] - to_srgb(light)).max() <= 2
    assert frame.stats.passes == 1 and frame.legend[frame.label.max()] == "drape"


def test_from_afar_the_detail_leaves_the_images_colour_as_it_is():
    detail = np.random.default_rng(0).integers(0, 120, (50, 50), np.uint8)
    plain, detailed = (
        draw(wt.Scene(GROUND, wt.Material("drape", image=IMAGE, **keys)), from_above(GROUND))
        for keys in ({}, {"detail": detail, "detail_repeat": 0.1})
    )
    assert np.abs(detailed.color.astype(int) - plain.color).max() <= 2


def test_a_georeferenced_image_is_placed_by_its_georeference_in_another_crs(tmp_path):
    def write(name, bands, crs, transform):
        count, height, width = bands.shape
        with rasterio.open(
            tmp_path / name, "w", "GTiff", width, height, count, crs, transform, bands.dtype
        ) as file:
            file.write(bands)
        return tmp_path / name

    utm = Affine(30, 0, 590_000, 0, -30, 5_190_000)
    terrain = wt.Terrain.open(write("heights.tif", hills((100, 100), 0, 90, 3)[None], "EPSG:32610", utm))
    lon, lat = terrain.to_lonlat(900.0, 2100.0)
    image = np.full((3, 400, 400), 20, np.uint8)
    image[0, 145:155, 245:255] = 255
    degrees = Affine(2e-4, 0, lon - 250 * 2e-4, 0, -2e-4, lat + 150 * 2e-4)
    material = wt.Material("drape", image=write("image.tif", image, "EPSG:4326", degrees))
    frame = draw(wt.Scene(terrain, material), from_above(terrain, 1e6), (300, 300))
    marked = frame.position[frame.color[..., 0] > 186]
    assert marked[:, :2].mean(axis=0) == pytest.approx((900, 2100), abs=5)
