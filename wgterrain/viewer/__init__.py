"""The window.

`viewer` is what programs see, and `app` runs the loop. `window`, `canvas`, `wayland`, `overlay`, `hud` and
the panels hold all the window code, and `painter` the GPU's. The rest is plain logic: `controls` turns input
into changes of an `editor`, which has the camera (`navigation`, `walking`), the tools (`sculpting`,
`placing`, `layering`) and the `document` (`history`, `filing`, `dropping`, `reloading`). `pacing` says when
to draw and how finely.
"""

import sys

from wgterrain.viewer.wayland import prefer_wayland

if sys.platform == "linux":
    prefer_wayland()
