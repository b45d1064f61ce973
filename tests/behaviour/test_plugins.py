"""Built-in extractors, and each kind of plugin."""

import json
import re

import pytest

from pipeline.errors import ConfigError
from tests.support.crawling import DETAILS, LIST, NAME
from tests.support.servers import ROOT
from tests.support.site import Reply, links

PLUGINS = ["tests.support.sample_plugin"]
PAGE = """<html lang="de"><title>The title</title><meta name="description" content="About"><meta name="viewport" content="x">
<meta name="Keywords" content="a, b"><meta property="article:published_time" content="2026-04-03T23:00:00Z">
<link href="/wp-content/a.css"><nav>Menu</nav><main><h1>Head</h1><p data-id="7">Ask Dr. Ann Lee about golf. Golf is no golfer.</p></main><a href="../x">x</a>"""
BUILT_IN = {
    "attribute": ({"tag": "p", "name": "data-id"}, "7"), "header": ({"name": "X-Id"}, "9"), "constant": ({"value": "c"}, "c"),
    "title": ({}, "The title"), "description": ({}, "About"), "meta_keywords": ({}, ["a", "b"]), "language": ({}, "de"),
    "cms": ({}, "WordPress"), "mobile_optimized": ({}, "true"), "published": ({}, "2026-04-03"), "expires": ({}, None),
    "status_code": ({}, 200), "server": ({}, "test"), "subdomain": ({}, None), "path_segment": ({"index": -1}, "b c"),
    "directory_depth": ({}, 2), "steps": ({}, 1), "contact_names": ({}, ["Dr. Ann Lee"]), "html": ({}, PAGE),
    "term_occurs": ({"terms": ["tennis"]}, "false"), "term_count": ({"terms": "golf"}, 2),
    "text": ({}, "Head Ask Dr. Ann Lee about golf. Golf is no golfer."),
}  # fmt: skip


def test_built_in_extractors(embedded, site):
    headers = {
        "X-Id": 9,
        "Server": "test",
        "Last-Modified": "Fri, 03 Apr 2026 10:00:00 GMT",
        "Expires": 0,
    }
    site.update({"/": links("/a/b c"), "/a/b%20c": Reply(PAGE, headers=headers)})
    fields = [
        {"name": name, "extractor": name, "options": own} for name, (own, _) in BUILT_IN.items()
    ]
    fields += [{"name": name, "extractor": name} for name in ("url", "links", "access_time")]
    fields += [{"name": "changed", "extractor": "last_modified", "options": {"parts": True}}]
    fields += [
        {"name": mode, "extractor": "text", "options": {"mode": mode, "tags": "nav"}}
        for mode in ("by_length", "within")
    ]
    embedded(LIST, {"name": "pages", "fields": fields})
    (record,) = embedded.result.records()
    assert {name: record[name] for name in BUILT_IN} == {
        name: expected for name, (_, expected) in BUILT_IN.items()
    }
    assert [record[f"changed_{part}"] for part in ("year", "month", "day")] == [2026, 4, 3]
    assert (record["url"], record["links"]) == (f"{site.url}/a/b%20c", [f"{site.url}/x"])
    assert (record["within"], record["by_length"][:3], record["access_time"][:10]) == (
        "Menu",
        "Ask",
        record["scraped_at"][:10],
    )


def test_the_extractor_in_the_docs(crawl, site, tmp_path, shared_cluster):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(), re.DOTALL)[
        1
    ]
    assert len(code.splitlines()) <= 10
    for folder in (tmp_path, shared_cluster.folder):
        (folder / "copyright.py").write_text(code)
    site["/"] = "<h1>Acme</h1><footer>© 2026 Acme Ltd. All rights reserved.</footer>"
    crawl.config(
        {"name": "pages", "fields": [NAME, {"name": "copyright", "extractor": "copyright"}]},
        plugins="copyright",
    )
    got = crawl.command("start")
    assert (got.column("copyright_year"), got.column("copyright_holder")) == (
        ["2026"],
        ["Acme Ltd"],
    )


def test_options_by_start_and_an_exception_that_is_only_a_warning(crawl, site):
    site.update(
        {
            "/1": "<h1>a b c</h1>",
            "/2": "<h1>a b c</h1>",
            "/3": "<h1>keep</h1>",
            "/4": "<h1>misfit</h1>",
        }
    )
    fields = [
        NAME | {"type": "reversed_text"},
        {"name": "word", "extractor": "Words", "per_start": {"skip": [0, 1, 5, 0]}},
    ]
    own = {"start_urls": [f"{site.url}/{n}" for n in range(1, 5)]}
    got = crawl({"name": "pages", "fields": fields}, site=own, plugins=PLUGINS)
    assert (got.status, got.names, got.column("word_first")) == (
        0,
        ["c b a", "c b a", "keep", "tifsim"],
        ["a", "b", "", ""],
    )
    assert "word_first: its extractor failed (2 values, such as 'IndexError" in " ".join(
        got.report["warnings"]
    )
    for change, message in (
        ({"per_start": {"skip": [0]}}, "1 entries for 4 start URLs"),
        ({"options": {"skp": 1}}, "its options are"),
        ({"per_start": {"skip": ["x"] * 4}}, "valid integer"),
    ):
        with pytest.raises(ConfigError, match=message):
            crawl({"name": "pages", "fields": [fields[1] | change]}, site=own, plugins=PLUGINS)


def test_retrievers_filters_and_repairs(crawl, site):
    site["/"] = (
        '<h1>Hi</h1><!--<h2>Longer</h2>--><p data-to="/a">One</p><p data-to="/ad">Two</p>'
        + links("/b")
    )
    site["/a"] = "A"
    scan = {
        "link_retriever": "from_data", "ignore": {"links": {"plugin": "no_ads"}}, "repair": {"plugin": "uncomment"},
        "title_retriever": "all_headings", "title_filters": "long", "list_retriever": "paragraphs", "list_filters": "filled",
    }  # fmt: skip
    got = crawl.run(
        {"site": {"base_url": site.url, "request_delay": 0}, "scan": scan, "plugins": PLUGINS}
    )
    home, _ = json.loads((got.folder / "report.json").read_text())
    assert (home["title"], home["lists"]) == ("Longer", [{"items": ["One", "Two"]}])
    assert set(site.hits) == {"/robots.txt", "/", "/a"}


@pytest.mark.usefixtures("chromium")
def test_an_interaction(embedded, site):
    site["/"] = "<h1>Acme</h1>"
    assert embedded(DETAILS | {"interactions": [{"plugin": "reveal"}]}, plugins=PLUGINS).names == [
        "Acme revealed"
    ]


def test_an_installed_package_needs_no_plugins_key(embedded, site, tmp_path):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[tiercrawl.plugins]\nmine = {PLUGINS[0]}\n")
    site["/"] = "<h1>abc</h1>"
    embedded.config({"name": "pages", "fields": [NAME | {"type": "reversed_text"}]})
    assert embedded.command("start").names == ["cba"]


def test_a_worker_that_lacks_a_plugin_says_so_before_the_crawl(
    embedded, site, tmp_path, shared_cluster
):
    (tmp_path / "only_here.py").write_text("")
    embedded.config(plugins="only_here")
    got = embedded.command("start", **shared_cluster.settings)
    assert got.status == 1 and "the plugin 'only_here' is not on the Python path" in got.output
    assert not site.requests


def test_a_page_that_kills_its_worker_costs_only_itself(crawl, site):
    site.update(
        {
            "*": lambda request: request.path,
            "/": links(*(f"/{n}" for n in range(10)), "/poison", "/10"),
        }
    )
    got = crawl(
        LIST, {"name": "pages", "fields": [{"name": "name", "extractor": "fatal"}]}, plugins=PLUGINS
    )
    assert got.names == [f"/{n}" for n in range(11)]
    assert "killed or hung its worker" in got.problems["/poison"]
