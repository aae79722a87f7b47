"""OpenEXR images, whose channels may be grouped in named layers and parts."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.images.files import check_size, check_unpacked
from wgterrain.formats.images.picture import Picture, rectangle

_SAMPLES_A_BYTE = 20_000  # more than any of its compressions packs
_FINISHED = ("", "combined", "rgba", "rgb", "beauty")  # what renderers call the layer that is the picture
_LONG_NAMES = {"RED": "R", "GREEN": "G", "BLUE": "B", "ALPHA": "A"}


def exr_headers(path: Path, check: Callable[[int, int], object]) -> list[dict[str, Any]]:
    """Each part's, if the file could hold what they claim. `check` sees each part's rows and columns."""
    try:
        import OpenEXR
    except ImportError:
        raise InputError(f"{path}: reading EXR needs an extra; pip install 'wgterrain[exr]'") from None

    headers = [part.header for part in OpenEXR.File(str(path), header_only=True).parts]
    for header in headers:
        check(*exr_shape(header))
    if (samples := _samples(headers)) > _SAMPLES_A_BYTE * path.stat().st_size:
        raise InputError(f"{path}: is too short for its {samples:,} samples; download or export it again")
    return headers


def exr_shape(header: dict[str, Any], window: str = "dataWindow") -> tuple[int, int]:
    rows, cols = _corner_and_shape(header[window])[1].tolist()
    return rows, cols


def exr_planes(path: Path, part: int) -> Any:
    """By channel. `exr_headers` comes first."""
    import OpenEXR

    return OpenEXR.File(str(path), separate_channels=True).parts[part].channels


def _samples(headers: list[dict[str, Any]]) -> int:
    return sum(math.prod(exr_shape(header)) * len(header["channels"]) for header in headers)


def read_exr(path: Path) -> Picture:
    """The only layer, or the finished picture among several, over its display window."""
    headers = exr_headers(path, partial(check_size, str(path)))
    for header in headers:
        check_size(str(path), *exr_shape(header, "displayWindow"))
    check_unpacked(str(path), 4 * _samples(headers))
    number, names = _chosen_layer(path, headers)
    (top_left, shape), (data_top_left, _) = (
        _corner_and_shape(headers[number][window]) for window in ("displayWindow", "dataWindow")
    )
    check_unpacked(str(path), 4 * len(names) * int(shape.prod()))
    planes = exr_planes(path, number)
    stored = [planes[name].pixels for name in names if name]
    if "" in names:
        stored.insert(names.index(""), np.zeros_like(stored[0]))
    pixels = rectangle(np.dstack(stored).astype(np.float32), *(top_left - data_top_left), *shape)
    return Picture(pixels, is_linear=True, is_premultiplied=True)


def _corner_and_shape(window: Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    first, last = np.array(window, np.int64)[:, ::-1]
    return first, last - first + 1


def _chosen_layer(path: Path, headers: list[dict[str, Any]]) -> tuple[int, list[str]]:
    """Its part, and its channels."""
    layers: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    for number, header in enumerate(headers):
        for channel in header["channels"]:
            layer, _, name = channel.name.upper().rpartition(".")
            layer = layer or (header.get("name", "") if len(headers) > 1 else "")
            layers[number, layer.lower()][_LONG_NAMES.get(name, name)] = channel.name
    # A render's depth or alpha is the picture only where the file has nothing else.
    pictures = [key for key, channels in layers.items() if channels.keys() - {"Z", "A"}] or list(layers)
    finished = [key for key in pictures if key[1].rpartition(".")[2] in _FINISHED]
    composited = [key for key in finished if key[1] == "composite.combined"]  # Blender's last word
    chosen = composited or finished or pictures
    if len(chosen) != 1 or not (names := _in_order(layers[chosen[0]])):
        names = [name for channels in layers.values() for name in channels.values()]
        raise InputError(f"{path}: has the channels {', '.join(names)}; export one layer, in grey or RGB")
    return chosen[0][0], names


def _in_order(channels: dict[str, str]) -> list[str]:
    """The full names of a layer's colours or its one grey, and then of its alpha. Empty if it has neither.

    Red and green get a nameless blue, so that green is not taken for an alpha.
    """
    alpha = [channels["A"]] if "A" in channels else []
    for colors in "RGB", "XYZ":
        if channels.keys() >= set(colors[:2]):
            return [channels.get(color, "") for color in colors] + alpha
    greys = channels.keys() - {"A", "Z"} or channels.keys() - {"A"}
    return [channels[grey] for grey in greys] + alpha if len(greys) < 2 else []
