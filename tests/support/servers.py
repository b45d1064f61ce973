"""Real PostgreSQL and Redis servers and real workers, on free loopback ports."""

import contextlib
import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import psycopg
import redis

ROOT = Path(__file__).parents[2]
_PLACES = (
    "/usr/lib/postgresql/*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/usr/sbin",
)


def program(name):
    folders = [
        os.environ["PATH"],
        *(found for place in _PLACES for found in sorted(glob.glob(place), reverse=True)),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60, what=None):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what or condition}"
        time.sleep(0.02)
    return result


def environment(**extra):
    clean = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith("TIERCRAWL_") or k == "TIERCRAWL_BROWSER"
    }
    return clean | {"PYTHONPATH": str(ROOT)} | {k: str(v) for k, v in extra.items()}


def kill_group(process, number=signal.SIGKILL):
    """For a process that was started in a session of its own."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, number)
    if number == signal.SIGKILL:
        process.wait()


class Postgres:
    def __init__(self, password_file=None, options=(), port=None):
        self.port, self.folder, self._options = (
            port or free_port(),
            Path(tempfile.mkdtemp()),
            options,
        )
        self.password = Path(password_file).read_text() if password_file else "for-tests"
        (self.folder / "password").write_text(self.password)
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, "nobody")
        setup = [
            "-D",
            "data",
            "-U",
            "tiercrawl",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run(
            [program("initdb"), *setup],
            cwd=self.folder,
            env={"LC_ALL": "C"},
            check=True,
            capture_output=True,
            **self._user,
        )
        self.start()

    def url(self, name="postgres"):
        return f"postgresql://tiercrawl:{self.password}@127.0.0.1:{self.port}/{name}"

    def create(self, name):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return self.url(name)

    def start(self):
        command = [
            program("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            *self._options,
        ]
        self.process = subprocess.Popen(
            command, cwd=self.folder, stderr=subprocess.DEVNULL, **self._user
        )
        wait_for(self._answers, what="PostgreSQL")

    def _answers(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)  # as abrupt as a crash; the next start recovers
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis:
    def __init__(
        self,
        arguments=("--requirepass", "for-tests", "--save", ""),
        password="for-tests",
        port=None,
    ):
        self.port, self._arguments = port or free_port(), arguments
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, retry=None)
        self.start()

    def start(self):
        command = [
            program("redis-server"),
            *self._arguments,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers, what="Redis")

    def _answers(self):
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()

    def stop(self):
        self.process.kill()
        self.process.wait()

    close = stop


class Cluster:
    """A database, a Redis and the services that are added to them."""

    def __init__(self, database_url, folder, **settings):
        self.redis, self.folder, self.services = Redis(), Path(folder), []
        self.settings = {
            "TIERCRAWL_DATABASE_URL": database_url,
            "TIERCRAWL_REDIS_URL": self.redis.url,
        }
        self._extra = {"TIERCRAWL_OUTPUT_ROOT": self.folder / "output"} | settings

    def add(self, service, *arguments, **settings):
        """Starts a service without waiting for it."""
        alive = self.folder / f"{service}-{len(self.services)}.alive"
        env = environment(**self.settings | self._extra | settings, TIERCRAWL_HEALTH_FILE=alive)
        with (self.folder / "workers.log").open("a") as log:
            command = [sys.executable, "-m", "workers", service, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=env, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        process.alive, process.service = alive, service
        self.services.append(process)
        return process

    def worker(self, pool, concurrency=1, **settings):
        return self.add(pool, "--concurrency", concurrency, **settings)

    def wait_until_ready(self):
        for process in self.services:
            wait_for(
                lambda p=process: p.poll() is not None or p.alive.exists(), what=process.service
            )

    def processes(self):
        alive = [psutil.Process(one.pid) for one in self.services if one.poll() is None]
        return [process for one in alive for process in (one, *one.children(recursive=True))]

    def close(self):
        for process in self.services:
            kill_group(process)
        self.redis.close()
