import gc
import os
import socket
from collections import Counter
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LOOPBACK = ("127.0.0.1", "localhost")

# Most of the tests' time goes into compiling: Mesa's shaders, for tiny pictures, and each child's modules.
os.environ.setdefault("GALLIVM_PERF", "nopt")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the other workers' cores
gc.set_threshold(20_000)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the cases that first_cases leaves out")


def pytest_collection_modifyitems(config, items):
    """Keeps the usual run within minutes on two slow cores."""
    if config.getoption("thorough"):
        return
    seen, left_out = Counter(), set()
    for item in items:
        if (mark := item.get_closest_marker("first_cases")) and not os.environ.get("WGTERRAIN_TEST_SEEDS"):
            seen[item.function] += 1
            if seen[item.function] > mark.args[0]:
                left_out.add(item)
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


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


@pytest.fixture(scope="session", autouse=True)
def loopback_only():
    """Python connects to nothing but this machine. GDAL and child processes get a proxy that is shut."""
    connect = socket.create_connection

    def guarded(address, *more, **options):
        if address[0] not in LOOPBACK:
            pytest.fail(f"a test tried to reach {address[0]}")
        return connect(address, *more, **options)

    with socket.socket() as shut, pytest.MonkeyPatch.context() as patch:
        shut.bind(("127.0.0.1", 0))
        patch.setattr(socket, "create_connection", guarded)
        proxy = f"http://127.0.0.1:{shut.getsockname()[1]}"
        for name, value in {"http": proxy, "https": proxy, "all": proxy, "no": ",".join(LOOPBACK)}.items():
            patch.setenv(f"{name}_proxy", value)
            patch.setenv(f"{name.upper()}_PROXY", value)
        yield


@pytest.fixture
def plain_filtering(monkeypatch):
    """Filters as on a software driver, which drew the stored pictures. Anisotropy differs by driver."""
    from wgterrain.gpu.capabilities import Capabilities

    usual = Capabilities.of
    monkeypatch.setattr(Capabilities, "of", lambda *a: replace(usual(*a), software=True, anisotropy=1))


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
