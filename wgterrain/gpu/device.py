"""An open device, and the programs that are made on it from a shader and typed records."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import wgpu
from wgpu import ShaderStage

from wgterrain.gpu import compat, shaders
from wgterrain.gpu.adapters import device_of
from wgterrain.gpu.capabilities import Capabilities
from wgterrain.gpu.commands import Program, Target
from wgterrain.gpu.shaders import ShaderError

Buffer: TypeAlias = wgpu.GPUBuffer
Texture: TypeAlias = wgpu.GPUTexture

# What a shader is given. A field that holds a buffer, a texture, a view or a sampler is the binding of the
# same name. One that holds a bool, a number or a str is the define of that name in capitals. One that holds a
# record gives all of that record's, and None gives nothing.
Record = NamedTuple

ADD = {"blend": {part: {"src_factor": "one", "dst_factor": "one"} for part in ("color", "alpha")}}


class Gpu:
    """Every shader may use the samplers of lib/samplers.wgsl and the capabilities' defines, unasked."""

    def __init__(self, adapter: wgpu.GPUAdapter) -> None:
        self.adapter = adapter
        self.capabilities = self.at_tier(None)
        self.device = device_of(adapter)
        self.queue = self.device.queue
        anisotropy = self.capabilities.anisotropy
        self._samplers = {
            "clamping": self.sampler("clamp-to-edge"),
            "repeating": self.sampler("repeat"),
            "clamping_oblique": self.sampler("clamp-to-edge", max_anisotropy=anisotropy),
            "repeating_oblique": self.sampler("repeat", max_anisotropy=anisotropy),
        }

    def at_tier(self, tier: object) -> Capabilities:
        return Capabilities.of(self.adapter.info, self.adapter.limits, self.adapter.features, tier)

    def sampler(self, wrap: str, wrap_v: str | None = None, **changes: Any) -> wgpu.GPUSampler:
        """Trilinear, but for the `changes`."""
        filters = dict.fromkeys(("mag_filter", "min_filter", "mipmap_filter"), "linear")
        return _sampler(self.device, address_mode_u=wrap, address_mode_v=wrap_v or wrap, **filters | changes)

    def buffer(self, contents: int | bytes | memoryview, usage: str) -> Buffer:
        """Of that many zeros, or holding those bytes. `usage` is like "STORAGE|INDEX"."""
        usage += "|COPY_DST|COPY_SRC"
        if isinstance(contents, int):
            return self.device.create_buffer(size=contents, usage=usage)
        return self.device.create_buffer_with_data(data=contents, usage=usage)

    def uniform(self, contents: int | bytes) -> Buffer:
        return self.buffer(contents, "UNIFORM")

    def write(self, buffer: Buffer, contents: bytes) -> None:
        """Comes before the commands that read it are encoded."""
        compat.write_buffer(self.queue, buffer, contents)

    def compute(self, shader: str, *records: Record, entry: str = "main") -> Program:
        return self._program(shader, records, ((entry, ShaderStage.COMPUTE),), None)

    def render(
        self,
        shader: str,
        *records: Record,
        target: Target | Sequence[str],
        states: Sequence[Mapping[str, Any]] = (),
        vertex: str = "fullscreen",
        fragment: str | None = "main",
        depth: str | None = None,
        write_depth: bool = False,
        buffers: Sequence[Mapping[str, Any]] = (),
        **primitive: str,
    ) -> Program:
        """For a target, or for colour formats. `states` has the blend or write mask of the first few.

        `depth` is the comparison, in which greater is nearer.
        """
        formats = target.formats if isinstance(target, Target) else target
        z = {"format": Target.DEPTH_FORMAT, "depth_compare": depth, "depth_write_enabled": write_depth}
        state = {
            "targets": [
                {"format": f, **(states[i] if i < len(states) else {})} for i, f in enumerate(formats)
            ],
            "depth": depth and z,
            "buffers": list(buffers),
            "primitive": primitive,
        }
        entries = [(vertex, ShaderStage.VERTEX), *([(fragment, ShaderStage.FRAGMENT)] if fragment else [])]
        return self._program(shader, records, tuple(entries), _ByText(state))

    def _program(
        self,
        name: str,
        records: Sequence[Record],
        entries: tuple[tuple[str, int], ...],
        state: "_ByText | None",
    ) -> Program:
        given: dict[str, Any] = dict(self._samplers)
        for key, value in _fields(records):
            if given.setdefault(key, value) != value:
                raise ShaderError(f"{name}.wgsl:1: is given two different things as {key}")
        defines = {key.upper(): v for key, v in given.items() if isinstance(v, int | float | str)}
        shader = _shader(
            name,
            entries,
            _ByText(defines),
            _ByText(self.capabilities.defines),
            self.capabilities.hoisted_varyings,
        )
        bound = [_bound(given.get(key), key, shader) for key in shader.bindings]
        pipeline, layout = _pipeline(self.device, name, _ByText(shader, shader.code), entries, state)
        return Program(pipeline, self.device.create_bind_group(layout=layout, entries=bound), shader)


class _ByText:
    """Lets a value that has no hash be a cache's key."""

    def __init__(self, value: Any, text: str | None = None) -> None:
        self.value, self._text = value, text or repr(value)

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByText) and self._text == other._text


def _fields(records: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for record in records:
        for key, value in zip(record._fields, record, strict=True):
            if isinstance(value, tuple):
                yield from _fields([value])
            elif value is not None:
                yield key, value


def _bound(resource: Any, key: str, shader: shaders.Shader) -> dict[str, Any]:
    entry = shader.bindings[key]
    if resource is None:
        raise ShaderError(f"{shader.places[key]}: no record that the pass gave has {key}")
    if isinstance(resource, wgpu.GPUTexture):
        layout = entry.get("texture") or entry["storage_texture"]
        resource = resource.create_view(dimension=layout["view_dimension"])
    return {"binding": entry["binding"], "resource": resource}


@cache
def _sampler(device: wgpu.GPUDevice, **settings: Any) -> wgpu.GPUSampler:
    return device.create_sampler(**settings)


@lru_cache(maxsize=1024)
def _shader(
    name: str, entries: tuple[tuple[str, int], ...], defines: _ByText, offered: _ByText, varyings: int
) -> shaders.Shader:
    return shaders.load(name, dict(entries), defines.value, offered.value, varyings)


@lru_cache(maxsize=1024)
def _pipeline(
    device: wgpu.GPUDevice,
    name: str,
    shader: _ByText,
    entries: tuple[tuple[str, int], ...],
    state: _ByText | None,
) -> tuple[Any, wgpu.GPUBindGroupLayout]:
    module = device.create_shader_module(label=name, code=shader.value.code)
    group = device.create_bind_group_layout(entries=list(shader.value.bindings.values()))
    layout = device.create_pipeline_layout(bind_group_layouts=[group])
    first, *rest = ({"module": module, "entry_point": entry} for entry, _ in entries)
    if state is None:
        return device.create_compute_pipeline(label=name, layout=layout, compute=first), group
    return device.create_render_pipeline(
        label=name,
        layout=layout,
        vertex={**first, "buffers": state.value["buffers"]},
        fragment={**rest[0], "targets": state.value["targets"]} if rest else None,
        depth_stencil=state.value["depth"],
        primitive=state.value["primitive"],
    ), group
