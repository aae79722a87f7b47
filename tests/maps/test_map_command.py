"""`render --map` and `--transparent`, and the flags that put data on the ground."""

import json

import numpy as np
import pytest
import rasterio
from commands import mounds, picture, ring, run, succeed, write_poses, write_scene
from height_files import write_grid
from rasterio.transform import from_origin

PLACES = {32610: from_origin(500_000, 4e6, 10, 10), 4326: from_origin(7.1, 60, 2e-4, 2e-4)}


@pytest.mark.parametrize(("crs", "scale"), [(32610, 1), (4326, 1), (4326, 3)])
def test_a_map_lies_on_its_heights_to_the_pixel_in_true_colors(tmp_path, crs, scale):
    heights, colors = np.full((21, 30), 50, np.float32), 80 + 40 * (np.indices((21, 30)).sum(0) % 4)
    heights[8:11, 5:9] = -9999
    dem = write_grid(tmp_path / "dem.tif", heights, PLACES[crs], crs, nodata=-9999)
    image = write_grid(tmp_path / "grey.tif", np.uint8([colors] * 3), PLACES[crs], crs)
    size = ["--size", "90x63"] if scale > 1 else []
    succeed(
        "render", dem, "--colormap", "plain", "--overlay", image, "--map", *size, "-o", tmp_path / "map.tif"
    )
    with rasterio.open(tmp_path / "map.tif") as made, rasterio.open(dem) as source:
        assert (made.crs, made.shape) == (source.crs, (21 * scale, 30 * scale))
        np.testing.assert_allclose(made.bounds, source.bounds, 1e-12)
        red, _, _, alpha = made.read()[:, scale // 2 :: scale, scale // 2 :: scale]
    np.testing.assert_array_equal(alpha, 255 * (heights > 0))
    is_inner = np.zeros(heights.shape, bool)
    is_inner[1:-1, 1:-1], is_inner[7:12, 4:10] = True, False
    assert np.abs(red - colors)[is_inner].max() <= 2


def test_a_map_in_tiles_is_the_whole_one_and_has_its_overlays(tmp_path, monkeypatch):
    dem = write_grid(tmp_path / "dem.tif", mounds(70, 90), PLACES[32610], 32610)
    line = {"type": "LineString", "coordinates": [[500_205, 4e6], [500_205, 4e6 - 700]], "crs": "EPSG:32610"}
    (tmp_path / "road.geojson").write_text(json.dumps(line))
    flags = dem, "--colormap", "gray", "--overlay", tmp_path / "road.geojson", "--contours", "--map", "-o"
    succeed("render", *flags, tmp_path / "whole.tif")
    for name in "WHOLE_SIDE", "TILE_SIDE":
        monkeypatch.setattr(f"wgterrain.render.poster.{name}", 64)
    succeed("render", *flags, tmp_path / "tiles.tif")
    whole, tiles = (picture(tmp_path / name).astype(int) for name in ("whole.tif", "tiles.tif"))
    assert np.flatnonzero((whole[..., 1] < whole[..., 0] / 3).all(0)).tolist() == [19, 20, 21]
    assert np.abs(whole - tiles).max() <= 2


def test_frames_with_a_clear_sky_are_not_mixed_with_others(tmp_path):
    poses = write_poses(tmp_path / "poses.csv", ring(1))
    command = "render", write_scene(tmp_path), "--cameras", poses, "--size", "48x32", "-o", tmp_path / "out"
    succeed(*command, "--transparent")
    assert picture(tmp_path / "out/000000.png")[[0, 16], 24, 3].tolist() == [0, 255]
    assert "transparent was True" in run(*command).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--map -o a.png", "end the name in .tif"),
        ("--map --tilt 40 -o a.tif", "straight above"),
        ("--map -o dem.tif", "is an input"),
        ("--transparent -o a.jpg", "cannot be transparent"),
        ("--transparent --orbit 1 -o a.mp4", "no clear pixels"),
        ("--label name -o a.png", "--overlay"),
        ("--colormap virdis -o a.png", "'viridis'"),
    ],
)
def test_refusals_name_their_cause(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    result = run("render", write_grid(tmp_path / "dem.tif", mounds()), *flags.split())
    assert result.status and cause in result.err
