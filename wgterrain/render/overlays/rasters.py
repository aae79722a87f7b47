"""A raster overlay as a picture that lies square on the terrain."""

import logging
import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.addresses import announce_addresses
from wgterrain.formats.archives import Content
from wgterrain.formats.embedded import Embedded
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.bands import Bands
from wgterrain.formats.images.files import decoding
from wgterrain.formats.images.imagery import WINDOWED, Imagery, alpha_band, color_bands, sidecars
from wgterrain.formats.images.picture import Picture, Pixels
from wgterrain.formats.images.tones import tones_of
from wgterrain.formats.images.values import measured, open_values
from wgterrain.formats.vectors.shapes import Floats
from wgterrain.heightfield.field import HeightField
from wgterrain.render.keys import Key
from wgterrain.render.overlays.placing import WORLD, box_in, missing, parse_crs
from wgterrain.scene.colormaps import ramp_of, rgb
from wgterrain.scene.overlays import Overlay

log = logging.getLogger(__name__)

MOST_TEXELS_A_SIDE = 4096


class Raster(NamedTuple):
    rgba: Pixels  # north first
    box_m: Floats  # the least and the greatest x and y of its outer edges
    key: Key


def load_raster(overlay: Overlay, field: HeightField, title: str, name: str, color: str) -> Raster:
    """`color` is that of a mask, if the overlay gives none."""
    picture, box, scaling = _read(overlay, field, name)
    samples = picture.color
    if samples.shape[2] == 3:
        tones = tones_of(picture, name, 255 if samples.dtype == np.uint8 else None)
        return Raster(picture.rgba(tones.white, picture.opaque()), box, Key(title))
    values = measured(samples[..., 0], picture.valid) * scaling[0] + scaling[1]
    alpha = np.isfinite(values) * np.uint8(255)
    if picture.alpha is not None:
        alpha = np.minimum(alpha, picture.rgba(1, picture.opaque())[..., 3])
    found = values[alpha > 0]
    if not len(found):
        log.warning("%s: has no data on the terrain", name)
    is_mask = samples.dtype.kind != "f" and (np.isin(found, (0, 1)).all() or np.isin(found, (0, 255)).all())
    if overlay.colormap is None and overlay.range is None and (is_mask or overlay.color or overlay.fill):
        color = str(overlay.fill or overlay.color or color)
        colors = np.broadcast_to(np.array(rgb(color), np.uint8), (*values.shape, 3))
        return Raster(np.dstack([colors, alpha * (values != 0)]), box, Key(title, fill=color))
    span = (float(found.min()), float(found.max())) if len(found) else (0.0, 1.0)
    ramp = ramp_of(overlay.colormap or "viridis", overlay.range, span)
    return Raster(np.dstack([ramp(values), alpha]), box, Key(title, ramp=ramp))


def _read(overlay: Overlay, field: HeightField, name: str) -> tuple[Picture, Floats, tuple[float, float]]:
    """With the scale and the offset of its values."""
    import rasterio
    from rasterio.io import MemoryFile

    source = overlay.source
    with ExitStack() as stack:
        dataset = None
        if isinstance(source, Embedded):
            dataset = stack.enter_context(stack.enter_context(MemoryFile(source.content)).open())
            grid = Imagery(dataset.shape, NotImplemented, False, dataset.transform, dataset.crs)
        elif isinstance(source, Path) and (source.suffix.lower() in WINDOWED or sidecars(source)):
            grid = open_values(source).grid
            stack.enter_context(decoding(source))
            announce_addresses(Content(source))
            dataset = stack.enter_context(rasterio.open(source))
        if dataset and grid.transform is not None and field.georeference:
            crs = parse_crs(overlay.crs, name) if overlay.crs else grid.crs
            return *_warped(dataset, crs, field, name), (dataset.scales[0], dataset.offsets[0])
        if isinstance(source, Embedded):
            assert dataset
            picture = Bands(dataset, [1]).read()
        else:
            picture = images.check_channels(images.read_picture(source), name)
        if dataset and grid.transform is not None:
            log.warning("%s: the terrain has no georeference, so the raster covers it edge to edge", name)
    box = box_in(WORLD, field, name)
    if picture.samples.shape[:2] == field.shape:  # a pixel for each sample
        box += np.outer([-0.5, 0.5], field.cell_size)
    step = -(-max(picture.samples.shape[:2]) // MOST_TEXELS_A_SIDE)
    return picture.window(*[slice(step // 2, None, step)] * 2), box, (1, 0)


def _warped(dataset: Any, crs: Any, field: HeightField, name: str) -> tuple[Picture, Floats]:
    """The nearest pixel of the part that is on the terrain, which keeps classes and nodata as they are."""
    from rasterio.warp import transform

    place = field.georeference
    assert place
    crs = crs if crs and place.crs else place.crs
    corners = np.array([dataset.transform * (x, y) for x in (0, dataset.width) for y in (0, dataset.height)])
    extent, box = np.array([corners.min(0), corners.max(0)]), box_in(crs, field, name)
    turn = 360 * round((box - extent)[:, 0].mean() / 360) if crs and crs.is_geographic else 0
    shifted = extent + np.array([turn, 0])
    common = np.array([np.maximum(shifted[0], box[0]), np.minimum(shifted[1], box[1])])
    if (common[0] >= common[1]).any():
        swapped = (extent[0, ::-1] < box[1]).all() and (extent[1, ::-1] > box[0]).all()
        raise missing(name, extent, box, crs or WORLD, bool(swapped))
    pixel = np.array(dataset.res)
    is_aligned = crs == place.crs and dataset.transform.is_rectilinear
    if is_aligned:  # whole pixels, so that none is resampled
        cells = (common - shifted[0]) / pixel
        common = shifted[0] + pixel * np.array([np.floor(cells[0] + 1e-6), np.ceil(cells[1] - 1e-6)])
    around = np.meshgrid(*np.linspace(common[0], common[1], 9).T)
    world = np.reshape(place.from_crs(crs, *around), (2, -1))
    box_m = np.array([np.nanmin(world, 1), np.nanmax(world, 1)])
    wanted = (common[1] - common[0]) / pixel
    if not is_aligned:
        texel_m = math.sqrt(np.prod(box_m[1] - box_m[0]) / np.prod(wanted)) / 2
        box_m = box_m.clip(-np.array(field.cell_size), np.add(field.extent_m, field.cell_size))
        wanted = (box_m[1] - box_m[0]) / min(texel_m, (box_m[1] - box_m[0]).max() / 512)
    if wanted.max() > MOST_TEXELS_A_SIDE * (1 if is_aligned else 2):
        log.warning("%s: is shown with %d pixels a side; a drape keeps them all", name, MOST_TEXELS_A_SIDE)
    width, height = np.rint(wanted).clip(1, MOST_TEXELS_A_SIDE).astype(int).tolist()

    # The raster's columns and rows at a few knots, and then at every texel.
    knots = np.meshgrid(np.linspace(box_m[0, 0], box_m[1, 0], 33), np.linspace(box_m[1, 1], box_m[0, 1], 33))
    east, north = (axis.ravel() for axis in place.on_grid(*knots))
    if crs != place.crs:
        east, north = map(np.array, transform(place.crs, crs, east, north))
    if crs and crs.is_geographic:
        east = east - 360 * np.round((east - extent[:, 0].mean()) / 360)
    down, across = (
        np.column_stack(
            [np.interp((np.arange(n) + 0.5) * 32 / n, np.arange(33), unit) for unit in np.eye(33)]
        )
        for n in (height, width)
    )
    cols, rows = (down @ at.reshape(33, 33) @ across.T for at in ~dataset.transform * (east, north))
    inside = (cols >= 0) & (cols < dataset.width) & (rows >= 0) & (rows < dataset.height)
    if not inside.any():
        raise missing(name, extent, box, crs or WORLD, False)
    window = [(int(at[inside].min()), int(at[inside].max()) + 1) for at in (rows, cols)]
    shape = [min(stop - start, 2 * MOST_TEXELS_A_SIDE) for start, stop in window]
    colors = color_bands(dataset)
    if dataset.count > 4 or (dataset.count == 2 and not alpha_band(dataset, colors)):
        log.warning("%s: has %d bands; showing band %s", name, dataset.count, ", ".join(map(str, colors)))
    part = Bands(dataset, colors + alpha_band(dataset, colors), len(colors)).read(
        tuple(window), (shape[0], shape[1])
    )
    picked = tuple(
        ((at - start) * (count / (stop - start))).clip(0, count - 1).astype(np.int32)
        for at, (start, stop), count in zip((rows, cols), window, shape, strict=True)
    )
    valid = inside if part.valid is None else inside & part.valid[picked]
    return Picture(part.samples[picked], valid, False, part.is_premultiplied), box_m


def refuse_vector_keys(overlay: Overlay, name: str) -> None:
    for key in "label", "color_by", "layer":
        if getattr(overlay, key) is not None:
            raise InputError(f"{name}: is a raster, which has no attributes or layers; remove {key}")
