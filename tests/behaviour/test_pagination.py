"""Chains of pages: how they go on, how they end, and when that is too early."""

import json

import pytest

from tests.support.crawling import DETAILS, ITEMS, LIST, items
from tests.support.site import Reply, as_json, links

NEXT = {"pagination": {"type": "next_page", "selector": "a.next"}}


def number(request):
    return int(request.query.get("page", 1))


def rows(page):
    return items(f"{page}a", f"{page}b")


def all_rows(pages):
    return [f"{page}{half}" for page in range(1, pages + 1) for half in "ab"]


def pager(*pages, cls="next"):
    return "".join(f'<a class="{cls}" href="/?page={page}">{page}</a>' for page in pages)


@pytest.mark.parametrize(
    ("page_html", "ended"),
    [
        (lambda n: rows(n) + pager(min(n + 1, 4)), "no next page"),
        (
            lambda n: rows(min(n, 4)) + f'<a class="next" href="?page={n + 1}">Next</a>',
            "a page brought nothing new",
        ),
        (lambda n: rows(n) + pager(*(p for p in (n - 1, n + 1) if 1 <= p <= 4)), None),
        (lambda n: rows(n) + pager(1, 2, 3, 4), None),
        (
            lambda n: (
                (rows(n) if n <= 4 else "") + f'<a class="next" href="?page={n + 1}">Next</a>'
            ),
            "a page brought nothing new",
        ),
    ],
    ids=[
        "links to itself",
        "repeats the last page",
        "previous and next",
        "all numbers",
        "ends empty",
    ],
)
def test_every_row_comes_once(crawl, site, page_html, ended):
    site["/"] = lambda request: page_html(number(request))
    got = crawl(ITEMS | NEXT, dedup=False)
    assert (got.status, got.names, got.problems) == (0, all_rows(4), {})
    assert set(site.hits.values()) == {1}
    assert ended in (None, got.report["chains"][0]["ended"])


def test_a_failed_page_makes_the_run_incomplete_and_retry_mends_it(crawl, site):
    site["/"] = lambda r: rows(number(r)) + pager(number(r) + 1) * (number(r) < 20)
    site["/?page=7"] = Reply("", 500)
    got = crawl(ITEMS | NEXT)
    assert (got.status, got.names) == (3, all_rows(6))
    assert "/?page=7" in got.because
    del site["/?page=7"]
    got = crawl.command("retry")
    assert (got.status, got.names, site.hits["/?page=6"]) == (0, all_rows(20), 1)


@pytest.mark.parametrize("cls", ["next", "number"])
def test_a_pager_that_shows_more_pages_than_were_reached(embedded, site, cls):
    def page(request):
        n = number(request)
        onward = f'<a class="next" href="/?page={n + 1}">Next</a>' * (n < 7)
        return f"{rows(n)}<nav>{pager(2, 3, 4, 5, 6, 7, 48, cls=cls)}{onward}</nav>"

    site["/"] = page
    got = embedded(ITEMS | NEXT)
    assert got.status == 3
    assert f"{site.url}/: its pager goes up to page 48" in got.because


def test_a_choice_of_page_sizes_is_no_pager(embedded, site):
    def page(request):
        n = number(request)
        sizes = "".join(f'<a href="/?page=1&size={size}">{size}</a>' for size in (2, 50, 100))
        return (
            f"{rows(n)}<nav>{sizes}"
            + f'<a class="next" href="/?page={n + 1}&size=2">Next</a>' * (n < 3)
        )

    site["/"] = page
    assert embedded(ITEMS | NEXT).status == 0


@pytest.mark.parametrize(
    "label",
    [{"context_selector": "h2"}, {"fields": [{"name": "category", "selector": "h2"}]}],
    ids=["label", "field"],
)
def test_a_chain_keeps_its_first_heading_and_goes_on_past_entries_seen_elsewhere(
    crawl, site, label
):
    site["*"] = lambda request: f"<h1>{request.path}</h1>"
    site["/"] = links("/law", "/tech")
    site["/law"] = "<h2>Law</h2>" + links("/x", "/y")
    site["/tech"] = "<h2>Tech</h2>" + links("/a", "/b") + links("/tech/2", cls="next")
    site["/tech/2"] = "<h2>Tech - Page 2</h2>" + links("/x", "/y") + links("/tech/3", cls="next")
    site["/tech/3"] = "<h2>Tech - Page 3</h2>" + links("/c")
    got = crawl(LIST | {"name": "categories"}, LIST | NEXT | label, DETAILS)
    found = dict(zip(got.names, got.column("category"), strict=True))
    assert found == {"/x": "Law; Tech", "/y": "Law; Tech", "/a": "Tech", "/b": "Tech", "/c": "Tech"}


@pytest.mark.parametrize(
    "past_end", [Reply("", 404), items(), rows(12), rows(1)], ids=["404", "empty", "last", "first"]
)
def test_page_numbers(crawl, site, past_end):
    site["/list"] = lambda r: (
        rows(number(r)) if number(r) <= 12 and r.query["town"] == "x" else past_end
    )
    paging = {"pagination": {"type": "page_number", "url": "?page=${page}"}}
    got = crawl(ITEMS | paging, site={"base_url": f"{site.url}/list?town=x"}, dedup=False)
    assert (got.status, got.names, got.problems) == (0, all_rows(12), {})
    assert got.report["pages"]["items"]["found"] == 12


def test_page_numbers_are_fetched_ahead_unless_there_is_a_delay(embedded, site):
    site["/"] = lambda r: (
        rows(offset // 10 + 1) if (offset := int(r.query.get("from", 0))) < 200 else Reply("", 404)
    )
    level = ITEMS | {
        "pagination": {"type": "page_number", "param": "from", "start": 10, "step": 10}
    }
    site.latency = 0.03
    assert embedded(level, site={"request_delay": 0.001}).names == all_rows(20)
    assert (site.most_in_flight, len(site.requests)) == (1, 22)
    assert embedded(level).names == all_rows(20)
    assert site.most_in_flight > 2


def test_max_pages_cuts_a_chain_short_and_says_so(crawl, site):
    site["/"] = lambda r: rows(number(r)) + pager(*range(2, 9))
    got = crawl(ITEMS | {"pagination": NEXT["pagination"] | {"max_pages": 3}})
    assert (got.status, got.names) == (3, all_rows(3))
    assert "5 items pages left unread" in got.because


def test_only_an_override_that_sets_a_cap_makes_a_trial(embedded, site):
    site["/"] = lambda r: rows(number(r)) + pager(*range(2, 9))
    embedded.config(ITEMS | {"pagination": NEXT["pagination"] | {"max_pages": 3}})
    assert embedded.command("start", "site.max_pages=null").status == 3
    got = embedded.command("start", "levels.items.pagination={selector: a.next, max_pages: 2}")
    assert (got.status, got.names) == (0, all_rows(2))


def test_a_cursor_in_a_json_body(crawl, site):
    def api(request):
        body = json.loads(request.body)
        at = body["paging"].get("after", 0)
        return as_json({"hits": [{"n": f"{body['q']} {at}"}], "next": at + 1 if at < 2 else None})

    site["/"] = api
    got = crawl({
        "name": "api", "format": "json", "item_selector": "hits",
        "request": {"json": {"q": 'say "hi"', "paging": {"size": 1}}},
        "pagination": {"type": "cursor", "selector": "next", "json": {"paging": {"after": "${cursor}"}}},
        "fields": [{"name": "name", "selector": "n"}],
    })  # fmt: skip
    assert got.names == [f'say "hi" {n}' for n in range(3)]


def test_a_listing_that_stops_short_of_its_own_count(crawl, site):
    site["/"] = lambda r: (
        f"<p>1–2 of {total} results</p>" + rows(number(r)) + pager(number(r) + 1) * (number(r) < 5)
    )
    level = ITEMS | NEXT | {"expected_count": {"selector": "p", "regex": r"([\d,]+) results"}}
    total = "1,247"
    got = crawl(level)
    assert got.status == 3
    assert got.report["incomplete_because"] == [
        f"Entries are missing from {site.url}/: the site counts 1,247 entries, but 10 were found."
    ]
    total = "10"
    assert crawl(level).status == 0


def test_a_next_button_that_needs_a_script_is_not_passed_over_in_silence(embedded, site):
    site["/"] = rows(1) + '<button class="next" onclick="more()">Next</button>'
    got = embedded(ITEMS | {"pagination": {"selector": ".next"}})
    assert got.status == 3 and "renderer: browser" in got.because
