"""Reads a vector file. GeoJSON and GPX need nothing more; GDAL reads the others, through pyogrio."""

import gc
import json
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wgterrain.errors import InputError
from wgterrain.formats.embedded import Embedded
from wgterrain.formats.paths import read_bytes
from wgterrain.formats.vectors.shapes import LONLAT, Feature, Shapes, check_count, gather

_MOST_BYTES = 1 << 29
_TEXT = (".geojson", ".json", ".gpx")
# What each kind of file has near its start. GDAL goes by content, and some of its formats name addresses.
_MARKS = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3", ".kml": b"<kml", ".kmz": b"PK", ".zip": b"PK"}
VECTOR_SUFFIXES = (*_TEXT, *_MARKS)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Each position is a list for a moment, and the garbage collector would keep going over them all."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_uncollected()
def read_shapes(source: Path | Embedded, name: str, layer: str | None = None) -> list[Shapes]:
    """Those of each layer, or of the one that is named."""
    suffix = source.suffix.lower()
    if isinstance(source, Path) and suffix in _MARKS:
        return _read_with_gdal(source, layer)
    content = source.content if isinstance(source, Embedded) else read_bytes(source, _MOST_BYTES)
    if suffix == ".gpx":
        layers = _gpx_layers(content, name)
        features = [one for key in _chosen(list(layers), layer, name) for one in layers[key]]
        return [gather(features, LONLAT, name)]
    if layer is not None:
        raise InputError(f"{name}: GeoJSON has no layers; remove layer")
    try:
        document = json.loads(_decoded(content), strict=False)
        return [gather(_features(document), _stated_crs(document), name)]
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{name}: is not GeoJSON ({error}); export it again") from None


def _decoded(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def _chosen(layers: list[str], wanted: str | None, name: object) -> list[str]:
    chosen = [layer for layer in layers if wanted is None or layer.casefold() == wanted.casefold()]
    if wanted is not None and not chosen:
        raise InputError(f"{name}: has no layer {wanted!r}; use one of {', '.join(layers)}")
    return chosen


def _features(node: Any) -> Iterator[Feature]:
    if isinstance(node, list) or node["type"].lower() == "featurecollection":
        for member in node if isinstance(node, list) else node["features"]:
            yield from _features(member)
    elif node["type"].lower() == "feature":
        yield node.get("geometry"), dict(node.get("properties") or {})
    else:
        yield node, {}


def _stated_crs(document: Any) -> str | None:
    """The member that GeoJSON had until 2016, and that GDAL still writes."""
    stated = document.get("crs") if isinstance(document, dict) else None
    if not isinstance(stated, dict):
        return stated and str(stated)
    known = stated["properties"]
    return str(known["name"]) if "name" in known else f"EPSG:{known['code']}"


def _gpx_layers(content: bytes, name: str) -> dict[str, list[Feature]]:
    from xml.etree import ElementTree

    def places(parent: Any, tag: str) -> list[tuple[float, float]]:
        return [(float(at.attrib["lon"]), float(at.attrib["lat"])) for at in parent.iterfind(f"{{*}}{tag}")]

    def feature(element: Any, kind: str, coordinates: Any) -> Feature:
        known = {child.tag.rpartition("}")[2]: child.text.strip() for child in element if child.text}
        return {"type": kind, "coordinates": coordinates}, {key: text for key, text in known.items() if text}

    try:
        try:
            root = ElementTree.fromstring(content.lstrip())
        except (ElementTree.ParseError, ValueError):  # saved again in another encoding than it declares
            root = ElementTree.fromstring(_decoded(content).lstrip())
        points = zip(root.iterfind("{*}wpt"), places(root, "wpt"), strict=True)
        return {
            "tracks": [
                feature(it, "MultiLineString", [places(part, "trkpt") for part in it.iterfind("{*}trkseg")])
                for it in root.iterfind("{*}trk")
            ],
            "routes": [feature(it, "LineString", places(it, "rtept")) for it in root.iterfind("{*}rte")],
            "waypoints": [feature(it, "Point", place) for it, place in points],
        }
    except KeyError as error:
        raise InputError(f"{name}: a point has no {error}; export it again") from None
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{name}: is not GPX ({error}); export it again") from None


def _read_with_gdal(path: Path, layer: str | None) -> list[Shapes]:
    try:
        import pyogrio
        import shapely
    except ImportError:
        raise InputError(f"{path}: needs pyogrio and shapely; run pip install 'wgterrain[vectors]'") from None

    def read(address: str, one: str) -> Shapes:
        facts, _, geometries, columns = pyogrio.raw.read(
            address, layer=one, force_2d=True, datetime_as_string=True
        )
        shapes = shapely.from_wkb(geometries, on_invalid="ignore")
        check_count(int(shapely.get_num_coordinates(shapes).sum()), path)
        rows = zip(shapes, *(column.tolist() for column in columns), strict=True)
        features = (
            ((shape and shape.__geo_interface__) or None, dict(zip(facts["fields"], row, strict=True)))
            for shape, *row in rows
        )
        return gather(features, facts["crs"], path)

    try:
        with warnings.catch_warnings(action="ignore"):  # of measures and heights, which are not used
            found = [
                (address, one)
                for address in _addresses(path)
                for one, kind in pyogrio.list_layers(address)
                if kind is not None
            ]
            chosen = _chosen([one for _, one in found], layer, path)
            return [read(address, one) for address, one in found if one in chosen]
    except (RuntimeError, OSError, UnicodeError, zipfile.BadZipFile) as error:
        cause = str(error).split(";")[0].split(" Set ")[0]
        raise InputError(
            f"{path}: cannot be read ({cause}); copy all its files, or export it again"
        ) from None


def _addresses(path: Path) -> list[str]:
    """What GDAL is to open: the file, or each shapefile in an archive."""
    if not path.is_file():
        raise InputError(f"{path}: no such file; check its name and folder")
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        head = file.read(4096)
    is_kml = suffix == ".kml" and _MARKS[suffix] in head and b"<OGR" not in head
    if not (is_kml or head.startswith(_MARKS[suffix])):
        raise InputError(f"{path}: is not the {suffix} file that its name says; export it again")
    if suffix != ".zip":
        return [str(path)]
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if name.lower().endswith(".shp")]
        members = [name for name in members if archive.open(name).read(4) == _MARKS[".shp"]]
    if not members:
        raise InputError(f"{path}: has no shapefile in it; unpack it, and name the file to show")
    return [f"/vsizip/{path}/{member}" for member in members]
