"""Archiving files into folders, from our configs and from Scavenge's."""

import asyncio
import gzip
import json

import pytest

from pipeline.config.load import load
from pipeline.errors import ConfigError
from tests.support.crawling import ITEMS, items
from tests.support.servers import kill_group, wait_for
from tests.support.site import Reply, redirect

FOLDER = "OZ/${title} (${date})"
PDF = b"%PDF" + bytes(range(256)) * 400


@pytest.fixture
def archive(embedded, site):
    site["/oz/"] = "".join(
        f'<div class="block"><h2><a href="{n}/">OZ {n}</a></h2><span>April 196{n}</span><img src="{n}.jpg"></div>'
        for n in (1, 2)
    )
    for n in (1, 2):
        site[f"/oz/{n}/"] = (
            f'<nav>Menu</nav><div id="main"><h1>OZ {n}</h1><p>The <b>story</b> of issue {n}.</p><a href="x">Cite</a><a href="../get?id={n}">PDF</a></div><footer>Ours</footer>'
        )
        site[f"/oz/get?id={n}"] = redirect(f"/files/{n}")
        site[f"/files/{n}"] = Reply(PDF + bytes([n]), headers={"Content-Type": "application/pdf"})
        site[f"/oz/{n}.jpg"] = Reply(gzip.compress(b"JPEG"), headers={"Content-Encoding": "gzip"})
    config = {
        "origin": f"{site.url}/oz/", "delay": 0, "find": ".block",
        "variables": {"title": "h2 > a", "date": "span:first", "cover": "img@src", "info": "h2 a@href"},
        "next": {"follow": "h2 a@href", "find": "#main", "variables": {"pdf": "a:last@href", "words": ["p b"]}},
        "actions": {
            "translate": {"date": {"match": r"(\w+) (\d+)", "to": {"year": "$2"}}},
            "jsonManifest": {"filepath": "OZ/manifest.json", "properties": {"year": "${year}", "words": "words"}},
            "readability": {"url": "${info}", "filepath": f"{FOLDER}/info.md"},
            "download": [{"url": "${pdf}", "filepath": f"{FOLDER}/issue.pdf"}, {"url": "cover", "filepath": f"{FOLDER}/cover.jpg"}],
            "opf": {"directory": FOLDER},
        },
    }  # fmt: skip
    embedded.file.write_text(json.dumps(config, indent="\t"))
    return ("--output-dir", embedded.folder)


def is_archived(folder):
    assert json.loads((folder / "OZ" / "manifest.json").read_text()) == {
        "data": [{"year": f"196{n}", "words": ["story"]} for n in (1, 2)]
    }
    for n in (1, 2):
        own = folder / "OZ" / f"OZ {n} (April 196{n})"
        assert sorted(path.name for path in own.iterdir()) == [
            "cover.jpg",
            "info.md",
            "issue.pdf",
            "metadata.opf",
        ]
        assert ((own / "issue.pdf").read_bytes(), (own / "cover.jpg").read_bytes()) == (
            PDF + bytes([n]),
            b"JPEG",
        )
        text = (own / "info.md").read_text()
        assert text.startswith(f"# OZ {n}\n\nThe **story** of issue {n}.") and "Menu" not in text
        assert f"<dc:title>OZ {n}</dc:title>" in (own / "metadata.opf").read_text()
    return True


def test_kill_9_mid_download(crawl, site, archive):
    async def stalls(request):
        if request.count > 1:
            return whole
        request.writer.write(whole.encode()[:50_000])
        await asyncio.sleep(600)

    whole, site["/files/2"] = site["/files/2"], stalls
    process = crawl.spawn("start", *archive)
    wait_for(lambda: site.hits["/files/2"] and len(list(crawl.folder.glob("OZ/*/*"))) == 5)
    kill_group(process)
    assert not (crawl.folder / "OZ" / "OZ 2 (April 1962)" / "issue.pdf").exists()
    got = crawl.command("start", *archive)
    assert got.status == 0 and is_archived(got.folder)
    assert (site.hits["/oz/"], site.hits["/files/2"]) == (1, 2)


def test_the_workers_act_for_a_detached_run(embedded, site, archive, shared_cluster):
    embedded.command(
        "start", *archive, "--detach", "site.name=Detached archive", **shared_cluster.settings
    )
    folder = shared_cluster.folder / "output" / "Detached archive"
    wait_for((folder / "data.csv").exists)
    assert is_archived(folder)


def test_skipping_saving_and_loading(embedded, site, archive, tmp_path):
    assert len(embedded.command("start", *archive, "-z", "find=.block:first").csv("data")) == 1
    assert embedded.command("start", *archive, "-s", "rows.json").status == 0
    assert not (embedded.folder / "OZ").exists()
    site.requests.clear()
    got = embedded.command("start", *archive, "-l", "rows.json", "delay=100")
    assert got.status == 0 and is_archived(got.folder)
    assert site.hits["/oz/"] == 2 and site.kept_gaps(0.1)


def test_a_failed_download_makes_the_run_incomplete_and_retry_mends_it(
    crawl, site, archive, other_site
):
    saved = dict(site)
    site.update(
        {
            "/files/1": Reply("", 404),
            "/files/2": "<!doctype html><p>Log in",
            "/oz/1.jpg": redirect(other_site.url),
        }
    )
    site["/oz/2.jpg"] = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nJP"
    got = crawl.command("start", *archive, "retry.server_error.wait=0")
    assert got.status == 3 and len(got.problems) == 4 and not other_site.requests
    assert not [*got.folder.glob("OZ/*/*.pdf"), *got.folder.glob("OZ/*/*.jpg")]
    site.update(saved)
    got = crawl.command("retry", *archive)
    assert (got.status, got.problems, site.hits["/oz/1/"]) == (0, {}, 2) and is_archived(got.folder)


def test_paths_are_safe_short_and_distinct(embedded, site, tmp_path):
    names = ["../../x", "CON", "é" * 300, "a", "A", "..", "data.csv", "/etc/passwd"]
    site.update(
        {
            "/": items(
                *(f"<b>{name}</b><a href=/f/{n}></a>" for n, name in enumerate([*names, ""]))
            ),
            "*": lambda r: r.path,
        }
    )
    fields = [{"name": "name", "selector": "b"}, {"name": "file", "selector": "a::attr(href)"}]
    got = embedded(
        ITEMS | {"fields": fields}, actions={"download": {"url": "file", "filepath": "${name}"}}
    )
    written = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    files = [path for path, content in written.items() if content.startswith(b"/f/")]
    assert (
        got.status == 0
        and len(got.names) == len(files) == len({path.name.lower() for path in files}) == 9
    )
    assert all(
        path.parent == got.folder and len(path.name.encode()) <= 130 and path.name != "CON"
        for path in files
    )
    with pytest.raises(ConfigError, match="inside the output folder"):
        embedded(ITEMS, actions={"mkdir": {"directory": "../${name}"}})
    with pytest.raises(ConfigError, match="did you mean 'name'"):
        embedded(ITEMS, actions={"mkdir": {"directory": "${nmae}"}})


def test_a_plugins_action_finds_the_files_of_the_one_before(embedded, site):
    site.update({"/": items("<a href=/f>one</a>"), "/f": "12345"})
    level = ITEMS | {"fields": [*ITEMS["fields"], {"name": "file", "selector": "a::attr(href)"}]}
    actions = [
        {"download": {"url": "file", "filepath": "${name}.bin"}},
        {"measure": {"column": "file"}},
        {"mkdir": {"directory": "sizes/${size}"}},
    ]
    got = embedded(level, actions=actions, plugins="tests.support.sample_plugin")
    assert (got.folder / "sizes" / "5").is_dir()


def test_scavenges_selectors(embedded, site):
    site["/"] = (
        "<div id=c><h4>One</h4><p><a href=a>A</a><i>by Ann</i></p><h4>Two</h4><p><a href=b>B</a><a href=c.pdf>C</a></p></div>"
    )
    config = {
        "origin": site.host, "delay": 0, "find": "#c", "variables": {"first": "h4:eq(0)"},
        "next": {"find": "a", "set": "name", "filter": {"href": "^[ab]$"},
                 "variables": {"href": "@href", "by": "+ i", "section": "!> p !~ h4:last", "all": ["!> p a@href"]}},
    }  # fmt: skip
    embedded.file.write_text(json.dumps(config))
    rows = embedded.command("start", "--output-dir", embedded.folder).csv("data")
    assert [list(row.values())[:6] for row in rows] == [
        ["One", "A", "a", "by Ann", "One", "a"],
        ["One", "B", "b", "", "Two", "b; c.pdf"],
    ]
    with pytest.raises(ConfigError, match="did you mean 'variables'"):
        load(config | {"variabels": {}})
