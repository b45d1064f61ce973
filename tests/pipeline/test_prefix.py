"""Parsing a part of a page gives what parsing all of it does."""

import random

from pipeline.config.load import load
from pipeline.extract.level import LevelReader
from pipeline.extract.page import Page
from pipeline.extract.prefix import Prefix
from pipeline.scope import Scope
from pipeline.urls import Target
from tests.support.reading import URL

FILLER = "<p>Filler é</p>" * 120
PIECES = [
    *(
        "<h1>Name</h1>",
        "<H1>Late name",
        "<span class=tel>1</span>",
        "<span class='x tel'>2",
        "</span>",
    ),
    *(
        "<a class=web href=w>",
        "</a>",
        "<div id=about>About",
        "</div>",
        "<div>",
        "<b>",
        "</b>",
        "<base href=/b/>",
    ),
    *(
        "<table class=tel><tr><td>3",
        "<tr>",
        "</td>",
        "</table>",
        "<script>",
        "</script>",
        "<!--",
        "-->",
    ),
    *(
        "<template>",
        "</template>",
        "<select>",
        "<svg>",
        "</body>",
        "<i title='",
        "'>",
        FILLER,
        FILLER,
        FILLER,
    ),
]
FIELDS = [
    {"name": "name", "selector": "h1"},
    {"name": "tel", "selector": "div .tel, .tel", "multiple": True},
    {"name": "web", "selector": "a.web::attr(href)"},
    {"name": "about", "selector": "#about"},
]


def level_with(*fields):
    return load(
        {"site": {"name": "s", "base_url": URL}, "levels": [{"name": "l", "fields": list(fields)}]}
    )


def test_on_random_broken_pages():
    config, chance, shortened = level_with(*FIELDS), random.Random(1), 0
    reader, prefix = LevelReader(config, 0, Scope(config.site, [URL])), Prefix.of(config.levels[0])
    for _ in range(1500):
        pieces = [
            "<!doctype html>",
            *chance.choices(PIECES[:8], k=3),
            *chance.choices(PIECES, k=12),
            FILLER * 3,
        ]
        page = Page(Target(URL), "".join(pieces))
        shortened += prefix.parse(page.text, URL, "utf-8") is not None
        assert reader.extract(page) == reader.extract(page, reader.parse(page))
    assert shortened > 50


def test_selectors_that_look_ahead_or_match_anywhere_need_the_whole_page():
    for selector in (
        ".a:last-child",
        ".a:has(b)",
        ".a:contains(x)",
        ".a p",
        "[href]",
        r".a\:b",
        ".a:last",
        "div.split-header-content-of-the-page > div > a:nth-of-type(1)",
    ):
        assert Prefix.of(level_with({"name": "x", "selector": selector}).levels[0]) is None
