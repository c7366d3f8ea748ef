"""What the agent adds to a JVM, beside async-profiler and JFR with the same events."""

import functools
import gzip
import statistics
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import measure
import profilers
import table
from harness import analyzer, jdks, jvm, paths
from measure import Usage
from table import Row

MAIN_JDK = 17
CPU_INTERVAL_NS = 200_000
ALLOC_INTERVAL_BYTES = 512 * 1024
ALLOC_MEGABYTES = 2000
ALLOC_ROUNDS = 25
DEMO_SECONDS = 20
DEMO_ROUNDS = 3
DEMO_HEAP = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
GZIP_LEVEL = 6
SMALL_HEAP = [
    "-XX:+UseSerialGC",
    "-Xms64m",
    "-Xmx64m",
    "-Xmn32m",
    "-XX:+AlwaysPreTouch",
]
Runs = dict[str, list[Usage]]


def compare(
    folder: Path,
    program: str,
    tools: Mapping[str, list[str]],
    rounds: int,
    version: int = MAIN_JDK,
) -> Runs:
    """Runs the program with each tool's flags, in a folder of the tool's name. A tool
    called "empty" is the program's own empty signal handler."""
    jdk = jdks.nearest(version)
    if jdk.version != version:
        raise SystemExit(f"this row needs a JDK {version} in JVMPROF_JDKS")
    commands = {}
    for name, flags in tools.items():
        (folder / name).mkdir(exist_ok=True)
        words = f"{program} {CPU_INTERVAL_NS}" if name == "empty" else program
        command = jvm.command(jdk, words, flags=flags)
        commands[name] = functools.partial(measure.command, command, folder / name)
    return measure.interleave(commands, rounds)


def reported(*keys: str) -> Callable[[Usage], float]:
    return lambda usage: sum(jvm.parse_report(usage.stdout)[key] for key in keys)


def added(
    runs: Runs, figure: Callable[[Usage], float], unit: float
) -> dict[str, float]:
    """The median of what each tool adds to the same round's run with no tool."""
    return {
        name: statistics.median(
            figure(run) - figure(plain) for run, plain in zip(own, runs["none"])
        )
        / unit
        for name, own in runs.items()
    }


def rows(
    name: str, unit: str, costs: Mapping[str, float], target: float | None
) -> Iterator[Row]:
    yield Row(
        name, unit, costs["jvmprof"], "async-profiler", costs["async-profiler"], target
    )
    if "JFR" in costs:
        yield Row(name, unit, costs["jvmprof"], "JFR", costs["JFR"])


def cpu_sample(folder: Path) -> Iterator[Row]:
    """The length of an interruption, plus the CPU of the tool's own threads for each
    sample. The kernel's part is the same for both tools; an empty handler shows it."""
    ours = f"cpu={CPU_INTERVAL_NS // 1000}us,walker="
    peer = f"event=cpu,interval={CPU_INTERVAL_NS},cstack="
    tools: dict[str, list[str]] = {
        "empty": [],
        "vm": profilers.jvmprof_only(f"{ours}vm"),
        "asgct": profilers.jvmprof_only(f"{ours}asgct"),
        "peer vm": profilers.async_profiler(f"{peer}vm"),
        "peer asgct": profilers.async_profiler(f"{peer}fp"),
    }
    runs = compare(folder, "Cost cpu", tools, rounds=3)
    samples = reported("thread")(runs["empty"][0]) / CPU_INTERVAL_NS
    handler = measure.medians(runs, reported("interruption"))
    others = measure.medians(runs, reported("others"))
    total = {name: handler[name] + others[name] / samples for name in tools}

    def row(title: str, walker: str, less_ns: float, target: float | None) -> Row:
        own, theirs = ((total[n] - less_ns) / 1e3 for n in (walker, f"peer {walker}"))
        return Row(
            f"{title}, walker={walker}", "us", own, "async-profiler", theirs, target
        )

    for walker, target in [("vm", 0.5), ("asgct", 0.9)]:
        yield row("CPU sample at 64 frames, with its signal", walker, 0, None)
        yield row("the same above an empty handler", walker, total["empty"], target)
    yield Row("an empty handler", "us", total["empty"] / 1e3)

    # The second second is the one that lies inside the program's measurement.
    summary = analyzer.query("summary", f"{folder}/asgct/{profilers.OURS_FILE}@1s..2s")
    share = summary["agent_cpu_ns"] / summary["process_cpu_ns"]
    claimed, measured = share * CPU_INTERVAL_NS / 1e3, total["asgct"] / 1e3
    yield Row(
        "CPU sample, as the agent reports it", "us", claimed, "measured", measured
    )


def allocation_runs(folder: Path, version: int, with_jfr: bool = False) -> Runs:
    tools: dict[str, list[str]] = {
        "none": [],
        "jvmprof": profilers.jvmprof_only(f"alloc={ALLOC_INTERVAL_BYTES // 1024}k"),
        "async-profiler": profilers.async_profiler(f"alloc={ALLOC_INTERVAL_BYTES}"),
    }
    if with_jfr:
        tools["JFR"] = profilers.jfr()
    tools = {name: SMALL_HEAP + flags for name, flags in tools.items()}
    program = f"Cost alloc {ALLOC_MEGABYTES}"
    return compare(folder, program, tools, ALLOC_ROUNDS, version)


def allocation_samples(folder: Path) -> int:
    """How many the tool really took in its last run: under a flood it takes fewer."""
    (path,) = folder.iterdir()
    metrics = analyzer.query("summary", path)["metrics"]
    return int(next(each["samples"] for each in metrics if each["name"] == "alloc"))


def alloc_sample(folder: Path) -> Iterator[Row]:
    version = jdks.installed()[-1].version
    runs = allocation_runs(folder, version)
    microseconds_per_gigabyte = added(runs, reported("thread", "others"), 1e3)
    gigabytes = reported("allocated")(runs["none"][0]) / 1e9
    each = {
        name: cost * gigabytes / allocation_samples(folder / name)
        for name, cost in microseconds_per_gigabyte.items()
        if name != "none"
    }
    yield from rows(f"allocation sample at 64 frames, JDK {version}", "us", each, None)


def alloc_per_gigabyte(folder: Path) -> Iterator[Row]:
    for version in [jdk.version for jdk in jdks.installed() if jdk.version >= 11]:
        runs = allocation_runs(folder, version, version == MAIN_JDK)
        costs = added(runs, reported("thread", "others"), 1e6)
        target = 0.5 if version >= 25 else 1.0
        yield from rows(f"allocation profiling, JDK {version}", "ms/GB", costs, target)


def idle(folder: Path) -> Iterator[Row]:
    runs = compare(folder, "Cost idle 2000", profilers.with_all_events(), rounds=2)
    costs = added(runs, reported("process"), 1e6)
    yield from rows("CPU with 2,000 parked threads", "ms/s", costs, 0.25)


def crowd(folder: Path) -> Iterator[Row]:
    """A thread that is not parked, as in a sleep or a read, has to be looked at."""
    for step, title in [("idle", "parked"), ("asleep", "sleeping")]:
        tools = profilers.with_all_events()
        runs = compare(folder, f"Cost {step} 10000", tools, rounds=2)
        costs = added(runs, reported("process"), 1e6)
        yield from rows(f"CPU with 10,000 {title} threads", "ms/s", costs, 0.25)


def start_up(folder: Path) -> Iterator[Row]:
    runs = compare(folder, "Cost exit", profilers.with_all_events(), rounds=9)
    elapsed = added(runs, lambda usage: usage.wall_seconds, 1e-3)
    yield from rows("start-up and exit", "ms", elapsed, 0.25)
    cpu = added(runs, lambda usage: usage.cpu_seconds, 1e-3)
    yield from rows("start-up and exit, CPU", "ms", cpu, None)


def memory(folder: Path) -> Iterator[Row]:
    runs = compare(folder, "Cost idle 0", profilers.with_all_events(), rounds=1)
    peak = added(runs, lambda usage: usage.peak_bytes, 1 << 20)
    yield from rows("peak resident memory, idle JVM", "MiB", peak, 0.5)
    costs = added(runs, reported("process"), 1e6)
    yield from rows("CPU of an idle JVM", "ms/s", costs, None)


def gzipped_bytes(data: bytes) -> int:
    is_gzipped = data.startswith(b"\x1f\x8b")
    return len(data if is_gzipped else gzip.compress(data, GZIP_LEVEL))


def demo(folder: Path) -> Iterator[Row]:
    """The heap is resident from the start, so that its growth is not the tool's."""
    tools = {n: DEMO_HEAP + flags for n, flags in profilers.with_all_events().items()}
    program = f"-jar {paths.APPS}/demo.jar {DEMO_SECONDS}"
    runs = compare(folder, program, tools, DEMO_ROUNDS)
    peak = added(runs, lambda usage: usage.peak_bytes, 1 << 20)
    yield from rows("peak resident memory, demo under load", "MiB", peak, 0.5)
    plain = [usage.peak_bytes / (1 << 20) for usage in runs["none"]]
    yield Row("its spread between runs without a tool", "MiB", max(plain) - min(plain))

    files = {path.parent.name: path.read_bytes() for path in folder.glob("*/*")}
    title = f"file of {DEMO_SECONDS} s of the demo"
    gzipped = {name: gzipped_bytes(data) / 1e3 for name, data in files.items()}
    yield from rows(f"{title}, all gzipped", "kB", gzipped, None)
    written = {name: len(data) / 1e3 for name, data in files.items()}
    yield from rows(f"{title}, as written", "kB", written, 0.3)


if __name__ == "__main__":
    table.main(
        __doc__,
        {
            "cpu-sample": cpu_sample,
            "alloc-sample": alloc_sample,
            "alloc": alloc_per_gigabyte,
            "idle": idle,
            "crowd": crowd,
            "start-up": start_up,
            "memory": memory,
            "demo": demo,
        },
    )
