"""The one record of what a device can do, and the variants that follow from it."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal

from wgterrain.errors import DeviceError, InputError
from wgterrain.limits import MAX_LAYERS, MAX_TEXTURE_SIDE

Tier = Literal[2, 3, 4, 6, "full"]
TIERS: tuple[Tier, ...] = ("full", 6, 4, 3, 2)

# Textures that a ground pass samples and that are no units: depth, heights, slopes, relief, noise, coverage.
_OTHER_TEXTURES = 6
_FULL_TEXTURES = 16  # WebGPU's default limit
_LAYERS_A_PASS = {2: 1, 3: 3, 4: 3, 6: 5}


@dataclass(frozen=True)
class GroundPass:
    """What one ground material pass samples."""

    layers: range
    lightmap: bool


@dataclass(frozen=True)
class Capabilities:
    tier: Tier
    reason: str  # for the tier
    software: bool
    logarithmic_depth: bool  # else reversed Z
    layer_views: bool  # one layer of an array can be sampled and drawn into as a plain texture
    anisotropy: int
    hoisted_varyings: int  # vectors in which a full-screen pass may get its uniforms; see hoisting.py
    timestamps: bool
    max_texture_side: int
    max_binding_bytes: int

    @classmethod
    def of(
        cls, info: Mapping[str, Any], limits: Mapping[str, int], features: Set[str], tier: object = None
    ) -> "Capabilities":
        """From an adapter's `info`, `limits` and `features`. A `tier` forces that one."""
        textures = limits["max-sampled-textures-per-shader-stage"]
        needs = {t: _FULL_TEXTURES if t == "full" else t + _OTHER_TEXTURES for t in TIERS}
        possible = [t for t in TIERS if textures >= needs[t]]
        if not possible:
            raise DeviceError(
                f"{info['device']} samples {textures} textures in a shader; {needs[2]} are needed"
            )
        chosen, reason = possible[0], f"the best for {textures} sampled textures in a shader"
        if tier is not None:
            named = {str(t): t for t in TIERS}.get(str(tier).lower())
            if named is None:
                raise InputError(f"tier: {tier!r} is none of 2, 3, 4, 6 and full")
            if named not in possible:
                raise InputError(f"tier {named} is beyond {info['device']}; its best is tier {chosen}")
            chosen, reason = named, "asked for"
        software = info["adapter_type"] == "CPU"
        return cls(
            tier=chosen,
            reason=reason,
            software=software,
            # OpenGL maps depth through -1 to 1, which throws away what reversed Z gains.
            logarithmic_depth=info["backend_type"].startswith("OpenGL"),
            # On DX12, mip levels that are built through such views come out dark.
            layer_views=not info["backend_type"].startswith(("OpenGL", "D3D12")),
            # Software pays five times over for anisotropy, and Mesa 22 then ignores given gradients.
            anisotropy=1 if software else 16,
            hoisted_varyings=limits.get("max-inter-stage-shader-variables", 16) - 3 if software else 0,
            timestamps="timestamp-query" in features,
            max_texture_side=min(limits["max-texture-dimension-2d"], MAX_TEXTURE_SIDE),
            max_binding_bytes=limits["max-storage-buffer-binding-size"],
        )

    @property
    def defines(self) -> dict[str, bool]:
        return {
            "LOG_DEPTH": self.logarithmic_depth,
            "ANISOTROPIC": self.anisotropy > 1,
            "SOFTWARE": self.software,
            "ORTHOGRAPHIC": False,  # unless a pass's `Eye` says so
            "BENT": False,  # likewise
        }

    def ground_passes(self, layers: int, lightmaps: int = 1) -> list[GroundPass]:
        """Spreads `layers` over passes. The last takes the lightmap's textures if it has units to spare."""
        step = MAX_LAYERS if self.tier == "full" else _LAYERS_A_PASS[self.tier]
        *others, last = (range(first, min(first + step, layers)) for first in range(0, layers, step))
        interpolant_maps = len(last) > 3
        fits = self.tier == "full" or (
            self.tier >= 4 and len(last) + interpolant_maps + lightmaps <= self.tier
        )
        return [*(GroundPass(part, lightmap=False) for part in others), GroundPass(last, lightmap=fits)]

    @staticmethod
    def color_format(passes: int) -> str:
        """Passes add up in the colour target, where eight bits would be rounded once for each."""
        return "rgba8unorm-srgb" if passes == 1 else "rgba16float"

    def array_layers(self, count: int) -> int:
        """OpenGL takes an array of one layer for a plain texture, and a multiple of six for a cube map."""
        return count + (not self.layer_views and (count == 1 or count % 6 == 0))
