import os
import pickle

import numpy as np
import pytest
import rasterio
from height_files import hills, upright, write_grid, write_vrt
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.formats.heights import stamps
from wgterrain.heightfield.store import Rect
from wgterrain.scene.terrain import Terrain, describe, field_of, source_of

GRID = np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize("given", [GRID.tolist(), GRID.astype(">i2"), GRID.T.copy().T, GRID.astype("f2")])
def test_any_array_of_numbers_is_metres_with_row_zero_north(given):
    terrain = Terrain(given, (2, 3))
    np.testing.assert_array_equal(terrain.heights, GRID.astype("f4"), strict=True)
    assert (terrain.height_at(0, 0), terrain.height_at(6, 6)) == (GRID[2, 0], GRID[0, 3])
    assert (terrain.shape, terrain.cell_size, terrain.crs) == ((3, 4), (2, 3), None)


def test_masked_samples_are_voids_whatever_lies_under_the_mask():
    masked = np.ma.masked_invalid(np.where(GRID == 5, np.inf, GRID))
    np.testing.assert_array_equal(Terrain(masked).heights, np.where(GRID == 5, np.nan, GRID))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"heights": GRID[0]}, "2-D"),
        ({"heights": GRID[:1]}, "at least 2 x 2"),
        ({"heights": [[1, 2], [3]]}, "rectangular"),
        ({"heights": GRID * 1j}, "real numbers"),
        ({"heights": "a.tif"}, r"Terrain\.open"),
        ({"heights": GRID + np.inf}, "infinite"),
        ({"heights": GRID - 3e38}, "no ground has"),
        ({"heights": GRID * np.nan}, "nothing to draw"),
        ({"heights": np.broadcast_to(0, (70_000, 70_000))}, "65,537"),
        ({"cell_size": 0}, "above zero"),
        ({"cell_size": (1, 2, 3)}, "cell_size"),
        ({"exaggeration": np.nan}, "exaggeration"),
        ({"opacity": GRID}, "outside 0 to 1"),
    ],
)
def test_bad_input_says_what_is_wrong(arguments, message):
    with pytest.raises(InputError, match=message):
        Terrain(**{"heights": GRID} | arguments)


def test_an_edit_changes_the_terrain_and_not_the_callers_array():
    given = GRID.astype("f4")
    terrain = Terrain(given)
    assert terrain.height_at(1, 2) == 1
    terrain.edit(0, 1, [[50, 51], [52, np.nan]])
    np.testing.assert_array_equal(terrain.heights, [[0, 50, 51, 3], [4, 52, np.nan, 7], [8, 9, 10, 11]])
    np.testing.assert_array_equal(given, GRID)
    assert terrain.height_at(1, 2) == 50
    assert (field_of(terrain).changes_since(0), field_of(terrain).store.range, field_of(terrain).relief) == (
        [Rect(1, 1, 3, 3)],
        (0, 52),
        (0, 11),
    )
    with pytest.raises(ValueError, match="read-only"):
        terrain.heights[0, 0] = 1


@pytest.mark.parametrize(
    "edit", [(-1, 0, [[1]]), (2, 3, [[1, 1]]), (0.5, 0, [[1]]), (0, 0, [1]), (0, 0, [[1, np.inf]])]
)
def test_a_refused_edit_changes_nothing(edit):
    terrain = Terrain(GRID)
    with pytest.raises(InputError):
        terrain.edit(*edit)
    assert (
        field_of(terrain).fingerprint() == field_of(Terrain(GRID)).fingerprint()
        and not field_of(terrain).revision
    )


def test_queries_follow_exaggeration_and_the_earth_drops_785_m_at_100_km():
    terrain = Terrain(np.full((3, 3), 10), 100_000, curvature=True)
    assert terrain.height_at(0, 1e5) == pytest.approx(10 - 785, abs=0.5)
    terrain.exaggeration = 3
    assert terrain.height_at(1e5, 1e5) == pytest.approx(30)
    assert terrain.heights.max() == 10


def test_opacity_is_the_same_from_any_type_or_a_picture(tmp_path):
    mask = GRID > 4
    Image.fromarray(mask).save(tmp_path / "holes.png")
    for given in mask, mask * 1.0, mask * np.uint8(255), tmp_path / "holes.png":
        np.testing.assert_array_equal(Terrain(GRID, opacity=given).opacity, mask * np.uint8(255), strict=True)


def test_the_fingerprint_changes_with_everything_and_survives_a_pickle():
    settings = [{}, {"cell_size": 2}, {"exaggeration": 2}, {"curvature": True}, {"opacity": GRID > 4}]
    terrains = [*(Terrain(GRID, **keys) for keys in settings), Terrain(GRID.reshape(4, 3)), Terrain(GRID)]
    terrains[-1].edit(1, 1, [[0]])
    prints = [field_of(terrain).fingerprint() for terrain in terrains]
    assert len(set(prints)) == len(prints)
    assert [field_of(pickle.loads(pickle.dumps(terrain))).fingerprint() for terrain in terrains] == prints


@pytest.mark.parametrize(
    ("place", "crs", "keys"),
    [
        (upright(10, 60, 0.001), "EPSG:4326", {}),
        (upright(6e6, 2e6), "EPSG:2227+6360", {}),
        (upright(), "EPSG:32610", {"cell_size": (2, 3)}),
        (upright(), None, {}),
    ],
)
def test_a_saved_tiff_keeps_every_bit_and_its_place(place, crs, keys, tmp_path):
    terrain = Terrain.open(write_grid(tmp_path / "a.tif", hills(300, 20), place, crs), **keys)
    terrain.edit(1, 1, [[np.nan, np.pi]])
    terrain.save(tmp_path / "b.tif")
    saved = Terrain.open(tmp_path / "b.tif")
    np.testing.assert_array_equal(saved.heights, terrain.heights)
    assert (saved.cell_size, saved.crs) == (terrain.cell_size, terrain.crs)
    with rasterio.open(tmp_path / "b.tif") as file:
        assert file.transform == place
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tif", "b.tif"]


def test_an_array_saves_as_tiff_or_npy_and_as_nothing_lossy(tmp_path):
    terrain = Terrain(hills(300, 20), (0.001, 0.002))
    terrain.save(tmp_path / "a.TIF")
    terrain.save(tmp_path / "a.npy")
    assert Terrain.open(tmp_path / "a.TIF").cell_size == (0.001, 0.002)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), terrain.heights, strict=True)
    with pytest.raises(InputError, match=r"\.tif or \.npy"):
        terrain.save(tmp_path / "a.png")


def test_the_description_says_what_was_read_and_what_was_assumed(tmp_path):
    np.arange(81, dtype="<u2").tofile(tmp_path / "a.raw")
    text = str(describe(Terrain.open(tmp_path / "a.raw")))
    for fact in (
        "9 rows x 9 columns",
        "uint16 little-endian",
        "north (assumed)",
        "--height-range",
        "--cell-size",
    ):
        assert fact in text


@pytest.mark.parametrize("name", ["exageration", "water", "cell_size", "heights", "curvature"])
def test_assigning_what_would_change_nothing_raises(name):
    with pytest.raises(AttributeError, match=name):
        setattr(Terrain(GRID), name, 2)


def test_a_source_knows_its_files_and_when_one_comes_goes_or_changes(tmp_path):
    tile = write_grid(tmp_path / "a.tif", hills(9, 9))
    vrt = write_vrt(tmp_path / "b.vrt", [(tile.name, 0, 0, 9, 9)], (9, 9))
    sidecar = tmp_path / "a.tif.aux.xml"
    for change in (
        lambda: sidecar.write_text("<PAMDataset/>"),
        lambda: write_grid(tile, hills(9, 9) + 1),
        lambda: sidecar.unlink(missing_ok=True) or tile.unlink(),
    ):
        sources = [source_of(Terrain.open(path)) for path in (vrt, tmp_path, [[tile]])]
        assert sources[0].files == sorted(tmp_path.resolve().iterdir())
        assert all(source.is_current() for source in sources)
        change()
        assert not any(source.is_current() for source in sources)


@pytest.mark.parametrize("keeps_time_of_change", [True, False])
def test_a_file_that_is_rewritten_and_backdated_is_not_current(keeps_time_of_change, tmp_path, monkeypatch):
    if not keeps_time_of_change:
        monkeypatch.setattr(stamps, "change_time", lambda _: 0)
    heights, path = hills(300, 300), tmp_path / "a.npy"
    np.save(path, heights)
    source, status = source_of(Terrain.open(path)), path.stat()
    heights[-1 if keeps_time_of_change else slice(None)] += 1
    while True:  # until the file system's clock has ticked
        np.save(path, heights)
        if path.stat().st_mtime_ns != status.st_mtime_ns:
            break
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not source.is_current()
