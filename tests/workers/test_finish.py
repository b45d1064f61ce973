"""The steps after the crawl, when they are called as a faulty chord would."""

from contextlib import closing

from tests.support.site import links
from workers import finish
from workers.store import builds, frontier
from workers.store.database import Database
from workers.store.shards import Shard


def test_no_step_begins_before_every_shard_is_through_the_last(embedded, site):
    site.update({"/": links(*(f"/{n}" for n in range(40))), "*": lambda r: f"<h1>{r.path}</h1>"})
    with closing(Database(embedded().folder / ".tiercrawl" / "state.db")) as database:
        with database.write() as connection:
            build = frontier.new_build(connection, 1)

        def report_after(*steps):
            for step, index in steps:
                step(database, 1, build, Shard(index, 2))
            finish.conclude(database, 1, build)
            with database.read() as connection:
                return builds.report_of(connection, build)

        clean, merge = finish.clean, finish.merge
        assert report_after((clean, 0), (clean, 0), (merge, 0), (merge, 1)) is None
        assert report_after((clean, 1), (merge, 0), (merge, 0)) is None
        assert report_after((merge, 1)).record_counts["total"] == 40
