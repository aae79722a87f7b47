"""The window.

`app` runs the loop. `window`, `overlay`, `panel` and `hud` hold all the window code, and `painter` and
`presenter` all the GPU's. The rest is plain logic: `controls` turns input into changes of an `editor`, which
has the camera (`navigation`), the brushes (`sculpting`) and the files (`keeping`, `reloading`), and `pacing`
says when to draw and how finely.
"""
