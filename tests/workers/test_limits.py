"""Input past a limit costs its own page only."""

from tests.support.crawling import DETAILS, LIST
from tests.support.site import links


def test_a_long_url_deep_nesting_and_too_many_links(embedded, site):
    long = "/" + "x" * 9000
    site["/"] = links("/fine", "/crowded", "/deep", long)
    site.update({"/fine": links("/a"), "/a": "<h1>A</h1>", "/deep": "<div>" * 500_000})
    site["/crowded"] = "<a class=go href=/b></a>" * 200_001
    got = embedded(LIST, LIST | {"name": "towns"}, DETAILS)
    assert got.names == ["A"]
    assert "200,000 links" in got.problems["/crowded"]
    assert "nests more than" in got.problems["/deep"]
    assert "8,192 characters" in got.problems[long]
