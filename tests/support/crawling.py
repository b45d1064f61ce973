"""Crawls a test's site as a user would, and reads what the user gets."""

import json
import os
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import orchestrator
from tests.support.answers import read_csv
from tests.support.servers import ROOT, kill_group

SECRETS = {"TIERCRAWL_SECRET_TOKEN": "tok-4f9a77c1e2", "TIERCRAWL_SECRET_PASSWORD": "p&ss w=rd+9ö"}
NAME = {"name": "name", "selector": "h1"}
LIST = {"name": "list", "link_selector": "a.go"}
DETAILS = {"name": "details", "fields": [NAME]}
ITEMS = {"name": "items", "item_selector": "li", "fields": [{"name": "name", "selector": ":scope"}]}


def items(*names):
    return f"<ul>{''.join(f'<li>{name}</li>' for name in names)}</ul>"


@dataclass
class Files:
    folder: Path
    status: int
    output: str = ""

    def csv(self, name):
        path = self.folder / f"{name}.csv"
        return read_csv(path) if path.exists() else []

    def column(self, name):
        return [row[name] for row in self.csv("data")]

    @property
    def names(self):
        return self.column("name")

    @property
    def report(self):
        return json.loads((self.folder / "validation_report.json").read_text())

    @property
    def because(self):
        return " ".join(self.report["incomplete_because"])

    @property
    def problems(self):
        """Reasons by path."""
        return {"/" + row["url"].split("/", 3)[3]: row["reason"] for row in self.csv("problems")}


class Crawls:
    def __init__(self, site, tmp_path):
        self.site, self.folder, self.file = site, tmp_path / "out", tmp_path / "site.yaml"
        self.name = f"Site {uuid.uuid4().hex[:8]}"
        self._started = []

    def config(self, *levels, site=None, **blocks):
        """By default, a list of links to detail pages. It is also saved, for the commands."""
        own = {"name": self.name, "base_url": f"{self.site.url}/", "request_delay": 0}
        quick = {"rate_limit": {"min_wait": 0.05}, "server_error": {"wait": 0.02}}
        config = {
            "site": own | (site or {}),
            "levels": list(levels or (LIST, DETAILS)),
            "retry": quick,
        }
        return self.save(config | blocks)

    def save(self, config):
        config["site"] |= {"name": self.name, "output_dir": str(self.folder)}
        self.file.write_text(json.dumps(config))
        return config

    def __call__(self, *levels, **blocks):
        return self.run(self.config(*levels, **blocks))

    def run(self, config):
        self.result = orchestrator.crawl(self.save(config))
        return Files(self.folder, self.result.exit_status)

    def spawn(self, command, *arguments, config=True, **settings):
        words = [command, *([self.file] if config else []), *arguments]
        process = subprocess.Popen(
            [sys.executable, "-m", "orchestrator", *map(str, words)],
            env=os.environ | {"PYTHONPATH": str(ROOT), "COLUMNS": "200"} | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self._started.append(process)
        return process

    def wait(self, process):
        output = process.communicate(timeout=120)[0]
        assert "Traceback" not in output, output
        return Files(self.folder, process.returncode, output)

    def command(self, *words, **settings):
        return self.wait(self.spawn(*words, **settings))

    def close(self):
        for process in self._started:
            if process.poll() is None:
                kill_group(process)
