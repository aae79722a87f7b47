"""Draws frames with no window."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from wgterrain.errors import InputError
from wgterrain.render.frame import Frame
from wgterrain.render.settings import checked_size
from wgterrain.render.stills import Stills
from wgterrain.scene.camera import Camera
from wgterrain.scene.scene import Scene

if TYPE_CHECKING:
    import trimesh


class Renderer:
    """Draws a scene as it is at each frame, edits and replaced parts included.

    No drawn point is more than `pixel_error` pixels on screen, or `max_error` metres, from the true ground
    above or below it, unless a `budget` of triangles forbids that.
    """

    __slots__ = ("__weakref__", "_open")  # so that assigning a setting raises, and is not ignored

    def __init__(
        self,
        scene: Scene,
        size: tuple[int, int] = (1280, 720),
        *,
        backend: str | None = None,
        adapter: str | None = None,
        tier: int | str | None = None,
        pixel_error: float = 1.0,
        max_error: float | None = None,
        budget: int | None = None,
        antialias: bool = True,
        supersample: int = 1,
        occlusion: bool = True,
        pool_mb: float | None = None,
        view: str = "textured",
    ) -> None:
        self._open: Stills | None = Stills(
            scene,
            size,
            backend=backend,
            adapter=adapter,
            tier=tier,
            pixel_error=pixel_error,
            max_error=max_error,
            budget=budget,
            antialias=antialias,
            supersample=supersample,
            occlusion=occlusion,
            pool_mb=pool_mb,
            view=view,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the frames to come."""
        return self._stills.size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        self._stills.size = checked_size(size)

    def close(self) -> None:
        """Frees the GPU's memory. Frames stay valid."""
        self._open = None

    def render(
        self,
        camera: Camera | None = None,
        *,
        gbuffer: bool | Sequence[str] = False,
        time: float = 0.0,
        flow_to: Camera | None = None,
    ) -> Frame:
        """With no camera: the scene's own, else a well-framed view. `time` is in seconds.

        `gbuffer` may name the arrays to make. `flow` and `occluded` lead to the camera `flow_to`, and come
        with it unless a list leaves them out.
        """
        return self._stills.render(camera, gbuffer=gbuffer, time=time, flow_to=flow_to)

    def mesh(self) -> "trimesh.Trimesh":
        """The ground triangles that were selected for the last frame."""
        import trimesh

        return trimesh.Trimesh(*self._stills.mesh(), process=False)

    @property
    def _stills(self) -> Stills:
        if self._open is None:
            raise InputError("the renderer is closed; make a new one")
        return self._open
