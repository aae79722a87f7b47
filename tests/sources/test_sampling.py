"""Whatever the source, each sample is the ground at its own longitude and latitude."""

import io
from functools import partial

import numpy as np
import pytest
import rasterio
from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import Writer
from rasterio.warp import transform
from tile_server import ground, height_tile, image_tile, misfit

from wgterrain import InputError
from wgterrain.sources import parts

PLACE = "46.0, 9.0"
EXACT_M = 0.15  # half a pixel's shift would be 4 m
WORLDCOVER = "/esa-worldcover.s3.eu-central-1.amazonaws.com/v200/2021/map/ESA_WorldCover_10m_2021_v200"


def cog(west, north, step, shape, world=ground, dtype="f4", **options):
    lon, lat = np.meshgrid(
        west + (np.arange(shape[1]) + 0.5) * step, north - (np.arange(shape[0]) + 0.5) * step
    )
    values = np.array(world(lon, lat), dtype, ndmin=3)
    with rasterio.MemoryFile() as memory:
        place = {
            "crs": "EPSG:4326",
            "transform": rasterio.Affine(step, 0, west, 0, -step, north),
            "dtype": dtype,
        }
        with memory.open("COG", *shape[::-1], len(values), blocksize=128, **place, **options) as file:
            file.write(values)
        return memory.read()


def archive(zoom=15):
    file, middle = io.BytesIO(), (17203, 11657)
    writer = Writer(file)
    tiles = [(zoom, middle[0] + x, middle[1] + y) for x in range(-2, 3) for y in range(-2, 3)]
    for tile in sorted(tiles, key=lambda tile: zxy_to_tileid(*tile)):
        writer.write_tile(zxy_to_tileid(*tile), height_tile(*tile))
    bounds = dict.fromkeys(("min_lon_e7", "min_lat_e7", "max_lon_e7", "max_lat_e7"), 0)
    header = {"tile_type": TileType.PNG, "tile_compression": Compression.NONE, **bounds}
    writer.finalize(header, {"attribution": '<a href="x">&copy; Surveyors</a>'})
    return file.getvalue()


def read(path):
    """The bands, and each pixel's longitude and latitude."""
    with rasterio.open(path) as file:
        x, y = rasterio.transform.xy(file.transform, *np.indices(file.shape).reshape(2, -1))
        return file.read(), *np.reshape(transform(file.crs, "EPSG:4326", x, y), (2, *file.shape))


@pytest.mark.parametrize("place", [PLACE, "-16.8, 179.999", "-16.8, -180", "84.5N 40W", "0, 0"])
def test_tiles_join_with_no_seam_or_shift_anywhere(fetch, server, place):
    def world(lon, lat):  # as wide near the pole
        return ground(lon / 10 if place.startswith("84") else lon, lat)

    server.tiles["heights"] = partial(height_tile, world=world)
    terrain = fetch(place).terrain
    assert terrain.shape == (81, 81) and terrain.cell_size == pytest.approx((20, 20))
    assert abs(misfit(terrain, world)).max() < EXACT_M


def test_blocks_join_and_the_place_is_the_middle_sample(fetch):
    terrain = fetch(lon=9, lat=46, radius=2600).terrain
    assert terrain.shape == (261, 261) and abs(misfit(terrain)).max() < EXACT_M
    assert terrain.to_lonlat(2600, 2600) == pytest.approx((9, 46), abs=1e-8)


def test_the_encoding_is_told_from_the_tiles_and_a_wrong_one_is_refused(fetch, server):
    server.tiles["heights"] = partial(height_tile, encoding="terrain-rgb", kind="WEBP")
    assert abs(misfit(fetch(PLACE).terrain)).max() < EXACT_M + 0.05
    with pytest.raises(InputError, match="packed as terrain-rgb"):
        fetch(PLACE, encoding="terrarium")


def test_a_missing_tile_fades_into_its_parent(fetch, server):
    def tile(zoom, x, y):  # the east is two zooms coarser, and from a survey that is 8 m higher
        if zoom > 13:
            return height_tile(zoom, x, y) if x <= 17203 >> (15 - zoom) and zoom == 15 else None
        return height_tile(zoom, x, y, world=lambda *at: ground(*at) + 8)

    server.tiles["heights"] = tile
    error = misfit(fetch(PLACE, radius=1200).terrain)
    assert abs(error[:, :40]).max() < EXACT_M and abs(error[:, -10:] - 8).max() < 1
    assert max(abs(np.diff(error, axis=axis)).max() for axis in (0, 1)) < 8 / 4


def test_the_zoom_follows_the_cells_and_a_coarse_source_gets_a_coarse_grid(fetch, server):
    for cell, zoom in (20, 15), (80, 13):  # whose pixels are 13 and 53 m here
        server.requests.clear()
        fetch(PLACE, radius=200, cell_size=cell)
        assert server.requests[-1].path.startswith(f"/heights/{zoom}/")
    server.tiles["heights"] = lambda zoom, x, y: height_tile(zoom, x, y) if zoom < 11 else None
    terrain = fetch("40, 9", radius=36_000, cell_size=None).terrain
    assert terrain.cell_size[0] == pytest.approx(40_075_017 * np.cos(np.radians(40)) / 2**10 / 64, rel=0.02)


@pytest.mark.parametrize("kind", ["pmtiles", "tif"])
@pytest.mark.parametrize("where", ["file", "ranges"])
def test_archives_and_cogs_give_the_same_ground(fetch, server, tmp_path, monkeypatch, kind, where):
    content = archive() if kind == "pmtiles" else cog(8.98, 46.02, 2e-4, (200, 600))
    (tmp_path / f"a.{kind}").write_bytes(content)
    server.files[f"/a.{kind}"] = content
    monkeypatch.setattr(parts, "HEAD_BYTES", 1 << 14)
    source = tmp_path / f"a.{kind}" if where == "file" else f"{server.url}/a.{kind}?key=1"
    scene = fetch(PLACE, heights=source)
    assert abs(misfit(scene.terrain)).max() < EXACT_M
    assert kind == "tif" or scene.figure.credit == "Heights: © Surveyors."
    assert all("Range" in it.headers for it in server.requests) and bool(server.requests) == (where != "file")


@pytest.mark.parametrize("kind", ["pmtiles", "tif"])
def test_parts_of_a_file_that_come_wrong_are_not_kept(fetch, server, monkeypatch, kind):
    server.files[f"/a.{kind}"] = content = (
        archive() if kind == "pmtiles" else cog(8.98, 46.02, 2e-4, (200, 200))
    )
    monkeypatch.setattr(parts, "HEAD_BYTES", 1 << 14)
    for spoil in (lambda body: body[:-9]), (lambda body: bytes(len(body))):

        def fault(request, spoil=spoil):
            status, headers, body = server.answer(request)
            return status, headers, body if request.headers["Range"].startswith("bytes=0-") else spoil(body)

        server.fault = fault
        with pytest.raises(ConnectionError, match=r"other bytes|damaged"):
            fetch(PLACE, heights=f"{server.url}/a.{kind}")
    server.fault = lambda request: (200, {}, content)  # a server that knows nothing of ranges
    assert abs(misfit(fetch(PLACE, heights=f"{server.url}/a.{kind}").terrain)).max() < EXACT_M


def test_reflectances_join_across_the_date_line(fetch, server):
    folder = "/esa-worldcover-s2.s3.eu-central-1.amazonaws.com/rgbnir/2021/S17/ESA_WorldCover_10m_2021_v200"

    def bands(lon, lat):
        return [ground(lon, lat) * share for share in (1, 0.5, 0.2, 3)]

    for name, west in ("S17E179", 179.98), ("S17W180", -180):
        server.files[f"{folder}_{name}_S2RGBNIR.tif"] = cog(
            west, -16.78, 2e-4, (200, 100), bands, "u2", nodata=0
        )
    image, *at = read(fetch("-16.8, 179.999", imagery="worldcover-s2", drape=True).material.image)
    assert np.corrcoef(image[0].ravel(), ground(*at).ravel())[0, 1] > 0.99
    assert (image[0] > image[1]).all() and image[2].min() > 20 and image.max() < 200


def test_a_polder_is_not_drowned(fetch, server):
    server.tiles["heights"] = partial(height_tile, world=lambda lon, _: 0 * lon - 3)
    path = f"{WORLDCOVER}_N51E003_Map.tif"
    server.files[path] = cog(5.4, 52.6, 1e-3, (200, 200), lambda lon, _: 0 * lon + 40, "u1")
    assert fetch("52.5, 5.5", cover="worldcover").water is None and fetch("52.5, 5.5").water.sea


def test_a_folder_of_tiles_may_count_rows_from_the_south(fetch, tmp_path):
    for x in range(17202, 17205):
        (tmp_path / f"15/{x}").mkdir(parents=True)
        for y in range(11656, 11660):
            (tmp_path / f"15/{x}/{2**15 - 1 - y}.png").write_bytes(height_tile(15, x, y))
    assert abs(misfit(fetch(PLACE, heights=tmp_path / "{z}/{x}/{-y}.png").terrain)).max() < EXACT_M


def test_files_named_by_degrees_join_and_the_ocean_has_none(fetch, server):
    for name, west, north in (
        ("S01_00_W001", -0.02, 0),
        ("N00_00_W001", -0.02, 0.02),
        ("N00_00_E000", 0, 0.02),
    ):
        stem = f"Copernicus_DSM_COG_10_{name}_00_DEM"
        server.files[f"/copernicus-dem-30m.s3.amazonaws.com/{stem}/{stem}.tif"] = cog(
            west, north, 2e-4, (100, 100)
        )
    scene = fetch("0.00005, -0.00005", heights="Copernicus")
    error = misfit(scene.terrain)
    assert max(abs(error[:39]).max(), abs(error[:, :39]).max()) < EXACT_M
    assert not np.asarray(scene.terrain.heights)[42:, 42:].any() and scene.water.sea


def test_the_default_sources_are_asked_as_their_documents_say(fetch, server):
    def classes(lon, lat):
        return np.where(ground(lon, lat) > 1000, 10, 30)

    server.tiles["com"] = partial(height_tile, side=512, kind="WEBP")  # tiles.mapterhorn.com/z/x/y.webp
    server.tiles["g"] = lambda zoom, y, x: image_tile(zoom, x, y, 256, "JPEG") if zoom <= 14 else None
    for name, west in ("N45E006", 8.98), ("N45E009", 9):
        server.files[f"{WORLDCOVER}_{name}_Map.tif"] = cog(
            west, 46.02, 1 / 12000, (480, 240), classes, "u1", nodata=0
        )
    scene = fetch(PLACE, heights="mapterhorn", cover="worldcover", imagery="eox", drape=True)
    assert abs(misfit(scene.terrain)).max() < EXACT_M and scene.water is None
    (cover,), *at = read(scene.material.cover)
    assert set(cover.flat) == {10, 30} and (cover == classes(*at))[abs(ground(*at) - 1000) > 8].all()
    (red, green, _), *at = read(scene.material.image)
    assert abs(red - (ground(*at) - 400) / 5).max() < 4 and abs(green - 120.0).max() < 4
    assert scene.material.cover_legend == "worldcover"
    assert all(name in scene.figure.credit for name in ("© Mapterhorn", "© ESA WorldCover", "EOX"))


def test_a_pole_and_a_place_off_the_source_are_refused_by_name(fetch, server):
    with pytest.raises(InputError, match=r"85\.05 degrees.*copernicus"):
        fetch("85.049, 0")
    with pytest.raises(InputError, match="pole"):
        fetch("90S 0E", heights="copernicus")
    server.files |= {"/a.tif": cog(9, 46, 2e-4, (9, 9)), "/a.pmtiles": archive()}
    for name, cause in ("a.tif", "does not reach 9.00000N"), ("a.pmtiles", "no tiles"), ("b.tif", "no such"):
        with pytest.raises(InputError, match=cause):
            fetch("9, 46", heights=f"{server.url}/{name}")


@pytest.mark.parametrize(("place", "has_sea"), [("30, -40", True), ("31.5, 35.5", False)])
def test_the_ocean_is_sea_and_the_dead_seas_shore_is_not(fetch, server, caplog, place, has_sea):
    server.tiles["heights"] = partial(height_tile, world=lambda *at: ground(*at) - 2000)
    assert (fetch(place).water is not None) == ("is all sea" in caplog.text) == has_sea


def test_an_ocean_with_no_tiles_is_level_sea(fetch, server):
    server.tiles["com"] = lambda *tile: (
        height_tile(*tile, world=lambda lon, _: 0 * lon) if tile[0] < 3 else None
    )
    scene = fetch("30, -40", heights="mapterhorn", cover="worldcover")
    assert scene.water.sea and not np.asarray(scene.terrain.heights).any()


def test_bad_schandau_stands_at_its_known_height(fetch, server, data):
    server.files["/a.pmtiles"] = (data / "geo/badschandau.pmtiles").read_bytes()
    terrain = fetch(
        "50.905488N 14.204129E", radius=200, cell_size=5, heights=f"{server.url}/a.pmtiles"
    ).terrain
    assert terrain.heights[40, 40] == pytest.approx(118, abs=1)
