"""`wgterrain info`."""

from pathlib import Path

from wgterrain.apps.options import DeviceOptions, SunOptions, TerrainOptions
from wgterrain.apps.parsing import Command
from wgterrain.errors import DeviceError, InputError
from wgterrain.scene.biome import biome_of, describe_biome
from wgterrain.scene.material import layer_names
from wgterrain.scene.scene import Scene, sun_of
from wgterrain.scene.terrain import describe


@Command
def info(device: DeviceOptions, sun: SunOptions, terrain: TerrainOptions) -> None:
    """Show what is read from INPUT and what is assumed, the adapters, and the cache."""
    from wgterrain.formats.cache_folder import cache_folder, limit_bytes, used_bytes

    scene = terrain.recipe(sun).open()
    sections = [(str(terrain.input or "The demo"), describe(scene.terrain) | _parts(scene))]
    sections += _adapters(device)
    cache = {"folder": str(cache_folder()), "used": f"{used_bytes() / 1e6:,.1f} MB"}
    sections.append(("Cache", cache | {"limit": f"{limit_bytes() / 1e9:g} GB"}))
    width = max(len(key) for _, lines in sections for key in lines)
    for title, lines in sections:
        print(title, *(f"  {key:{width}}  {value}" for key, value in lines.items()), "", sep="\n")


def _parts(scene: Scene) -> dict[str, str]:
    material, sun, terrain = scene.material, sun_of(scene), scene.terrain
    names = [layer.name or f"layer {number}" for number, layer in enumerate(material.layers, 1)]
    names = layer_names(material) if material.extra_layers else names
    layers = f": {', '.join(names) or 'the built-in layers'}" if material.kind in ("rules", "splat") else ""
    lines = {
        "exaggeration": terrain.exaggeration != 1 and f"{terrain.exaggeration:g}",
        "curvature": terrain.curvature and "on",
        "detail": terrain.detail and f"{terrain.detail:g}",
        "material": material.kind + layers,
        "biome": describe_biome(biome_of(scene)) + "; --biome changes it",
        "cover": isinstance(material.cover, Path) and material.cover,
        "sun": f"azimuth {sun.azimuth:g}, elevation {sun.elevation:g}{'' if sun.shadows else ', no shadows'}",
        "water": scene.water and f"{'a sea ' * bool(scene.water.sea)}at {scene.water.level:g} m",
        "vegetation": len(scene.vegetation),
        "props": len(scene.props),
    }
    return {key: str(value) for key, value in lines.items() if value}


def _adapters(options: DeviceOptions) -> list[tuple[str, dict[str, str]]]:
    from wgterrain.gpu import adapters
    from wgterrain.gpu.capabilities import Capabilities

    try:
        chosen = adapters.find_adapter(options.backend, options.adapter)
    except DeviceError as error:
        if adapters.all_adapters():
            raise
        return [("Adapters", {"none": str(error)})]
    sections = []
    for adapter in adapters.all_adapters():
        lines = {"kind": adapter.info["adapter_type"], "driver": adapter.info["description"]}
        try:
            can = Capabilities.of(adapter.info, adapter.limits, adapter.features, options.tier)
            lines["tier"] = f"{can.tier} ({can.reason})"
            lines["textures"] = f"to {can.max_texture_side} a side"
        except (DeviceError, InputError) as error:
            if adapter is chosen and isinstance(error, InputError):
                raise
            lines["tier"] = f"none: {error}"
        title = f"Adapter {adapters.describe(adapter)}{', chosen' if adapter is chosen else ''}"
        sections.append((title, {key: value for key, value in lines.items() if value}))
    return sections
