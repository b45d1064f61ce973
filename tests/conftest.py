import os
import uuid
from contextlib import closing

import pytest

from pipeline.errors import TiercrawlError
from tests.support import servers
from tests.support.crawling import SECRETS, Crawls
from tests.support.site import Site
from workers.browser import binary


def require(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    """No test may find a developer's own cluster, or write into the checkout."""
    monkeypatch.chdir(tmp_path)
    for name in set(os.environ) - servers.environment().keys():
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _one_spare_process(monkeypatch):
    """A second would only load, on sites this small. A long backlog still gets one."""
    monkeypatch.setattr("orchestrator.child.cores", lambda: 1)


@pytest.fixture
def site():
    with closing(Site()) as served:
        yield served


@pytest.fixture
def other_site():
    with closing(Site()) as served:
        yield served


def has_chromium():
    try:
        return bool(binary.candidates(os.environ.get("TIERCRAWL_BROWSER")))
    except TiercrawlError:
        return False


@pytest.fixture(scope="session")
def chromium():
    require(has_chromium(), "Chromium")


@pytest.fixture(scope="session")
def postgres():
    require(servers.program("initdb"), "PostgreSQL")
    require(servers.program("redis-server"), "Redis")
    with closing(servers.Postgres(options=("-c", "fsync=off"))) as server:
        yield server


@pytest.fixture(scope="session")
def shared_cluster(postgres, tmp_path_factory):
    database = postgres.create("shared")
    with closing(servers.Cluster(database, tmp_path_factory.mktemp("cluster"), **SECRETS)) as made:
        for pool in ("static", "post", *["browser"] * has_chromium()):
            made.worker(pool)
        made.wait_until_ready()
        yield made


@pytest.fixture
def own_cluster(postgres, tmp_path):
    """A cluster with no workers yet, for a test to build up and break."""
    with closing(servers.Cluster(postgres.create(f"own_{uuid.uuid4().hex}"), tmp_path)) as made:
        yield made


@pytest.fixture
def embedded(site, tmp_path, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    with closing(Crawls(site, tmp_path)) as crawls:
        yield crawls


@pytest.fixture(params=["embedded", "cluster"])
def crawl(request, embedded, monkeypatch):
    """The same as `embedded`, but the test runs on both runners."""
    if request.param == "cluster":
        for name, value in request.getfixturevalue("shared_cluster").settings.items():
            monkeypatch.setenv(name, value)
    return embedded
