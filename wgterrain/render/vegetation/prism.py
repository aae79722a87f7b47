"""The ground that an orthographic view sees."""

import numpy as np

from wgterrain.heightfield.field import Floats, HeightField
from wgterrain.heightfield.store import Rect
from wgterrain.render.view import View

_SURVEY_BITS = 7  # it is looked for among 64 to 128 samples a side


def ground_box(view: View, field: HeightField, room_m: float) -> Floats | None:
    """The low and the high corner, from the eye, of the ground within `room_m` of the rays."""
    cell, rect = np.array(field.cell_size), Rect(0, 0, *field.shape[::-1])
    planes = view.planes
    while True:
        level = max(max(rect.x1 - rect.x0, rect.y1 - rect.y0).bit_length() - _SURVEY_BITS, 0)
        coarse = Rect(*(-(-side >> level) for side in rect))
        z = field.window(coarse, level)
        # Between the level's samples, the ground is taken to be no steeper than twice their steps.
        steps = (np.fmax.reduce(abs(np.diff(z, axis=axis)), None, initial=0) for axis in (0, 1))
        slack = np.append(cell * (1 << level), 2 * max(steps))
        rows, cols = np.indices(z.shape)
        x, y = ((cols + coarse.x0) << level) * cell[0], ((rows + coarse.y0) << level) * cell[1]
        points = np.stack([x, y, np.nan_to_num(z, nan=field.drawn_range[0])], -1) - view.eye
        inside = points @ planes[:, :3].T + planes[:, 3] + abs(planes[:, :3]) @ slack + room_m
        if not len(points := points[(inside >= 0).all(-1)]):
            return None
        box = np.array([points.min(0) - slack, points.max(0) + slack])
        first, last = np.clip((box + view.eye)[:, :2] / cell, rect[:2], np.subtract(rect[2:], 1))
        rect = Rect(*map(int, first), *map(int, np.ceil(last) + 1))
        if max(rect.x1 - rect.x0, rect.y1 - rect.y0).bit_length() - _SURVEY_BITS >= level or not level:
            return box
