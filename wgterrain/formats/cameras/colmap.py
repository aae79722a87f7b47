"""A COLMAP text model: cameras.txt and images.txt."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wgterrain.errors import InputError
from wgterrain.formats.cameras.calibration import Intrinsics, Pose, calibrated, picture_size
from wgterrain.formats.paths import find_file

_MODELS = {
    "SIMPLE_PINHOLE": "f cx cy",
    "PINHOLE": "fx fy cx cy",
    "SIMPLE_RADIAL": "f cx cy k1",
    "RADIAL": "f cx cy k1 k2",
    "OPENCV": "fx fy cx cy k1 k2 p1 p2",
    "FULL_OPENCV": "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6",
}
_TERMS = _MODELS["FULL_OPENCV"].split()[4:]


def model_files(folder: Path) -> tuple[Path, Path]:
    """Of the model in the folder, or in its sparse/ or sparse/0/."""
    places = [place for place in (folder, folder / "sparse", folder / "sparse" / "0") if place.is_dir()]
    names = {place: {file.name.lower() for file in place.iterdir()} for place in places}
    for place in places:
        if "images.txt" in names[place]:
            return find_file("cameras.txt", place), find_file("images.txt", place)
    if binary := next((place for place in places if "images.bin" in names[place]), None):
        raise InputError(
            f"{binary}: is a binary model; write it as text with "
            "colmap model_converter --input_path DIR --output_path DIR --output_type TXT"
        )
    raise InputError(f"{folder}: has no cameras.txt and images.txt; name a COLMAP model, or a file of poses")


def read_colmap(folder: Path) -> list[Pose]:
    """In the order of the images' names, in which 2 comes before 10."""
    cameras, images = model_files(folder)
    lenses, poses, is_image_next = {}, [], True
    path, row = cameras, 0
    try:
        for row, words in _lines(cameras):  # noqa: B007 (the error names it)
            if words:
                lenses[int(words[0])] = _lens(words[1:])
        path = images
        for row, words in _lines(images):
            # A line of points follows each image. It may be empty, and editors may have dropped it.
            is_points = not is_image_next and len(words) % 3 == 0 and all(map(_is_number, words[:12]))
            is_image_next = is_points or not words
            if not is_image_next:
                poses.append(_pose(row, words, lenses))
    except ValueError as error:
        raise InputError(f"{path}: line {row}: {error}; correct it, or export the model again") from None
    if not poses:
        raise InputError(f"{images}: has no images; export a model in which some are registered")
    return sorted(poses, key=lambda pose: re.sub(r"[0-9]+", lambda run: run[0].zfill(24), pose.source or ""))


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    with path.open("rb") as file:
        encoding = "utf-16" if file.read(2) in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    with path.open(encoding=encoding, errors="replace") as text:
        yield from (
            (row, line.split()) for row, line in enumerate(text, 1) if not line.lstrip().startswith("#")
        )


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?", word))


def _lens(words: list[str]) -> Intrinsics:
    model = "".join(words[:1]).upper()
    if model not in _MODELS:
        raise ValueError(f"the model {model!r} is none of {', '.join(_MODELS)}")
    names = ["width", "height", *_MODELS[model].split()]
    if len(words) != 1 + len(names):
        raise ValueError(f"{model} needs {' '.join(names)}")
    given = dict(zip(names, map(float, words[1:]), strict=True))
    width, height = picture_size(given["width"], given["height"])
    fx, fy = (given[name if name in given else "f"] for name in ("fx", "fy"))
    centre, terms = (
        (given["cx"] / width, given["cy"] / height),
        tuple(given.get(name, 0.0) for name in _TERMS),
    )
    return Intrinsics((width, height), (fx / width, fy / height), centre, terms)


def _pose(row: int, words: list[str], lenses: dict[int, Intrinsics]) -> Pose:
    if len(words) < 10:
        raise ValueError("an image needs IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME")
    if int(words[8]) not in lenses:
        raise ValueError(f"camera {words[8]} is not in cameras.txt")
    *quaternion, tx, ty, tz = map(float, words[1:8])
    if not abs((length := math.hypot(*quaternion)) - 1) < 0.01:
        raise ValueError("the quaternion is not of unit length")
    w, x, y, z = (part / length for part in quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    pose = calibrated(row, -rotation.T @ (tx, ty, tz), rotation, lenses[int(words[8])])
    return pose._replace(source=" ".join(words[9:]))
