"""Whole-site scans."""

import json

import pytest

import orchestrator
from tests.support.site import Reply, links, redirect


def scan(crawl, site, *flags):
    crawl.folder = crawl.folder.with_name(f"scan-{site.host.replace(':', '-')}")
    got = crawl.command(
        "scan", f"{site.url}/", "--delay-max", 0, "--output-dir", crawl.folder, *flags, config=False
    )
    return got, {
        page["url"].removeprefix(site.url): page
        for page in json.loads((got.folder / "report.json").read_text())
    }


def run(crawl, site, **scan):
    got = crawl.run(
        {
            "site": {"base_url": f"{site.url}/", "request_delay": 0} | scan.pop("own", {}),
            "scan": scan,
        }
    )
    return got, sorted(url.removeprefix(site.url) for url in got.column("source_url"))


@pytest.fixture
def small(site):
    site.update({
        "/": "<title>Home</title><h2>Welcome</h2><p>Outside</p><main><p>GOLF and more</p></main><img src=logo.png>"
        + links("/b", "/a#top", "/old", "/dead", "/movie.mp4", "/notes", "https://x.com/acme", "https://x.com/intent/tweet"),
        "/a": "<h2>No</h2><h1>A</h1>disc golf, golfers<script>tennis</script>" + links("/b", "/deep", "/"),
        "/b": "<p>Table\n<b>tennis</b> in C++</p>" + links("/a"),
        "/old": redirect("/b"),
        "/deep": links("/deeper"),
        "/deeper": "Golf",
        "/notes": Reply("text", headers={"Content-Type": "text/plain"}),
    })  # fmt: skip


@pytest.mark.usefixtures("small")
def test_the_report_and_the_keywords(crawl, site):
    got, pages = scan(
        crawl, site, "-k", r"golf=/(?<!disc )\bgolf\b/", "--keyword", "table tennis", "c++", "darts"
    )
    assert got.status == 0 and list(pages) == ["/", "/a", "/b", "/deep", "/deeper"]
    home = pages["/"]
    assert [home[key] for key in ("title", "heading", "first_paragraph", "depth")] == [
        "Home",
        "Welcome",
        "GOLF and more",
        0,
    ]
    assert (home["image_urls"], home["social_links"]) == (
        [f"{site.url}/logo.png"],
        ["https://x.com/acme"],
    )
    assert home["outgoing_links"][:2] == [f"{site.url}/b", f"{site.url}/a#top"]
    assert (pages["/a"]["heading"], pages["/deep"]["title"], pages["/deeper"]["depth"]) == (
        "A",
        "",
        3,
    )
    text = (got.folder / "report.json").read_text()
    assert text == json.dumps(json.loads(text), indent=2) + "\n"
    b = [f"{site.url}/b"]
    assert json.loads((got.folder / "keywords.json").read_text()) == {
        "golf": [f"{site.url}/", f"{site.url}/deeper"],
        "table tennis": b,
        "c++": b,
        "darts": [],
    }
    assert json.loads((got.folder / "social_links.json").read_text()) == {
        site.host: ["https://x.com/acme"]
    }
    assert not site.hits["/movie.mp4"] and "/dead" in got.problems


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("--max-depth", 0), ["/"]),
        (("--max-depth", 1), ["/", "/a", "/b"]),
        (("scan.max_depth=0",), ["/"]),
        (("-k", "golf", "site.headers.X-Team=a", "site.max_pages_per_start=2"), ["/", "/b"]),
        (("--max-pages", 2), ["/", "/b"]),
        (("--max-pages", 4), ["/", "/a", "/b", "/deep"]),
    ],
)
def test_caps_are_exact(embedded, site, flags, expected):
    got, pages = scan(embedded, site, *flags)
    assert (got.status, list(pages), got.report["trial"]) == (0, expected, True)
    assert ("x-team" in site.requests[-1].headers) == ("-k" in flags)


def test_it_gets_out_of_endless_spaces_but_not_of_a_long_series(embedded, site):
    def month(request):
        n = int(request.query["month"])
        return f"<h1>{['May', 'June'][n % 2]} {n}</h1>No events" + links(
            f"?month={n + 1}", f"?month={n - 1}"
        )

    def chapter(request):
        n = int(request.query["n"])
        return f"Chapter {'x' * n} " + links(f"?n={n + 1}") * (n < 60)

    site.update(
        {
            "/": links("/calendar?month=500", "/a/", "/book?n=1"),
            "/calendar": month,
            "/book": chapter,
            "*": links("b/", "c/"),
        }
    )
    got, paths = run(embedded, site)
    assert sum(path.startswith("/book") for path in paths) == 60
    assert got.status == 0 and len(paths) < 250
    assert any("endless" in reason for reason in got.problems.values())


def test_modes_scope_and_ignore_rules(crawl, site):
    site["*"] = lambda request: request.path.replace("/", " ")
    site["/"] = (
        '<a href="/1">Golf club</a><a href="/golf-news/a/b">News</a><a href="/2?ref=x">Sport</a><a href="/3">Shop</a>'
        + links(*(f"/more/{n}" for n in range(60)))
    )
    assert run(crawl, site, keywords="golf", mode="keyword_links", search_words="sport")[1] == [
        "/",
        "/1",
        "/2?ref=x",
        "/golf-news/a/b",
    ]
    got, paths = run(crawl, site, keywords=["golf", "b"], mode="until_found")
    assert got.status == 0 and len(paths) == 17
    own = {"blocklist": "/more/", "strip_params": ["ref"], "max_path_depth": 2}
    assert run(crawl, site, own=own, ignore={"links": {"text": "Shop"}})[1] == ["/", "/1", "/2"]


def test_each_start_has_its_own_cap(embedded, site, other_site):
    site["*"] = other_site["*"] = "Page" + links("/1", "/2", "/3")
    own = {"start_urls": [f"{site.url}/", f"{other_site.url}/"], "max_pages_per_start": 2}
    assert run(embedded, site, own=own)[1] == [
        "/",
        "/1",
        f"{other_site.url}/",
        f"{other_site.url}/1",
    ]


@pytest.mark.usefixtures("chromium")
def test_in_the_browser(embedded, site):
    site.update({"/": "<script>document.write('<a href=/a>A</a>')</script>", "/a": "<h1>A</h1>"})
    assert list(scan(embedded, site, "--browser")[1]) == ["/", "/a"]


def test_from_python(site, tmp_path):
    cards = "".join(
        f"<div class=c><h3><a href=/{n}>Club {n}</a></h3><p>Golf since 190{n}</p></div>"
        for n in range(4)
    )
    site.update({"/": f"<nav>{links('/x', '/y', '/z')}</nav><main>{cards}</main>", "/0": "Tennis"})
    own = {"request_delay": 0}
    page = orchestrator.parse_page(f"{site.url}/", ["golf"], site=own)
    assert page["keywords"] == ["golf"] and not site.hits["/0"]
    assert [[item["url"] for item in found["items"]] for found in page["lists"]] == [
        [f"{site.url}/{n}" for n in range(4)]
    ]
    result = orchestrator.scan(f"{site.url}/", ["tennis"], site=own, output_dir=tmp_path / "scan")
    assert result.keywords() == {"tennis": [f"{site.url}/0"]}
    with pytest.raises(orchestrator.TiercrawlError, match="404"):
        orchestrator.parse_page(f"{site.url}/gone", site=own)
