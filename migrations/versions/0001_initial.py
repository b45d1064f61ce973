"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "bodies",
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("codec", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "builds",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("touched_at", sa.Double(), nullable=False),
        sa.Column("report", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "candidates",
        sa.Column("build_id", ID, nullable=False),
        sa.Column("page_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("block", sa.LargeBinary(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("build_id", "page_id", "position"),
    )
    op.create_table(
        "configs",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("config", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "revision"),
    )
    op.create_table(
        "cookies",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("cookie", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "name"),
    )
    op.create_table(
        "findings",
        sa.Column("build_id", ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("number", ID, nullable=False),
        sa.Column("place", sa.LargeBinary(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("build_id", "kind", "number"),
    )
    op.create_table(
        "hosts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("last_sent_at", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("held_until", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("strain", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "identities",
        sa.Column("build_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("record_id", sa.Text(), nullable=False),
        sa.Column("born", ID, nullable=False),
        sa.PrimaryKeyConstraint("build_id", "key"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "lanes",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("pool", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("delay_min", sa.Double(), nullable=False),
        sa.Column("delay_max", sa.Double(), nullable=False),
        sa.Column("concurrency", sa.Integer(), nullable=False),
        sa.Column("crawl_delay", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("streak", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("run_id", "origin", "pool", name="one_lane"),
        sqlite_autoincrement=True,
    )
    op.create_index("due_lanes", "lanes", ["pool", "due_at"], unique=False)
    op.create_index("lanes_of_host", "lanes", ["host"], unique=False)
    op.create_table(
        "leases",
        sa.Column("id", ID, nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("pool", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("permits", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("wanted", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("taken_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("leases_of_host", "leases", ["host"], unique=False)
    op.create_table(
        "links",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("source_id", ID, nullable=False),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("target", sa.LargeBinary(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=True),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("run_id", "source_id", "kind", "position"),
    )
    op.create_table(
        "marks",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("chain", ID, nullable=False),
        sa.Column("mark", ID, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "chain", "mark"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pages",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=True),
        sa.Column("lane_id", ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("chain", ID, nullable=True),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=True),
        sa.Column("carry", sa.Text(), nullable=False),
        sa.Column("lease_id", ID, nullable=True),
        sa.Column("due_at", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("crashes", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("progress", sa.Text(), nullable=True),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("final_url", sa.Text(), nullable=True),
        sa.Column("final_key", sa.LargeBinary(), nullable=True),
        sa.Column("fetched_at", sa.Double(), nullable=True),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("notes", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("run_id", "level", "key", name="one_page"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "leased_pages",
        "pages",
        ["lease_id", "run_id"],
        unique=False,
        sqlite_where=sa.text("state = 'leased'"),
        postgresql_where=sa.text("state = 'leased'"),
    )
    op.create_index(
        "pending_pages",
        "pages",
        ["run_id", "lane_id", sa.literal_column("level DESC"), "id"],
        unique=False,
        sqlite_where=sa.text("state = 'pending'"),
        postgresql_where=sa.text("state = 'pending'"),
    )
    op.create_table(
        "records",
        sa.Column("build_id", ID, nullable=False),
        sa.Column("number", ID, nullable=False),
        sa.Column("place", sa.LargeBinary(), nullable=False),
        sa.Column("record_id", sa.Text(), nullable=False),
        sa.Column("born", ID, nullable=False),
        sa.Column("claim", sa.Integer(), nullable=False),
        sa.Column("is_absent", sa.Boolean(), nullable=False),
        sa.Column("keys", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("build_id", "number"),
    )
    op.create_table(
        "roots",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "origin"),
    )
    op.create_table(
        "rows",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("page_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "page_id", "position"),
    )
    op.create_table(
        "runs",
        sa.Column("id", ID, nullable=False),
        sa.Column("site_id", ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("paused", sa.Text(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("is_trial", sa.Boolean(), nullable=False),
        sa.Column("build_id", ID, nullable=True),
        sa.Column("source_id", ID, nullable=True),
        sa.Column("is_replay", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("is_attended", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("session", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("logged_in", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("cookie_version", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("settled_below", ID, server_default=sa.text("0"), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "one_unfinished_run",
        "runs",
        ["site_id"],
        unique=True,
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
    op.create_table(
        "sites",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "snapshots",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("page_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "page_id", "position"),
        sqlite_with_rowid=False,
    )
    if op.get_bind().dialect.name == "postgresql":
        # Bodies are compressed already, so trying again would only cost time.
        op.execute("ALTER TABLE bodies ALTER COLUMN content SET STORAGE EXTERNAL")
        # One that fits in a page need not be cut into chunks, each with an index entry.
        op.execute("ALTER TABLE bodies SET (toast_tuple_target = 8160)")
        op.execute(LATEST_RECORDS)


LATEST_RECORDS = """
CREATE VIEW latest_records AS
SELECT latest.site, latest.run_id, latest.complete, records.record_id,
       doc -> 'values' AS fields,
       ARRAY(SELECT DISTINCT p.place ->> 0 FROM jsonb_array_elements(doc -> 'places') AS p (place)
             WHERE p.place ->> 0 <> '') AS regions,
       ARRAY(SELECT DISTINCT p.place ->> 1 FROM jsonb_array_elements(doc -> 'places') AS p (place)
             WHERE p.place ->> 1 <> '') AS categories,
       ARRAY(SELECT jsonb_array_elements_text(doc -> 'sources')) AS source_urls,
       CAST(doc ->> 'scraped_at' AS timestamptz) AS scraped_at
FROM (
    SELECT DISTINCT ON (sites.name) sites.name AS site, runs.id AS run_id, runs.build_id,
           CAST(CAST(builds.report AS json) ->> 'complete' AS boolean) AS complete
    FROM runs
    JOIN sites ON sites.id = runs.site_id
    JOIN builds ON builds.id = runs.build_id
    WHERE runs.state IN ('done', 'replaced') AND NOT runs.is_trial
      AND EXISTS (SELECT FROM records WHERE build_id = runs.build_id AND NOT is_absent)
    ORDER BY sites.name, runs.id DESC
) AS latest
JOIN records ON records.build_id = latest.build_id AND NOT records.is_absent
CROSS JOIN LATERAL CAST(records.data AS jsonb) AS doc
"""
