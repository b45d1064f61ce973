"""Processes die at random. CHAOS_SIZE=6000 CHAOS_SEED=2 makes a long run of it."""

import os
import random
import time
from contextlib import suppress

import psutil

from tests.support.answers import directory_config, faults
from tests.support.servers import kill_group

SIZE, SEED = int(os.environ.get("CHAOS_SIZE", 300)), int(os.environ.get("CHAOS_SEED", 1))


def endure(crawl, site, blows, pause):
    known, chance, dealt = site.serve_directory(SIZE, flaky=True), random.Random(SEED), 0
    site.latency = 0.05
    retry = {"server_error": {"max_attempts": 6, "wait": 0.01}}
    crawl.save(directory_config(site.url, concurrency=6) | {"retry": retry})
    process = crawl.spawn("start")
    while dealt < SIZE // 50:
        time.sleep(chance.uniform(*pause))
        if process.poll() is not None or (crawl.folder / "data.csv").exists():
            break
        dealt += 1
        if (blow := chance.choice([None, *blows])) is None:
            kill_group(process)
            process = crawl.spawn("start")
        else:
            with suppress(psutil.Error, IndexError):
                blow(process, chance)
    got = crawl.wait(process)
    print(f"{dealt} blows")
    assert dealt >= 2
    assert (got.status, faults(known, got.folder / "data.csv")) == (0, [])


def kill_a_child(process, chance):
    chance.choice(psutil.Process(process.pid).children()).kill()


def test_embedded(embedded, site):
    endure(embedded, site, [kill_a_child], (0.3, 1.5))


def test_cluster(embedded, site, own_cluster, postgres, monkeypatch):
    for name, value in own_cluster.settings.items():
        monkeypatch.setenv(name, value)
    workers = [own_cluster.worker(pool) for pool in ("static", "static", "post")]
    own_cluster.add("beat")
    own_cluster.wait_until_ready()

    def replace_a_worker(_, chance):
        kill_group(gone := workers.pop(chance.randrange(len(workers))))
        workers.append(own_cluster.worker(gone.service))

    def restart(server):
        def blow(*_):
            time.sleep(2)  # a `start` that is only just starting would refuse, as it should
            server.stop()
            server.start()

        return blow

    blows = [
        replace_a_worker,
        lambda _, chance: kill_a_child(chance.choice(workers), chance),
        lambda *_: own_cluster.redis.client.flushall(),
        restart(own_cluster.redis),
        restart(postgres),
    ]
    endure(embedded, site, blows, (0.5, 2))
