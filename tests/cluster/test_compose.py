"""Starts each service of docker-compose.yml with its own command and environment, as a process.

Only what a container would supply is changed: the paths of volumes, and the addresses.
"""

import base64
import json
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import redis
from ruamel.yaml import YAML

from tests.support import servers
from tests.support.answers import directory_config, faults
from tests.support.servers import ROOT, free_port, kill_group, wait_for

SERVICES = YAML(typ="safe").load(ROOT / "docker-compose.yml")["services"]


def test_ports_are_on_loopback_and_lasting_services_are_watched():
    assert all(
        port.startswith("127.0.0.1:") for one in SERVICES.values() for port in one.get("ports", [])
    )
    lasting = {name: one for name, one in SERVICES.items() if one["restart"] != "no"}
    assert SERVICES.keys() - lasting.keys() == {"init", "migrations"}
    assert all("test" in one["healthcheck"] for one in lasting.values())
    assert not {"ports", "container_name"} & SERVICES["browser"].keys()  # or it could not be scaled


@pytest.mark.usefixtures("chromium", "postgres")
def test_the_services_make_a_cluster_that_a_plain_start_uses(embedded, site, tmp_path):
    ports = {"POSTGRES": free_port(), "REDIS": free_port(), "FLOWER": free_port()}
    secrets = Path(tempfile.mkdtemp())

    def local(text, service=""):
        text = re.sub(r"\$\{TIERCRAWL_(\w+)_PORT:-\d+\}", lambda m: str(ports[m[1]]), str(text))
        places = {
            "/secrets": secrets, "/project": tmp_path, "/output": tmp_path / "volume", "/tmp/alive": tmp_path / f"{service}.alive",
            "postgres:5432": f"127.0.0.1:{ports['POSTGRES']}", "redis:6379": f"127.0.0.1:{ports['REDIS']}",
            "5555": ports["FLOWER"], "0.0.0.0": "127.0.0.1", "python": sys.executable, "$$": "$",
        }  # fmt: skip
        return re.sub("|".join(map(re.escape, places)), lambda m: str(places[m[0]]), text)

    def arguments(name, words):
        own = {
            key: local(value, name) for key, value in SERVICES[name].get("environment", {}).items()
        }
        return {
            "args": [local(word) for word in words],
            "env": servers.environment(**own),
            "cwd": secrets,
        }

    def is_healthy(name):
        kind, *words = SERVICES[name]["healthcheck"]["test"]
        words = words if kind == "CMD" else ["sh", "-c", *words]
        return subprocess.run(**arguments(name, words), capture_output=True).returncode == 0

    with ExitStack() as stack:
        stack.callback(shutil.rmtree, secrets)
        subprocess.run(**arguments("init", SERVICES["init"]["command"]), check=True)
        written = (settings := tmp_path / ".tiercrawl.env").read_text()
        subprocess.run(**arguments("init", SERVICES["init"]["command"]), check=True)
        assert (settings.read_text(), settings.stat().st_mode & 0o077) == (written, 0)
        own = SERVICES["postgres"]["environment"]
        database = servers.Postgres(
            local(own["POSTGRES_PASSWORD_FILE"]),
            SERVICES["postgres"]["command"][1:],
            ports["POSTGRES"],
        )
        stack.enter_context(closing(database)).create(own["POSTGRES_DB"])
        words = [local(word) for word in SERVICES["redis"]["command"][1:]]
        stack.enter_context(
            closing(servers.Redis(words, (secrets / "redis").read_text(), ports["REDIS"]))
        )
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", ports["REDIS"], retry=None).ping()
        subprocess.run(**arguments("migrations", SERVICES["migrations"]["command"]), check=True)
        names = ("beat", "static", "browser", "post", "flower")
        for name in names:
            stack.callback(
                kill_group,
                subprocess.Popen(
                    **arguments(name, SERVICES[name]["command"]), start_new_session=True
                ),
            )
        for name in names:
            wait_for(lambda name=name: is_healthy(name), what=name)

        known = site.serve_directory(30)
        embedded.save(directory_config(site.url, "more"))
        got = embedded.command("start")
        assert "(cluster, on PostgreSQL" in got.output
        assert faults(known, got.folder / "data.csv") == []

        url = f"http://127.0.0.1:{ports['FLOWER']}/api/tasks"
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(url)
        login = base64.b64encode(f"tiercrawl:{(secrets / 'flower').read_text()}".encode()).decode()

        def results():
            with urllib.request.urlopen(
                urllib.request.Request(url, headers={"Authorization": f"Basic {login}"})
            ) as reply:
                return [
                    task["result"] or ""
                    for task in json.load(reply).values()
                    if task["name"] == "tiercrawl.crawl_pages"
                ]

        wait_for(
            lambda: any(f"details at depth 3 of {embedded.name}" in result for result in results())
        )
