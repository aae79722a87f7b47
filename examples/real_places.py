"""Draws real places with the default look, from the air and on foot, as a contact sheet.

    python examples/real_places.py FOLDER SHEET.jpg [VIEW...]

FOLDER has the files of PLACES, in dem/ and geo/. A VIEW is a place and noon, dusk, flat or cliff,
as in `zion:cliff`. The default views are those of the manual.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import wgterrain as wt

SIZE, COLUMNS = (800, 450), 3
NOON, DUSK = wt.Sun(230, 50), wt.Sun(262, 6)
PLACES = {
    "rainier": "rainier_ned_30m.tif",
    "zion": "zion_srtm.tif",
    "everest": "mt_everest_90m.tif",
    "colorado": "colorado_10m.tif",
    "gabon": "N00E011.hgt.zip",
    "san-francisco": "sf_webmercator.tif",
    "moon": "dem_moon.tif",
}
# Where to stand, in metres: woods would hide these mountains.
ABOVE_THE_TREES = {"rainier": (1850, 2200), "everest": (4600, 5300), "colorado": (3450, 3800)}
MANUAL = (
    "rainier:noon zion:noon zion-cover:noon rainier:dusk zion-cover:cliff zion-cover:flat "
    "rainier:flat colorado:noon gabon:cliff"
)


def open_place(folder, place, on_foot):
    """On foot, with the relief and the plants that `wgterrain view` adds."""
    name = place.removesuffix("-cover")
    scene = wt.Scene.open(folder / "dem" / PLACES[name], voids="fill", detail=1 if on_foot else 0)
    if place != name:
        scene.material = wt.Material(cover=folder / "geo" / "zion_nlcd2011.tif")
    if name == "san-francisco":
        scene.water = wt.Water(1.2)
    if on_foot:
        scene.vegetation = [wt.Vegetation(mesh="builtin:native")]
    return scene


def standing(terrain, under_cliff, place):
    """On the level ground from which the land to the north rises most: close by, or beyond a plain."""
    heights, (east_m, north_m) = np.asarray(terrain.heights)[::-1], terrain.cell_size
    rows, columns = heights.shape
    near, far = (
        max(round(min(150 / north_m, rows / 16)), 4),
        round(min(60, rows / 4) * max(25 / north_m, 1) ** 0.5),
    )
    far = min(far, rows // 3)

    def rise(cells):
        return (np.roll(heights, -cells, 0) - heights) / (cells * north_m)

    slope = np.hypot(*np.gradient(heights, north_m, east_m))
    score = (
        rise(2 * near) - abs(rise(near // 2)) - abs(rise(1))
        if under_cliff
        else rise(far) - abs(rise(near)) - abs(rise(near // 2))
    )
    low, high = ABOVE_THE_TREES.get(place, (-np.inf, np.inf))
    score[(heights < low) | (heights > high)] = np.nan
    margin = min(rows, columns) // 8
    inner = (score - 2 * slope)[margin : -margin - far, margin:-margin]
    row, column = np.add(np.unravel_index(np.nanargmax(inner), inner.shape), margin)
    x, y = column * east_m + 7, row * north_m
    eye = np.array([x, y, terrain.height_at(x, y) + 1.7])
    pitch = 0.45 * rise(2 * near if under_cliff else far)[row, column] - 0.1
    return wt.Camera(eye, eye + 10 * np.array([0.2, 1, min(pitch, 0.4)]), fov=60)


def draw(folder, view):
    place, _, how = view.partition(":")
    on_foot = how in ("flat", "cliff")
    scene = open_place(folder, place, on_foot)
    scene.sun = DUSK if how == "dusk" else NOON
    with wt.Renderer(scene, SIZE) as renderer:
        return Image.fromarray(
            renderer.render(standing(scene.terrain, how == "cliff", place) if on_foot else None).scene
        )


def sheet(pictures, width=420):
    height = width * SIZE[1] // SIZE[0]
    whole = Image.new("RGB", (COLUMNS * width, -(-len(pictures) // COLUMNS) * height))
    for number, (view, picture) in enumerate(pictures.items()):
        tile = picture.resize((width, height), Image.Resampling.LANCZOS)
        caption = view.replace(":", ", ").replace("-", " ").title()
        ImageDraw.Draw(tile).text((6, 4), caption, font_size=13, stroke_width=1, stroke_fill="#203040")
        whole.paste(tile, (number % COLUMNS * width, number // COLUMNS * height))
    return whole


if __name__ == "__main__":
    data, output, *views = sys.argv[1:]
    pictures = {view: draw(Path(data), view) for view in views or MANUAL.split()}
    sheet(pictures).save(output, quality=60, progressive=True)
