"""The benchmark's worker, with a renderer that fails on one backend as bad drivers do, by its pixel error."""

import dataclasses
import os
import resource
import sys
import time

from wgterrain.benchmark import worker
from wgterrain.render.stills import Stills

render = Stills.render


def faulty(self, *arguments, **keys):
    backend = "opengl" if "opengl" in self.adapter else "vulkan"
    match backend, self.driver.settings.pixel_error:
        case "vulkan", 2:
            print("the driver's last words", file=sys.stderr, flush=True)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.abort()
        case "opengl", 2:
            time.sleep(600)
        case "vulkan", 3:
            frame = render(self, *arguments, **keys)
            return dataclasses.replace(frame, scene=frame.scene * 0)
        case "opengl", 4:
            frame = render(self, *arguments, **keys)
            return dataclasses.replace(frame, scene=frame.scene[..., ::-1].copy())
    return render(self, *arguments, **keys)


Stills.render = faulty
worker.main()
