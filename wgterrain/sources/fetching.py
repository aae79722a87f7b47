"""A place, as a folder of GeoTIFFs and a scene file."""

import hashlib
import logging
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import rasterio

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cache_folder import PLACES, preparing, prune, subfolder
from wgterrain.formats.fetched import FILES, changed_files, listed_files, write_receipt
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.paths import FileSet
from wgterrain.limits import FETCH_RADIUS_M, MAX_FETCH_SIDE
from wgterrain.sources.client import Client
from wgterrain.sources.grid import Grid
from wgterrain.sources.layers import Download
from wgterrain.sources.parts import is_address
from wgterrain.sources.places import Place, find_place, on_earth
from wgterrain.sources.providers import Provider, find_provider, open_source
from wgterrain.sources.resampling import Layer
from wgterrain.sources.scene_file import scene_text

log = logging.getLogger(__name__)

BUDGET = 2049  # samples a side, unless a cell size is given
_GDAL_CACHE_BYTES = 32 << 20

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]  # of the number of steps


@dataclass(frozen=True)
class Request:
    """The arguments of `Scene.fetch`."""

    place: Any = None
    lon: Any = None
    lat: Any = None
    radius: Any = 10_000
    cell_size: Any = None
    heights: Any = "mapterhorn"
    encoding: Any = None
    imagery: Any = "eox"
    cover: Any = "worldcover"
    geocoder: Any = None
    drape: bool = False

    def cells(self) -> tuple[int, float]:
        """How many lie to each side of the place, and their size."""
        radius = _number("radius", self.radius, *FETCH_RADIUS_M)
        if self.cell_size is None:
            return BUDGET // 2, radius / (BUDGET // 2)
        cell_m = _number("cell_size", self.cell_size, 0.01, radius)
        half = math.ceil(radius / cell_m - 1e-9)
        if 2 * half + 1 > MAX_FETCH_SIDE:
            raise InputError(
                f"cell_size: {cell_m:g} m makes {2 * half + 1:,} samples a side, over the limit of "
                f"{MAX_FETCH_SIDE:,}; give a larger one, or a smaller radius"
            )
        return half, cell_m

    def providers(self) -> list[Provider]:
        given: dict[Layer, Any] = {"heights": self.heights, "cover": self.cover, "imagery": self.imagery}
        if self.drape and str(self.imagery).strip().lower() == "none":
            raise InputError("drape: shows the imagery, which is left out; name a source for it")
        return [
            find_provider(layer, source)
            for layer, source in given.items()
            if layer == "heights" or str(source).strip().lower() != "none"
        ]

    def locate(self, client: Client) -> Place:
        if isinstance(self.place, str) and self.lon is None and self.lat is None:
            return find_place(client, self.place, self.geocoder)
        if self.place is not None or self.lon is None or self.lat is None:
            raise InputError('place: give a name or "latitude, longitude" as text, or else lon and lat')
        return on_earth(_number("lon", self.lon, -180, 360), _number("lat", self.lat, -90, 90))


def _number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} is {value!r}; give a number from {low:g} to {high:g}")
    return float(value)


def fetch_place(
    request: Request, folder: Path | None = None, progress: Progress = lambda _: nullcontext(lambda: None)
) -> Path:
    """Returns the scene file, which is in `folder`, or else in the cache."""
    cells, providers = request.cells(), request.providers()
    encoding = HeightKeys.parse({"encoding": request.encoding}).encoding
    if folder:
        _check_folder(folder, providers)
    with closing(Client()) as client, ExitStack() as stack:
        sources = [stack.enter_context(closing(open_source(client, it, encoding))) for it in providers]
        stack.callback(client.stopped.set)
        grid = Grid(request.locate(client), *cells)
        if folder is None:
            asked = grid, request.cell_size is None, encoding, request.drape, [*map(_identity, providers)]
            folder = subfolder(PLACES) / hashlib.sha256(ascii(asked).encode()).hexdigest()[:32]
            stack.enter_context(preparing(folder.name, str(grid.place)))
            there = [name for name in listed_files(folder) if (folder / name).exists()]
            if len(there) == len(providers) + 1 and not changed_files(folder):
                os.utime(folder)
                return folder / FILES["scene"]
        stack.callback(prune, folder)
        stack.enter_context(rasterio.Env(GDAL_CACHEMAX=_GDAL_CACHE_BYTES))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        downloads = [
            Download(provider, source, grid) for provider, source in zip(providers, sources, strict=True)
        ]
        downloads = _each(client, downloads, lambda it: it.plan(request.cell_size is None))
        _announce(downloads)
        _write(client, downloads, folder, request.drape, progress)
    return folder / FILES["scene"]


def _identity(provider: Provider) -> object:
    """Changes when a file that is a source does."""
    if isinstance(provider.address, str):
        return provider
    status = provider.address.stat()
    return provider, status.st_size, status.st_mtime_ns


def _check_folder(folder: Path, providers: list[Provider]) -> None:
    if folder.suffix.lower() in (".toml", ".tif", ".tiff") or (folder.exists() and not folder.is_dir()):
        raise InputError(f"{folder}: a place is several files; give a folder as -o")
    inputs = FileSet(it.address for it in providers if isinstance(it.address, Path))
    if taken := [name for name in FILES.values() if inputs.find(folder / name)]:
        raise InputError(
            f"{folder / taken[0]}: is a source, and would be written over; choose another folder"
        )
    if taken := changed_files(folder):
        raise InputError(
            f"{folder / taken[0]}: is your own work, and would be written over; "
            "choose another folder, or move the file away"
        )


def _each(client: Client, downloads: list[Download], work: Callable[[Download], None]) -> list[Download]:
    """Works on all at once, and returns those that came. The heights are the first, and must come."""
    with ThreadPoolExecutor(len(downloads)) as pool:
        try:
            futures = [pool.submit(work, download) for download in downloads]
            for awaited in futures[:1], futures:
                while wait(awaited, 0.2).not_done:  # on Windows, Ctrl-C cannot end a longer wait
                    pass
                futures[0].result()
        except BaseException:
            client.stopped.set()
            raise
    came = []
    for download, future in zip(downloads, futures, strict=True):
        try:
            future.result()
            came.append(download)
        except (ConnectionError, InputError) as error:
            log.warning("the %s is left out: %s", download.source.layer, error)
    return came


def _announce(downloads: list[Download]) -> None:
    grid = downloads[0].grid
    remote = sum(it.megabytes() for it in downloads if is_address(str(it.provider.address)))
    log.info(
        "%s: %.4g km square, %d x %d samples %.3g m apart%s",
        *(grid.place, 2 * grid.half * grid.cell_m / 1000, grid.side, grid.side, grid.cell_m),
        f"; about {math.ceil(remote)} MB to download, less what the cache has" if remote else "",
    )
    for it in downloads:
        pixels = f", {it.source.pixel_m:.3g} m a pixel" if math.isfinite(it.source.pixel_m) else ""
        log.info("%s: %s, %s%s", it.source.layer, it.source.name, it.source.level_name, pixels)


def _write(client: Client, downloads: list[Download], folder: Path, drape: bool, progress: Progress) -> None:
    """No file takes its place until all have come."""
    with _made(folder), ExitStack() as stack:
        stale, lock = listed_files(folder), threading.Lock()
        paths = {
            it.source.layer: stack.enter_context(replacing(folder / FILES[it.source.layer]))
            for it in downloads
        }
        with progress(sum(1 for it in downloads for _ in it.grid.blocks())) as advance:

            def step() -> None:
                with lock:
                    advance()

            came = _each(client, downloads, lambda it: it.write(paths[it.source.layer], client.stopped, step))
        scene = stack.enter_context(replacing(folder / FILES["scene"]))
        scene.write_text(scene_text(came, drape), "utf-8")
        names = {FILES["scene"]: scene} | {FILES[it.source.layer]: paths[it.source.layer] for it in came}
        write_receipt(folder, names)
    for name in {*stale, *(FILES[layer] for layer in paths)} - {*names}:
        (folder / name).unlink(missing_ok=True)
    for it in came:
        if notice := it.source.notice():
            log.info("%s: %s", it.source.name, notice)
        if it.voids >= 0.005 and not it.provider.degrees:
            log.warning(
                "%s: has no %s for %.0f%% of the place", it.source.name, it.source.layer, it.voids * 100
            )


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """A failure leaves no empty folder behind."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made ({error.strerror}); choose another folder") from None
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
