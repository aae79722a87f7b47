"""Draws one take: in its own weather and size, and over the time that its shutter is open."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from wgterrain.batch.takes import Take, between
from wgterrain.formats.images.srgb import to_linear, to_srgb
from wgterrain.render.flow import Sighting, flow_between
from wgterrain.render.frame import MOTION, Frame, clear_of
from wgterrain.render.stills import Stills
from wgterrain.scene.scene import Scene, sun_of

_STEP_PX = 1.5  # between the pictures that make a blurred frame
_FEWEST_STEPS, _MOST_STEPS = 2, 24


def begin(stills: Stills, take: Take, arrays: tuple[str, ...] = ()) -> Callable[[], Frame]:
    """As `Stills.begin`. With no camera to lead to, no point has a flow, and all are occluded."""
    names = [name for name in arrays if take.flow_to or name not in MOTION]
    with _set_for(stills, take):
        drawn = [*names, "depth"] if take.shutter else names
        begun = stills.begin(take.camera, gbuffer=drawn, time=take.time, flow_to=take.flow_to)

    def finish() -> Frame:
        with _set_for(stills, take):
            frame = begun()
            if take.shutter:
                depth = frame.depth if "depth" in names else None
                frame = replace(_blurred(stills, take, frame), depth=depth)
        if not take.flow_to and "flow" in arrays:
            frame = replace(frame, flow=np.full((*frame.scene.shape[:2], 2), np.nan, np.float32))
        if not take.flow_to and "occluded" in arrays:
            frame = replace(frame, occluded=np.ones(frame.scene.shape[:2], bool))
        return frame

    return finish


@contextmanager
def _set_for(stills: Stills, take: Take) -> Iterator[None]:
    if not (take.weather or take.size):
        yield
        return
    scene, size = stills.driver.scene, stills.size
    stills.driver.scene, stills.size = _in_weather(scene, take.weather or {}), take.size or size
    try:
        yield
    finally:
        stills.driver.scene, stills.size = scene, size


def _in_weather(scene: Scene, weather: dict[str, float]) -> Scene:
    changed = copy.copy(scene)
    sun = {name.removeprefix("sun_"): value for name, value in weather.items() if name.startswith("sun_")}
    changed.sun = replace(sun_of(scene), **sun)  # type: ignore[arg-type]
    changed.sky = replace(scene.sky, **{name: weather[name] for name in weather.keys() & {"haze", "clouds"}})  # type: ignore[arg-type]
    return changed


def _blurred(stills: Stills, take: Take, sharp: Frame) -> Frame:
    """The mean, in linear light, of as many pictures as the fastest hundredth of the pixels need."""
    assert take.shutter
    depth = np.nan_to_num(sharp.depth, nan=1e7 * (take.camera.width is None))
    flow = flow_between(take.camera, depth, Sighting(take.shutter[1].camera, None), 1)["flow"]
    if take.camera.panoramic:
        flow = flow[len(flow) // 8 : -(len(flow) // 8) or None]  # the poles spin at the least move
    sweep_px = 2 * np.percentile(np.nan_to_num(np.hypot(flow[..., 0], flow[..., 1])), 99)
    steps = min(max(math.ceil(sweep_px / _STEP_PX), _FEWEST_STEPS), _MOST_STEPS)
    light, clear = np.zeros(sharp.scene.shape, np.float32), np.zeros(depth.shape, np.float32)
    for share in ((2 * step + 1) / steps - 1 for step in range(steps)):
        end = take.shutter[share > 0]
        camera, time = (
            between(take.camera, end.camera, abs(share)),
            take.time + abs(share) * (end.time - take.time),
        )
        frame = stills.render(camera, time=time) if share else sharp
        light += to_linear(frame.scene)
        clear += clear_of(frame)
    return replace(sharp, scene=to_srgb(light / steps), _clear=np.rint(clear / steps).astype(np.uint8))
