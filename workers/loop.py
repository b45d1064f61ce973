"""What worker processes run on: an event loop each, and the machine's cores."""

import asyncio
import gc
import os
import sys

MOST_LOCAL_PROCESSES = 8  # SQLite has one writer, so more would only queue for it


def collect_rarely() -> None:
    """Our work makes many short-lived objects and few cycles, so collecting is mostly waste."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    # Once glibc has freed a block this large, it keeps freed memory of up to that size. Else it
    # hands each page's tree back to the system, only to fault it in again for the next page.
    bytes(2**24)


def new_loop() -> asyncio.AbstractEventLoop:
    collect_rarely()
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def cores() -> int:
    return os.process_cpu_count() or 1
