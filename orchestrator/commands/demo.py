"""`demo`: a whole crawl, with nothing to set up."""

from __future__ import annotations

import json
from pathlib import Path

from orchestrator.commands import crawl
from orchestrator.demo import directory, server
from orchestrator.terminal import say
from pipeline.config.load import load

CONFIG = Path(server.__file__).with_name("site.yaml")
_BUSINESSES = 200


def run(output_dir: str) -> int:
    with server.serving(directory.build(_BUSINESSES)) as origin:
        say(f"Serving a made-up directory of {_BUSINESSES} businesses at {origin}/static/")
        folder = json.dumps(output_dir, ensure_ascii=False)
        config = load(CONFIG, [f"site.base_url={origin}/static/", f"site.output_dir={folder}"])
        status = crawl.start(config, crawl.Options(cluster=False), fresh=True)
    if status == 0:
        say(f"\nOpen {Path(output_dir, 'data.csv')}. The config that made it is {CONFIG}")
    return status
