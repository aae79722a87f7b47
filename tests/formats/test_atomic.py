import pytest

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing


def test_a_file_is_replaced_only_by_a_whole_one(tmp_path):
    path = tmp_path / "shot.png"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError("full")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
    with replacing(path) as temporary:
        assert temporary.suffix == ".png"
        temporary.write_text("new")
    assert path.read_text() == "new" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "cause"), [("absent/a.png", "does not exist"), ("", "is a folder")])
def test_a_place_that_cannot_take_a_file_is_refused_before_the_work(name, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        replacing(tmp_path / name).__enter__()
