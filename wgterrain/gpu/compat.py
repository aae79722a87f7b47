"""All that touches wgpu's internals. Where those have changed, each function falls back on the public API."""

import io
import logging
import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal

import cffi

from wgterrain.formats.derived import derived

if TYPE_CHECKING:
    import wgpu

_CHANGED = ImportError, AttributeError, TypeError, KeyError  # what internals that have moved raise
_WHOLE_SIZE = 2**64 - 1
_PASS_CALLS = {
    "Compute": "SetPipeline SetBindGroup End Release DispatchWorkgroups DispatchWorkgroupsIndirect",
    "Render": "SetPipeline SetBindGroup End Release SetScissorRect SetVertexBuffer SetIndexBuffer "
    "Draw DrawIndexed DrawIndexedIndirect",
}


def import_wgpu() -> None:
    """wgpu insists on making its logger itself. One that a program has set up first is carried over to it."""
    earlier = None if "wgpu" in sys.modules else logging.root.manager.loggerDict.pop("wgpu", None)
    import_module("wgpu")
    if isinstance(earlier, logging.Logger):
        own = logging.getLogger("wgpu")
        own.handlers, own.filters, own.propagate = earlier.handlers, earlier.filters, earlier.propagate
        own.setLevel(earlier.level or own.level)


def load_parsed_header() -> None:
    """Spares wgpu over a second of parsing C, if it has yet to load its library.

    It has cffi parse the header at every start, and all its typedefs again for each type that it names.
    It is given cffi's out-of-line form instead, which is kept on disk, and looks types up in C.
    """
    usual, vars(cffi)["FFI"] = cffi.FFI, _OutOfLineFfi
    try:
        with suppress(*_CHANGED):
            _native()
    finally:
        vars(cffi)["FFI"] = usual


class _OutOfLineFfi:
    def cdef(self, header: str) -> None:
        def module() -> bytes:
            builder = cffi.api.FFI()
            builder.cdef(header)
            import_module("cffi.recompiler").make_py_source(builder, "wgpu_header", text := io.StringIO())
            return marshal.dumps(compile(text.getvalue(), "wgpu.h", "exec"))

        names: dict[str, Any] = {}
        sources = f"{sys.version}{cffi.__version__}{header}".encode()
        exec(marshal.loads(derived("wgpu-header", sources, module)), names)
        self._ffi = names["ffi"]

    def set_source(self, *_: object) -> None:
        """Is for compiling, which wgpu never does."""

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(self._ffi, name))
        return found


def skip_indirect_validation() -> None:
    """wgpu checks each indirect call in a dispatch of its own, which doubles the walk's.

    Our shaders keep them in range. This holds for the process, so it is left alone if a program has asked for
    an adapter already.
    """
    with suppress(RuntimeError, *_CHANGED):
        import_module("wgpu.backends.wgpu_native.extras").set_instance_extras(flags=["Empty"])


def create_encoder(device: Any) -> Any:
    """This and the calls below leave out the C structs that wgpu builds anew for every call."""
    try:
        made = _native().lib.wgpuDeviceCreateCommandEncoder(device._internal, _native().ffi.NULL)
        return _api().GPUCommandEncoder("", made, device)
    except _CHANGED:
        return device.create_command_encoder()


def finish(encoder: Any) -> Any:
    try:
        kind, device, null = _api().GPUCommandBuffer, encoder._device, _native().ffi.NULL
        return kind("", _api().libf.wgpuCommandEncoderFinish(encoder._internal, null), device)
    except _CHANGED:
        return encoder.finish()


def write_buffer(queue: Any, buffer: Any, contents: bytes) -> None:
    try:
        _native().lib.wgpuQueueWriteBuffer(queue._internal, buffer._internal, 0, contents, len(contents))
    except _CHANGED:
        queue.write_buffer(buffer, 0, contents)


def clear_buffer(encoder: Any, buffer: Any) -> None:
    try:
        _native().lib.wgpuCommandEncoderClearBuffer(encoder._internal, buffer._internal, 0, _WHOLE_SIZE)
    except _CHANGED:
        encoder.clear_buffer(buffer)


def copier(source: Any, buffer: Any, offset: int, row_bytes: int | None) -> Callable[[Any], None]:
    """Encodes the copy of a whole buffer or, with `row_bytes`, of a whole texture."""
    try:
        ffi, lib = _native().ffi, _native().lib
        if row_bytes is None:
            copy, parts = lib.wgpuCommandEncoderCopyBufferToBuffer, [source._internal, 0, buffer._internal]
            parts += [offset, source.size]
        else:
            layout = {"offset": offset, "bytesPerRow": row_bytes, "rowsPerImage": source.height}
            copy, parts = lib.wgpuCommandEncoderCopyTextureToBuffer, []
            parts.append(ffi.new("WGPUTexelCopyTextureInfo *", {"texture": source._internal}))
            parts.append(ffi.new("WGPUTexelCopyBufferInfo *", {"layout": layout, "buffer": buffer._internal}))
            parts.append(ffi.new("WGPUExtent3D *", source.size))
        return lambda encoder: copy(encoder._internal, *parts)
    except _CHANGED:
        if row_bytes is None:
            return lambda encoder: encoder.copy_buffer_to_buffer(source, 0, buffer, offset, source.size)
        rows = {"buffer": buffer, "offset": offset, "bytes_per_row": row_bytes}
        return lambda encoder: encoder.copy_texture_to_buffer({"texture": source}, rows, source.size)


def map_for_reading(buffer: Any) -> None:
    """Without wgpu's empty submission, which is for writes that no command has followed."""
    try:
        buffer.map_sync("READ_NOSYNC")
    except (ValueError, *_CHANGED):
        buffer.map_sync("READ")


def begin_compute_pass(encoder: "wgpu.GPUCommandEncoder") -> Any:
    try:
        return _DirectPass("Compute", encoder)
    except _CHANGED:
        return encoder.begin_compute_pass()


def render_pass_beginner(descriptor: dict[str, Any]) -> Callable[["wgpu.GPUCommandEncoder"], Any]:
    """For `begin_render_pass(**descriptor)`, whose C structs are then made only once."""
    try:
        structs = _c_structs(**descriptor)
        _pass_calls("Render")
        return lambda encoder: _DirectPass("Render", encoder, structs[0])
    except _CHANGED:
        return lambda encoder: encoder.begin_render_pass(**descriptor)


def _c_structs(color_attachments: list[dict[str, Any]], depth_stencil_attachment: Any) -> tuple[Any, ...]:
    """The first points to the others, and they to the views."""
    ffi, lib, z = _native().ffi, _native().lib, depth_stencil_attachment
    loads, store = {"clear": lib.WGPULoadOp_Clear, "load": lib.WGPULoadOp_Load}, lib.WGPUStoreOp_Store
    common = {"storeOp": store, "depthSlice": lib.WGPU_DEPTH_SLICE_UNDEFINED}
    colors = [
        {"view": a["view"]._internal, "loadOp": loads[a["load_op"]], **common} for a in color_attachments
    ]
    parts = {"colorAttachments": ffi.new("WGPURenderPassColorAttachment[]", colors)}
    if z:
        depth = {"view": z["view"]._internal, "depthLoadOp": loads[z["depth_load_op"]], "depthStoreOp": store}
        parts["depthStencilAttachment"] = ffi.new("WGPURenderPassDepthStencilAttachment *", depth)
    whole = ffi.new("WGPURenderPassDescriptor *", {"colorAttachmentCount": len(colors), **parts})
    return whole, parts, color_attachments, z


@cache
def _pass_calls(kind: str) -> SimpleNamespace:
    lib = _native().lib
    calls = {name: getattr(lib, f"wgpu{kind}PassEncoder{name}") for name in _PASS_CALLS[kind].split()}
    begin = getattr(lib, f"wgpuCommandEncoderBegin{kind}Pass")
    return SimpleNamespace(Begin=begin, uint32=lib.WGPUIndexFormat_Uint32, **calls)


class _DirectPass:
    """The calls of wgpu's pass encoders that a frame makes, straight to C, in a fifth of the time.

    wgpu still validates them all, when their encoder is finished.
    """

    def __init__(self, kind: str, encoder: Any, descriptor: Any = None) -> None:
        self._calls, self._null = _pass_calls(kind), _native().ffi.NULL
        self._pass = self._calls.Begin(encoder._internal, descriptor or self._null)

    def set_pipeline(self, pipeline: Any) -> None:
        self._calls.SetPipeline(self._pass, pipeline._internal)

    def set_bind_group(self, index: int, group: Any) -> None:
        self._calls.SetBindGroup(self._pass, index, group._internal, 0, self._null)

    def dispatch_workgroups(self, columns: int, rows: int) -> None:
        self._calls.DispatchWorkgroups(self._pass, columns, rows, 1)

    def dispatch_workgroups_indirect(self, buffer: Any, offset: int) -> None:
        self._calls.DispatchWorkgroupsIndirect(self._pass, buffer._internal, offset)

    def set_scissor_rect(self, *rect: int) -> None:
        self._calls.SetScissorRect(self._pass, *rect)

    def set_vertex_buffer(self, slot: int, buffer: Any) -> None:
        self._calls.SetVertexBuffer(self._pass, slot, buffer._internal, 0, _WHOLE_SIZE)

    def set_index_buffer(self, buffer: Any, _: Literal["uint32"]) -> None:
        self._calls.SetIndexBuffer(self._pass, buffer._internal, self._calls.uint32, 0, _WHOLE_SIZE)

    def draw(self, *counts: int) -> None:
        self._calls.Draw(self._pass, *counts)

    def draw_indexed(self, corners: int, instances: int) -> None:
        self._calls.DrawIndexed(self._pass, corners, instances, 0, 0, 0)

    def draw_indexed_indirect(self, buffer: Any, offset: int) -> None:
        self._calls.DrawIndexedIndirect(self._pass, buffer._internal, offset)

    def end(self) -> None:
        self._calls.End(self._pass)
        self._calls.Release(self._pass)


def timestamp_period_ns(device: "wgpu.GPUDevice") -> float:
    """Failing that, the usual one; timing.py holds timestamps against the clock before it trusts them."""
    try:
        return float(_native().lib.wgpuQueueGetTimestampPeriod(device.queue._internal))
    except _CHANGED:
        return 1.0


def allocated_bytes() -> int:
    """In this process's buffers and textures, by their sizes; what a driver adds is not known."""
    try:
        return int(import_module("wgpu").diagnostics.object_counts.get_dict()["total"]["resource_mem"])
    except _CHANGED:
        return 0


def surface_formats(surface: Any, adapter: "wgpu.GPUAdapter") -> list[str] | None:
    """Those in which an adapter can present to a window, or None if it cannot."""
    try:
        offered = surface._get_capabilities_screen(adapter)
        # Where the driver offers nothing, wgpu-py makes up an answer, which has one alpha mode and no list.
        return list(offered["formats"]) if isinstance(offered["alpha_modes"], list) else None
    except _CHANGED:
        return [surface.get_preferred_format(adapter)]
    except RuntimeError:
        return None


def release(thing: Any) -> None:
    """Frees a wgpu object now, and not when it is collected."""
    with suppress(*_CHANGED):
        thing._release()


@cache
def _api() -> Any:
    return import_module("wgpu.backends.wgpu_native._api")


@cache
def _native() -> Any:
    return import_module("wgpu.backends.wgpu_native._ffi")
