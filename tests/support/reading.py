"""One page through extraction and cleaning, with no server."""

from pipeline.assemble.lineage import Path
from pipeline.assemble.places import Places
from pipeline.assemble.records import Origin, RecordMaker
from pipeline.config.load import load
from pipeline.extract.level import LevelReader
from pipeline.extract.page import Page
from pipeline.scope import Scope
from pipeline.urls import Target

URL = "https://directory.example.com/list/page"


def extract(html, *levels, url=URL, **site):
    named = [{"name": f"level {index}"} | level for index, level in enumerate(levels)]
    config = load({"site": {"name": "Test", "base_url": URL} | site, "levels": named})
    reader = LevelReader(config, 0, Scope(config.site, [URL]))
    return config, reader.extract(Page(Target(url), html, own=frozenset([Target(url).key])))


def records(html, level, **site):
    """The cleaned values of each row, and the warnings."""
    config, found = extract(html, level, **site)
    maker = RecordMaker(config, Places(config))
    origin = Origin(0, b"key", URL, 1_800_000_000)
    made = [maker.make(origin, row, [Path(b"", {}, {})]) for row in found.rows]
    return [record.values for record in made if record], list(maker.tally.warnings)


def value(html, country=None, **field):
    """The value of one field, which is named `x` unless a name is given."""
    field = {"name": "x"} | field
    found, _ = records(html, {"fields": [field]}, country=country)
    return found[0].get(field["name"]) if found else None


def links(html, **level):
    """The links that a level finds."""
    details = {"fields": [{"name": "name", "selector": "h1"}]}
    return extract(html, {"link_selector": "a"} | level, details)[1].links
