from pathlib import Path

import pytest

import orchestrator
from orchestrator.commands import init
from tests.support.answers import read_csv


class Inits:
    """Runs `init` on the test's site, and crawls with what it wrote."""

    def __init__(self, site, folder):
        self.site, self.file, self.data = site, folder / "site.yaml", folder / "output" / "data.csv"

    def __call__(self, path="/", *examples, **options):
        given = {"output": self.file, "force": False, "delay_min": 0, "delay_max": 0} | options
        url = f"{self.site.url}{path}" if path.startswith("/") else path
        assert init.run(url, examples=list(examples), **given) == 0
        self.requests = [request.target for request in self.site.requests]
        return Path(given["output"]).read_text(encoding="utf-8")

    def crawl(self):
        assert orchestrator.crawl(self.file).exit_status == 0
        return read_csv(self.data)


@pytest.fixture
def inits(site, tmp_path):
    return Inits(site, tmp_path)
