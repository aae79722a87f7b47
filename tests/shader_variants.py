"""Lists the variants of every shader, from the switches that its files have."""

import importlib
import itertools
import pkgutil
import re
from functools import cache
from pathlib import Path

import numpy as np
from wgpu import ShaderStage

from wgterrain import render
from wgterrain.gpu import shaders

FOLDER = Path(__file__).parents[1] / "wgsl"
STAGES = {"vertex": ShaderStage.VERTEX, "fragment": ShaderStage.FRAGMENT, "compute": ShaderStage.COMPUTE}
ENTRY = re.compile(r"@(vertex|fragment|compute)[^{]*?fn (\w+)")
SHADERS = sorted(
    path.relative_to(FOLDER).with_suffix("").as_posix()
    for path in FOLDER.rglob("*.wgsl")
    if ENTRY.search(path.read_text()) and path.stem != "fullscreen"
)


def _with_imports(name, files, found):
    if name not in found:
        found[name] = re.sub("//.*", "", (FOLDER / f"{name}.wgsl").read_text())
        for other in re.findall(r"#import (\S+)", found[name]):
            _with_imports(other.format_map(files), files, found)
    return "\n".join(found.values())


@cache
def _settings(count):
    """All of them for a few switches. For more, enough that any three, or of very many any two, take all
    their values together.
    """
    if count <= 4:
        return list(itertools.product([False, True], repeat=count))
    rng, rows, size = np.random.default_rng(0), [], 3 if count <= 20 else 2
    groups = np.array(list(itertools.combinations(range(count), size)))
    seen = np.zeros((len(groups), 2**size), bool)
    while not seen.all():
        candidates = rng.random((20, count)) < 0.5
        values = candidates[:, groups] @ 2 ** np.arange(size)
        best = (~seen[np.arange(len(groups)), values]).sum(axis=1).argmax()
        seen[np.arange(len(groups)), values[best]] = True
        rows.append(candidates[best].tolist())
    return rows


@cache
def variants_of(name):
    """Their WGSL, each with all of the shader's entry points."""
    for module in pkgutil.walk_packages(render.__path__, "wgterrain.render."):  # which declare the structs
        importlib.import_module(module.name)
    codes = set()
    for kind in sorted(path.stem for path in FOLDER.glob("materials/kinds/*")):
        stores = [{"KIND": kind, "STORE": store, "BIOME": "temperate"} for store in ("resident", "paged")]
        source = _with_imports(name, stores[1], {})
        if "{KIND}" not in source and codes:
            break
        switches = sorted(set(re.findall(r"#if !?(\w+)", source)) | {"STORE"})
        words = set(re.findall(r"\b[A-Z][A-Z0-9_]+\b", source))
        numbers = dict.fromkeys(
            words - set(re.findall(r"const (\w+)", source)) - {*switches, "KIND", "BIOME"}, 4
        )
        own = _with_imports("lib/fullscreen", {}, {}) * ("#import lib/fullscreen" in source)
        own += (FOLDER / f"{name}.wgsl").read_text()
        entries = {entry: STAGES[stage] for stage, entry in ENTRY.findall(own)}
        computed = re.findall(r"\b[A-Z][A-Z0-9_]+\b", re.sub("#.*", "", source))
        counts = set(switches) & set(computed) - {"STORE", *re.findall(r"const (\w+)", source)}
        for setting in _settings(len(switches)):
            offered = dict(zip(switches, setting, strict=True))
            offered |= {"DETAIL": True} if "/detail/" in name else {}
            offered |= stores[offered["STORE"]] | {key: 3 * offered[key] for key in counts}
            offered["SUBCELL_LEVELS"] = 3 * bool(offered.get("SUBCELL_LEVELS"))
            offered["SUBCELL_LEVELS"] |= 8 * offered.get("DETAIL", False)
            if "vegetation/" in name and "cascades." in source:
                offered["CAST_SHADOWS"] = True  # plants and props are what casts them
            codes.add(shaders.load(name, entries, {}, numbers | offered).code)
    return sorted(codes)
