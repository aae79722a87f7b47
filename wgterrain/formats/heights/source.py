"""A file, a folder of tiles or rows of files, as strips of north-up heights in metres."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.archives import Content
from wgterrain.formats.heights import linking
from wgterrain.formats.heights.cropping import cropped
from wgterrain.formats.heights.gdal import GRIDS
from wgterrain.formats.heights.keys import HeightKeys
from wgterrain.formats.heights.pictures import PICTURES
from wgterrain.formats.heights.placing import flipped_north_up, is_rotated, place, turned_north_up, with_crs
from wgterrain.formats.heights.raster import Raster, Report, decoding, sidecars, world_files
from wgterrain.formats.heights.readers import open_file
from wgterrain.formats.heights.seams import share_edges
from wgterrain.formats.heights.stamps import Stamps, stamp
from wgterrain.formats.heights.symptoms import Terraces, byte_order_notice
from wgterrain.formats.heights.units import in_metres
from wgterrain.formats.heights.xyz import holds_points
from wgterrain.formats.paths import user_path
from wgterrain.heightfield.pyramid import TILE
from wgterrain.heightfield.samples import NO_RANGE, check_ground, check_shape, widen_range
from wgterrain.heightfield.terraces import Strip, smooth_strips

Paths = Path | list[list[Path | None]]  # None is a missing tile
GENTLEST_TERRACE = 0.1  # in a survey, a lower step than this share of a cell does not show
NEEDLES = 10  # relief over width


def parse_paths(given: Any) -> Paths:
    if isinstance(given, str | os.PathLike):
        return user_path(given)
    rows: Any = given if isinstance(given, list | tuple) else [None]
    if not all(isinstance(row, list | tuple) for row in rows) or not all(
        isinstance(name, str | os.PathLike | None) for row in rows for name in row
    ):
        raise InputError(
            'heights: give a file, a folder, or rows of files as in [["nw", "ne"], ["sw", "se"]]'
        )
    if not any(name for row in rows for name in row):
        raise InputError("heights: the rows name no file; give at least one")
    if len({len(row) for row in rows}) > 1:
        counts = ", ".join(str(len(row)) for row in rows)
        raise InputError(
            f'heights: the rows have {counts} files; make them equal, with "" for a missing tile'
        )
    return [[user_path(name) if name else None for name in row] for row in rows]


def absolute(paths: Paths) -> Paths:
    if isinstance(paths, Path):
        return paths.absolute()
    return [[path and path.absolute() for path in row] for row in paths]


def source_name(paths: Paths) -> str:
    if isinstance(paths, Path):
        return str(paths)
    first, *others = source_files(paths)
    return f"{first} and the tiles beside it" if others else str(first)


def source_files(paths: Paths) -> list[Path]:
    if not isinstance(paths, Path):
        return [path for row in paths for path in row if path]
    with decoding(paths, "a file or a folder"):
        if not paths.is_dir():
            return [paths]
        unused = ".*", "*.heights-????????*.tif"  # hidden, or saved beside a scene file
        files = sorted(
            path for path in paths.iterdir() if not (any(map(path.match, unused)) or path.is_dir())
        )
    tiles = [
        path
        for path in files
        if path.name.lower().removesuffix(".gz").endswith((*GRIDS, ".zip", "hdr.adf"))
        or (path.suffix.lower() in PICTURES and world_files(path))
    ]
    with decoding(paths, "a folder of tiles"):
        tiles = tiles or [path for path in files if path.is_file() and holds_points(Content(path))]
    if not tiles:
        raise InputError(
            f"{paths}: holds no georeferenced tiles (.tif, .hgt, .asc and the like); "
            "list plain heightmaps as rows of files in a scene file"
        )
    # An archive is passed over where it has been unpacked, and points where a grid has their name.
    grids = {path.with_suffix("") for path in tiles if path.suffix.lower() not in (".xyz", ".zip", ".gz")}
    stems = {path.name.partition(".")[0] for path in tiles if path.suffix.lower() != ".zip"}
    return [
        path
        for path in tiles
        if not (path.suffix.lower() == ".zip" and path.name.partition(".")[0] in stems)
        and not (path.suffix.lower() == ".gz" and path.with_suffix("") in tiles)
        and not (path.suffix.lower() == ".xyz" and path.with_suffix("") in grids)
    ]


def source_stamps(paths: Paths, others: Iterable[str]) -> Stamps:
    """Changes when a file of the source, a sidecar or one of `others` is changed, added or removed."""
    files = {*source_files(paths), *map(Path, others)}
    files |= {path.with_suffix(".prj") for path in (it.with_suffix("") for it in files if it.suffix == ".gz")}
    return stamp(files.union(*map(sidecars, files)))


class HeightSource:
    """Opening reads headers only. `span` and `voids` are known once `strips` has run to its end."""

    def __init__(self, paths: Paths, keys: HeightKeys) -> None:
        self.keys = keys
        self.report = report = Report(source_name(paths))
        self.span = NO_RANGE
        self.voids = 0
        files, stored = source_files(paths), []
        for path in files:
            stored.append(open_file(path, keys, report))
            if len(files) > 1:
                stored[-1].close()
        if notice := byte_order_notice(stored[0]):
            report.notices["byte order"] = notice
        self.files = sorted({str(file.absolute()) for raster in stored for file in raster.files})
        self.stamps = source_stamps(paths, self.files)
        kinds = dict.fromkeys(f"{raster.format}, {_sample_type(raster)}" for raster in stored)
        report.facts["format"] = (f"{len(stored)} tiles: " if len(stored) > 1 else "") + "; ".join(kinds)
        tiles = [flipped_north_up(with_crs(raster, keys), keys, report) for raster in stored]
        if not (isinstance(paths, Path) and len(tiles) == 1):
            self._raster = self._link(paths, tiles)
        else:
            raster = self._in_metres(tiles, tiles[0].shape)[0]
            raster = turned_north_up(raster, report) if is_rotated(raster) else raster
            self._raster = self._cropped([raster])[0]
        self.shape = check_shape(self._raster.shape, report.name)
        self.cell_size, self.georeference = place(self._raster, keys, report)

    def strips(self) -> Iterator[Strip]:
        """Every row once, in the order of the file, in strips that are each one row of the cache's tiles."""
        strips = self._read()
        if self.keys.smooth and self._raster.step_m:
            self.report.facts["smoothed"] = f"by at most {self._raster.step_m / 2:g} m"
            strips = smooth_strips(strips, self._raster.step_m)
        elif self.keys.smooth:
            self.report.notices["smooth"] = "--smooth has no effect on heights that are not whole steps"
        terraces = Terraces(self._raster) if self._raster.step_m and not self.keys.smooth else None
        try:
            for y, heights in strips:
                self.span = widen_range(self.span, heights, self.report.name)
                self.voids += int(np.count_nonzero(np.isnan(heights)))
                if terraces:
                    terraces.sample(heights)
                yield y, heights
            check_ground(self.span, self.report.name)
        except InputError:
            if notice := self.report.notices.get("byte order"):  # the likelier cause
                raise InputError(f"{self.report.name}: {notice}") from None
            raise
        self._report_terraces(terraces.step_m() if terraces else 0)
        self._report_voids()
        self._report_proportions()

    def summary(self) -> dict[str, Any]:
        """All that is known of the heights but the heights themselves, as JSON can hold it."""
        return {
            "shape": self.shape,
            "range": self.span,
            "cell_size": self.cell_size,
            "georeference": self.georeference and self.georeference.as_json(),
            "facts": self.report.facts,
            "notices": self.report.notices,
            "files": self.files,
            "stamps": self.stamps,
        }

    def _read(self) -> Iterator[Strip]:
        rows, cols = self.shape
        starts = range(0, rows, TILE)
        try:
            for y in starts if self._raster.backwards else reversed(starts):
                yield y, self._raster.read(slice(max(rows - y - TILE, 0), rows - y), slice(0, cols))[::-1]
        finally:
            self._raster.close()

    def _cropped(self, tiles: list[Raster]) -> list[Raster]:
        if not self.keys.bounds:
            return tiles
        if parts := [part for tile in tiles if (part := cropped(tile, self.keys.bounds))]:
            return parts
        raise InputError(
            f"{self.report.name}: lies outside the bounds; give west, south, east and north, in degrees"
        )

    def _in_metres(self, tiles: list[Raster], shape: tuple[int, int]) -> list[Raster]:
        cell_x, cell_y = self.keys.cell_size or (1.0, 1.0)
        side_m = max((shape[1] - 1) * cell_x, (shape[0] - 1) * cell_y)
        return [in_metres(tile, self.keys, side_m, self.report) for tile in tiles]

    def _link(self, paths: Paths, tiles: list[Raster]) -> Raster:
        name = self.report.name
        for tile in tiles:
            if is_rotated(tile):
                raise InputError(
                    f"{tile.name}: is rotated, so it cannot be linked; turn it north-up with gdalwarp"
                )
            if isinstance(paths, Path) and not tile.transform:
                raise InputError(
                    f"{tile.name}: has no georeference, so its place is unknown; move it away, "
                    "or list the tiles as rows of files in a scene file"
                )
        # Tiles saved with a cell size but no place all start at the origin.
        places = {tile.transform and (tile.transform[2], tile.transform[5]) for tile in tiles}
        is_placed = all(tile.wkt for tile in tiles) and len(places) > 1
        if isinstance(paths, Path) or is_placed or self.keys.bounds:
            tiles = self._cropped(self._in_metres(tiles, tiles[0].shape))
            layout = linking.lay_out_by_place(tiles)
            return linking.link(tiles, layout, linking.extent(tiles, layout, name), self.report)

        def in_rows(tiles: list[Raster]) -> list[list[Raster | None]]:
            each = iter(tiles)
            return [[next(each) if path else None for path in row] for row in paths]

        shape = check_shape(linking.lay_out_in_rows(in_rows(tiles), True)[1], name)
        cell_sizes = [place(tile, self.keys, self.report)[0] for tile in tiles]
        linking.check_cells(tiles, cell_sizes)
        # Looking at the seams must not count any void twice.
        untagged = self.report.untagged.copy()
        shared = share_edges(in_rows(self._in_metres(tiles, shape)))
        self.report.untagged = untagged
        self.report.facts["tiles"] = "share their edge samples" if shared else "abut"
        layout, shape = linking.lay_out_in_rows(in_rows(tiles), shared)
        metres = self._in_metres(tiles, check_shape(shape, name))
        plain = [replace(tile, transform=None, wkt=None, cell_size=cell_sizes[0]) for tile in metres]
        return linking.link(plain, layout, shape, self.report)

    def _report_terraces(self, step_m: float) -> None:
        is_survey = self.georeference or not self._raster.picture
        if step_m > (GENTLEST_TERRACE * min(self.cell_size) if is_survey else 0):
            self.report.notices["terraces"] = f"looks terraced, in steps of {step_m:.3g} m; see --smooth"

    def _report_voids(self) -> None:
        report = self.report
        if report.untagged:
            what = (
                "black"
                if self.keys.encoding
                else " or ".join(f"{value:g}" for value in list(report.untagged)[:4])
            )
            report.notices["nodata"] = (
                f"{report.untagged.total():,} samples of {what} are taken as voids, though the file does not "
                "mark them; name the value with --nodata, or give --nodata nan if they are heights"
            )
        filled = self.keys.voids == "fill"
        report.facts["voids"] = f"{self.voids:,}{', filled' if filled else ''}" if self.voids else "none"
        if self.voids and not filled:
            report.notices["voids"] = (
                f"has {self.voids:,} voids, which are left open; --voids fill closes them"
            )

    def _report_proportions(self) -> None:
        """Needles and pancakes may be meant, so they are drawn, but they are more often a missing key."""
        low, high = self.span
        side_m = max((self.shape[1] - 1) * self.cell_size[0], (self.shape[0] - 1) * self.cell_size[1])
        keys = self.keys
        if high - low > NEEDLES * side_m:
            self.report.notices["relief"] = (
                f"is {high - low:,.6g} m high and only {side_m:,.6g} m across; if it looks like needles, "
                "set --cell-size, --height-range or --nodata"
            )
        elif (
            self._raster.dtype.kind == "f"
            and 0 <= low < high <= 1.01
            and not (self.georeference or keys.height_range or keys.units)
        ):
            self.report.notices["relief"] = (
                "its values lie from 0 to 1 and are taken as metres; set --height-range LOW HIGH"
            )


def _sample_type(raster: Raster) -> str:
    order = " big-endian" if raster.dtype.str[0] == ">" else ""
    if raster.format == "RAW" and raster.dtype.str[0] == "<":
        order = " little-endian"
    return raster.dtype.name + order + (" RGB" if raster.color else "")
