from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real files, which is no part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the folder of real files, ../shared/data, is absent")
    return SHARED_DATA


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps every test out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WGTERRAIN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache_folder(tmp_path_factory, monkeypatch):
    """An empty one."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WGTERRAIN_CACHE", str(folder))
    return folder


@pytest.fixture
def paging(monkeypatch):
    """Within `with paging():`, any terrain is paged: in two levels of 32 cells, with slots for them all."""
    from wgterrain.render.terrain.layout import Layout

    def paged(shape, *_):
        layout = Layout((shape[1] - 1, shape[0] - 1), level=2, page_bits=5)
        return replace(layout, slots=(2 * layout.pages(0)[0], layout.pages(0)[1]))

    @contextmanager
    def within():
        with monkeypatch.context() as patch:
            patch.setattr(Layout, "of", paged)
            yield

    return within


@pytest.fixture(params=["resident", "paged"])
def store(request, paging):
    """Runs a test on both stores of the ground."""
    with paging() if request.param == "paged" else nullcontext():
        yield request.param
