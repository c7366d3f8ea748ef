"""Waits for a state, so that a slow machine only makes a test take longer."""

import fcntl
import time
from collections.abc import Callable
from pathlib import Path

TIME_LIMIT_SECONDS = 60.0
POLL_SECONDS = 0.02
LEAST_HEADER_BYTES = 100


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"still false after {TIME_LIMIT_SECONDS} s")
        time.sleep(POLL_SECONDS)


def size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def until_begun(path: Path) -> None:
    """Returns once a recording has its header. By then all samplers are running."""
    until(lambda: size(path) > LEAST_HEADER_BYTES)


def until_grown(path: Path) -> None:
    """Returns after the next batch is written. The header, which has no samples, does
    not count."""
    until_begun(path)
    before = size(path)
    until(lambda: size(path) > before)


def is_being_written(path: Path) -> bool:
    with open(path, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        return False
