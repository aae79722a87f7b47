import numpy as np

from wgterrain.formats.derived import derived, derived_arrays


def test_a_copy_is_used_until_it_is_damaged_or_its_sources_change(cache_folder):
    assert derived("thing", b"a", lambda: b"first") == b"first"
    assert derived("thing", b"a", lambda: b"second") == b"first"
    assert derived("thing", b"b", lambda: b"third") == b"third"
    (path,) = (cache_folder / "derived").iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert derived("thing", b"b", lambda: b"fourth") == b"fourth"


def test_a_cache_that_cannot_be_written_is_done_without(cache_folder):
    (cache_folder / "derived").touch()
    assert [derived("thing", b"", lambda n=n: bytes(n)) for n in (1, 2)] == [bytes(1), bytes(2)]


def test_arrays_are_made_once_for_each_call(cache_folder):
    made = []

    @derived_arrays
    def ramp(length):
        made.append(length)
        return [np.arange(2 * length, dtype=np.float32).reshape(2, -1).T]

    assert [ramp(n)[0][-1].tolist() for n in (2, 3, 2)] == [[1, 3], [2, 5], [1, 3]]
    assert made == [2, 3]
