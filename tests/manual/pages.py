"""The manual's pages, and the examples, links and tables in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# The starts of the lines that no test runs: other people's programs, and the project's own tools.
NOT_OURS = (
    *("pip ", "source ", "apt-get ", "sudo ", "micromamba ", "npm ", "dask "),
    *("python benchmarks/", "python3 run.py ", "NODE_PATH="),
)

_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
_MENTION = re.compile(r"\b[A-Z]{3,}\b|\.\.\.|^\S+ \w+$|^\S+ (render|export|fetch)(?!.* -o )")


class Example(NamedTuple):
    kind: str  # "shell" for one line, or a block's language
    text: str
    line: int


def examples(page):
    """In the page's order. A command in a sentence counts, unless it has a placeholder or a part missing."""
    text, found = page.read_text("utf-8"), []
    for block in _FENCED.finditer(text):
        kind, body, line = block[1], block[2], text.count("\n", 0, block.start()) + 2
        if kind:
            found.append(Example(kind, body, line))
        elif "-->" not in body:  # a diagram
            commands = re.sub(r"\\\n *", "", body).splitlines()
            found += [Example("shell", one.strip(), line) for one in commands if one.strip()]
    words = prose(page)
    for span in re.finditer(r"`(wgterrain\s[^`]+)`", words):
        if not _MENTION.search(command := " ".join(span[1].split())):
            found.append(Example("shell", command, words.count("\n", 0, span.start()) + 1))
    return sorted(found, key=lambda example: example.line)


def prose(page):
    """With blank lines in place of the blocks."""
    return _FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text("utf-8"))


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", prose(page))


def sections(page):
    """The text under each heading, by the anchor that GitHub gives it."""
    parts, found = re.split(r"(?m)^#+ (.*)$", prose(page))[1:], {}
    for heading, text in zip(parts[::2], parts[1::2], strict=True):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        assert anchor not in found, f"{page.name} has two headings called {heading}"
        found[anchor] = text
    return found


def terms(text):
    """What the first column of its tables has in backquotes."""
    cells = re.findall(r"(?m)^\| (.*?) (?<!\\)\|", text)
    return [term for cell in cells for term in re.findall(r"`([^`]+)`", cell)]
