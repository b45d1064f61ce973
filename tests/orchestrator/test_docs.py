"""The docs' examples work, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from pipeline.config.load import load
from tests.support.answers import directory_config
from tests.support.servers import ROOT, environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LEVELS = [{"name": "pages", "fields": [{"name": "name", "selector": "h1"}]}]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "yaml")], ids=lambda page: page.name
)
def test_each_yaml_example_loads(page, tmp_path):
    shutil.copy(ROOT / "configs" / "plugins" / "copyright.py", tmp_path)
    for text in blocks(page, "yaml"):
        given = YAML(typ="safe").load(text)
        site = {"name": "Example", "base_url": "https://example.com"} | given.get("site", {})
        config = load(({} if "scan" in given else {"levels": LEVELS}) | given | {"site": site})
        assert given.keys() <= config.model_fields_set


def test_links():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [h.lower().replace(" ", "-") for h in headings], (
                    f"{page.name}: {anchor}"
                )


def test_the_tutorial(embedded, site, tmp_path):
    site.serve_directory(30)
    page = ROOT / "docs" / "tutorial.md"
    config = blocks(page, "yaml")[0].replace("https://directory.example.com", site.url)
    embedded.file.write_text(config.replace("site:\n", "site:\n  request_delay: 0\n"))
    for line in "".join(blocks(page, "sh")).splitlines():
        got = embedded.command(*shlex.split(line)[3:], config=False)
        assert got.status == 0, got.output
    assert "Complete: 30 records" in got.output and (tmp_path / "output" / "data.xlsx").exists()


@pytest.mark.parametrize(
    ("name", "expected"), [("how-to.md", "+1"), ("scan.md", "{'tennis': ['http")]
)
def test_the_python_examples(embedded, site, name, expected):
    site.serve_directory(5)
    site["/"] = "Tennis"
    embedded.save(directory_config(site.url))
    (code,) = blocks(ROOT / "docs" / name, "python")
    code = code.replace(
        '"https://example.com", ["tennis"]',
        f'"{site.url}", ["tennis"], site={{"request_delay": 0}}',
    )
    assert expected in subprocess.check_output(
        [sys.executable, "-c", code], env=environment(), text=True
    )
