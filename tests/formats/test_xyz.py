import gzip
import zipfile

import numpy as np
import pytest
import rasterio
from height_files import RAMP, UTM

from wgterrain import InputError, Terrain

GROUND = RAMP + 0.5
GROUND[2, 3] = GROUND[:, 5] = np.nan


def lines(form="{x} {y} {z}", cols=range(8)):
    points = [(row, col) for row in range(6) for col in cols if np.isfinite(GROUND[row, col])]
    return "".join(
        form.format(x=500_000 + 2.5 * col, y=4_100_000 - 2 * row, z=GROUND[row, col]) + "\n"
        for row, col in np.random.default_rng(0).permutation(points)
    )


def assert_is_the_ground(terrain):
    np.testing.assert_array_equal(terrain.heights, GROUND)
    assert terrain.cell_size == pytest.approx((2.5, 2))


FORMS = {
    "shuffled.xyz": lines(),
    "padded.XYZ": lines("  {x:12} \t {y:12}  {z}\r"),
    "titled.csv": '\ufeffSurvey of 3 May 2020\n\n"X","Y","Z"\n' + lines('"{x}","{y}","{z}"'),
    "spaced.txt": "# x, y, z\n" + lines("{x}, {y}, {z}"),
    "german.csv": "Rechtswert;Hochwert;Höhe\n" + lines("{x};{y};{z}").replace(".", ",") + ";;\n",
    "commas.xyz": lines("{x}\t{y}\t{z}").replace(".", ","),
    "reordered.csv": "id,Elevation (m),Northing,Easting\n" + lines("7,{z},{y},{x}") + "7,,4099996,500007.5\n",
    "joined.xyz": "x y z\n" + lines(cols=range(5)) + "\nx y z\n" + lines(cols=range(4, 8)) + "\x1a",
}


@pytest.mark.parametrize("name", FORMS)
def test_points_give_the_same_grid_however_they_were_saved(name, tmp_path):
    (tmp_path / name).write_bytes(FORMS[name].encode())
    assert_is_the_ground(Terrain.open(tmp_path / name))


def test_points_give_the_same_grid_however_they_were_packed(tmp_path):
    west, east = lines(cols=range(3)), lines(cols=range(3, 8))
    (tmp_path / "a.xyz.gz").write_bytes(gzip.compress(lines().encode()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in ("w.txt", west), ("e.txt", east), ("readme.txt", "Heights"):
            archive.writestr(f"tiles/{name}", text)
        archive.writestr("tiles/w.prj", rasterio.CRS.from_string(UTM).to_wkt())
    (tmp_path / "tiles").mkdir()
    (tmp_path / "tiles/w.xyz").write_text(west)
    (tmp_path / "tiles/e.xyz.gz").write_bytes(gzip.compress(east.encode()))
    for name in "a.xyz.gz", "a.zip", "tiles":
        assert_is_the_ground(Terrain.open(tmp_path / name))
    assert Terrain.open(tmp_path / "a.zip").crs.to_epsg() == 32610


def test_a_header_gives_degrees_depths_and_feet(tmp_path):
    points = (f"{45 - y / 1200:.5f},{7 + x / 1200:.5f},{RAMP[y, x]},1\n" for y, x in np.ndindex(6, 8))
    (path := tmp_path / "a.csv").write_text("lat,lon,depth_ft,count\n" + "".join(points))
    terrain = Terrain.open(path)
    np.testing.assert_allclose(terrain.heights, -0.3048 * RAMP, rtol=1e-6)
    assert terrain.to_lonlat(0, 0) == pytest.approx((7, 45 - 5 / 1200), abs=1e-5)
    assert (Terrain.open(path, variable="count").heights == 1).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "".join(f"{x:.2f} {y:.2f} 1\n" for x, y in np.random.default_rng(0).random((99, 2)) * 50),
            "regular",
        ),
        ("".join(f"{x} {x * 7 % 50} 1\n" for x in range(50)), "regular"),
        (lines() + "500000 4100000 3\n", "two heights at 500000, 4100000"),
        (lines() + "500000 41", "line 42"),
        (lines("{x};{y};1,234"), "points and commas"),
        (lines(cols=[0]), "one line"),
        ("x y z\nn/a 4100000 3\n" + lines(), "line 2"),
        (lines() + "nan 4100000 3\n", "not a finite number"),
        (lines('{x},{y},"1,234"'), "commas inside numbers"),
        ("Heights\n", "no lines of x, y"),
    ],
    ids=range(10),
)
def test_text_that_is_no_grid_names_the_cause(text, cause, tmp_path):
    (tmp_path / "a.xyz").write_text(text)
    with pytest.raises(InputError, match=cause):
        Terrain.open(tmp_path / "a.xyz")
