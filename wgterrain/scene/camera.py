"""A camera, and its conversion to and from OpenCV's matrices."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wgterrain.errors import InputError

Vector = tuple[float, float, float]
Matrix = NDArray[np.float64]

FARTHEST_M = 1e9
_STANDOFF_M = 10_000.0  # of an orthographic eye, so that the depths of mountains are positive


def _numbers(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Matrix:
    try:
        array = np.asarray(value, np.float64).reshape(shape)
    except (TypeError, ValueError):
        wanted = " x ".join(map(str, shape)) or "one"
        raise InputError(f"camera {name}: {value!r} is not {wanted} number(s)") from None
    if not (np.abs(array) <= FARTHEST_M).all():
        raise InputError(f"camera {name}: {value!r} must be finite and within {FARTHEST_M:g}")
    return array


def _length(name: str, value: float) -> float:
    if (metres := float(_numbers(name, value, ()))) < 1e-6:
        raise InputError(f"camera {name}: {metres:g} must be above 0, in metres")
    return metres


def _coefficients(value: ArrayLike) -> tuple[float, ...] | None:
    """Five, or the eight of OpenCV's rational model. None if they bend nothing."""
    try:
        terms = _numbers("distortion", value, (-1,)).tolist()
    except InputError:
        terms = []
    if len(terms) not in (4, 5, 8, 12, 14) or any(terms[8:]):
        raise InputError(
            f"camera distortion: {value!r} must be OpenCV's k1, k2, p1, p2 and k3, and may have k4 to k6"
        )
    return (*terms, 0.0)[: 8 if any(terms[5:]) else 5] if any(terms) else None


def _bearing(heading: float, tilt: float) -> tuple[Matrix, Vector]:
    """The way that a camera looks, and an `up` for it."""
    turn, lean = (math.radians(_numbers(*named, ())) for named in (("heading", heading), ("tilt", tilt)))
    if not 0 <= lean <= math.pi:
        raise InputError(f"camera tilt: {tilt} must be from 0, which is straight down, to 180 degrees")
    east, north, level, fall = (round(f(angle), 15) for angle in (turn, lean) for f in (math.sin, math.cos))
    up = (0.0, 0.0, 1.0) if level > 1e-6 else (east * fall, north * fall, 0.0)
    return np.array([east * level, north * level, -fall]), up


@dataclass(frozen=True)
class Camera:
    """Looks from `eye` at `target`, in world metres, with a vertical field of view in degrees.

    `pixel_aspect` is the horizontal focal length over the vertical one. `shift` moves the principal
    point right and down from the picture's centre, in shares of the picture's width and height.
    With a `width`, in metres across the picture, it is orthographic, and sees what is behind the eye too.
    `distortion` has OpenCV's coefficients. A `panoramic` camera sees all round its eye.
    """

    eye: Vector
    target: Vector
    fov: float = 50.0
    up: Vector = (0.0, 0.0, 1.0)
    pixel_aspect: float = field(default=1.0, kw_only=True)
    shift: tuple[float, float] = field(default=(0.0, 0.0), kw_only=True)
    width: float | None = field(default=None, kw_only=True)
    distortion: tuple[float, ...] | None = field(default=None, kw_only=True)
    panoramic: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        for name, count in ("eye", 3), ("target", 3), ("up", 3), ("shift", 2):
            object.__setattr__(self, name, tuple(_numbers(name, getattr(self, name), (count,)).tolist()))
        for name in "fov", "pixel_aspect":
            object.__setattr__(self, name, float(_numbers(name, getattr(self, name), ())))
        if math.dist(self.eye, self.target) < 1e-9:
            raise InputError(f"camera: the eye is on its target, {self.eye}; move one of them")
        if not 0 < self.fov < 180:
            raise InputError(f"camera fov: {self.fov:g} must be between 0 and 180 degrees")
        if not any(self.up):
            raise InputError("camera up: (0, 0, 0) is no direction; the usual one is (0, 0, 1)")
        if self.pixel_aspect <= 0:
            raise InputError(f"camera pixel_aspect: {self.pixel_aspect:g} must be above 0")
        if self.width is not None:
            object.__setattr__(self, "width", _length("width", self.width))
        if self.distortion is not None:
            object.__setattr__(self, "distortion", _coefficients(self.distortion))
        if not isinstance(self.panoramic, bool):
            raise InputError(f"camera panoramic: {self.panoramic!r} must be true or false, without quotes")
        if (self.width is not None) + (self.distortion is not None) + self.panoramic > 1:
            raise InputError("camera: width, distortion and panoramic are three kinds of lens; keep one")

    @classmethod
    def around(
        cls, target: ArrayLike, distance: float, heading: float = 0, tilt: float = 60, fov: float = 50
    ) -> "Camera":
        """`heading` is the way it looks, clockwise from north, and `tilt` is from straight down."""
        point, distance = _numbers("target", target, (3,)), _length("distance", distance)
        forward, up = _bearing(heading, tilt)
        return cls(tuple(point - distance * forward), tuple(point), fov, up)

    @classmethod
    def orthographic(cls, target: ArrayLike, width: float, heading: float = 0, tilt: float = 0) -> "Camera":
        """With parallel rays, and `width` metres across the picture. The rest is as for `around`."""
        width = _length("width", width)
        return replace(cls.around(target, _STANDOFF_M + width, heading, tilt), width=width)

    @classmethod
    def panorama(cls, eye: ArrayLike, heading: float = 0) -> "Camera":
        """Equirectangular, with `heading` in the middle column. Its depth is the distance from the eye."""
        point = _numbers("eye", eye, (3,))
        return cls(tuple(point), tuple(point + _bearing(heading, 90)[0]), panoramic=True)

    @classmethod
    def from_opencv(
        cls,
        K: ArrayLike,
        R: ArrayLike,
        t: ArrayLike,
        size: tuple[int, int],
        distortion: ArrayLike | None = None,
    ) -> "Camera":
        """The camera that sees world point `p` at pixel `K (R p + t)` of a picture of `(width, height)`.

        With `distortion`, which is k1, k2, p1, p2 and k3, it sees it where `cv2.projectPoints` says.
        """
        intrinsics, rotation = _numbers("K", K, (3, 3)), _numbers("R", R, (3, 3))
        width, height = _numbers("size", size, (2,))
        (fx, skew, cx), (below, fy, cy), last = intrinsics
        if min(fx, fy, width, height) <= 0 or skew or below or tuple(last) != (0, 0, 1):
            raise InputError(
                "camera K: must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx, fy and the size above 0"
            )
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3) or np.linalg.det(rotation) < 0:
            raise InputError("camera R: is no rotation matrix; convert a rotation vector with cv2.Rodrigues")
        eye = -np.linalg.solve(rotation, _numbers("t", t, (3,)))
        return cls(
            tuple(eye),
            tuple(eye + rotation[2]),
            math.degrees(2 * math.atan(height / 2 / fy)),
            tuple(-rotation[1]),
            pixel_aspect=fx / fy,
            shift=((cx + 0.5) / width - 0.5, (cy + 0.5) / height - 0.5),
            distortion=None if distortion is None else _coefficients(distortion),
        )

    def to_opencv(self, size: tuple[int, int]) -> tuple[Matrix, Matrix, Matrix]:
        """`(K, R, t)` for a picture of `(width, height)`. The top-left pixel's centre is (0, 0).

        An orthographic `K` is in pixels a metre, and takes `(x, y, 1)` in the camera's axes.
        """
        rotation = np.array(axes(self.eye, self.target, self.up))
        return np.array(lens(self, size)), rotation, -rotation @ self.eye


def lens(camera: Camera, size: tuple[int, int], fov: float | None = None) -> list[list[float]]:
    """OpenCV's `K`, for the camera's own field of view or for `fov`."""
    width, height = size
    fy = height / 2 / math.tan(math.radians(fov or camera.fov) / 2)
    if camera.width is not None:
        fy = width / camera.width / camera.pixel_aspect
    cx, cy = width * (0.5 + camera.shift[0]) - 0.5, height * (0.5 + camera.shift[1]) - 0.5
    return [[fy * camera.pixel_aspect, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]]


def axes(eye: Vector, target: Vector, up: Vector) -> tuple[Vector, Vector, Vector]:
    """The directions of the picture's right, its bottom and the view: the rows of OpenCV's `R`."""
    forward = _unit((target[0] - eye[0], target[1] - eye[1], target[2] - eye[2]))
    # Where the view runs along `up`, north is up instead.
    for top in _unit(up), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0):
        if math.hypot(*(side := _cross(forward, top))) > 1e-9:
            break
    right = _unit(side)
    return right, _cross(forward, right), forward


# These run every frame, where NumPy's versions would cost more than the rest of the camera.
def _unit(v: Vector) -> Vector:
    length = math.hypot(*v)
    return v[0] / length, v[1] / length, v[2] / length


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
