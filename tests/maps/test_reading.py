"""Vector files and rasters, as they are saved, land on the same ground."""

import json
import zipfile

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
import xarray
from drawing import assert_same_frame, draw, plain_scene
from rasterio.transform import from_origin
from rasterio.warp import transform

import wgterrain as wt
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.render.overlays.rasters import load_raster
from wgterrain.render.overlays.vectors import read_placed
from wgterrain.scene.terrain import field_of

CRS, PLACE = "EPSG:32632", from_origin(400_000, 5_100_000, 30, 30)
TERRAIN = wt.Terrain(np.zeros((41, 61), np.float32), transform=PLACE, crs=CRS)
XY = np.array([[100, 200], [900, 1000], [1700, 300.0]])
LONLAT = np.column_stack(TERRAIN.to_lonlat(*XY.T))
LINE = {"type": "LineString", "coordinates": LONLAT.tolist()}


def read(source, terrain=TERRAIN, **keys):
    overlay = wt.Overlay(source, **keys)
    return read_placed(overlay.source, overlay.crs, overlay.layer, field_of(terrain), "data")


def write_with_gdal(path, crs, **options):
    line = shapely.LineString(np.transpose(transform("EPSG:4326", crs, *LONLAT.T)))
    fields = [np.array(["Höhe"], object)], ["Name"]
    pyogrio.raw.write(path, shapely.to_wkb([line]), *fields, crs=crs, geometry_type="LineString", **options)


@pytest.mark.parametrize(
    ("name", "crs"),
    [("a.shp", "EPSG:3857"), ("a.gpkg", "EPSG:2056"), ("a.kml", "EPSG:4326"), ("a.geojson", "EPSG:32633")],
)
def test_every_format_in_any_crs(tmp_path, name, crs):
    write_with_gdal(tmp_path / name, crs, driver="KML" if name == "a.kml" else None)
    shapes = read(tmp_path / name)
    np.testing.assert_allclose(shapes.xy, XY, atol=0.02)
    assert shapes.attributes[0]["Name"] == "Höhe"


def test_a_zipped_shapefile_and_one_that_lacks_its_index(tmp_path):
    write_with_gdal(tmp_path / "a.shp", CRS)
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for part in tmp_path.glob("a.*"):
            archive.write(part, f"folder/{part.name}")
    np.testing.assert_allclose(read(tmp_path / "b.zip").xy, XY, atol=0.01)
    (tmp_path / "a.shx").unlink()
    with pytest.raises(wt.InputError, match=r"a\.shx"):
        read(tmp_path / "a.shp")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_gpx_and_geojson_in_any_encoding(tmp_path, encoding):
    points = [f'lat="{lat!r}" lon="{lon!r}"' for lon, lat in LONLAT.tolist()]
    gpx = (
        '<?xml version="1.0" encoding="UTF-8"?>\r\n<gpx xmlns="http://www.topografix.com/GPX/1/1">'
        f"<wpt {points[2]}><name>Hütte &amp; Co</name></wpt><trk><trkseg/><trkseg><trkpt {points[0]}>"
        f"<ele>9000</ele></trkpt><trkpt {points[1]}/></trkseg></trk></gpx>"
    )
    feature = {"type": "Feature", "geometry": LINE, "properties": {"name": "Hütte & Co"}}
    for name, text in ("a.GPX", gpx), ("a.json", json.dumps(feature, ensure_ascii=False)):
        (tmp_path / name).write_text(text, encoding)
        shapes = read(tmp_path / name)
        np.testing.assert_allclose(shapes.xy, XY, atol=0.01)
        assert shapes.attributes[-1] == {"name": "Hütte & Co"}


def test_shapes_from_python_bring_their_crs_or_are_told_by_their_numbers(caplog):
    class Frame:
        crs = "EPSG:3857"
        __geo_interface__ = LINE | {"coordinates": np.transpose(transform("EPSG:4326", crs, *LONLAT.T))}

    in_utm = shapely.LineString(np.transpose(transform("EPSG:4326", CRS, *LONLAT.T)))
    for source in Frame(), shapely.LineString(LONLAT), in_utm, shapely.LineString(XY):
        np.testing.assert_allclose(read(source).xy, XY, atol=0.01)
    assert "the terrain's" in caplog.text and "south-west corner" in caplog.text


def test_data_that_miss_are_told_both_extents_and_when_their_axes_look_swapped():
    with pytest.raises(wt.InputError, match=r"longitude 46\.0.*terrain longitude 7\.70.*swapped"):
        read(shapely.LineString(LONLAT[:, ::-1]))
    with pytest.raises(wt.InputError, match="check the CRS"):
        read(shapely.Point(-121.7, 46.8))
    with pytest.raises(wt.InputError, match="the terrain has none"):
        read(LINE, wt.Terrain(np.zeros((9, 9))), crs=4326)


def test_a_continent_covers_the_terrain_and_a_track_crosses_the_antimeridian():
    assert shapely.Polygon(read(shapely.box(-170, -80, 170, 80)).xy).contains(shapely.box(0, 0, 1800, 1200))
    fiji = wt.Terrain(np.zeros((21, 21)), transform=from_origin(179.9, -16, 0.01, 0.01), crs="EPSG:4326")
    x = read(shapely.LineString([(179.955, -16.1), (-179.945, -16.1)]), fiji).xy[:, 0] / fiji.cell_size[0]
    np.testing.assert_allclose(x[[0, -1]], [5, 15], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.geojson", '{"type": "FeatureCollection", "features": []}', "no points"),
        ("a.geojson", '{"type": "Point", "coordinates": [1', "not GeoJSON"),
        ("a.geojson", '{"type": "LineString", "coordinates": [1, 2]}', "feature 1"),
        ("a.gpx", '<gpx><wpt lat="46"/></gpx>', "no 'lon'"),
        ("a.gpkg", "a web page", r"not the \.gpkg"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(wt.InputError, match=cause):
        read(tmp_path / name)


def write_raster(path, values, place=PLACE, crs=CRS, **options):
    with rasterio.open(
        path, "w", "GTiff", *values.shape[::-1], 1, crs, place, values.dtype, **options
    ) as file:
        file.write(values, 1)
    return path


def test_a_raster_in_another_crs_keeps_its_place_and_its_nodata(tmp_path):
    values, (lon, lat) = np.full((9, 9), -9999, np.int16), LONLAT[1]
    values[4, 4] = 3
    place = from_origin(lon - 0.0045, lat + 0.0045, 0.001, 0.001)
    overlay = wt.Overlay(write_raster(tmp_path / "a.tif", values, place, "EPSG:4326", nodata=-9999))
    rgba, ((west, south), (east, north)), _ = load_raster(overlay, field_of(TERRAIN), "a", "a", "#ff0000")
    down, across = (np.argwhere(rgba[..., 3]).mean(0) + 0.5) / rgba.shape[:2]
    np.testing.assert_allclose((west + across * (east - west), north - down * (north - south)), XY[1], atol=2)


def test_a_drape_takes_a_band_a_file_and_a_stretch(tmp_path):
    counts = np.random.default_rng(0).integers(6000, 16_000, (3, 41, 61)).astype(np.uint16)
    files = [write_raster(tmp_path / f"{n}.tif", band) for n, band in enumerate(counts)]

    def shown(**keys):
        covering = load_covering(wt.Material("drape", image=files, **keys), TERRAIN)
        return covering.read((-1 / 120, -1 / 80, 1 + 1 / 120, 1 + 1 / 80), (41, 61)).astype(int)

    expected = ((np.moveaxis(counts, 0, 2) - 7000.0) / 8000).clip(0, 1) * 255
    assert np.abs(shown(stretch=(7000, 15_000)) - expected).max() <= 1
    assert shown().min() < 40 and shown().max() > 230
    write_raster(files[2], counts[2], from_origin(400_030, 5_100_000, 30, 30))
    with pytest.raises(wt.InputError, match="not on the grid"):
        shown()


def test_a_map_is_saved_and_reopened_as_the_same_frame(tmp_path):
    x, y = 400_015 + 30.0 * np.arange(20), 5_099_985 - 30.0 * np.arange(10)
    flood = xarray.DataArray(
        np.arange(200.0).reshape(10, 20), {"y": y, "x": x}, ("y", "x"), attrs={"crs": CRS}
    )
    named = {"type": "Feature", "geometry": LINE, "properties": {"name": 'a "b"\\'}}
    mask = np.ma.masked_less(np.arange(41 * 61).reshape(41, 61), 2000)
    scene = wt.Scene(TERRAIN, wt.Material("tint", colormap=[[0, "tan"], [5, "red"]]), contours=wt.Contours())
    scene.overlays = [wt.Overlay(flood), wt.Overlay(mask), wt.Overlay(named, label="name")]
    scene.figure = wt.Figure(credit="me", north=True)
    scene.save(tmp_path / "map.toml")
    again, camera = wt.Scene.open(tmp_path / "map.toml"), wt.Camera.orthographic((900, 600, 0), 1830)
    frame, reopened = (draw(one, camera, (244, 164)) for one in (scene, again))
    assert_same_frame(frame, reopened)
    assert frame.legend == reopened.legend and (again.contours, again.figure) == (
        scene.contours,
        scene.figure,
    )
    assert (frame.label[3:39, 3:79] == 2).all() and (frame.label[41:100] != 2).all()


def test_the_real_glaciers_and_boundary_have_their_areas(data):
    terrain = wt.Terrain.open(data / "dem/zion_srtm.tif")
    scene = plain_scene(terrain, overlays=[wt.Overlay(data / "geo/zion_boundary.gpkg", width=0, fill="red")])
    centre = (*np.divide(field_of(terrain).extent_m, 2), 0)
    frame = draw(scene, wt.Camera.orthographic(centre, 45_000), (300, 300))
    assert (frame.label == 2).sum() * 0.15**2 == pytest.approx(601.8, rel=0.01)
    glaciers = read(data / "geo/rainier_glaciers.shp", wt.Terrain.open(data / "dem/rainier_ned_30m.tif"))
    assert len(glaciers.attributes) == 168 < len(glaciers.kinds)
