import numpy as np
import pytest
from height_files import hills, upright, write_grid
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.formats.heights import linking
from wgterrain.formats.heights import opening as heights
from wgterrain.scene.terrain import Terrain, field_of

WORLD = hills(301, 451)


@pytest.fixture(autouse=True, params=["in memory", "on disk"])
def _each_store(request, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr(heights, "MAX_SAMPLES_IN_MEMORY", 0)
        monkeypatch.setattr(linking, "OPEN_TILES", 2)


def write_tile(path, row, col, side, **options):
    place = upright(500_000 + 10 * col, 4_000_000 - 10 * row)
    return write_grid(path, WORLD[row : row + side, col : col + side], place, **options)


def write_rows(folder, values, flip=1):
    rows = [[folder / f"{row}_{col}.r16" for col in range(3)] for row in range(2)]
    for row, col in np.ndindex(2, 3):
        values[150 * row :, 150 * col :][:151, :151][::flip].astype("<u2").tofile(rows[row][col])
    return rows


@pytest.mark.parametrize("shared", [0, 1, 12])
def test_a_folder_of_tiles_is_the_grid_that_they_were_cut_from(shared, tmp_path, caplog):
    for name, (row, col) in zip("fbdcae", np.ndindex(2, 3), strict=True):
        write_tile(tmp_path / f"{name}.TIF", 150 * row, 150 * col, 150 + shared)
    (tmp_path / "a.xyz").write_text("the points that a.TIF was made from")
    (tmp_path / "readme.txt").write_text("not a tile")
    (tmp_path / "._a.tif").write_text("left by macOS")
    Image.new("RGB", (4, 4)).save(tmp_path / "preview.png")
    terrain = Terrain.open(tmp_path)
    np.testing.assert_array_equal(terrain.heights[:], WORLD if shared else WORLD[:300, :450])
    assert field_of(terrain).georeference.grid_transform == upright()
    assert not caplog.text


def test_a_missing_tile_is_a_void_and_each_tile_keeps_its_own_units(tmp_path):
    write_tile(tmp_path / "a.tif", 0, 100, 100)
    write_tile(tmp_path / "b.tif", 100, 0, 100, band={"units": "ft"})
    expected = np.full((200, 200), np.nan)
    expected[:100, 100:], expected[100:, :100] = WORLD[:100, 100:200], WORLD[100:200, :100] * 0.3048
    np.testing.assert_allclose(Terrain.open(tmp_path).heights[:], expected, rtol=1e-6)


def test_tiles_either_side_of_the_antimeridian_are_neighbours(tmp_path):
    write_grid(tmp_path / "e179.tif", WORLD[:10, :10], upright(179, -16, 0.1), "EPSG:4326")
    write_grid(tmp_path / "w180.tif", WORLD[:10, 10:20], upright(-180, -16, 0.1), "EPSG:4326")
    np.testing.assert_array_equal(Terrain.open(tmp_path).heights[:], WORLD[:10, :20])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"transform": upright(500_100), "crs": "EPSG:32611"}, "CRSs differ"),
        ({"transform": upright(500_100, cell=12)}, "cells are"),
        ({"transform": upright(500_105)}, r"0\.50 of a cell"),
        ({"transform": upright()}, "same ground"),
        ({"transform": upright(1_500_000)}, "limit"),
    ],
)
def test_tiles_that_do_not_fit_are_both_named(options, cause, tmp_path):
    write_tile(tmp_path / "a.tif", 0, 0, 10)
    write_grid(tmp_path / "b.tif", WORLD[:10, :10], **options)
    with pytest.raises(InputError, match=rf"a\.tif.*b\.tif.*{cause}"):
        Terrain.open(tmp_path)


def test_overlapping_tiles_that_disagree_get_a_notice(tmp_path, caplog):
    write_tile(tmp_path / "a.tif", 0, 0, 10)
    write_tile(tmp_path / "b.tif", 0, 8, 10, band={"offsets": 30})
    np.testing.assert_array_equal(Terrain.open(tmp_path).heights[:, :10], WORLD[:10, :10])
    assert "b.tif differ by 30 m" in caplog.text


def test_a_folder_with_no_placed_tiles_points_to_rows(tmp_path):
    with pytest.raises(InputError, match="rows of files"):
        Terrain.open(tmp_path)
    write_tile(tmp_path / "a.tif", 0, 0, 10)
    write_grid(tmp_path / "b.tif", WORLD, transform=False)
    with pytest.raises(InputError, match=r"b\.tif: has no georeference"):
        Terrain.open(tmp_path)


@pytest.mark.parametrize(("first_row", "flip"), [("north", 1), ("south", -1)])
def test_rows_of_files_share_their_edges_and_one_scale(first_row, flip, tmp_path):
    levels = (WORLD * 60).round()
    terrain = Terrain.open(write_rows(tmp_path, levels, flip), first_row=first_row)
    np.testing.assert_allclose(terrain.heights[:], levels / 65535 * 450 / 8, rtol=1e-6)


def test_an_empty_name_in_a_row_is_a_void(tmp_path):
    rows, expected = write_rows(tmp_path, WORLD), np.floor(WORLD)
    rows[0][0], expected[:150, :150] = "", np.nan
    np.testing.assert_array_equal(Terrain.open(rows, units="metres").heights[:], expected)


def test_rows_in_the_wrong_order_or_of_the_wrong_size_are_named(tmp_path):
    rows = write_rows(tmp_path, WORLD)
    with pytest.raises(InputError, match=r"1_0\.r16 and .*0_0\.r16.*shared edge differs"):
        Terrain.open(rows[::-1], units="metres")
    with pytest.raises(InputError, match="3, 2 files"):
        Terrain.open([rows[0], rows[1][:2]])
    rows[1][2].write_bytes(bytes(200))
    with pytest.raises(InputError, match=r"1_0\.r16 and .*1_2\.r16.*151 and 10 rows"):
        Terrain.open(rows)


GROUNDS = {
    "rough": WORLD * 60,
    "gentle": np.add(*np.mgrid[:99, :99]) // 2,
    "gentler": np.add(*np.mgrid[:99, :99]) // 7,
    "ramp": np.mgrid[:99, :99][1] * 9,
}


@pytest.mark.parametrize("name", GROUNDS)
def test_the_seams_tell_tiles_that_abut_from_tiles_that_share_an_edge(name, tmp_path):
    levels = GROUNDS[name].astype("<u2")
    rows = [[tmp_path / f"{row}_{col}.r16" for col in range(2)] for row in range(2)]
    for side, shared in (32, 0), (32, 1), (33, 1), *[(33, 0)] * (name != "rough"):
        for row, col in np.ndindex(2, 2):
            levels[(side - shared) * row :, (side - shared) * col :][:side, :side].tofile(rows[row][col])
        whole = levels[: 2 * side - shared, : 2 * side - shared]
        np.testing.assert_array_equal(Terrain.open(rows, units="metres").heights[:], whole)
        with pytest.raises(InputError, match="do not fit"):
            Terrain.open([row[::-1] for row in rows], units="metres")
