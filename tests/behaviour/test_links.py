"""Which pages a crawl reaches, and what their records inherit."""

import asyncio
import json

from tests.support.answers import directory_config, faults
from tests.support.crawling import DETAILS, ITEMS, LIST, NAME, items
from tests.support.site import links, redirect


def echo(request):
    return f"<h1>{request.target}</h1>"


def test_the_made_up_directory_comes_out_right_with_no_page_requested_twice(crawl, site):
    known = site.serve_directory(300)
    got = crawl.run(directory_config(site.url))
    assert faults(known, got.folder / "data.csv") == []
    assert set(site.hits.values()) == {1}
    assert got.status == 0
    assert got.report["record_counts"] == {"total": 313, "unique": 300, "duplicates_removed": 13}
    assert len(got.csv("duplicates")) == 13
    grouped = json.loads((got.folder / "data.json").read_text())["regions"]
    placed = sorted(
        (r, c, one["name"]) for r in grouped for c in grouped[r] for one in grouped[r][c]
    )
    assert placed == sorted((b.region, c, b.name) for b in known.businesses for c in b.categories)
    assert [record["name"] for record in crawl.result.records()] == got.names


def test_links_that_lead_to_their_level_on_a_flaky_server(crawl, site):
    known = site.serve_directory(200, flaky=True)
    config = directory_config(site.url) | {"retry": {"server_error": {"wait": 0.01}}}
    config["levels"] = [
        {"name": "regions", "depth": 0, "link_selector": "a.region-link", "fields": [
            {"name": "region_name", "selector": "h2.title"},
            {"name": "region_url", "selector": "a.region-link", "attribute": "href"},
        ]},
        {"name": "categories", "link_selector": "a.category-link",
         "pagination": {"type": "next_button", "selector": "a.next-page"},
         "fields": [{"name": "category_name", "selector": "h3.category"}]},
        config["levels"][3] | {"link_selector": "a.listing-link"},
    ]  # fmt: skip
    got = crawl.run(config)
    assert faults(known, got.folder / "data.csv") == []
    assert set(got.column("region_url")) == {f"{site.url}/static/r{n}/" for n in (0, 1)}


def test_links_resolve_as_in_a_browser(crawl, site):
    site["*"] = echo
    site["/robots.txt"] = ""
    site["/"] = redirect("/moved/")
    site["/moved/"] = links(
        "rel", " /b/1 ", "http://[site]/x", "javascript:void(0)", "mailto:a@b.example", "../up"
    )
    assert crawl().names == ["/moved/rel", "/b/1", "/up"]
    site["/moved/"] = '<base href="/dir/">' + links("rel", "/a", "/a/")
    assert crawl().names == ["/dir/rel", "/a", "/a/"]


def test_what_is_one_page_and_what_is_several(crawl, site):
    site["*"] = echo
    several = ["/b/aB", "/b/Ab", "/c#/b/1", "/c#/b/2", "/b?p=2", "/b?sid=1", "/b?sid=2"]
    site["/"] = links(*several, "/b;jsessionid=A1.n2?id=7&utm_source=x", "/b?id=7", "/b?id=7#map")
    got = crawl()
    assert got.column("source_url") == [site.url + path for path in [*several, "/b?id=7"]]
    assert got.names[-1] == "/b;jsessionid=A1.n2?id=7&utm_source=x"  # fetched as linked


def test_routes_of_the_listings_own_url_are_pages(embedded, site):
    site["/"] = "<h1>App</h1>" + links("/#/b/1", "/#/b/2", "/#top")
    assert embedded().column("source_url") == [f"{site.url}/#/b/{n}" for n in (1, 2)]


def test_a_page_under_several_parents_is_fetched_once_and_keeps_them_all(crawl, site):
    site["/"] = (
        '<a class=go href="/n"><b>North</b><p>2 categories</p></a><a class=go href="/s">South</a>'
    )
    site["/n"] = '<a class=go href="/n/tech">Tech</a><a class=go href="/n/law">Law</a>'
    site["/s"] = '<a class=go href="/s/food">Food</a>'
    site.update(
        dict.fromkeys(["/n/tech", "/n/law", "/s/food"], links("/acme")) | {"/acme": "<h1>Acme</h1>"}
    )
    got = crawl(*(LIST | {"name": name} for name in "abc"), DETAILS)
    assert (got.column("region"), got.column("category")) == (["North; South"], ["Tech; Law; Food"])
    grouped = json.loads((got.folder / "data.json").read_text())["regions"]
    assert {region: list(own) for region, own in grouped.items()} == {
        "North": ["Tech", "Law"],
        "South": ["Food"],
    }
    assert site.hits["/acme"] == 1


def test_breadcrumbs_yield_no_record(crawl, site):
    site["/"] = "<h1>Home</h1>" + links("/a", "/b")
    site["/a"] = "<h1>Region A</h1>" + links("/", "/list")
    site["/b"] = "<h1>Region B</h1>" + links("/", "/list")
    site["/list"] = "<h1>List</h1>" + links("/", "/a", "/b", "#top", "/acme")
    site["/acme"] = "<h1>Acme</h1>"
    got = crawl(*(LIST | {"name": name} for name in "abc"), DETAILS)
    assert (got.status, got.names, site.hits["/"]) == (0, ["Acme"], 1)


def test_items_pass_their_fields_down_and_one_without_a_link_is_a_record(crawl, site):
    site["/"] = (
        "<h2>Leeds</h2><li><b>Acme</b><i>0113 496 0001</i><a href=/acme>more</a></li>"
        "<li><b>Bolt</b><i>0113 496 0002</i></li><li><b>Cog</b><a href=https://cog.example.org>site</a></li><li></li>"
    )
    site["/acme"] = "<h1>Acme Ltd</h1><i></i>"
    phone = {"name": "phone", "selector": "i", "default": "none"}
    own = [
        {"name": "name", "selector": "b"},
        phone,
        {"name": "town", "selector": "h2", "scope": "page"},
    ]
    got = crawl(
        {"name": "list", "item_selector": "li", "link_selector": "a", "fields": own},
        {"name": "details", "fields": [NAME, phone]},
        site={"country": "GB"},
    )
    assert [(r["name"], r["phone"], r["town"]) for r in got.csv("data")] == [
        ("Acme Ltd", "+441134960001", "Leeds"),
        ("Bolt", "+441134960002", "Leeds"),
        ("Cog", "none", "Leeds"),
    ]
    assert got.problems == {"/": "no field matched in 1 item"}
    assert got.report["off_site_links"] == {"cog.example.org": 1}
    assert "records" in json.loads((got.folder / "data.json").read_text())


def test_a_level_that_gives_no_links_makes_the_run_incomplete(embedded, site):
    site.update(
        {
            "/": links("/a", "/b", "/c"),
            "/a": links("/x"),
            "/b": "<p>?",
            "/c": "<p>?",
            "/x": "<h1>X</h1>",
        }
    )
    got = embedded(LIST, LIST | {"name": "towns"}, DETAILS)
    assert (got.status, got.names) == (3, ["X"])
    assert "2 of 3 towns pages gave no link" in got.because


def test_a_cap_takes_the_first_pages_whatever_order_they_arrive_in(crawl, site):
    site["*"] = lambda request: (
        echo(request) + links(*(f"{request.path.rstrip('/')}/{n}" for n in range(4)))
    )
    got = crawl(LIST, LIST | {"name": "towns"}, DETAILS, site={"max_pages": 3})
    assert got.names == ["/0/0", "/0/1", "/0/2"]
    assert got.status == 3
    assert "9 details pages left unread" in got.because
    crawl.config(LIST, LIST | {"name": "towns"}, DETAILS)
    trial = crawl.command("start", "--max-pages", 2)
    assert (trial.status, trial.report["complete"], trial.names) == (0, False, ["/0/0", "/0/1"])


def test_recurse_walks_an_uneven_tree_by_shortest_distance(crawl, site):
    def node(title, *children, leaves=()):
        return f"<h2>{title}</h2>" + links(*children, cls="sub") + links(*leaves)

    site["*"] = echo
    site["/"] = node("All", "/a", "/b")
    site["/a"] = node("A", "/", "/a/1", "/b", leaves=["/x"])
    site["/a/1"] = node("A1", "/a", "/a/1/i", leaves=["/y"])
    site["/a/1/i"] = node("A1i", leaves=["/z"])
    site["/b"] = node("B", leaves=["/x", "/w"])
    tree = LIST | {"name": "categories", "context_selector": "h2", "recurse": {"selector": "a.sub"}}
    got = crawl(tree, DETAILS)
    assert dict(zip(got.names, got.column("category"), strict=True)) == {
        "/x": "A; B",
        "/y": "A1",
        "/z": "A1i",
        "/w": "B",
    }
    assert got.status == 0
    got = crawl(tree | {"recurse": {"selector": "a.sub", "max_depth": 1}}, DETAILS)
    assert (sorted(got.names), got.status) == (["/w", "/x"], 3)


def test_filters_and_templates_see_inherited_values(crawl, site):
    site["/"] = (
        "<p><b>Leeds</b><a class=go href=/l>l</a><p><b>York</b><a class=go href=/y>y</a><p><b>Hull</b><a class=go href=/h>h</a>"
    )
    site.update({"/l": items("Acme", "Bolt", "Closed"), "/y": items("Cog")})
    towns = LIST | {"fields": [{"name": "town", "selector": "b"}], "filter": {"town": "Leeds|York"}}
    label = {"name": "label", "template": "${name|upper} of ${town}"}
    got = crawl(
        towns,
        ITEMS
        | {"fields": [*ITEMS["fields"], label], "filter": {"town": "^L", "name": "^(?!Closed)"}},
    )
    assert got.column("label") == ["ACME of Leeds", "BOLT of Leeds"]
    assert not site.hits["/h"] and got.status == 0


def test_a_slow_regex_on_an_inherited_value_does_not_stop_the_finish(embedded, site):
    site["/"] = f"<p><a class=go href=/slow>{'a' * 60}!</a><p><a class=go href=/fine>aa</a>"
    site["*"] = echo
    got = embedded(
        LIST | {"fields": [{"name": "label", "selector": "a"}]},
        DETAILS | {"filter": {"label": r"^(a|aa|a?)+(?<!b)\1$"}},
    )
    assert got.names == ["/slow", "/fine"]
    assert "ran for over 2 s, so the row was kept" in got.report["warnings"][0]


def test_the_last_slow_listing_still_adds_its_links(crawl, site):
    async def slow(request):
        await asyncio.sleep(1.5)
        return links("/late")

    site.update(
        {"*": echo, "/": links("/quick", "/slow"), "/quick": links("/early"), "/slow": slow}
    )
    assert crawl(LIST, LIST | {"name": "towns"}, DETAILS).names == ["/early", "/late"]


def test_templates_and_dedup_keys_see_a_region_that_is_a_label(embedded, site):
    site.update(
        {
            "/": links("/n", "/s"),
            "/n": "<h2>North</h2>" + items("Acme", "ACME"),
            "/s": "<h2>South</h2>" + items("Acme"),
        }
    )
    fields = [*ITEMS["fields"], {"name": "label", "template": "${name} (${region})"}]
    got = embedded(
        LIST,
        ITEMS | {"context_selector": "h2", "fields": fields},
        dedup={"keys": ["name", "region"]},
    )
    assert got.column("label") == ["Acme (North)", "Acme (South)"]


def test_links_to_places_on_one_page_name_one_category(embedded, site):
    parts = "".join(f'<a class="go" href="/a#{n}">Entry {n}</a>' for n in range(50))
    site["/"] = f'<a class="go" href="/a">A</a>{parts}<a class="go" href="/a">Alpha</a>'
    site["/a"] = items("Ada")
    assert embedded(LIST | {"name": "categories"}, ITEMS).column("category") == ["A; Alpha"]


def test_link_text_names_the_groups_and_says_which_is_the_region(embedded, site):
    site["/"] = "<a class=go href=/t><i>2</i><b>Tailors</b></a><a class=go href=/r>Roofers</a>"
    site["/t"] = "<a class=go href=/t/1><p>Leeds (12)</p><p>Open today</p></a>"
    site["/r"] = "<a class=go href=/r/1>Roofers (1)</a>"
    site.update({"/t/1": items("Acme"), "/r/1": items("Bolt")})
    trades = LIST | {"name": "trades", "link_text": "b"}
    towns = LIST | {"link_text": {"regex": r"(.+) \(", "column": "region"}}
    assert [(r["region"], r["category"]) for r in embedded(trades, towns, ITEMS).csv("data")] == [
        ("Leeds", "Tailors"),
        ("Roofers", "Roofers"),
    ]
