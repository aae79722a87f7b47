"""What a pass of the frame is."""

from typing import NamedTuple, Protocol

from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Texture
from wgterrain.render.settings import Settings
from wgterrain.render.view import View
from wgterrain.scene.scene import Scene


class Moment(NamedTuple):
    """What may differ from one frame to the next with no pass being made again."""

    view: View  # what is drawn
    lod: View  # what the mesh was chosen for: the same, the whole of which it is a tile, or a frozen view
    scene: Scene
    settings: Settings
    tops_only: bool  # the ground's underside cannot be seen
    keeps_gbuffer: bool  # the colours and the surfaces are read after the lighting
    geometry: Texture | None = None  # for the cut-outs' numbers and own normals, if those are read


class Pass(Protocol):
    """Its constructor takes what it reads and writes, and makes its programs."""

    def encode(self, commands: Commands, now: Moment) -> None: ...
