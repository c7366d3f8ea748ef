"""Measures commands, in turns, so that a noisy machine treats all of them alike."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    cpu_seconds: float  # user and system, of all threads
    peak_bytes: int  # resident
    stdout: str


def command(words: Sequence[object], folder: Path | None = None) -> Usage:
    """Runs a command, which must succeed, and returns what it used."""
    with tempfile.TemporaryDirectory() as scratch:
        peak, stdout = Path(scratch, "peak"), Path(scratch, "stdout")
        # Our own child would inherit our peak memory; a child of time(1) does not.
        timed = ["/usr/bin/time", "-f", "%M", "-o", str(peak), *map(str, words)]
        start = time.perf_counter()
        with open(stdout, "wb") as out, tempfile.TemporaryFile() as err:
            process = subprocess.Popen(timed, cwd=folder, stdout=out, stderr=err)
            _, status, used = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                err.seek(0)
                raise RuntimeError(f"{words} failed: {err.read().decode()[-2000:]}")
        return Usage(
            wall,
            used.ru_utime + used.ru_stime,
            int(peak.read_text()) * 1024,
            stdout.read_text(errors="replace"),
        )


def interleave(
    tools: Mapping[str, Callable[[], Result]], rounds: int
) -> dict[str, list[Result]]:
    """Calls each tool once a round, starting each round with another one."""
    names = list(tools)
    results: dict[str, list[Result]] = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(tools[name]())
    return results


def medians(
    results: Mapping[str, list[Result]], figure: Callable[[Result], float]
) -> dict[str, float]:
    return {
        name: statistics.median(map(figure, runs)) for name, runs in results.items()
    }
