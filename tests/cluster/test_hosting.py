"""The cluster on servers and systems other than the compose file's."""

import os
from contextlib import closing

import psycopg
import pytest
import trustme

from tests.support.answers import directory_config, faults
from tests.support.servers import ROOT, Redis, free_port

NO_FORK = """
import os
from celery.app.defaults import DEFAULTS
def refuse():
    raise OSError("this system has no fork")
os.fork = refuse
DEFAULTS["worker_pool_start_method"] = "spawn"
"""


def test_redis_over_tls_a_schema_of_its_own_and_no_fork(own_cluster, embedded, site, tmp_path):
    authority, port, own = trustme.CA(), free_port(), tmp_path / "redis.pem"
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    tls = ["--tls-port", str(port), "--tls-cert-file", own, "--tls-key-file", own]
    (tmp_path / "sitecustomize.py").write_text(NO_FORK)
    database = own_cluster.settings["TIERCRAWL_DATABASE_URL"]
    with psycopg.connect(database) as connection:
        connection.execute("CREATE SCHEMA crawls")
    untrusted = f"rediss://:for-tests@127.0.0.1:{port}/0"
    settings = {
        "TIERCRAWL_DATABASE_URL": f"{database}?options=-csearch_path%3Dcrawls",
        "TIERCRAWL_REDIS_URL": f"{untrusted}?ssl_ca_certs={trusted}",
        # Those of another project on the same machine.
        "CELERY_BROKER_URL": f"redis://127.0.0.1:{free_port()}",
        "CELERY_RESULT_BACKEND": f"redis://127.0.0.1:{free_port()}",
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]),
    }
    known = site.serve_directory(20)
    embedded.save(directory_config(site.url))
    with closing(
        Redis(["--requirepass", "for-tests", "--save", "", *tls, "--tls-auth-clients", "no"])
    ):
        for pool in ("static", "post"):
            own_cluster.worker(pool, **settings)
        got = embedded.command("start", **settings | {"TIERCRAWL_REDIS_URL": untrusted})
        assert got.status == 1 and "certificate verify failed" in got.output
        got = embedded.command("start", **settings)
    assert (got.status, faults(known, got.folder / "data.csv")) == (0, [])
    with psycopg.connect(database) as connection:
        assert connection.execute("SELECT count(*) FROM crawls.latest_records").fetchone() == (20,)


@pytest.mark.parametrize(
    ("database", "redis"), [("se@cr:xyz", "fine"), ("se@xyz", "fine"), ("fine", "xyz/se")]
)
def test_a_mistyped_url_is_named_without_its_password(embedded, database, redis):
    embedded.config()
    got = embedded.command(
        "start",
        TIERCRAWL_DATABASE_URL=f"postgresql://ann:{database}@127.0.0.1:{free_port()}/crawls",
        TIERCRAWL_REDIS_URL=f"redis://:{redis}@127.0.0.1:{free_port()}",
    )
    assert got.status == 1 and "percent-encode" in got.output and "xyz" not in got.output
