"""The Python API."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

from orchestrator import choose, interrupts, setup
from orchestrator.result import Result
from orchestrator.runner import Watcher
from pipeline.config.load import ConfigLike, load
from pipeline.config.models import Config
from pipeline.errors import ConfigError, TiercrawlError

__all__ = ["ConfigError", "Result", "TiercrawlError", "crawl"]


def crawl(
    config: ConfigLike,
    *,
    output_dir: str | os.PathLike[str] | None = None,
    overrides: Iterable[str] = (),
    fresh: bool = False,
    force: bool = False,
    cluster: bool | None = None,
) -> Result:
    """Crawls a site and writes its files, as `start` does. It also works inside an event loop.

    `config` is the path of a site.yaml, or the same as a dict. An incomplete run raises nothing,
    so look at `Result.complete`. Raises ConfigError for a bad config, and TiercrawlError for
    anything else that can be put right.
    """
    if output_dir is not None:
        overrides = [
            *overrides,
            f"site.output_dir={json.dumps(os.fspath(output_dir), ensure_ascii=False)}",
        ]
    return _run(load(config, overrides), choose.Start(fresh, force), cluster)


def _run(config: Config, choice: choose.Choice, cluster: bool | None) -> Result:
    with setup.conductor(config, Watcher(), cluster=cluster) as conductor:
        run = conductor.launch(choice)
        with interrupts.caught(exit_on_second=False) as stop:
            result = conductor.conclude(conductor.attend(run, stop), stop)
    if stop.is_set() and result.interrupted:
        raise KeyboardInterrupt
    return result
