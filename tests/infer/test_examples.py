import re
from html import escape

import pytest

from pipeline.errors import TiercrawlError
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
    serve_pages,
    serve_sitemap,
    serve_trades,
)


def test_a_value_inside_a_sentence_is_pinned_on_a_page_that_has_to_be_found(site, inits):
    pairs = serve_details(site, lambda b: f"<div>Listed as R{b.id}x, since {1950 + b.id}</div>")
    serve_trades(site, pairs, 4)
    inits("/", f"name={BUSINESSES[45].name}", "register=R45x")
    rows = inits.crawl()
    assert found(rows, ("name", "register")) == sorted((b.name, f"R{b.id}x") for b in BUSINESSES)


def test_a_name_that_only_the_listing_shows_alone_is_read_there(site, inits):
    pairs = serve_details(site)
    for b in BUSINESSES:
        title = f"<h1>{escape(b.name)}"
        site[f"/company/{b.id}"] = site[f"/company/{b.id}"].replace(title, f"<h1>Profile {b.id}")
    serve_trades(site, pairs, 16)
    inits("/", f"name={BUSINESSES[20].name}")
    assert found(inits.crawl()) == expected()


def test_an_example_chooses_between_two_directories(site, inits):
    pairs = serve_details(site)
    events = [(f"/event/{n}", f"Fair number {n}") for n in range(5)]
    for href, title in events:
        site[href] = page(title, f"<p>What there is to see at {title}.</p>")
    site["/"] = page("Town", f"{listed(pairs, 'firms')}{listed(events, 'events')}")
    inits("/", "name=Fair number 3")
    assert [row["name"] for row in inits.crawl()] == [title for _, title in events]


def test_a_phone_is_found_in_any_spelling_and_takes_the_given_name(site, inits):
    serve_trades(site, serve_details(site), 16)
    phone = BUSINESSES[0].phone
    config = inits("/", f"office_phone=({phone[2:5]}) {phone[5:8]}-{phone[8:]}")
    assert "{name: office_phone, label: Phone}" in config
    assert "{name: phone," not in config


def test_an_example_that_no_page_shows_is_reported_within_the_budget(site, inits):
    serve_trades(site, serve_details(site), 4)
    assert "UNSURE: no sample page shows 'Nowhere'" in inits("/", "motto=Nowhere")
    assert len(inits.requests) <= 40


@pytest.mark.parametrize("given", [["Acme"], ["name="], ["record_id=1"], ["a=1", "a=2"]])
def test_a_bad_example_is_refused_before_any_request(site, inits, given):
    with pytest.raises(TiercrawlError):
        inits("/", *given)
    assert not site.requests


def test_an_example_on_a_later_page_does_not_move_the_start(site, inits):
    serve_pages(site, [listed(part) for part in chunks(serve_details(site), 8)])
    assert f"base_url: '{site.url}/p/1'" in inits("/p/1", f"name={BUSINESSES[30].name}")
    assert found(inits.crawl()) == expected()


def test_an_example_from_one_region_brings_all_regions(site, inits):
    furnish(site)
    paths = {f"/area{'abcdef'[b.id % 6]}/{slug(b.name)}": b for b in BUSINESSES}
    site.update((path, page(b.name, details(b))) for path, b in paths.items())
    site["/"] = page("Welcome", "<form>Search</form>")
    serve_sitemap(site, paths)
    inits("/", f"name={BUSINESSES[7].name}")
    assert found(inits.crawl()) == expected()


def slug(name):
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))


def test_a_whole_name_outweighs_the_longer_names_that_contain_it(site, inits):
    makers = [(f"/maker/{n}", f"Estate {b.name}") for n, b in enumerate(BUSINESSES[:10])]
    wines = [(f"/wine/{n}", f"{makers[n % 10][1]} vintage {1980 + n}") for n in range(40)]
    for href, title in makers + wines:
        site[href] = page(title, f"<p>What there is to know of {escape(title)}.</p>")
    site["/"] = page("Cellar", f"{listed(wines, 'wines')}{listed(makers, 'makers')}")
    inits("/", f"name={makers[3][1]}")
    assert [row["name"] for row in inits.crawl()] == [title for _, title in makers]


def test_a_name_within_a_longer_one_cuts_no_word_off_others(site, inits):
    names = [f"{b.name} Works" + " Limited Edition" * (b.id % 4 == 0) for b in BUSINESSES]
    pairs = serve_details(site)
    for b, (path, _), name in zip(BUSINESSES, pairs, names, strict=True):
        site[path] = page(name, details(b))
    site["/"] = page("Members", listed([(f"/company/{n}", name) for n, name in enumerate(names)]))
    inits("/", f"name={BUSINESSES[8].name} Works")
    assert [row["name"] for row in inits.crawl()] == names
