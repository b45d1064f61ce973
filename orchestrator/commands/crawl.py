"""The commands that crawl: start, retry and reextract."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from orchestrator import interrupts, setup
from orchestrator.mode import cluster_urls
from orchestrator.runner import Browsing
from orchestrator.terminal import Terminal, say, summarise
from pipeline.config.models import Config
from pipeline.errors import TiercrawlError

if TYPE_CHECKING:
    from orchestrator.choose import Choice


@dataclass(frozen=True, slots=True)
class Options:
    cluster: bool | None = None
    detach: bool = False
    headed: bool = False


def start(
    config: Config,
    options: Options,
    *,
    fresh: bool = False,
    force: bool = False,
    is_trial: bool = False,
) -> int:
    def choice() -> Choice:
        from orchestrator.choose import Start

        return Start(fresh, force, is_trial)

    return _conduct(config, options, choice)


def retry(config: Config, options: Options) -> int:
    def choice() -> Choice:
        from orchestrator.choose import retry

        return retry

    return _conduct(config, options, choice)


def reextract(config: Config, options: Options) -> int:
    def choice() -> Choice:
        from orchestrator.choose import reextract

        return reextract

    return _conduct(config, options, choice)


def _conduct(config: Config, options: Options, choice: Callable[[], Choice]) -> int:
    if options.headed and options.cluster:
        raise TiercrawlError(
            "--headed shows a browser on this machine, so it cannot go with --cluster"
        )
    cluster = False if options.headed else options.cluster
    if options.detach and not cluster_urls(cluster):
        raise TiercrawlError(
            "--detach needs the cluster, since an embedded run ends with its command"
        )
    with (
        closing(Terminal()) as terminal,
        setup.conductor(
            config, terminal, cluster=cluster, browsing=Browsing(options.headed)
        ) as conductor,
    ):
        run = conductor.launch(choice())
        if options.detach:
            conductor.runner.tend(run)
            say("The cluster carries on. `status` shows progress, and `export` fetches the files.")
            return 0
        with interrupts.caught(exit_on_second=True) as stop:
            result = conductor.conclude(conductor.attend(run, stop), stop)
    summarise(result)
    return result.exit_status
