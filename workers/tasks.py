"""The Celery app. Each task is a few lines around the crawl loop or a finishing step."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from celery import beat, signals
from pathvalidate import sanitize_filename

from pipeline.errors import TiercrawlError
from workers import deliver, finish, reconcile, settings, shift
from workers.dispatch import CLEAN, CRAWL, EXPORT, Dispatch, make_app
from workers.folder import Folder
from workers.log import configure, log
from workers.store import builds, runs, schema
from workers.store.database import Database, DatabaseError

# Set by `python -m workers`, in the environment so that pool processes have them under any start method.
POOL, NODE = "TIERCRAWL_POOL", "TIERCRAWL_NODE"

SETTINGS = settings.load()
app = make_app(SETTINGS.cluster()[1])
configure(SETTINGS.log_level)
_shifts: dict[str, shift.Shift] = {}


@cache
def _links(pid: int) -> tuple[Database, Dispatch]:
    """One pair for each process, as connections do not survive a fork."""
    return Database(SETTINGS.cluster()[0]), Dispatch(app)


def _database() -> Database:
    return _links(os.getpid())[0]


@app.task(name=CRAWL, ignore_result=True, time_limit=20 * shift.SECONDS)
def crawl_pages(site: str, depth: int, run: int, pool: str) -> str:
    """The arguments say what woke the worker. It serves every run that has work, in turn."""
    if pool not in _shifts:
        _shifts[pool] = shift.Shift(*_links(os.getpid()), SETTINGS, pool, os.environ.get(NODE, ""))
    done = _shifts[pool].work()
    parts = [
        f"{pages} {name} at depth {at} of {own}" for (own, at, name), pages in sorted(done.items())
    ]
    return f"{sum(done.values())} pages" + (f": {', '.join(parts)}" if parts else "")


@app.task(name=CLEAN)
def clean_rows(site: str, run: int, build: int, shard: int, shards: int) -> str:
    with _at_work_on(run, build):
        return f"{finish.clean(_database(), run, build, shard, shards)} rows"


@app.task(name=EXPORT, ignore_result=True)
def merge_and_export(site: str, run: int, build: int) -> str:
    database = _database()
    with _at_work_on(run, build):
        finish.merge(database, run, build)
        with database.read() as connection:
            if (report := builds.report_of(connection, build)) is None:
                return "replaced by a later build"
        folder = Folder(
            SETTINGS.output_root / (sanitize_filename(site).strip(". ") or "site"), site
        )
        try:
            deliver.write_files(database, run, build, folder)
        except DatabaseError:
            raise
        except TiercrawlError as error:  # the records are safe, and `export` can fetch them
            log.error("export failed", site=site, error=str(error))
        finish.complete(database, run, build)
    return f"{report.records} records, {'complete' if report.complete else 'incomplete'}"


@contextmanager
def _at_work_on(run_id: int, build_id: int) -> Iterator[None]:
    """Tells the reconciler that the chord is alive, and pauses a run whose finish cannot work."""
    done = threading.Event()

    def beat_until_done() -> None:
        while True:
            with suppress(DatabaseError), _database().write() as connection:
                builds.touch(connection, build_id)
            if done.wait(reconcile.HEARTBEAT_SECONDS):
                return

    threading.Thread(target=beat_until_done, daemon=True).start()
    try:
        yield
    except DatabaseError:
        raise  # the reconciler issues the chord again
    except Exception as error:
        with _database().write() as connection:
            runs.pause(connection, run_id, f"Its records could not be made: {error}.")
        raise
    finally:
        done.set()


class Reconciler(beat.Scheduler):
    """Reconciles in the beat process itself, so that it needs neither Redis nor a free worker."""

    def setup_schedule(self) -> None:
        self._is_migrated = False

    def tick(self, *_: Any, **__: Any) -> float:
        database, dispatch = _links(os.getpid())
        try:
            if not self._is_migrated:
                schema.migrate(database)
                self._is_migrated = True
            reconcile.reconcile(database, dispatch)
            _note_health()
        except DatabaseError as error:
            log.warning("the database failed; trying again", error=str(error))
        return reconcile.HEARTBEAT_SECONDS


@signals.worker_ready.connect
@signals.heartbeat_sent.connect
def _announce(**_: Any) -> None:
    if pool := os.environ.get(POOL):
        _links(os.getpid())[1].announce(pool)
    _note_health()


def _note_health() -> None:
    if SETTINGS.health_file:
        SETTINGS.health_file.touch()


@signals.worker_process_shutdown.connect
def _end_shifts(**_: Any) -> None:
    for own in _shifts.values():
        own.end()
