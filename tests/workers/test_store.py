"""The schema, the claim's cost, and the rules that need no crawl to show."""

import uuid
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from pipeline.errors import TiercrawlError
from workers.fetch.addresses import is_private
from workers.fetch.robots import Robots
from workers.store import backlog, bulk, schema, tables
from workers.store.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    location = tmp_path / "state.db"
    if request.param == "postgresql":
        location = request.getfixturevalue("postgres").create(f"store_{uuid.uuid4().hex}")
    with closing(Database(location)) as opened:
        yield opened


def test_the_migrations_make_the_schema(database):
    with database.write() as connection:
        schema.upgrade(connection)
        context = MigrationContext.configure(
            connection, opts={"compare_server_default": not database.is_local}
        )
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.REVISION


def test_a_new_sqlite_file_equals_a_migrated_one(tmp_path):
    def described(name, make):
        with closing(Database(tmp_path / name)) as database:
            make(database)
            with database.read() as connection:
                found = connection.exec_driver_sql(
                    "SELECT sql FROM sqlite_master WHERE name != 'alembic_version' AND sql > ''"
                )
                return sorted(
                    sorted(line.strip(", \t") for line in sql.splitlines()) for (sql,) in found
                )

    def upgrade(database):
        with database.write() as connection:
            schema.upgrade(connection)

    assert described("new.db", schema.migrate) == described("migrated.db", upgrade)


def test_a_newer_database_is_refused_and_left_alone(database):
    schema.migrate(database)
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(TiercrawlError, match="newer Tiercrawl"):
        schema.migrate(database)
    with database.read() as connection:
        assert inspect(connection).has_table("pages")


def test_asking_for_the_backlog_does_not_read_the_finished_pages(tmp_path):
    with closing(Database(tmp_path / "state.db")) as database:
        schema.migrate(database)
        with database.write() as connection:
            done = [(1, 0, b"%d" % n, "", 1, "done", 1, 0, "") for n in range(5000)]
            columns = "run_id level key url lane_id state number depth carry"
            bulk.insert(connection, tables.pages, columns, done)
            thousands = []
            connection.connection.set_progress_handler(lambda: thousands.append(1), 1000)
            assert not backlog.exists(connection, 1) and not backlog.is_in_flight(connection, 1)
            assert not backlog.of_pool(connection, 1, "static", 10)
            assert not thousands  # of steps of SQLite's virtual machine


@pytest.mark.parametrize("delay", ["nan", "inf", "-1", "soon"])
def test_a_crawl_delay_that_is_no_number_is_ignored(delay):
    assert Robots(f"User-agent: *\nCrawl-delay: {delay}".encode(), "Tiercrawl").delay == 0


def test_which_addresses_are_private():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1%eth0 fd00::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert all(map(is_private, private.split()))
    assert not any(map(is_private, ["1.2.3.4", "2600::1", "::ffff:1.2.3.4"]))
