"""What nativemem= adds to a call of malloc and one of free."""

import functools
from collections.abc import Iterator
from pathlib import Path

import measure
import profilers
import table
from harness import jdks, jvm
from table import Row

INTERVAL = "512k"
PAIRS = 5_000_000
ROUNDS = 7
TARGET = 0.5


def pair_ns(flags: list[str], size: int, folder: Path) -> float:
    """The CPU time of the thread that allocates, for each pair."""
    with jvm.start(jdks.nearest(17), "NativeBlocks", folder, flags=flags) as running:
        running.send(f"pairs {size} {PAIRS}")
        return running.finish().report["pairs"] / PAIRS


def pairs(size: int, folder: Path) -> Iterator[Row]:
    tools = {
        "none": [],
        "jvmprof": profilers.jvmprof(f"nativemem={INTERVAL}"),
        "async-profiler": profilers.async_profiler(f"nativemem={INTERVAL}"),
        "nofree": profilers.async_profiler(f"nativemem={INTERVAL},nofree"),
    }
    runs = {n: functools.partial(pair_ns, f, size, folder) for n, f in tools.items()}
    ns = measure.medians(measure.interleave(runs, ROUNDS), float)
    title = f"malloc and free of {size:,} bytes"
    ours = ns["jvmprof"]
    yield Row(title, "ns", ours, "async-profiler", ns["async-profiler"], TARGET)
    yield Row(title, "ns", ours, "async-profiler without frees", ns["nofree"])
    yield Row(title, "ns", ours, "no profiler", ns["none"])


if __name__ == "__main__":
    table.main(__doc__, {str(n): functools.partial(pairs, n) for n in (64, 4096)})
