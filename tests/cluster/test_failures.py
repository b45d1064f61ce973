"""A cluster that loses a part mid-run ends the run by itself, with the right records."""

import os
import re
import signal
import time

import psutil
import psycopg
import pytest

from tests.support.answers import directory_config, faults
from tests.support.servers import ROOT, free_port, kill_group, wait_for
from tests.support.site import Reply, links

SIZE = 300


@pytest.fixture
def cluster(own_cluster, embedded, site, monkeypatch):
    for name, value in own_cluster.settings.items():
        monkeypatch.setenv(name, value)
    site.latency, own_cluster.known = 0.1, site.serve_directory(SIZE)
    embedded.save(directory_config(site.url, concurrency=8))
    return own_cluster


@pytest.fixture
def mid_run(cluster, embedded, site):
    """An attached `start`, with two static workers at work on it."""
    cluster.static = [cluster.worker("static") for _ in range(2)]
    cluster.worker("post")
    cluster.add("beat")
    cluster.wait_until_ready()
    process = embedded.spawn("start")
    wait_for(lambda: len(site.requests) > 40 and len(query(cluster, "SELECT FROM leases")) == 2)
    return process


def query(cluster, statement):
    with psycopg.connect(cluster.settings["TIERCRAWL_DATABASE_URL"]) as connection:
        return connection.execute(statement).fetchall()


def ends_right(cluster, crawl, process, site):
    got = crawl.wait(process)
    assert (got.status, faults(cluster.known, got.folder / "data.csv")) == (0, [])
    assert site.most_in_flight <= 8 + 4  # a dead worker's requests may still be being answered


def test_one_worker_is_killed_then_its_process_then_all(cluster, embedded, site, mid_run):
    kill_group(cluster.static[0])
    psutil.Process(cluster.static[1].pid).children()[0].kill()
    before = len(site.requests)
    wait_for(lambda: len(site.requests) > before + 20)
    for process in cluster.services:
        kill_group(process)
    cluster.worker("static")
    cluster.worker("post")
    ends_right(cluster, embedded, mid_run, site)


def test_the_orchestrator_is_killed_and_redis_is_flushed(cluster, embedded, site, mid_run):
    kill_group(mid_run)
    for _ in range(3):
        cluster.redis.client.flushall()
        time.sleep(0.5)
    wait_for(lambda: query(cluster, "SELECT state FROM runs") == [("done",)])
    assert faults(cluster.known, cluster.folder / "output" / embedded.name / "data.csv") == []
    assert faults(cluster.known, embedded.command("export").folder / "data.csv") == []
    assert set(site.hits.values()) == {1}


@pytest.mark.parametrize("blow", ["restarted", "flushed"])
def test_redis_loses_the_chord(cluster, embedded, site, blow):
    site.latency = 0
    cluster.worker("static")
    post = cluster.worker("post")
    cluster.wait_until_ready()
    kill_group(post, signal.SIGSTOP)  # it may have the chord's first task, and cannot end it
    process = embedded.spawn("start")
    wait_for(lambda: site.requests and query(cluster, "SELECT state FROM runs") == [("finishing",)])
    time.sleep(0.3)
    if blow == "flushed":
        cluster.redis.client.flushall()
    else:
        cluster.redis.stop()
        cluster.redis.start()
    kill_group(post, signal.SIGCONT)
    ends_right(cluster, embedded, process, site)


def test_postgresql_is_restarted(cluster, embedded, site, mid_run, postgres):
    postgres.stop()
    time.sleep(2)
    postgres.start()
    ends_right(cluster, embedded, mid_run, site)


def test_a_worker_is_frozen_past_its_lease_and_thawed(cluster, embedded, site, mid_run):
    site.latency = 0.5
    kill_group(cluster.static[0], signal.SIGSTOP)
    wait_for(lambda: len(query(cluster, "SELECT FROM leases")) == 1)
    kill_group(cluster.static[0], signal.SIGCONT)
    site.latency = 0.1
    ends_right(cluster, embedded, mid_run, site)
    assert query(cluster, "SELECT count(*) FROM rows") == [(SIZE + 13,)]


TWICE = """
from kombu.transport.redis import Channel
put = Channel._put
Channel._put = lambda *arguments, **options: [put(*arguments, **options) for _ in range(2)]
"""


def test_every_message_is_delivered_twice(cluster, embedded, site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(TWICE)
    site.latency, path = 0.01, os.pathsep.join([str(tmp_path), str(ROOT)])
    for pool in ("static", "post"):
        cluster.worker(pool, 2, PYTHONPATH=path)
    ends_right(cluster, embedded, embedded.spawn("start", PYTHONPATH=path), site)
    assert set(site.hits.values()) == {1}
    log = cluster.folder / "workers.log"
    wait_for(lambda: len(re.findall(r"clean_rows\S* received", log.read_text())) >= 2)


def test_the_strictest_run_sets_the_pace_for_all_workers_and_neither_starves(
    cluster, embedded, site, tmp_path
):
    site.latency = 0
    # The run that begins first may claim some 14 pages before the other has any to offer.
    site["*"] = lambda r: (
        f"<h1>{r.path}</h1>" + "".join(f"<a class=go href={r.path}{n}></a>" for n in range(28))
    )
    for name, delay in (("slow", 0.2), ("quick", 0)):
        embedded.name, embedded.folder = name, tmp_path / name
        embedded.config(site={"base_url": f"{site.url}/{name}", "request_delay": delay})
        assert "No worker serves the post queue" in embedded.command("start", "--detach").output
    for _ in range(3):
        cluster.worker("static")
    cluster.add("beat")
    wait_for(lambda: query(cluster, "SELECT DISTINCT state FROM runs") == [("finishing",)])
    paths = [request.path for request in site.requests]
    last_slow = max(index for index, path in enumerate(paths) if path.startswith("/slow"))
    assert sum(path.startswith("/quick") for path in paths[:last_slow]) >= 6
    del site.requests[last_slow + 1 :]
    assert site.kept_gaps(0.2)


def test_four_workers_keep_a_delay_and_all_heed_a_retry_after(cluster, embedded, site):
    for _ in range(4):
        cluster.worker("static")
    cluster.worker("post")
    cluster.wait_until_ready()
    site.latency = 0
    site.update({"*": lambda r: f"<h1>{r.path}</h1>", "/": links("/a", "/b", "/c")})
    assert embedded(site={"request_delay": 1}).names == ["/a", "/b", "/c"]
    assert site.kept_gaps(1)

    def page(request):
        if not refused_at and len(query(cluster, "SELECT FROM leases")) > 1:
            refused_at.append(time.monotonic())
            site.latency = 0.2
            return Reply("", 429, {"Retry-After": 3})
        return f"<h1>{request.path}</h1>"

    refused_at, site.latency = [], 0.6  # until a second worker has joined in
    site.update({"/many": links(*(f"/{n}" for n in range(160))), "*": page, "/robots.txt": ""})
    assert len(embedded(site={"base_url": f"{site.url}/many", "concurrency": 16}).names) == 160
    # The others hear of it with their next commit.
    assert not [r for r in site.requests if 1.5 < r.at - refused_at[0] < 2.9]
    assert site.requests[-1].at > refused_at[0] + 2.9


def test_what_is_down_is_named_with_what_to_do(cluster, embedded, site):
    for variable, name in (
        ("TIERCRAWL_DATABASE_URL", "PostgreSQL"),
        ("TIERCRAWL_REDIS_URL", "Redis"),
    ):
        down = re.sub(r":\d+/", f":{free_port()}/", cluster.settings[variable])
        got = embedded.command("start", **{variable: down})
        assert got.status == 1 and f"cannot use {name} at 127.0.0.1" in got.output
        assert "--embedded" in got.output and "for-tests" not in got.output
    assert "python -m workers static" in embedded.command("start", "--detach").output
    assert not site.requests


def test_both_runners_give_the_same_files_and_the_view_has_the_records(
    cluster, embedded, site, tmp_path
):
    site.latency = 0
    cluster.worker("static", 2)
    cluster.worker("post", 2)

    def files(*flags):
        folder = tmp_path / flags[0]
        assert embedded.command("start", "--output-dir", folder, *flags).status == 0
        names = (
            "data.csv",
            "data.json",
            "duplicates.csv",
            "problems.csv",
            "validation_report.json",
        )
        return [
            re.sub(
                r'20\d\d-[\d-]+T[\d:]+Z|"duration_seconds": ?[\d.]+', "", (folder / n).read_text()
            )
            for n in names
        ]

    assert files("--cluster") == files("--embedded")
    rows = query(
        cluster, "SELECT fields ->> 'name', regions, categories FROM latest_records WHERE complete"
    )
    assert sorted((n, r, sorted(c)) for n, r, c in rows) == sorted(
        (b.name, [b.region], sorted(b.categories)) for b in cluster.known.businesses
    )
