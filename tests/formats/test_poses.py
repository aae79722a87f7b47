import pytest

from wgterrain.errors import InputError
from wgterrain.formats.cameras.poses import append_pose, read_poses

HEADER = "eye_x,eye_y,eye_z,target_x,target_y,target_z"
CLEAN = f"{HEADER},fov,time\n1200.5,-2,3,4,5,6.125,40,0\n7,8,9,10,11,12,,1.5\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
POSES = [((1200.5, -2, 3), (4, 5, 6.125), 40, 0), ((7, 8, 9), (10, 11, 12), None, 1.5)]


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "poses.csv").write_bytes(text.encode())
        return tmp_path / "poses.csv"

    return write


VARIANTS = {
    "clean": CLEAN,
    "bom-crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": GERMAN,
    "semicolons-points": CLEAN.replace(",", ";"),
    "grouped": GERMAN.replace("1200,5", "1.200,5"),
    "quoted-grouped": CLEAN.replace("1200.5", '"1,200.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "case": CLEAN.upper().replace("EYE_X", " Eye X (m)"),
    "title": "sep=;\n비행 1, 2 and 3;;\n;;;\n" + GERMAN.replace("\n", "\n\n"),
    "no-last-newline": CLEAN.strip(),
    "numpy": "# " + CLEAN + "# the end\n",
    "units": CLEAN.replace("time\n", "time\nm,m,m,m,m,m,[deg],(s)\n"),
    "minus": CLEAN.replace("-", "\u2212"),
    "notes": "".join(f"note,{line}\n" for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_a_file_as_spreadsheets_save_it_reads_and_grows_like_the_clean_one(write, text):
    path = write(text)
    assert [pose[1:5] for pose in read_poses(path)] == POSES
    append_pose(path, (1.125, 2, 3), (4, 5, 6), 35.5)
    assert path.read_bytes().startswith(text.encode())
    assert [pose[1:5] for pose in read_poses(path)] == [*POSES, ((1.125, 2, 3), (4, 5, 6), 35.5, 3)]


def test_appending_keeps_the_files_column_order_marks_and_line_ends(write):
    path = write("target_x;target_y;target_z;eye_x;eye_y;eye_z\r\n1;2;3,5;4;5;6\r\n")
    append_pose(path, (0.5, 1, 2), (3, 4, 5), 50)
    assert path.read_bytes().endswith(b"6\r\n3,0;4,0;5,0;0,5;1,0;2,0\r\n")


def test_appending_starts_a_file(tmp_path):
    append_pose(tmp_path / "new.csv", (0.1, 1, 2), (3, 4, 5), 50)
    assert [pose[:5] for pose in read_poses(tmp_path / "new.csv")] == [(2, (0.1, 1, 2), (3, 4, 5), 50, None)]


def test_every_bad_row_is_named_by_its_line(write):
    rows = ["1,2,3,4,5,6", "", "1,2,3,1,2,3", "1,x,3,4,5,6", "1,2,3", "1,5,2,3,4,5,6", "nan,2,3,4,5,6"]
    with pytest.raises(InputError) as caught:
        read_poses(write("\n".join([HEADER, *rows, *["0,0,0,0,0,0"] * 20])))
    for cause in (
        "4: the eye is on",
        "5: eye_y 'x'",
        "6: target_x is empty",
        "7: has 7",
        "8: eye_x",
        "14 to 28",
    ):
        assert cause in str(caught.value)
    assert "row 2" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER.replace(",", ";") + "\n1.200;2;3;4;5;6", "could be 1.2 or 1200"),
        (HEADER + '\n"1,200",2,3,4,5,6', "could be 1.2 or 1200"),
        (HEADER + ",fov\n1,2,3,4,5,6,180", "row 2: fov"),
        (HEADER + ",EYE_X\n1,2,3,4,5,6,7", "two columns"),
        (HEADER.replace("eye_z", "eye_z (ft)") + "\n1,2,3,4,5,6", "no column eye_z;"),
        ("1,2,3,4,5,6", "needs the header"),
        (HEADER + "\n#WERT!,2,3,4,5,6", "row 2: eye_x"),
        (HEADER, "no poses"),
        ("", "empty"),
        ("\0".join(CLEAN), "UTF-16"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(InputError, match=rf"(?s)poses\.csv.*{cause}"):
        read_poses(write(text))
