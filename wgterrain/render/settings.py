"""How a scene is drawn, and the checks of a renderer's other arguments."""

from dataclasses import dataclass
from typing import Any, ClassVar

from wgterrain.errors import InputError
from wgterrain.limits import MAX_PICTURE_SIDE, MAX_SUPERSAMPLE
from wgterrain.render.detail import Detail
from wgterrain.scene import fields
from wgterrain.scene.scene import Scene
from wgterrain.scene.terrain import Terrain

# Pictures of the scene, whose edges may be smoothed, and pictures of data, which must stay exact.
SHADED_VIEWS = ("lit", "wireframe", "priority", "level")
DATA_VIEWS = ("color", "specular", "normal", "position", "depth", "shadow", "label", "coverage")
VIEWS = ("textured", *SHADED_VIEWS, *DATA_VIEWS)
_POOL_MB = 512


@dataclass(frozen=True, eq=False)
class Settings(fields.Table):
    """The renderer's arguments of the same names, checked."""

    tier: Any = None
    pixel_error: float = 1.0
    max_error: float | None = None
    budget: int | None = None
    antialias: bool = True
    occlusion: bool = True
    pool_mb: float | None = None
    view: str = "textured"

    _CHECKS: ClassVar = {
        "tier": lambda tier: tier,  # the capabilities know the tiers
        "pixel_error": fields.positive,
        "max_error": fields.number(0),
        "budget": fields.number(1, whole=True),
        "antialias": fields.flag,
        "occlusion": fields.flag,
        "pool_mb": fields.positive,
        "view": fields.choice(*VIEWS),
    }

    @property
    def pool_bytes(self) -> float:
        return (self.pool_mb or _POOL_MB) * 2**20

    @property
    def detail(self) -> Detail:
        return Detail(self.pixel_error, self.max_error, self.budget)


def checked(name: str, check: fields.Check, value: object) -> Any:
    try:
        return check(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def checked_scene(scene: object) -> Scene:
    if not isinstance(scene, Scene):
        hint = "Scene(terrain)" if isinstance(scene, Terrain) else "Scene.open(path)"
        raise InputError(f"scene: is a {type(scene).__name__}; give a Scene, as from {hint}")
    return scene


def checked_size(size: object) -> tuple[int, int]:
    side = fields.number(1, MAX_PICTURE_SIDE, whole=True)
    width, height = checked("size", fields.vector(side, "(width, height)", 2), size)
    return width, height


def checked_supersample(factor: object) -> int:
    return int(checked("supersample", fields.number(1, MAX_SUPERSAMPLE, whole=True), factor))
