"""The second run: changes, conditional requests, reextract, retry and alarms."""

import json
import zlib

import pytest

from tests.support.crawling import LIST, NAME
from tests.support.site import Reply, links

FIELDS = [NAME, {"name": "address", "selector": "address"}, {"name": "phone", "selector": ".tel"}]
DETAILS = {"name": "details", "fields": FIELDS}
LEVELS = (LIST | {"name": "categories"}, LIST, DETAILS)


class Directory(dict):
    """Businesses by number. Even ones are in one category and odd ones in another."""

    def __init__(self, site, size):
        super().__init__({n: self.business(n) for n in range(size)})
        self.sent, self.phone_class = [], "tel"
        site.update({"/": links("/even", "/odd"), "/robots.txt": "", "*": self.page})

    @staticmethod
    def business(n):
        return {"name": f"Firm {n}", "address": f"{n} Elm St", "phone": f"202-555-01{n % 100:02}"}

    def page(self, request):
        if request.path in ("/even", "/odd"):
            body = links(*(f"/{n}" for n in self if n % 2 == (request.path == "/odd")))
        elif own := self.get(int(request.path[1:])):
            body = f"<h1>{own['name']}</h1><address>{own['address']}</address><p class={self.phone_class}>{own['phone']}</p><a rel=more href='/more'></a>"
        else:
            return Reply("", 404)
        tag = f'"{zlib.crc32(body.encode())}"'
        if request.headers.get("if-none-match") == tag:
            return Reply("", 304, {"Content-Length": None})
        self.sent.append(request.path)
        return Reply(body, headers={"ETag": tag})


@pytest.fixture
def directory(site):
    return Directory(site, 60)


def ids(got):
    return dict(zip(got.names, got.column("record_id"), strict=True))


def changes(got):
    return sorted((c["change"], c["field"], c["old"], c["new"]) for c in got.csv("changes"))


def test_exactly_the_changes_are_listed_and_downloaded(crawl, directory):
    before = ids(got := crawl(*LEVELS))
    assert not (got.folder / "changes.csv").exists()
    for n in range(10):
        del directory[n]
        directory[100 + n] = directory.business(100 + n)
        directory[20 + n] |= {"phone": "202-555-0199"} if n % 2 else {"address": "1 New Rd"}
    directory.sent.clear()
    got = crawl(*LEVELS)
    assert changes(got) == sorted(
        [("added", "name", "", f"Firm {100 + n}") for n in range(10)]
        + [("removed", "name", f"Firm {n}", "") for n in range(10)]
        + [("changed", "phone", f"+120255501{n}", "+12025550199") for n in range(21, 30, 2)]
        + [("changed", "address", f"{n} Elm St", "1 New Rd") for n in range(20, 30, 2)]
    )
    assert set(directory.sent) == {
        "/even",
        "/odd",
        *(f"/{n}" for n in (*range(20, 30), *range(100, 110))),
    }
    assert all(before[name] == own for name, own in ids(got).items() if name in before)
    assert (got.status, changes(crawl(*LEVELS))) == (0, [])


def test_what_could_not_be_reached_is_not_removed_nor_added_later(crawl, site, directory):
    first = crawl(*LEVELS).csv("data")
    site.update({"/odd": Reply("", 500), "/2": Reply("", 503), "/4": Reply("", 404)})
    got = crawl(*LEVELS)
    assert (got.status, len(got.names)) == (3, 28)
    assert changes(got) == [("removed", "name", "Firm 4", "")]
    assert got.csv("previous/data") == first
    del site["/odd"], site["/2"]
    site.hits.clear()
    del directory[4]
    got = crawl.command("retry")
    assert set(site.hits) == {"/odd", "/2", "/4", *(f"/{n}" for n in range(1, 60, 2))}
    assert (len(got.names), changes(got)) == (59, [("removed", "name", "Firm 4", "")])
    site["/odd"] = Reply("", 500)
    assert changes(crawl(*LEVELS)) == []
    del site["/odd"]
    assert changes(crawl(*LEVELS)) == []


def test_retry_follows_the_branches_of_an_early_page(crawl, site):
    tree = {"/": ["/lost", "/1"], "/1": ["/2"], "/2": ["/3"], "/3": [], "/found": []}
    site.update({path: f"<h1>{path}</h1>{links(*below)}" for path, below in tree.items()})
    site["/lost"] = Reply("", 500)
    assert crawl({"name": "tree", "recurse": "a", "fields": [NAME]}).status == 3
    site["/lost"] = "<h1>/lost</h1>" + links("/found")
    got = crawl.command("retry")
    assert (got.status, sorted(got.names)) == (0, sorted([*tree, "/lost"]))


def test_ids_through_a_merge_a_split_and_a_new_url(embedded, directory):
    first = ids(embedded(*LEVELS))
    directory[70] = directory.business(70)
    embedded(*LEVELS)
    directory[70] = directory[9]  # the newer one comes first on the site
    directory[80] = directory.pop(2)
    second = ids(embedded(*LEVELS))
    assert second == first
    directory[70] = directory.business(70)
    third = ids(embedded(*LEVELS))
    assert len(set(third.values())) == 61 and third["Firm 9"] == first["Firm 9"]


def test_reextract_makes_no_request_and_equals_a_fresh_crawl(crawl, site, directory, tmp_path):
    first = crawl(*LEVELS[:2], DETAILS | {"fields": FIELDS[:2]})
    stamps, requests = first.column("scraped_at"), len(site.requests)
    crawl.config(*LEVELS)
    again = crawl.command("reextract")
    assert (again.status, len(site.requests), again.column("scraped_at")) == (0, requests, stamps)
    assert not (again.folder / "changes.csv").exists()
    rows = again.csv("data")
    crawl.folder, crawl.name = tmp_path / "fresh", f"{crawl.name} afresh"
    fresh = crawl(*LEVELS)
    assert [row | {"scraped_at": ""} for row in rows] == [
        row | {"scraped_at": ""} for row in fresh.csv("data")
    ]


def test_reextract_leaves_new_links_to_start(crawl, site, directory):
    crawl(LEVELS[0] | {"link_selector": "a[href='/even']"}, LIST, DETAILS)
    site.hits.clear()
    crawl.config(*LEVELS)
    got = crawl.command("reextract")
    assert (got.status, len(got.names), site.hits) == (3, 30, {})
    assert "1 page never fetched" in got.output
    got = crawl.command("start")
    assert (got.status, len(got.names)) == (0, 60)
    assert set(site.hits) == {"/robots.txt", "/odd", *(f"/{n}" for n in range(1, 60, 2))}


def test_a_collapse_is_an_alarm_until_the_user_accepts_it(crawl, directory):
    crawl(*LEVELS)
    directory.phone_class = "phone-number"
    for _ in range(2):
        got = crawl(*LEVELS)
        (sentence,) = got.report["incomplete_because"]
        assert got.status == 3 and "'phone' is filled in 0% of records, against 100%" in sentence
    assert crawl(*LEVELS, quality={"min_fill": {"phone": 0}}).status == 0
    for n in range(40):
        del directory[n]
    assert "20 records, against 60" in crawl(*LEVELS).because


def test_quality_gates(embedded, site, directory):
    directory[0]["phone"] = ""
    site["/1"] = Reply("", 500)
    got = embedded(*LEVELS, quality={"min_records": 60, "min_fill": {"phone": 99}})
    assert [s.split()[0] for s in got.report["incomplete_because"]] == ["1", "59", "Only"]
    assert embedded(*LEVELS, quality={"max_failed_percent": 2}).status == 0


def test_a_run_with_no_records_leaves_the_data_alone(embedded, site, directory):
    first = (embedded(*LEVELS).folder / "data.csv").read_bytes()
    site["/"] = "<p>Down for maintenance</p>"
    got = embedded(*LEVELS)
    assert (got.status, (got.folder / "data.csv").read_bytes(), changes(got)) == (1, first, [])


def test_pruning_frees_old_bodies_and_keeps_what_is_needed(crawl, site, directory):
    for round_ in range(3):
        directory[0]["name"] = f"{crawl.name} {round_}"
        crawl(*LEVELS)
    pruned = crawl.command("runs", "--prune")
    assert "Pruned 2 runs" in pruned.output and pruned.output.count("60 records") == 3
    assert int(pruned.output.split("freed ")[1].split()[0]) >= 2
    got = crawl.command("reextract")
    assert (got.status, len(got.names), len(changes(got))) == (0, 60, 1)
    assert json.loads(crawl.command("status", "--json").output)["records"] == 60
