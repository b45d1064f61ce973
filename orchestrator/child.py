"""The parent's end of one local worker process."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.errors import TiercrawlError


class Child:
    """A fresh interpreter, not a fork: it works on every system, and inside a notebook."""

    def __init__(self) -> None:
        # The child must find the same packages, wherever its parent found them.
        path = [str(Path(__file__).parents[1]), *filter(None, sys.path)]
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workers.local"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(dict.fromkeys(path))},
            text=True,
        )
        self.name = f"local-{self._process.pid}"
        self.pool: str | None = None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def tell(self, **order: Any) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # it has died, which `answer` reports
            self._process.stdin.write(json.dumps(order) + "\n")
            self._process.stdin.flush()

    def answer(self) -> bool:
        """Waits until the order is carried out. False if the process died without a word."""
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if line and (error := json.loads(line).get("error")):
            raise TiercrawlError(error)
        return bool(line)

    def last_words(self) -> str:
        self._errors.seek(0)
        return self._errors.read()[-1500:].decode(errors="replace").strip()

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()
        self._errors.close()
