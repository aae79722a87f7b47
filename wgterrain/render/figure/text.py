"""Text in any script that an installed font has. Pillow shapes it."""

import logging
import os
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

log = logging.getLogger(__name__)

Color = tuple[int, int, int, int]

INK: Color = 32, 33, 36, 255
_HALO: Color = 255, 255, 255, 225
# Tried first, in this order: a regular face and its bold one.
_USUAL = {
    "notosans-regular.ttf": "notosans-bold.ttf",
    "segoeui.ttf": "segoeuib.ttf",
    "arial.ttf": "arial bold.ttf",
    "liberationsans-regular.ttf": "liberationsans-bold.ttf",
    "dejavusanscondensed.ttf": "dejavusanscondensed-bold.ttf",
    "dejavusans.ttf": "dejavusans-bold.ttf",
}
_BUILT_IN = ""  # Pillow's own, which has plain Latin letters


def _font_folders() -> list[Path]:
    home, env = Path.home(), os.environ.get
    shared = [env("XDG_DATA_HOME") or home / ".local/share", "/usr/local/share", "/usr/share"]
    return [
        *(Path(folder, "fonts") for folder in [*shared, *filter(None, env("XDG_DATA_DIRS", "").split(":"))]),
        *(Path(folder, "Library/Fonts") for folder in (home, "/", "/System")),
        *(Path(env(key, ""), rest) for key, rest in _WINDOWS if env(key)),
        home / ".fonts",
    ]


_WINDOWS = ("WINDIR", "Fonts"), ("LOCALAPPDATA", "Microsoft/Windows/Fonts")


@cache
def _installed(is_bold: bool) -> list[str]:
    """The best first."""
    files = {
        file.name.lower(): str(file)
        for folder in _font_folders()
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in (".ttf", ".otf", ".ttc")
    }
    usual = [bold if is_bold and bold in files else plain for plain, bold in _USUAL.items() if plain in files]

    def oddness(name: str) -> tuple[int, str]:
        styles = "bold", "black", "light", "thin", "italic", "oblique", "mono", "serif", "math", "lastresort"
        return sum(style in name for style in styles), name

    rest = sorted(files.keys() - usual, key=oddness)
    return [*(files[name] for name in usual), _BUILT_IN, *(files[name] for name in rest)]


@lru_cache(64)
def _font(path: str, size_px: float) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(path, size_px) if path else ImageFont.load_default(size_px)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@cache
def _has(path: str, character: str) -> bool:
    """A character that a font lacks is drawn as the one that no font has."""
    if character.isspace() or unicodedata.category(character) in ("Cf", "Mn"):
        return True
    try:
        own, missing = (_font(path, 16).getmask(one) for one in (character, "\U0010ffff"))
    except OSError:  # it is damaged, or has only bitmaps
        return False
    return bytes(own) != bytes(missing)


@lru_cache(4096)
def _runs(text: str, is_bold: bool) -> list[tuple[str, str]]:
    """Stretches of the text from left to right, each with its font."""
    fonts = _installed(is_bold)
    usual = fonts[: fonts.index(_BUILT_IN) + 1]
    if whole := [path for path in usual if all(_has(path, character) for character in text)]:
        return [(whole[0], text)]
    chosen: list[str] = []
    for character in text:
        tried = [*chosen[-1:], *fonts] if not character.isascii() or not character.isalnum() else fonts
        if (path := next((path for path in tried if _has(path, character)), None)) is None:
            _notice_missing(unicodedata.name(character, "unnamed").split()[0])
        chosen.append(fonts[0] if path is None else path)
    pairs = groupby(zip(chosen, text, strict=True), key=lambda pair: pair[0])
    runs = [(path, "".join(character for _, character in run)) for path, run in pairs]
    ways = [way for way in map(unicodedata.bidirectional, text) if way in ("L", "R", "AL")]
    return runs[::-1] if ways and ways[0] != "L" else runs


@cache
def _notice_missing(script: str) -> None:
    log.warning("no installed font has the %s characters of a text; install one, such as Noto", script)


def _plain(text: str) -> str:
    """On one line, and with nothing that cannot be drawn."""
    kept = (" " if unicodedata.category(character) in ("Cc", "Cs") else character for character in text)
    return unicodedata.normalize("NFC", "".join(kept))


def width_of(text: str, size_px: float, is_bold: bool = False) -> float:
    return sum(_font(path, size_px).getlength(run) for path, run in _runs(_plain(text), is_bold))


def wrapped(text: str, size_px: float, most_px: float, is_bold: bool = False) -> list[str]:
    """Broken at its own line ends, at spaces, and within a word that is too long alone."""
    lines = []
    for rest in text.splitlines():
        while len(rest) > 1 and (width := width_of(rest, size_px, is_bold)) > most_px:
            end = max(int(len(rest) * most_px / width), 1)
            while end > 1 and width_of(rest[:end], size_px, is_bold) > most_px:
                end -= 1
            end = space if (space := rest.rfind(" ", 0, end + 1)) > 0 else end
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
        lines.append(rest)
    return lines


def write(
    image: Image.Image, x: float, baseline: float, text: str, size_px: float, is_bold: bool = False
) -> None:
    _draw(ImageDraw.Draw(image), x, baseline, text, size_px, is_bold, INK, 0)


def haloed(text: str, size_px: float) -> Image.Image:
    """Dark, in a pale outline that sets it off from any ground. Its size is `haloed_size`."""
    image = Image.new("RGBA", haloed_size(text, size_px), (255, 255, 255, 0))
    for color, stroke in (_HALO, size_px / 6.5), (INK, 0):
        _draw(ImageDraw.Draw(image), size_px / 4, 1.1 * size_px, text, size_px, False, color, stroke)
    return image


def haloed_size(text: str, size_px: float) -> tuple[int, int]:
    return round(width_of(text, size_px) + size_px / 2), round(1.5 * size_px)


def _draw(
    draw: ImageDraw.ImageDraw,
    x: float,
    baseline: float,
    text: str,
    size_px: float,
    is_bold: bool,
    color: Color,
    stroke_px: float,
) -> None:
    for path, run in _runs(_plain(text), is_bold):
        font = _font(path, size_px)
        draw.text((round(x), round(baseline)), run, color, font, "ls", stroke_width=stroke_px)
        x += font.getlength(run)
