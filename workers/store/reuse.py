"""An earlier run's pages, for conditional requests and for `reextract`."""

from __future__ import annotations

from typing import Any

from sqlalchemy import Connection, delete, select, update

from pipeline import urls
from pipeline.assemble.crawled import FILE, SITEMAP, Cause
from pipeline.assemble.verdict import count
from pipeline.config.models import Config
from workers.jobs import Job, Stored, load_request
from workers.store import admission, bodies, bulk, crawled, runs
from workers.store.runs import Run
from workers.store.tables import hosts, lanes, pages

_LEVELS = range(SITEMAP, 32)  # spelt out, so that the look-up can use the index of pages


def attach(connection: Connection, run: Run, jobs: list[Job]) -> None:
    """Gives each job what the run's source has of its page."""
    assert run.source_id is not None
    own = select(*pages.c["id", "level", "key", "url", "request", "state", "cause", "reason"])
    own = own.add_columns(*pages.c["final_url", "final_key", "fetched_at", "reply", "notes"])
    own = own.filter_by(run_id=run.source_id)
    found: dict[tuple[int, bytes], Any] = {}
    wanted = [job for job in jobs if SITEMAP <= job.level < FILE]
    # An edit may have moved a page to another level, which only a replay need care about.
    for levels in ({job.level for job in wanted}, _LEVELS if run.is_replay else ()):
        if levels and (keys := {job.key for job in wanted if (job.level, job.key) not in found}):
            rows = connection.execute(
                own.where(pages.c.level.in_(levels), pages.c.key.in_(keys))
            ).all()
            exact = {(row.level, row.key): row for row in rows}
            loose = (
                {row.key: row for row in rows if row.state == "done"} if levels is _LEVELS else {}
            )
            for job in wanted:
                if row := exact.get((job.level, job.key)) or loose.get(job.key):
                    found.setdefault((job.level, job.key), row)
    useful = [row.id for row in found.values() if run.is_replay or _has_validator(row.reply)]
    snapshots = bodies.of_pages(connection, run.source_id, useful) if useful else {}
    for job in wanted:
        if row := found.get((job.level, job.key)):
            final = None
            if row.final_url:
                repeated = load_request(row.final_url, row.request)
                final = (
                    repeated if repeated.key == row.final_key else load_request(row.final_url, None)
                )
            about = (row.state, row.cause, row.reason, final, row.fetched_at, row.reply, row.notes)
            job.stored = Stored(*about, snapshots.get(row.id, []))


def _has_validator(reply: str | None) -> bool:
    return reply is not None and ('"etag"' in reply or '"last-modified"' in reply)


def end_replay(connection: Connection, run: Run, config: Config) -> bool:
    """Makes the run an ordinary one. If it lacks pages, it is paused, and this returns true."""
    runs.change(connection, run.id, is_replay=False)
    own = connection.execute(
        select(lanes.c.id, lanes.c.origin, lanes.c.host).filter_by(run_id=run.id)
    ).all()
    bulk.insert(connection, hosts, "name", sorted({(urls.host(lane.origin),) for lane in own}))
    bulk.update(
        connection, lanes, "host", "id", [(urls.host(lane.origin), lane.id) for lane in own]
    )
    connection.execute(delete(hosts).where(hosts.c.name.in_({lane.host for lane in own})))
    runs.revise(connection, runs.get(connection, run.id), config, is_trial=run.is_trial)
    parked = update(pages).filter_by(run_id=run.id, state="parked")
    # Numbered pages are asked for ahead, and the earlier run may have asked for fewer.
    beyond = crawled.lineage(connection, run.id, config).past_end.values()
    spare = [("skipped", str(Cause.MISSING), page.id) for page in beyond if page.state == "parked"]
    bulk.update(connection, pages, "state cause", "id", spare)
    missing = 0
    for level in range(SITEMAP, len(config.levels)):
        pool = admission.pool_of(config, level)
        for lane in own if pool != "static" else []:
            moved = admission.lanes_for(connection, run.id, config, {(lane.origin, pool)})[
                lane.origin, pool
            ]
            connection.execute(parked.filter_by(level=level, lane_id=lane.id).values(lane_id=moved))
        missing += connection.execute(
            parked.filter_by(level=level).values(state="pending")
        ).rowcount
    if missing:
        left = count(missing, "page")
        reason = f"The config leads to {left} never fetched; `start` fetches only those."
        runs.pause(connection, run.id, reason)
    return bool(missing)
