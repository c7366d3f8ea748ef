"""What finding requests costs: time beside async-profiler's trace=, and file size."""

from collections.abc import Iterator
from pathlib import Path

import measure
import profilers
import table
from agent_bench import added, compare, reported
from harness import jdks
from table import Row

TRACE = "trace=testapps.RequestCost.traced"
DEPTHS = [64, 4]
OWN_FRAMES = 4  # on the stack of the traced method, beside those that are asked for
PICOSECONDS_PER_NS = 1e3
PACED_SECONDS = 10


def call(folder: Path) -> Iterator[Row]:
    """Adjacent calls spare jvmprof its two reads of the thread's CPU clock, which are
    system calls. async-profiler takes a stack for each call, so depth matters to it."""
    tools: dict[str, list[str]] = {
        "none": [],
        "jvmprof": profilers.jvmprof(TRACE),
        "async-profiler": profilers.async_profiler(
            f"{profilers.ASYNC_PROFILER_ALL_EVENTS},{TRACE}"
        ),
    }
    for depth in DEPTHS:
        runs = compare(
            folder, f"RequestCost calls {depth - OWN_FRAMES}", tools, rounds=3
        )
        for key, title in [
            ("spaced", "a request of 20 us, 20 us after the last"),
            ("adjacent", "empty requests back to back"),
        ]:
            costs = added(runs, reported(key), PICOSECONDS_PER_NS)
            ours, peer = costs["jvmprof"], costs["async-profiler"]
            yield Row(
                f"{title}, {depth} frames", "ns", ours, "async-profiler", peer, 0.5
            )


def switch(folder: Path) -> Iterator[Row]:
    tools = {
        "jvmprof": ["-Djdk.virtualThreadScheduler.parallelism=1", *profilers.jvmprof()]
    }
    version = jdks.installed()[-1].version
    runs = compare(folder, "RequestCost switches", tools, 3, version)
    before, outside, inside = (
        measure.medians(runs, reported(key))["jvmprof"] / PICOSECONDS_PER_NS
        for key in ("before", "outside", "inside")
    )
    for title, cost in [("outside a request", outside), ("in a request", inside)]:
        name = f"a virtual thread's switch {title}, JDK {version}"
        yield Row(name, "ns", cost, "before the first request", before)


def file_growth(folder: Path) -> Iterator[Row]:
    tools = {"on": profilers.jvmprof(), "off": profilers.jvmprof("requests=off")}
    compare(folder, f"RequestCost paced {PACED_SECONDS}", tools, rounds=1)
    on, off = ((folder / name / profilers.OURS_FILE).stat().st_size for name in tools)
    title = "added to the file by 50,000 requests a second, of 10 names"
    yield Row(title, "kB/s", (on - off) / 1e3 / PACED_SECONDS, target=20)


def start_up(folder: Path) -> Iterator[Row]:
    """Above requests=off. The second program has a class to change."""
    tools = {"none": profilers.jvmprof("requests=off"), "on": profilers.jvmprof()}
    for title, program, rounds in [
        ("start-up without a server, CPU", "Cost exit", 21),
        ("loading the hooks, CPU", "ApiCalls labels", 9),
    ]:
        runs = compare(folder, program, tools, rounds)
        yield Row(title, "ms", added(runs, lambda usage: usage.cpu_seconds, 1e-3)["on"])


if __name__ == "__main__":
    table.main(
        __doc__,
        {"call": call, "switch": switch, "file": file_growth, "start-up": start_up},
    )
