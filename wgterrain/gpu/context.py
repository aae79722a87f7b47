"""A device with its capabilities, and the named resources and defines that pipelines are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import wgpu
from wgpu import ShaderStage

from wgterrain.gpu import shaders
from wgterrain.gpu.adapters import device_of
from wgterrain.gpu.capabilities import Capabilities

Resources = Mapping[str, Any]  # buffers, textures, texture views and samplers, by their names in WGSL

DEPTH_FORMAT = "depth32float"
ADD = {part: {"src_factor": "one", "dst_factor": "one", "operation": "add"} for part in ("color", "alpha")}


@dataclass(frozen=True)
class Program:
    """A pipeline with its resources bound."""

    pipeline: Any
    group: wgpu.GPUBindGroup
    bindings: Mapping[str, Mapping[str, Any]]  # the entries of its layout, by name

    def use(self, work: Any) -> Any:
        """Sets this on a compute or render pass, and returns the pass."""
        work.set_pipeline(self.pipeline)
        work.set_bind_group(0, self.group)
        return work


@dataclass(frozen=True, eq=False)
class Context:
    adapter: wgpu.GPUAdapter
    device: wgpu.GPUDevice
    capabilities: Capabilities
    resources: Resources = field(default_factory=dict)
    defines: shaders.Defines = field(default_factory=dict)

    @classmethod
    def open(cls, adapter: wgpu.GPUAdapter, tier: object = None) -> "Context":
        capabilities = Capabilities.of(adapter.info, adapter.limits, adapter.features, tier)
        device = device_of(adapter)

        def sampler(mode: str, mipmaps: str = "linear", anisotropy: int = 1) -> wgpu.GPUSampler:
            return device.create_sampler(
                address_mode_u=mode,
                address_mode_v=mode,
                mag_filter="linear",
                min_filter="linear",
                mipmap_filter=mipmaps,
                max_anisotropy=anisotropy,
            )

        samplers = {
            "clamping": sampler("clamp-to-edge"),
            "repeating": sampler("repeat"),
            "clamping_oblique": sampler("clamp-to-edge", anisotropy=capabilities.anisotropy),
            "repeating_oblique": sampler("repeat", anisotropy=capabilities.anisotropy),
        }
        return cls(adapter, device, capabilities, samplers, capabilities.defines)

    def __or__(self, other: "Context") -> "Context":
        """With the resources and defines of both, and the capabilities of `other`."""
        return replace(
            other, resources={**self.resources, **other.resources}, defines={**self.defines, **other.defines}
        )

    def having(self, **resources: Any) -> "Context":
        return replace(self, resources={**self.resources, **resources})

    def variant(self, **defines: bool | int | float) -> "Context":
        return replace(self, defines={**self.defines, **defines})

    def buffer(self, contents: int | bytes, usage: str) -> wgpu.GPUBuffer:
        """Of that many zeros, or holding those bytes. `usage` is like "STORAGE|INDEX"."""
        usage += "|COPY_DST|COPY_SRC"
        if isinstance(contents, int):
            return self.device.create_buffer(size=contents, usage=usage)
        return self.device.create_buffer_with_data(data=contents, usage=usage)

    def uniform(self, contents: int | bytes) -> wgpu.GPUBuffer:
        return self.buffer(contents, "UNIFORM")

    def compute(self, shader: str, entry: str = "main") -> Program:
        return self._program(shader, {entry: ShaderStage.COMPUTE}, None)

    def render(
        self,
        shader: str,
        targets: Sequence[str | Mapping[str, Any]],
        *,
        vertex: str = "fullscreen",
        fragment: str | None = "main",
        depth: str | None = None,
        write_depth: bool = False,
        buffers: Sequence[Mapping[str, Any]] = (),
        **primitive: str,
    ) -> Program:
        """`targets` are formats or whole target states. `depth` is the comparison; greater is nearer."""
        state = {
            "targets": [{"format": target} if isinstance(target, str) else target for target in targets],
            "depth": depth
            and {"format": DEPTH_FORMAT, "depth_compare": depth, "depth_write_enabled": write_depth},
            "buffers": list(buffers),
            "primitive": primitive,
        }
        entries = {vertex: ShaderStage.VERTEX} | ({fragment: ShaderStage.FRAGMENT} if fragment else {})
        return self._program(shader, entries, _Keyed(state))

    def _program(self, name: str, entries: dict[str, int], state: "_Keyed | None") -> Program:
        shader = _shader(name, _Keyed(entries), _Keyed(self.defines))
        pipeline, layout = _pipeline(self.device, name, _Keyed(shader), tuple(entries), state)
        bound = [
            {"binding": entry["binding"], "resource": _bindable(self.resources[key], entry)}
            for key, entry in shader.bindings.items()
        ]
        return Program(pipeline, self.device.create_bind_group(layout=layout, entries=bound), shader.bindings)


class _Keyed:
    """Lets a value that has no hash be a cache's key, by its text."""

    def __init__(self, value: Any) -> None:
        self.value, self._text = value, repr(value)

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Keyed) and self._text == other._text


def _bindable(resource: Any, entry: Mapping[str, Any]) -> Any:
    if isinstance(resource, wgpu.GPUTexture):
        return resource.create_view(
            dimension=(entry.get("texture") or entry["storage_texture"])["view_dimension"]
        )
    return resource


@lru_cache(maxsize=1024)
def _shader(name: str, entries: _Keyed, defines: _Keyed) -> shaders.Shader:
    return shaders.load(name, entries.value, defines.value)


@lru_cache(maxsize=256)
def _pipeline(
    device: wgpu.GPUDevice, name: str, shader: _Keyed, entries: tuple[str, ...], state: _Keyed | None
) -> tuple[Any, wgpu.GPUBindGroupLayout]:
    module = device.create_shader_module(label=name, code=shader.value.code)
    group = device.create_bind_group_layout(entries=list(shader.value.bindings.values()))
    layout = device.create_pipeline_layout(bind_group_layouts=[group])
    first, *rest = ({"module": module, "entry_point": entry} for entry in entries)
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
