"""A layer's images, in the one form that the shaders read."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.images import pixels as images
from wgterrain.formats.images.clear import filled, is_cut_out
from wgterrain.render.materials.assets.covering import LayerImages, Pixels
from wgterrain.scene.fields import BUILT_IN
from wgterrain.scene.material import Layer, layer_name

log = logging.getLogger(__name__)

_REPEAT_M = 8.0
_SPECULAR = 0.1
_ROWS_AT_ONCE = 256


def load_layer(layer: Layer, number: int) -> LayerImages:
    name = layer_name(layer, number)
    normal: Pixels | None = None
    height: Pixels | None = None
    repeat_m, specular = _REPEAT_M, _SPECULAR
    if layer.albedo is None:
        albedo = np.array([[list(bytes.fromhex(str(layer.color)[1:]))]], np.uint8)
    elif isinstance(layer.albedo, str):
        from wgterrain.procedural.textures import ground_layer

        albedo, normal, height, repeat_m, specular = ground_layer(layer.albedo.removeprefix(BUILT_IN))
    else:
        albedo, height = _read_albedo(layer.albedo, layer, name)
    if layer.normal is not None:
        normal = _read_normals(layer.normal, green_is_down=layer.normal_convention == "directx")
    if isinstance(layer.height_map, Path | np.ndarray) and (
        height is None or not _height_is_in_albedo(layer)
    ):
        height = _read_height(layer.height_map)
    return LayerImages(
        name,
        albedo,
        normal,
        height,
        repeat_m if layer.repeat is None else layer.repeat,
        specular if layer.specular is None else layer.specular,
        layer.cliff_projection,
        layer.hide_repeats,
    )


def _read_albedo(source: images.Source, layer: Layer, owner: str) -> tuple[Pixels, Pixels | None]:
    """The colours, and the height where the layer keeps that in their alpha."""
    name, picture = images.describe(source), images.read_picture(source)
    if picture.alpha is not None and _height_is_in_albedo(layer):
        rgba = images.rgba_of(replace(picture, is_premultiplied=False), name)
        return np.ascontiguousarray(rgba[..., :3]), np.ascontiguousarray(rgba[..., 3])
    if isinstance(layer.height_map, str):
        raise InputError(
            f"{name}: has no alpha channel to hold the height of layer {owner!r}; "
            "name a grey image as its height_map"
        )
    rgba = images.rgba_of(picture, name)
    if not is_cut_out(rgba):
        return np.ascontiguousarray(rgba[..., :3]), None
    log.warning(
        '%s: its clear pixels take its mean colour; for an alpha of heights, set height_map = "albedo"', name
    )
    return filled(rgba), None


def _height_is_in_albedo(layer: Layer) -> bool:
    if layer.height_map is None or isinstance(layer.height_map, str):
        return layer.height_map is not None
    return np.array_equal(np.asarray(layer.height_map), np.asarray(layer.albedo))


def _read_height(source: images.Source) -> Pixels:
    """A grey image's values, even under an alpha; a colour image packs its height in its alpha."""
    pixels = images.read_channels(source)
    grey = images.grey_of(pixels)
    is_grey = pixels.shape[2] < 3 or (pixels[..., :3] == grey[..., None]).all()
    return grey if is_grey and grey.min() != grey.max() else images.read_mask(pixels)


def _read_normals(source: images.Source, *, green_is_down: bool) -> Pixels:
    samples = images.read_picture(source).samples[..., :4]
    if samples.dtype.kind == "f" and samples.min() < -1e-3:
        samples = samples * 0.5 + 0.5
    pixels = images.to_bytes(samples, images.describe(source))
    if pixels.shape[2] == 1:
        raise InputError(
            f"{images.describe(source)}: is grey, so it is no normal map; name a bump map as height_map"
        )
    # DXT5nm, Unity's packing, has x in the alpha and a constant red.
    x_in_alpha = pixels.shape[2] == 4 and pixels[..., 0].min() >= 250 and pixels[..., 3].min() < 250
    # A true z points out of the surface, so a blue that is mostly dark, or constant, is none.
    blue = pixels[..., -1 if pixels.shape[2] == 2 else 2]
    has_z = pixels.shape[2] > 2 and not x_in_alpha and blue.mean() > 128 and blue.min() != blue.max()
    normals = np.empty((*pixels.shape[:2], 3), np.uint8)
    for start in range(0, len(pixels), _ROWS_AT_ONCE):
        band = pixels[start : start + _ROWS_AT_ONCE] / np.float32(127.5) - 1
        x, y = band[..., 3 if x_in_alpha else 0], -band[..., 1] if green_is_down else band[..., 1]
        z = np.maximum(band[..., 2], 0) if has_z else np.sqrt(np.maximum(1 - x * x - y * y, 0))
        scale = 127.5 / np.sqrt(x * x + y * y + z * z)
        normals[start : start + _ROWS_AT_ONCE] = np.rint(np.dstack([x, y, z]) * scale[..., None] + 127.5)
    return normals
