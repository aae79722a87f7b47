"""Large sources, with the threshold lowered so that small ones take their path."""

import os
import pickle
import subprocess
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from height_files import hills, upright, write_grid, write_vrt

from wgterrain.errors import InputError
from wgterrain.formats.heights import arrays as height_arrays
from wgterrain.formats.heights import cache as height_cache
from wgterrain.formats.heights import opening as heights
from wgterrain.heightfield.store import Rect
from wgterrain.scene.terrain import Terrain, describe, field_of

WORLD = hills(530, 777)
WORLD[20:300, 500:] = np.nan


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(heights, "MAX_SAMPLES_IN_MEMORY", 0)
    return write_grid(tmp_path / "world.tif", WORLD)


def caches(folder):
    return sorted(path for path in folder.iterdir() if path.suffix != ".lock")


def expected_window(north_first, rect, level):
    y, x = np.mgrid[rect.y0 : rect.y1, rect.x0 : rect.x1] << level
    rows, cols = north_first.shape
    inside = (x >= 0) & (x < cols) & (y >= 0) & (y < rows)
    return np.where(inside, north_first[::-1][y % rows, x % cols], np.nan)


def python(code):
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def opening(source):
    return (
        "import sys, numpy;"
        "from wgterrain import Terrain; from wgterrain.formats.heights import opening as heights;"
        ""
        f"heights.MAX_SAMPLES_IN_MEMORY = 0; terrain = Terrain.open({str(source)!r});"
        "print(float(numpy.nanmax(terrain.heights[:])), 'rasterio' in sys.modules)"
    )


@pytest.mark.parametrize("on_disk", [False, True])
def test_every_level_holds_the_samples_and_the_edits(on_disk, source):
    terrain, truth = Terrain.open(source) if on_disk else Terrain(WORLD), WORLD.copy()
    rng = np.random.default_rng(0)
    for _ in range(5):
        for level in range(13):
            x, y = (int(value) for value in rng.integers(-20, (600 >> level) + 1, 2))
            for rect in Rect(x, y, x + 300, y + 257), Rect(0, 0, 9, 9):
                np.testing.assert_array_equal(
                    field_of(terrain).store.window(rect, level), expected_window(truth, rect, level)
                )
        x, y = rng.integers(0, 777, (7, 50)), rng.integers(0, 530, (7, 50))
        np.testing.assert_array_equal(field_of(terrain).store.gather(x, y), truth[529 - y, x])
        block = rng.uniform(0, 2000, rng.integers(1, 300, 2)).astype("f4")
        row, col = 530 - len(block) - rng.integers(2) * rng.integers(200), rng.integers(2) * rng.integers(400)
        terrain.edit(row, col, block)
        truth[row:, col:][: len(block), : block.shape[1]] = block
    assert field_of(terrain).store.range[1] >= np.nanmax(truth)


def test_heights_on_disk_slice_as_an_array_does(source):
    view = Terrain.open(source).heights
    for index in np.s_[3, (-1, -2), 5:400:3, ..., ::-1, (), [4, 1], WORLD > 880, 5:5]:
        np.testing.assert_array_equal(view[index], WORLD[index], strict=True)
    for index in (
        np.s_[::50, 700:2:-9],
        np.s_[:, 7],
        np.s_[[1, 500], [2, 3]],
        np.s_[None, 2],
        np.ix_([3, 1], [9, 2]),
    ):
        np.testing.assert_array_equal(view[index], WORLD[index], strict=True)
    np.testing.assert_array_equal(view - 1, WORLD - 1)
    np.testing.assert_array_equal(view.copy(), WORLD)
    with pytest.raises(ValueError, match="read-only"):
        view[0, 0] = 1
    with pytest.raises(IndexError):
        view[530]


def test_a_small_terrain_needs_no_cache(tmp_path, cache_folder):
    assert isinstance(Terrain.open(write_grid(tmp_path / "a.tif", WORLD)).heights, np.ndarray)
    assert not list(cache_folder.iterdir())


def test_the_longest_side_streams_in_a_fraction_of_its_size(tmp_path, monkeypatch):
    strip = np.add.outer(np.arange(65_537, dtype="f4"), np.arange(200, dtype="f4") / 256)
    np.save(tmp_path / "long.npy", strip)
    tracemalloc.start()
    terrain = Terrain.open(tmp_path / "long.npy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < strip.nbytes / 4
    np.testing.assert_array_equal(terrain.heights[::4096], strip[::4096])
    monkeypatch.setattr(height_arrays, "WHOLE_BYTES", 0)
    np.save(tmp_path / "wide.npy", strip[:, :3].copy().T)
    np.testing.assert_array_equal(Terrain.open(tmp_path / "wide.npy").heights[:], strip[:, :3].T)


def test_two_processes_share_one_preparation_and_the_next_loads_no_gdal(source, cache_folder):
    before = source.read_bytes()
    outputs = [process.communicate() for process in [python(opening(source)), python(opening(source))]]
    assert [float(out.split()[0]) for out, _ in outputs] == [np.nanmax(WORLD)] * 2
    assert sum("Preparing world.tif" in err for _, err in outputs) == 1
    out, err = python(opening(source)).communicate()
    assert out.split()[1] == "False" and "Preparing" not in err and "voids" in err
    assert [describe(Terrain.open(source))["cache"]] == list(map(str, caches(cache_folder)))
    assert source.read_bytes() == before and list(source.parent.iterdir()) == [source]


def test_a_killed_preparation_is_not_trusted_and_is_cleared_away(source, cache_folder):
    die = (
        "import os; from wgterrain.formats.heights import cache as c;c.derive_levels = lambda _: os._exit(9);"
    )
    python(die + opening(source)).communicate()
    assert [path.suffix for path in caches(cache_folder)] == [".part"]
    np.testing.assert_array_equal(Terrain.open(source).heights[:], WORLD)
    assert [path.suffix for path in caches(cache_folder)] == [".sqlite"]


def test_an_interrupted_preparation_leaves_nothing(source, cache_folder, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(height_cache, "derive_levels", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Terrain.open(source)
    assert not caches(cache_folder)


@pytest.mark.parametrize("damage", ["empty", "truncated", "header", "tile", "scattered"])
def test_a_damaged_cache_is_rebuilt(damage, source, cache_folder):
    Terrain.open(source)
    (cache,) = caches(cache_folder)
    data = bytearray(cache.read_bytes())
    spots = {
        "header": [0],
        "tile": [data.index(WORLD[-9, :8].tobytes())],
        "scattered": range(105, len(data), 977),
    }
    for spot in spots.get(damage, []):
        data[spot] ^= 0x10
    cache.write_bytes(data[: {"empty": 0, "truncated": len(data) // 2}.get(damage)])
    store = field_of(Terrain.open(source)).store
    with ThreadPoolExecutor(4) as pool:
        for window in pool.map(store.window, [Rect(0, 0, 777, 530)] * 4):
            np.testing.assert_array_equal(window[::-1], WORLD)
    assert len(caches(cache_folder)) == 1 and not cache.exists()


def test_a_cache_follows_its_source_even_behind_a_vrt_and_with_its_date_put_back(source, cache_folder):
    vrt = write_vrt(source.with_suffix(".vrt"), [(source.name, 0, 0, 777, 530)], WORLD.shape)
    old, status = pickle.dumps(Terrain.open(vrt)), source.stat()
    write_grid(source, WORLD + 1)
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    np.testing.assert_array_equal(Terrain.open(vrt).heights[:], WORLD + 1)
    assert len(caches(cache_folder)) == 1
    with pytest.raises(InputError, match="has changed"):
        pickle.loads(old)


def test_a_cache_follows_the_keys_and_the_tiles_of_a_folder(source):
    assert Terrain.open(source.parent).heights[0, 0] == WORLD[0, 0]
    assert Terrain.open(source.parent, units="feet").heights[0, 0] == pytest.approx(WORLD[0, 0] * 0.3048)
    write_grid(source.with_name("east.tif"), WORLD[:9, :9], upright(507_770))
    assert Terrain.open(source.parent).shape == (530, 786)


def test_the_least_recently_used_cache_goes_first_and_nothing_else_does(source, cache_folder, monkeypatch):
    def cache_of(cell_size):
        return field_of(Terrain.open(source, cell_size=cell_size)).store.entries.path

    (cache_folder / "mine.sqlite").write_bytes(bytes(100))
    first, second = cache_of(1), cache_of(2)
    os.utime(first, (1, 1))
    os.utime(second, (2, 2))
    assert cache_of(1) == first
    limit = first.stat().st_size + height_cache.CACHE_BYTES_A_SAMPLE * WORLD.size + 1e5
    monkeypatch.setenv("WGTERRAIN_CACHE_GB", str(limit / 1e9))
    third = cache_of(3)
    assert set(caches(cache_folder)) == {first, third, cache_folder / "mine.sqlite"}


def test_a_cache_folder_that_cannot_be_made_is_named(source, monkeypatch):
    monkeypatch.setenv("WGTERRAIN_CACHE", str(source / "cache"))
    with pytest.raises(InputError, match="WGTERRAIN_CACHE"):
        Terrain.open(source)


def test_derived_data_outlives_the_terrain_and_edits_do_not(source):
    terrain = Terrain.open(source)
    field_of(terrain).store.derived_cache.put({"summary": b"mine", "bounds/0": b""})
    terrain.edit(0, 0, [[5]])
    again = Terrain.open(source)
    assert [field_of(again).store.derived_cache.get(key) for key in ("summary", "bounds/0", "absent")] == [
        b"mine",
        b"",
        None,
    ]
    assert again.heights[0, 0] == WORLD[0, 0]
    assert field_of(again).fingerprint() != field_of(terrain).fingerprint()


def test_a_pickle_carries_the_edits_and_finds_or_makes_its_own_cache(source, tmp_path, monkeypatch):
    terrain = Terrain.open(source)
    terrain.edit(3, 4, [[5]])
    pickled = pickle.dumps(terrain)
    assert len(pickled) < WORLD.nbytes / 4
    monkeypatch.setenv("WGTERRAIN_CACHE", str(tmp_path / "another machine"))
    copy = pickle.loads(pickled)
    np.testing.assert_array_equal(copy.heights[:], terrain.heights[:])
    assert copy.heights[3, 4] == 5 and field_of(copy).fingerprint() == field_of(terrain).fingerprint()


def test_voids_fill_on_disk_as_they_do_in_memory_and_at_every_level(source, monkeypatch):
    on_disk = Terrain.open(source, voids="fill")
    monkeypatch.setattr(heights, "MAX_SAMPLES_IN_MEMORY", 10**9)
    in_memory = Terrain.open(source, voids="fill", cell_size=1).heights
    assert isinstance(in_memory, np.ndarray) and np.isfinite(in_memory).all()
    for level in range(4):
        rect = Rect(0, 0, 800, 600)
        np.testing.assert_array_equal(
            field_of(on_disk).store.window(rect, level), expected_window(in_memory, rect, level)
        )


def test_a_terrain_on_disk_saves_with_its_edits(source, tmp_path):
    terrain, expected = Terrain.open(source), WORLD.copy()
    terrain.edit(255, 255, np.ones((3, 3)))
    expected[255:258, 255:258] = 1
    terrain.save(tmp_path / "edited.tif")
    np.testing.assert_array_equal(Terrain.open(tmp_path / "edited.tif").heights[:], expected)


def test_a_terrain_that_is_dropped_lets_go_of_its_cache_at_once(source):
    entries = weakref.ref(field_of(Terrain.open(source)).store.entries)
    assert entries() is None
