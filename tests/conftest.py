from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real files, which is no part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the folder of real files, ../shared/data, is absent")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Keeps every test out of the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WGTERRAIN_CACHE", str(folder))
    return folder
