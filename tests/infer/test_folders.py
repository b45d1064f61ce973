"""Sites on which the look of a link or a card says less than where it leads."""

import json
from html import escape

import pytest

from tests.infer.layouts import (
    BUSINESSES,
    chunks,
    details,
    expected,
    found,
    furnish,
    listed,
    page,
    serve_details,
    serve_sitemap,
    serve_trades,
)

PLACED = ("name", "address")


def test_one_list_of_records_in_two_folders(site, inits):
    furnish(site)
    paths = [f"/{'north' if b.id < 30 else 'south'}/{b.id}" for b in BUSINESSES]
    for b, path in zip(BUSINESSES, paths, strict=True):
        site[path] = page(b.name, details(b))
    pairs = [(path, b.name) for b, path in zip(BUSINESSES, paths, strict=True)]
    site["/members"] = page("Members", listed(pairs[:30]) + "<h2>South</h2>" + listed(pairs[30:]))
    inits("/members")
    assert found(inits.crawl()) == expected()


def test_guides_among_the_links_to_records(site, inits):
    def body(b):
        entity = json.dumps({"@type": "LocalBusiness", "name": b.name})
        return f'<script type="application/ld+json">{entity}</script>{details(b)}'

    pairs = serve_details(site, body)
    for n in range(4):
        site[f"/guide/{n}"] = page(f"How to hire, part {n}", f"<p>Ask {n + 2} firms first.</p>")
        pairs.insert(11 * n + 3, (f"/guide/{n}", f"How to hire, part {n}"))
    site["/"] = page("Members", listed(pairs))
    inits()
    assert found(inits.crawl()) == expected()


def test_cards_that_are_links_among_those_that_are_not(site, inits):
    def card(b):
        inside = f"<h3>{escape(b.name)}</h3><p>{b.address}</p>"
        if b.id % 20:
            return f'<div class="member">{inside}</div>'
        return f'<a class="member" href="/about">{inside}</a>'

    furnish(site)
    site["/"] = page("Members", f"<div>{''.join(map(card, BUSINESSES))}</div>")
    inits()
    assert found(inits.crawl(), PLACED) == expected(PLACED)


def test_boxes_in_the_cards_frame_on_pages_that_the_sitemap_adds(site, inits):
    def card(b):
        place = f'<p class="place">{b.address}</p><span class="since">{1950 + b.id}</span>'
        return f'<div class="card"><h3>{escape(b.name)}</h3>{place}</div>'

    furnish(site)
    parts = chunks(BUSINESSES, 6)
    for n, part in enumerate(parts):
        site[f"/town/{n}"] = page(f"Town {n}", f"<div>{''.join(map(card, part))}</div>")
    site["/town/new"] = page("New", '<div class="card"><h3>Add a town</h3><em>Write in</em></div>')
    site["/"] = page("Towns", listed([(f"/town/{n}", f"Town {n}") for n in range(6)]))
    serve_sitemap(site, ["/town/new", *(f"/town/{n}" for n in range(len(parts)))])
    inits()
    assert found(inits.crawl(), PLACED) == expected(PLACED)


def test_the_list_on_the_start_beats_a_longer_one_elsewhere(site, inits):
    pairs = serve_details(site, lambda b: f"<p>{b.description} Since {1950 + b.id}.</p>", "/m/{}")
    mugs = "".join(
        f'<li><a href="/product/{n}"><img src="/{n}.jpg">Mug {n}</a> <b class="price">${n + 1}</b>'
        for n in range(300)
    )
    for n in range(300):
        entity = json.dumps({"@type": "Product", "name": f"Mug {n}"})
        site[f"/product/{n}"] = page(
            f"Mug {n}",
            f'<script type="application/ld+json">{entity}</script><p class="price">${n + 1}</p>'
            f"<p>It holds {n + 200} ml of tea, and is glazed by hand in our workshop.</p>",
        )
    site["/members"] = page("Members", listed(pairs), f"<aside><ul>{mugs}</ul></aside>")
    inits("/members")
    assert found(inits.crawl(), ("name",)) == expected(("name",))


def test_links_with_a_doubled_slash_lead_to_the_sitemaps_pages(site, inits):
    pairs = serve_details(site)
    for b, (path, _) in zip(BUSINESSES, pairs, strict=True):
        site[f"/{path}"] = page(b.name, details(b))
    serve_trades(site, [(f"{site.url}/{path}", name) for path, name in pairs[:36]], 12)
    serve_sitemap(site, [path for path, _ in pairs])
    inits()
    assert found(inits.crawl()) == expected()


def test_a_folder_that_is_named_after_the_records_is_searched(site, inits):
    pairs = serve_details(site)
    serve_trades(site, pairs[:24], 8)
    types = '<footer><a href="/company-type/0">Types</a></footer>'
    for n, part in enumerate(chunks(pairs[:24], 8)):
        site[f"/trade/{n}"] = page(f"Trade {n}", listed(part), types)
    for n, part in enumerate(chunks(pairs[24:], 6)):
        onward = f'<p><a href="/company-type/{n + 1}">More types</a></p>' * (n < 3)
        site[f"/company-type/{n}"] = page(f"Type {n}", listed(part) + onward)
    inits()
    assert found(inits.crawl()) == expected()


@pytest.mark.parametrize("bare", [0, 2])
def test_towns_in_the_cards_markup_and_one_town_in_the_menu(site, inits, bare):
    def card(title, text, tag="article", href=""):
        body = f'<h3 class="title">{escape(title)}</h3><p class="text">{text}</p>'
        return f'<{tag} class="card" {href}><div class="body">{body}</div></{tag}>'

    furnish(site)
    paths = ["/avon/bath", "/kent/dover", "/fife/perth", "/bute/ayr"]
    for path, part in zip(paths, chunks(BUSINESSES, 12), strict=True):
        site[path] = page(path, f"<div>{''.join(card(b.name, b.address) for b in part)}</div>")
    paths.insert(bare, "/overview")
    towns = "".join(card(path, f"The best of {path}", "a", f'href="{path}"') for path in paths)
    menu = '<nav><a href="/bute/ayr">Directory</a></nav>'
    site["/"] = page("Welcome", f"<div>{towns}</div>", menu)
    site["/overview"] = page("Overview", f"<div>{towns}</div>" * bool(bare))
    inits()
    assert found(inits.crawl(), PLACED) == expected(PLACED)


def test_a_few_pages_whose_names_say_that_they_show_a_record(site, inits):
    parts = chunks(serve_details(site, url="/goods-view-x{}.html"), 4)
    for n, part in enumerate(parts):
        more = [(f"/goods-{at}-all.html", f"Shelf {at}") for at in (n + 1, n + 2) if at < 12]
        site[f"/goods-{n}-all.html"] = page(
            f"Shelf {n}", listed(part), f"<nav>{listed(more)}</nav>"
        )
    site["/"] = page("Welcome", '<p><a href="/goods-0-all.html">Products</a></p>')
    inits()
    assert found(inits.crawl()) == expected()


def placed_cards(part):
    cards = (f"<li><h3>{escape(b.name)}</h3><p>{b.address}</p></li>" for b in part)
    return f'<ul class="found">{"".join(cards)}</ul>'


def test_another_section_with_the_same_towns_is_left_alone(site, inits):
    furnish(site)
    parts = chunks(BUSINESSES, 4)
    for n, part in enumerate(parts):
        site[f"/inns/town-{n}"] = page(f"Town {n}", placed_cards(part))
        site[f"/farms/town-{n}"] = site[f"/inns/town-{n}"].replace("<h3>", "<h3>Farm by ")
    site["/inns"] = page("Inns", listed([(f"/inns/town-{n}", f"Town {n}") for n in range(12)]))
    serve_sitemap(site, [f"/{kind}/town-{n}" for kind in ("inns", "farms") for n in range(12)])
    inits("/inns")
    assert found(inits.crawl(), PLACED) == expected(PLACED)


def test_the_one_town_with_a_pager_is_not_the_whole_site(site, inits):
    furnish(site)
    towns = [(f"/town-{chr(97 + n)}", f"Town {n}") for n in range(13)]
    towns[0] = ("/companies", "Town 0")
    for (path, name), part in zip(towns[1:], chunks(BUSINESSES[24:], 2), strict=True):
        site[path] = page(name, placed_cards(part))
    for n, part in enumerate(chunks(BUSINESSES[:24], 8), 1):
        pager = "".join(f'<a href="/companies?page={at}">{at}</a>' for at in (1, 2, 3) if at != n)
        body = page("Town 0", f'{placed_cards(part)}<div class="pager">{pager}</div>')
        site[f"/companies?page={n}"] = body
    site["/companies"] = site["/companies?page=1"]
    site["/"] = page("Welcome", listed(towns), '<nav><a href="/companies">Directory</a></nav>')
    inits()
    assert found(inits.crawl(), PLACED) == expected(PLACED)
