"""Every config in configs/ runs, against a site of its kind."""

import json
import shutil

import jsonschema
import pytest
from ruamel.yaml import YAML

from pipeline.config.schema import json_schema
from tests.support.servers import ROOT
from tests.support.site import Reply, links, redirect

CONFIGS = ROOT / "configs"
# The number of records, and some of the first one's values.
EXPECTED = {
    "archive": (1, {"name": "OZ 1"}),
    "browser": None,  # as the first listing has it
    "directory": (40, {"region": "Pacific Northwest"}),
    "extractors": (
        2,
        {
            "status": "200",
            "mentions": "1",
            "copyright_year": "2026",
            "copyright_holder": "Shop 1 Ltd",
        },
    ),
    "json-api": None,
    "scan": (2, {"keywords": "bread"}),
    "search-form": (2, {"name": "A plumber"}),
    "sitemap": (2, {"address": "1 Elm St, Boston", "phone": "+12025550141", "rating": "4.5"}),
    "table": (4, {"licence": "a1", "since": "2026-04-03", "fee": "1200"}),
    "tree": (2, {"category": "All", "name": "Shop 1"}),
}


def shop(n):
    data = {
        "@type": "Store", "name": f"Shop {n}", "telephone": f"202-555-014{n}",
        "address": {"streetAddress": f"{n} Elm St", "addressLocality": "Boston"}, "aggregateRating": {"ratingValue": 4.5},
    }  # fmt: skip
    return f'<script type="application/ld+json">{json.dumps(data)}</script><h1>Shop {n}</h1>Bread. © 2026 Shop {n} Ltd.'


def register(request):
    page, letter = int(request.query.get("page", 1)), request.query["letter"]
    row = f"<tr><td>Firm<td>{letter}{page}<td>03/04/2026<td>£1,200" * (page <= 2)
    return (
        f"<p class=total>2 results</p><table><tr><th>Name<th>Licence<th>Since<th>Fee{row}</table>"
    )


@pytest.mark.parametrize("name", sorted(path.stem for path in CONFIGS.glob("*.yaml")))
def test_example(name, embedded, site, tmp_path, request):
    if name == "browser":
        request.getfixturevalue("chromium")
    known = site.serve_directory(40)
    site.update({
        "/shop/1": shop(1), "/shop/2": shop(2), "/register": register,
        "/sitemap.xml": "<urlset>" + "".join(f"<url><loc>{site.url}{p}</loc></url>" for p in ("/", "/shop/1", "/shop/2")) + "</urlset>",
        "/tree/": "<h1>All</h1>Bread, disc golf" + links("a", cls="subcategory") + links("/shop/1", cls="shop"),
        "/tree/a": "<h1>A</h1>" + links("/shop/2", cls="shop") + f"<p class=sponsored>{links('/ad', cls='shop')}",
        "/login": lambda r: redirect("/search", Set_Cookie="in=1") if r.body else "<form method=post><input name=user><input name=password>",
        "/search": "<form id=search action=/found method=post><input name=q></form>",
        "/found": lambda r: f"<li>A {r.form['q']}" if r.headers.get("cookie") == "in=1" else Reply("", 401),
        "/issues/": "<li><img src=1.jpg><a href=1>OZ 1</a><time>April 1963</time>",
        "/issues/1": "<h1>OZ 1</h1><a class=download href=1.pdf>PDF</a>", "/issues/1.pdf": "%PDF", "/issues/1.jpg": "JPEG",
    })  # fmt: skip
    text = (CONFIGS / f"{name}.yaml").read_text()
    jsonschema.validate(YAML(typ="safe").load(text), json_schema())
    embedded.file.write_text(text.replace("https://directory.example.com", site.url))
    shutil.copytree(CONFIGS / "plugins", tmp_path / "plugins")
    got = embedded.command("start", "--delay-max", 0, "--output-dir", embedded.folder)
    listed = [known.business(slug).name for slug in known.listings[0, 0]]
    count, values = EXPECTED[name] or (len(set(listed)), {"name": listed[0]})
    assert (got.status, len(got.csv("data"))) == (0, count), got.output
    assert values.items() <= got.csv("data")[0].items()


def test_the_schema_file_is_current_and_knows_a_misspelt_key():
    assert json.loads((CONFIGS / "site.schema.json").read_text()) == json_schema()
    with pytest.raises(jsonschema.ValidationError, match="link_selecter"):
        jsonschema.validate(
            {"site": {"name": "a"}, "levels": [{"name": "b", "link_selecter": "a"}]}, json_schema()
        )


def test_demo_and_preview(embedded, site):
    got = embedded.command("demo", "--output-dir", embedded.folder, config=False)
    assert (got.status, len(got.names)) == (0, 200)
    site.update({"/": links("/a"), "/a": "<h1>[bold]Acme\x1b[2J</h1>"})
    embedded.folder = embedded.folder / "preview"
    fields = [{"name": "name", "selector": "h1"}, {"name": "phone", "selector": ".tel"}]
    embedded.config({"name": "list", "link_selector": "a"}, {"name": "details", "fields": fields})
    got = embedded.command("start", "--dry-run")
    assert got.status == 0 and "[bold]Acme" in got.output and "\x1b" not in got.output
    assert any(".tel" in line and "found nothing" in line for line in got.output.splitlines())
    assert not embedded.folder.exists()
    assert embedded.command("start", "--no-such-flag").status == 2
