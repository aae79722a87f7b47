"""The window.

`app` runs the loop. `window`, `wayland`, `overlay`, `panel` and `hud` hold all the window code, and `painter`
the GPU's. The rest is plain logic: `controls` turns input into changes of an `editor`, which has the camera
(`navigation`), the brushes (`sculpting`) and the files (`keeping`, `reloading`), and `pacing` says when to
draw and how finely.
"""

import sys

from wgterrain.viewer.wayland import prefer_wayland

if sys.platform == "linux":
    prefer_wayland()
