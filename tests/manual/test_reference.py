"""The reference pages describe all that the product offers, once, and nothing else; and no link is broken."""

import dataclasses
import re
from collections import Counter, defaultdict

import pytest
from manual.pages import PAGES, ROOT, links, prose, sections, terms

import wgterrain as wt
from wgterrain.apps.main import app
from wgterrain.scene import file

DOCS = ROOT / "docs"
FLAG = r"(?<![\w#-])--[a-z][a-z-]*"
OPTIONS = [one for command in app.commands.values() for one in command.params if getattr(one, "help", None)]
TABLES = {
    **{"material": wt.Material, "materiallayers": wt.Layer, "sun": wt.Sun, "sky": wt.Sky, "water": wt.Water},
    **{"vegetation": wt.Vegetation, "props": wt.Prop, "camera": wt.Camera},
    **{"overlays": wt.Overlay, "contours": wt.Contours, "figure": wt.Figure},
}
on_every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def fields_of(kind):
    return [field.name for field in dataclasses.fields(kind) if not field.name.startswith("_")]


@on_every_page
def test_links_and_the_scripts_that_are_named_lead_somewhere(page):
    for link in links(page):
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in sections(target)), link
    for name in re.findall(r"\b(?:benchmarks|examples|tests)/[\w/]+\.\w+", page.read_text("utf-8")):
        assert (ROOT / name).exists(), name


def test_the_readme_leads_to_every_page_and_every_picture_is_small_and_shown():
    linked = {
        page: {(page.parent / link.partition("#")[0]).resolve() for link in links(page)} for page in PAGES
    }
    assert {page.resolve() for page in PAGES[1:]} <= linked[PAGES[0]]
    for image in (DOCS / "images").iterdir():
        assert image.stat().st_size < 150 * 1024 and any(
            image.resolve() in found for found in linked.values()
        )


def test_each_flag_has_one_row_for_each_of_its_meanings():
    """bench.md may say again what a shared flag does to a benchmark."""
    rows = {
        page.stem: Counter(
            flag
            for table in re.findall(r"(?m)^\| Flag \|.*\n((?:\|.*\n)+)", prose(page))
            for row in table.splitlines()
            for flag in {flag.replace("--no-", "--") for flag in re.findall(FLAG, " ".join(terms(row)))}
        )
        for page in PAGES
    }
    of_bench, counts, meanings = rows.pop("bench"), sum(rows.values(), Counter()), defaultdict(set)
    for option in OPTIONS:
        meanings[option.opts[-1].replace("--no-", "--")].add((option.metavar, option.help))
    assert set(counts + of_bench) == set(meanings)
    assert not [flag for flag, count in counts.items() if count > len(meanings[flag])]


@on_every_page
def test_no_page_names_a_flag_that_is_not_there(page):
    known = {"--help", "--version", *(flag for one in OPTIONS for flag in (*one.opts, *one.secondary_opts))}
    text = prose(page)
    if page.stem == "bench":  # the rest is of the scripts' own flags
        text = text.partition("## Against")[0]
    spans = [span for span in re.findall(r"`([^`]+)`", text) if span.startswith(("--", "wgterrain "))]
    assert set(re.findall(FLAG, " ".join(spans))) <= known


@pytest.mark.parametrize("table", ["terrain", *TABLES])
def test_each_key_of_the_scene_file_has_one_row(table):
    keys = set(file._TERRAIN_KEYS if table == "terrain" else fields_of(TABLES[table]))
    keys |= set(file._AIM_KEYS if table == "camera" else ())
    assert sorted(terms(sections(DOCS / "scene-file.md")[table])) == sorted(keys)


def test_each_array_has_one_row():
    listed = terms(sections(DOCS / "ground-truth.md")["arrays"])
    assert sorted(listed) == sorted(set(fields_of(wt.Frame)) - {"legend", "stats"})


def test_each_public_name_has_one_row():
    """A member is written after its class or an instance. The keys and the arrays have their own pages."""
    names = set(wt.__all__)
    for name in wt.__all__:
        kind = getattr(wt, name)
        if isinstance(kind, type) and not issubclass(kind, Exception):
            members = {member for member in dir(kind) if not member.startswith("_")}
            fields = set(fields_of(kind) if dataclasses.is_dataclass(kind) else ())
            members = members | fields if kind is wt.Stats else members - fields
            names |= {f"{name.lower()}.{member}" for member in members}
    names |= {"frame.legend", "frame.stats"}
    tables = re.findall(r"(?m)^\| Name \|.*\n((?:\|.*\n)+)", prose(DOCS / "python.md"))
    listed = [term.partition("(")[0] for term in terms("".join(tables))]
    assert sorted(name.lower() if "." in name else name for name in listed) == sorted(names)
