"""Stopping, killing and resuming a run."""

import asyncio
import json
import random
import resource
import signal
import sqlite3
import threading
from contextlib import closing

import psutil
import pytest

from tests.support.answers import directory_config, faults
from tests.support.servers import kill_group, wait_for
from tests.support.site import links


@pytest.fixture
def known(embedded, site):
    site.latency = 0.02
    embedded.save(directory_config(site.url, concurrency=4))
    return site.serve_directory(400)


def part_way(crawl, site, *arguments, pages=60):
    goal = len(site.requests) + pages
    process = crawl.spawn("start", *arguments)
    wait_for(lambda: len(site.requests) >= goal or process.poll() is not None)
    return process


def committed(crawl):
    with closing(sqlite3.connect(crawl.folder / ".tiercrawl" / "state.db")) as connection:
        return {url for (url,) in connection.execute("SELECT url FROM pages WHERE state = 'done'")}


def test_kill_9_at_any_moment_loses_nothing_and_refetches_only_the_uncommitted(
    embedded, site, known
):
    moments = random.Random(9)
    while len(site.hits) < 350:  # short of 400, so that the last lives are long enough to commit
        done, start = (committed(embedded) if site.requests else set()), len(site.requests)
        kill_group(
            part_way(embedded, site, pages=min(moments.randrange(1, 160), 400 - len(site.hits)))
        )
        assert done.isdisjoint(site.url + request.target for request in site.requests[start:])
    assert json.loads(embedded.command("status", "--json").output)["state"] == "interrupted"
    got = embedded.command("start")
    assert "Resuming run 1" in got.output
    assert (got.status, faults(known, got.folder / "data.csv")) == (0, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_finishes_what_is_in_flight(crawl, site, known, number):
    kill_group(process := part_way(crawl, site), number)
    got = crawl.wait(process)
    assert got.status == 130 and not (got.folder / "data.csv").exists()
    fetched = {path.removesuffix("-alt") for path in site.hits if "/biz/" in path}
    assert len(got.csv("partial_results")) == len(fetched) < 400
    got = crawl.command("start", "--delay-max", 0, "--log-level", "debug")
    assert (got.status, faults(known, got.folder / "data.csv")) == (0, [])
    assert set(site.hits.values()) == {1} and not (got.folder / "partial_results.csv").exists()
    events = [
        json.loads(line)["event"] for line in (got.folder / "scrape.log").read_text().splitlines()
    ]
    assert (events[0], events[-1]) == ("run started", "run ended")


def test_a_second_signal_exits_at_once(embedded, site, known):
    process = part_way(embedded, site)
    site.latency, waiting = 600, len(site.requests)
    wait_for(lambda: len(site.requests) > waiting)
    kill_group(process, signal.SIGINT)
    wait_for(lambda: "Stopping" in process.stdout.readline())
    kill_group(process, signal.SIGINT)
    assert process.wait(10) == 130
    site.latency = 0
    assert faults(known, embedded.command("start").folder / "data.csv") == []


def test_stop_status_and_export_work_mid_run(crawl, site, known):
    site.latency = 0.2
    process = part_way(crawl, site, pages=40)
    status = json.loads(crawl.command("status", "--json").output)
    assert status["state"] == "crawling" and status["pages"]["regions"]["done"] == 1
    exported = crawl.command("export", "--format", "jsonl", "csv")
    assert exported.status == 3 and 0 < len(exported.names) < 400
    assert len((exported.folder / "data.jsonl").read_text().splitlines()) == len(exported.names)
    assert crawl.command("stop").status == 0
    assert crawl.wait(process).status == 130
    assert "paused" in crawl.command("status").output
    site.latency = 0
    got = crawl.command("start")
    assert (got.status, faults(known, got.folder / "data.csv")) == (0, [])
    assert not (got.folder / "data.jsonl").exists()  # it would pass for the finished run's


def test_a_changed_config_needs_force_or_fresh(crawl, site, known):
    kill_group(process := part_way(crawl, site), signal.SIGINT)
    crawl.wait(process)
    site.latency, edit = 0, "levels.details.fields.name.selector=h1"
    refused = crawl.command("start", edit)
    assert refused.status == 1 and "levels.3.fields.0.selector" in refused.output
    assert faults(known, crawl.command("start", edit, "--force").folder / "data.csv") == []
    assert site.hits["/static/"] == 1


def test_start_twice_at_once_is_one_run(crawl, site, known):
    processes = [crawl.spawn("start") for _ in range(2)]
    results = sorted((crawl.wait(process) for process in processes), key=lambda got: got.status)
    assert results[0].status == 0 and faults(known, crawl.folder / "data.csv") == []
    assert results[1].status == 0 or "already being crawled" in results[1].output
    assert set(site.hits.values()) == {1}


def test_a_file_that_cannot_be_written_leaves_the_old_ones_whole(embedded, site):
    site.update({"/": "<a class=go href=/a></a>", "/a": "<h1>Old</h1>"})
    folder = embedded().folder
    (folder / "problems.csv").unlink()
    (folder / "problems.csv").mkdir()
    site["/a"] = "<h1>New</h1>"
    got = embedded.command("start")
    assert (got.status, got.names) == (1, ["Old"]) and "cannot write" in got.output
    (folder / "problems.csv").rmdir()
    assert (embedded.command("start").names, site.hits["/a"]) == (["New"], 2)


def test_a_full_disk_is_a_clear_error_and_the_run_resumes(embedded, site, known):
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("only Linux can limit another process's files")
    process = part_way(embedded, site, pages=20)
    for one in (parent := psutil.Process(process.pid), *parent.children()):
        one.rlimit(psutil.RLIMIT_FSIZE, (2**20, 2**20))
    got = embedded.wait(process)
    assert got.status == 1 and "disk" in got.output
    assert faults(known, embedded.command("start").folder / "data.csv") == []


def test_an_export_that_runs_out_of_room_leaves_the_old_files_whole(embedded, site):
    site.update({"/": links(*(f"/{n}" for n in range(20))), "*": f"<h1>{'a' * 10_000}</h1>"})
    folder = embedded(dedup=False).folder
    before = {path.name: path.read_bytes() for path in folder.glob("data.*")}
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, room[1]))  # the command inherits it
    try:
        process = embedded.spawn("export", PYTHONDONTWRITEBYTECODE="1")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, room)
    got = embedded.wait(process)
    assert got.status == 1 and "cannot write" in got.output
    assert {path.name: path.read_bytes() for path in folder.glob("*data.*")} == before
    assert len(embedded.command("export").names) == 20


def test_a_folder_may_be_named_like_a_database(embedded, site, tmp_path):
    site.update({"/": links("/a"), "/a": "<h1>A</h1>"})
    embedded.config()
    assert embedded.command("start", "--output-dir", "postgres-jobs").status == 0
    assert (tmp_path / "postgres-jobs" / "data.csv").exists()


def test_a_folder_refuses_a_second_site(embedded, site):
    site.update({"/": "<a class=go href=/a></a>", "/a": "<h1>A</h1>"})
    embedded()
    got = embedded.command("start", "site.name=Another")
    assert got.status == 1 and "a folder of its own" in got.output


def test_the_api_works_inside_an_event_loop_and_in_a_thread(embedded, site):
    async def in_a_notebook():
        return embedded().names

    site.update({"/": "<a class=go href=/a></a><a class=go href=/b></a>", "/a": "<h1>A</h1>"})
    assert asyncio.run(in_a_notebook()) == ["A"]
    thread = threading.Thread(target=embedded)
    thread.start()
    thread.join()
    assert embedded.result.run_id == 2 and not embedded.result.complete
    assert [problem.reason for problem in embedded.result.problems()] == ["HTTP 404 Not Found"]
