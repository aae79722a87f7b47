"""What `builtin:native` stands for in each biome. wgsl/vegetation/native.wgsl places and colours it."""

from typing import NamedTuple

# What a kind's density can follow, in the order of the shader.
NICHES = ("needles", "leaves", "shrubs", "sward", "scree", "rock", "bare", "floor")
# Whose colour it can take.
COLORS = ("woods", "shrub", "grass", "rock")


class Kind(NamedTuple):
    name: str  # in the legend
    model: str
    height_m: float
    per_m2: float  # where its niches' weighted shares come to 1
    niches: dict[str, float]
    color: str | None  # None keeps the model's own
    variety: float = 0.3  # the smallest are this much smaller than usual
    dense_px: float = 22  # it thins out once it is less tall than this
    last_px: float = 4  # and ends here
    steepest: float = 90  # degrees

    @property
    def is_stone(self) -> bool:
        return self.color == "rock"


def _tree(name: str, model: str, height_m: float, per_m2: float, **niches: float) -> Kind:
    return Kind(name, model, height_m, per_m2, niches, "woods", 0.45, 28, 4.5)


def _shrub(name: str, model: str, height_m: float, per_m2: float, **niches: float) -> Kind:
    return Kind(name, model, height_m, per_m2, niches, "shrub", 0.5, 14, 3.5)


def _grass(model: str, height_m: float, per_m2: float, **niches: float) -> Kind:
    return Kind("grass", model, height_m, per_m2, niches, "grass", 0.55, 34, 6)


def _stones(bare: float, scale: float = 1.0) -> tuple[Kind, ...]:
    small = {"scree": 1, "rock": 0.35, "bare": bare, "sward": 0.02, "floor": 0.03}
    large = {"scree": 1, "rock": 0.6, "bare": bare / 3, "sward": 0.025, "floor": 0.04}
    return (
        Kind("stones", "cobble", 0.17, 1.6, small, "rock", 0.8, 9, 2.5, steepest=42),
        Kind("boulders", "boulder", 1.1 * scale, 0.03, large, "rock", 0.75, 10, 2.5, steepest=42),
    )


_CRAGS = Kind("crags", "crag", 10, 0.002, {"rock": 0.9, "scree": 0.01}, "rock", 0.7, 14, 4, steepest=50)
_TOWERS = _CRAGS._replace(model="tower", height_m=19, per_m2=0.0005, variety=0.7, dense_px=26, last_px=10)
_LOGS = Kind("logs", "log", 0.8, 0.007, {"floor": 1}, None, 0.4, 40, 20, steepest=10)
_AGAVE = Kind("succulents", "agave", 0.85, 0.012, {"bare": 0.5, "shrubs": 2}, None, 0.5, 12, 4)

KINDS = {
    "temperate": (
        _tree("conifers", "spire", 25, 0.018, needles=1),
        _tree("broadleaves", "leafy", 19, 0.011, leaves=1),
        _shrub("shrubs", "shrub", 1.0, 0.17, shrubs=1, floor=0.12),
        Kind("ferns", "fern", 0.7, 0.3, {"floor": 1}, None, 0.5, 22, 8),
        _LOGS,
        _grass("meadow", 0.56, 9, sward=1, floor=0.3),
        *_stones(0.3),
        _CRAGS,
    ),
    "boreal": (
        _tree("conifers", "spire", 18, 0.034, needles=1),
        _tree("broadleaves", "birch", 13, 0.028, leaves=1),
        _shrub("shrubs", "shrub", 0.7, 0.28, shrubs=1, floor=0.3),
        _LOGS,
        _grass("meadow", 0.52, 9, sward=1, floor=0.6, bare=0.1),
        *_stones(0.3),
        _CRAGS,
    ),
    "tundra": (
        _tree("conifers", "spire", 9, 0.03, needles=1, leaves=1),  # only where a land cover has woods
        _shrub("shrubs", "shrub", 0.35, 0.7, shrubs=1),
        _grass("meadow", 0.34, 14, sward=1, bare=0.1),
        *_stones(0.6),
        _CRAGS,
    ),
    "mediterranean": (
        _tree("conifers", "pine", 15, 0.018, needles=1),
        _tree("broadleaves", "juniper", 7, 0.02, leaves=1),
        _shrub("shrubs", "shrub", 1.15, 0.19, shrubs=1, floor=0.15),
        _grass("meadow", 0.6, 9, sward=1, floor=0.5, bare=0.1),
        *_stones(0.35),
        _CRAGS,
    ),
    "steppe": (
        _tree("conifers", "pine", 17, 0.014, needles=0.8),
        _tree("junipers", "juniper", 5, 0.03, needles=0.3, leaves=1, shrubs=0.08),
        _shrub("shrubs", "sage", 0.95, 0.5, shrubs=1, bare=0.04, floor=0.08),
        _AGAVE,
        _grass("bunch", 0.42, 4, sward=1, bare=0.12, floor=0.2),
        *_stones(0.3),
        _TOWERS,
    ),
    "desert": (
        _tree("palms", "palm", 11, 0.012, needles=1, leaves=1),
        _shrub("shrubs", "sage", 0.9, 0.4, shrubs=1, bare=0.015),
        _AGAVE,
        _grass("bunch", 0.36, 2.5, sward=1, bare=0.03),
        *_stones(0.45),
        _TOWERS,
    ),
    "tropical": (
        _tree("broadleaves", "emergent", 34, 0.0045, needles=1, leaves=1)._replace(dense_px=44, last_px=9),
        Kind("palms", "palm", 8, 0.014, {"floor": 1, "shrubs": 0.4}, "woods", 0.7, 60, 26),
        Kind("shrubs", "shrub", 2.1, 0.05, {"shrubs": 1.3, "floor": 0.5}, "shrub", 0.5, 30, 8),
        Kind("ferns", "fern", 1.2, 0.3, {"floor": 1, "shrubs": 0.5}, None, 0.55, 45, 18),
        _LOGS,
        _grass("meadow", 0.8, 4, sward=1),
        _stones(0.15)[1],
    ),
    "moon": _stones(0.3, 0.8),
    "mars": (*_stones(0.7, 0.8), _CRAGS),
}
