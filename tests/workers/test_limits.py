"""Input past a limit costs its own page only."""

import gzip
import random

import httpx
import pytest

from pipeline.errors import PageError
from pipeline.limits import BODY_BYTES, LINKS_PER_PAGE, TAGS, URL_CHARS
from tests.support.crawling import DETAILS, LIST
from tests.support.reading import extract, value
from tests.support.site import Reply, links
from workers.fetch.compression import decompress


def test_a_long_url_deep_nesting_and_too_many_links(embedded, site):
    long = "/" + "x" * 9000
    site["/"] = links("/fine", "/crowded", "/deep", long)
    site.update({"/fine": links("/a"), "/a": "<h1>A</h1>", "/deep": "<div>" * 500_000})
    site["/crowded"] = "<a class=go href=/b></a>" * 200_001
    got = embedded(LIST, LIST | {"name": "towns"}, DETAILS)
    assert got.names == ["A"]
    assert "200,000 links" in got.problems["/crowded"]
    assert "nests more than" in got.problems["/deep"]
    assert "8,192 characters" in got.problems[long[: URL_CHARS + 1 - len(site.url)]]


@pytest.mark.parametrize(
    ("before", "opening"),
    [("", "<main>"), ("", "<div/>"), ("", "<div></span>"), ("<div></div>" * 20_000, "<div>")],
    ids=["any tag", "self-closed", "wrongly closed", "late"],
)
def test_nesting_however_it_is_written(before, opening):
    with pytest.raises(PageError, match="nests more than"):
        value(before + opening * 50_000, selector="p")


def test_tags_that_are_left_open_but_do_not_nest():
    rows = "<tr><td><div><font size=2>a<td><span><b>b" * 10_000
    assert value(f"<table>{rows}</table><h1>Found", selector="h1") == "Found"


def test_too_many_tags_links_in_one_item_or_branches():
    with pytest.raises(PageError, match="4,000,000 tags"):
        value("<p>" * (TAGS + 1), selector="p")
    crowd = "<a class=go href=/b></a>" * (LINKS_PER_PAGE + 1)
    for levels in (
        [LIST | {"item_selector": "body"}, DETAILS],
        [DETAILS | {"recurse": {"selector": "a"}}],
    ):
        with pytest.raises(PageError, match="200,000 links"):
            extract(crowd, *levels)


def test_sitemaps(embedded, site):
    site.update(
        {
            "/fine.xml": f"<urlset><url><loc><!-- new -->{site.url}/a</loc></url></urlset>",
            "/fine.txt": f"{site.url}/b c\r\n{site.url}/d {site.url}/e",
            "/long": f"{site.url}/a\n" * (LINKS_PER_PAGE + 1),
            "/tags": f"<urlset>{'<a/>' * TAGS}</urlset>",
            "/bomb": Reply(gzip.compress(bytes(BODY_BYTES // 8)) * 9),
            "/members": Reply(gzip.compress(b"") * 1_000_000),
        }
    )
    starts = [{"sitemap": site.url + path} for path in site]
    site["*"] = lambda request: f"<h1>{request.target}</h1>"
    got = embedded(DETAILS, site={"base_url": None, "start_urls": starts})
    assert (got.status, got.names) == (3, ["/a", "/b%20c", "/d", "/e"])
    assert got.problems == {
        "/long": "the sitemap has more than 200,000 entries",
        "/tags": "the sitemap has more than 4,000,000 tags",
        "/bomb": "the page is larger than 64 MiB",
        "/members": "the compressed reply has more than 10,000 parts",
    }


def test_gzip_members_may_end_anywhere():
    noise = random.Random(1).randbytes(2**17)
    for size in range(2**17 - 80, 2**17):  # so that the end moves across a piece's edge
        first = gzip.compress(noise[:size], 1)
        assert decompress(first, "gzip") == (noise[:size], True)
        assert decompress(first + gzip.compress(b"!"), "gzip") == (noise[:size] + b"!", False)
        with pytest.raises(httpx.DecodingError, match="cut short"):
            decompress(first[:-1], "gzip")


@pytest.mark.parametrize(
    ("start", "entry", "item", "source"),
    [
        ("<table><tr><th>Name<th>Town", "<tr><td>{}<td>Leeds", "tr", {"label": "Name"}),
        ("<dl>", "<dt>Leeds<dd><dd class=n><i><b>{}</b></i>", "dt", {"selector": "+ dd + .n b"}),
    ],
    ids=["table", "list"],
)
def test_a_long_page_of_items_is_read_before_it_counts_as_hung(
    embedded, site, start, entry, item, source
):
    site["/"] = start + "".join(map(entry.format, range(40_000)))
    level = {"name": "all", "item_selector": item, "fields": [{"name": "name"} | source]}
    assert embedded(level).names == list(map(str, range(40_000)))
