"""How a scene is drawn."""

from dataclasses import dataclass
from typing import Any, ClassVar

from wgterrain.passes.inspect import DATA_VIEWS, SHADED_VIEWS
from wgterrain.passes.select import Detail
from wgterrain.scene import fields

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
