"""Structured logs: one JSON object a line."""

from __future__ import annotations

import logging
import sys
from pathlib import Path
from typing import Any

import structlog

log: Any = structlog.get_logger()


class _Lines:
    """Appends whole lines, so that several processes can share a file."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def write(self, line: str) -> None:
        try:
            if self._path is None:
                print(line, file=sys.__stderr__, flush=True)
            else:
                with self._path.open("a", encoding="utf-8") as file:
                    file.write(f"{line}\n")
        except OSError:
            pass  # a full disk is reported by the write that matters, not by its log line

    debug = info = warning = error = write


def configure(level: str, path: Path | None = None) -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelName(level.upper())),
        logger_factory=lambda *_: _Lines(path),
    )
