"""The figure's parts, each a picture of its own. Lengths are in `unit`s, so they keep their proportions."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from wgterrain.render.figure.text import INK, width_of, wrapped, write
from wgterrain.render.keys import Key
from wgterrain.scene.colormaps import Ramp, rgb

_PAPER = 255, 255, 255, 255
_BEHIND_PALE = 120, 124, 128
_PAD, _TEXT, _ROW = 10, 15, 22
_SWATCH, _BAR = 26, 170
_SMOOTHING = 4  # shapes are drawn so many times larger, since Pillow does not smooth their edges


def _paper(width: float, height: float) -> Image.Image:
    return Image.new("RGBA", (math.ceil(width), math.ceil(height)), _PAPER)


def _shape(width: float, height: float) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (math.ceil(width) * _SMOOTHING, math.ceil(height) * _SMOOTHING))
    return image, ImageDraw.Draw(image)


def _lay(panel: Image.Image, shape: Image.Image, x: float, y: float) -> None:
    panel.alpha_composite(shape.reduce(_SMOOTHING), (round(x), round(y)))


def words(text: str, size_px: float, most_px: float, is_bold: bool) -> Image.Image:
    pad, step = 0.4 * size_px, 1.25 * size_px
    lines = wrapped(text, size_px, most_px - 2 * pad, is_bold)[:12]
    widest = max(width_of(line, size_px, is_bold) for line in lines)
    panel = _paper(widest + 2 * pad, step * len(lines) + pad)
    for row, line in enumerate(lines):
        write(panel, pad, 1.17 * size_px + row * step, line, size_px, is_bold)
    return panel


def legend(keys: Sequence[Key], unit: float, most_px: tuple[float, float]) -> Image.Image:
    """Rows that would pass the greatest height are left out, and counted."""
    size, pad, rows = _TEXT * unit, _PAD * unit, list[tuple[Key, float, list[str], float]]()
    y = 0.6 * pad
    for count, key in enumerate(keys):
        if is_full := y + (_ROW + 62 * bool(key.ramp) + _ROW) * unit > most_px[1] and count < len(keys) - 1:
            key = Key(f"and {len(keys) - count} more")
        indent = (_SWATCH + 8) * unit if key.stroke or key.fill else 0
        lines = wrapped(key.title, size, most_px[0] - indent)[:3] or [""]
        rows.append((key, indent, lines, y))
        y += (_ROW * len(lines) + 38 * bool(key.ramp)) * unit
        if is_full:
            break
    widths = [indent + width_of(line, size) for _, indent, lines, _ in rows for line in lines]
    width = max(*widths, _BAR * unit * any(key.ramp for key in keys))
    panel = _paper(width + 2 * pad, y + 0.6 * pad)
    for key, indent, lines, y in rows:
        for row, line in enumerate(lines):
            write(panel, pad + indent, y + (16 + _ROW * row) * unit, line, size)
        if key.ramp:
            _color_bar(panel, key.ramp, pad, y + (_ROW * len(lines) + 1) * unit, width, unit)
        elif indent:
            _lay(panel, _swatch(key, unit), pad, y + 3 * unit)
    return panel


def _swatch(key: Key, unit: float) -> Image.Image:
    image, draw = _shape(_SWATCH * unit, 15 * unit)
    (width, height), u = image.size, unit * _SMOOTHING
    if not key.fill and key.stroke and np.dot(rgb(key.stroke), (0.3, 0.6, 0.1)) > 190:
        draw.rectangle((0, 0, width, height), _BEHIND_PALE)
    if key.is_point:
        draw.circle((width / 2, height / 2), 4.5 * u, key.stroke)
    elif key.fill is None:
        draw.line([(0, height / 2), (width, height / 2)], key.stroke, max(round(key.width * u), 1))
    else:
        draw.rectangle((0, 0, width - 1, height - 1), key.fill or None, key.stroke, max(round(1.5 * u), 1))
    return image


def _color_bar(panel: Image.Image, ramp: Ramp, x: float, y: float, width: float, unit: float) -> None:
    left, top, columns, rows = round(x), round(y), max(round(width), 2), max(round(13 * unit), 1)
    panel.paste(Image.fromarray(np.repeat(ramp.table(columns)[None], rows, 0)), (left, top))
    draw, line, size = ImageDraw.Draw(panel), max(round(0.7 * unit), 1), 13 * unit
    draw.rectangle((left, top, left + columns - 1, top + rows - 1), None, (90, 90, 90), line)
    (low, high), free_from = ramp.span, -math.inf
    step = round_number((high - low) / 2.4)
    for value in np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step:
        at, text = left + (value - low) / (high - low) * (columns - line), number(value)
        start = min(max(at - width_of(text, size) / 2, left), left + columns - width_of(text, size))
        if start >= free_from:
            draw.rectangle((at, top + rows, at + line - 1, top + rows + 3 * unit), (90, 90, 90))
            write(panel, start, top + rows + 17 * unit, text, size)
            free_from = start + width_of(text, size) + 5 * unit


def round_number(most: float) -> float:
    """The greatest 1, 2 or 5 times a power of ten that is no more."""
    power = 10.0 ** math.floor(math.log10(most) + 1e-12)
    return next((step * power for step in (5, 2) if step * power <= most), power)


def number(value: float) -> str:
    return f"{value + 0:,.8g}".replace("-", "\u2212")


def scale_bar(metres_per_px: float, unit: float) -> Image.Image:
    metres = round_number(260 * unit * metres_per_px)
    length, pad, size = metres / metres_per_px, _PAD * unit, 14 * unit
    amount, name = (metres / 1000, "km") if metres >= 1000 else (metres, "m")
    left, text = round(pad + width_of("0", size) / 2), number(amount)
    panel = _paper(
        left + length + width_of(f"{text} {name}", size) - width_of(text, size) / 2 + pad, 42 * unit
    )
    image, draw = _shape(length, 7 * unit)
    parts, end, line = 5 if f"{metres:e}"[0] in "15" else 4, length * _SMOOTHING, unit * _SMOOTHING
    draw.rectangle((0, 0, end - 1, image.height - 1), "white", INK, max(round(line), 1))
    for part in range(0, parts, 2):
        draw.rectangle((end * part / parts, 0, end * (part + 1) / parts - 1, image.height), INK)
    _lay(panel, image, left, 26 * unit)
    write(panel, pad, 20 * unit, "0", size)
    write(panel, left + length - width_of(text, size) / 2, 20 * unit, f"{text} {name}", size)
    return panel


def north_arrow(degrees: float, unit: float) -> Image.Image:
    """It points that far clockwise from the top of the picture."""
    side = 68 * unit
    image, draw = _shape(side, side)
    centre, u = image.width / 2, unit * _SMOOTHING
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))

    def turned(*points: tuple[float, float]) -> list[tuple[float, float]]:
        return [(centre + (x * cos + y * sin) * u, centre + (x * sin - y * cos) * u) for x, y in points]

    draw.circle((centre, centre), centre - 1, _PAPER)
    draw.polygon(turned((0, 11), (9, -24), (0, -17), (-9, -24)), "white", INK, max(round(u), 1))
    draw.polygon(turned((0, 11), (0, -17), (-9, -24)), INK)
    x, y = turned((0, 21))[0]
    write(image, x - width_of("N", 15 * u, True) / 2, y + 5.5 * u, "N", 15 * u, True)
    return image.reduce(_SMOOTHING)
