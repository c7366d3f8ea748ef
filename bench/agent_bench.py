"""What the agent adds to a JVM, beside async-profiler and JFR with the same events."""

import functools
import statistics
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import measure
import profilers
import table
from harness import jdks, jvm, paths
from harness.recording import Recording
from measure import Usage
from table import Row

MAIN_JDK = 17
CPU_INTERVAL_NS = 200_000
AMPLIFIED_ALLOC_BYTES = 16 * 1024
ALLOC_ROUNDS = 25
DEMO_SECONDS = 20
DEMO_ROUNDS = 3
FULL_PACE = 100_000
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
    commands = {}
    for name, flags in tools.items():
        (folder / name).mkdir(exist_ok=True)
        words = f"{program} {CPU_INTERVAL_NS}" if name == "empty" else program
        command = jvm.command(jdks.nearest(version), words, flags=flags)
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


def self_reported_ns(recording: Recording) -> float:
    return float(sum(recording.agent_cpu_ns))


def cpu_sample(folder: Path) -> Iterator[Row]:
    """The length of an interruption above that of an empty handler, plus the CPU of
    the tool's own threads for each sample."""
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

    def row(
        title: str, costs: dict[str, float], walker: str, target: float | None
    ) -> Row:
        own, theirs = (
            (costs[n] - costs["empty"]) / 1e3 for n in (walker, f"peer {walker}")
        )
        return Row(
            f"{title}, walker={walker}", "us", own, "async-profiler", theirs, target
        )

    for walker, target in [("vm", 0.5), ("asgct", 0.9)]:
        yield row("CPU sample at 64 frames", total, walker, target)
        yield row("of which in the handler", handler, walker, None)
    yield Row("an empty handler", "us", handler["empty"] / 1e3)

    # The second second is the one that lies inside the program's measurement.
    recording = Recording(folder / "asgct" / profilers.OURS_FILE)
    second, spent_ns = recording.gauges[1], recording.agent_cpu_ns[1]
    claimed = spent_ns * CPU_INTERVAL_NS / second.length_ns / 1e3
    measured = (total["asgct"] - total["empty"]) / 1e3
    yield Row(
        "CPU sample, as the agent reports it", "us", claimed, "measured", measured
    )


def allocation_costs(
    folder: Path, version: int, interval: int, megabytes: int, with_jfr: bool = False
) -> dict[str, float]:
    """In milliseconds of CPU for each gigabyte."""
    tools: dict[str, list[str]] = {
        "none": [],
        "jvmprof": profilers.jvmprof_only(f"alloc={interval // 1024}k"),
        "async-profiler": profilers.async_profiler(f"alloc={interval}"),
    }
    if with_jfr:
        tools["JFR"] = profilers.jfr()
    tools = {name: SMALL_HEAP + flags for name, flags in tools.items()}
    runs = compare(folder, f"Cost alloc {megabytes}", tools, ALLOC_ROUNDS, version)
    return added(runs, reported("thread", "others"), 1e6)


def alloc_sample(folder: Path) -> Iterator[Row]:
    version = jdks.installed()[-1].version
    costs = allocation_costs(folder, version, AMPLIFIED_ALLOC_BYTES, 1000)
    samples_per_gigabyte = 1e9 / AMPLIFIED_ALLOC_BYTES
    each = {name: 1e3 * cost / samples_per_gigabyte for name, cost in costs.items()}
    yield from rows(f"allocation sample at 64 frames, JDK {version}", "us", each, None)


def alloc_per_gigabyte(folder: Path) -> Iterator[Row]:
    for version in [jdk.version for jdk in jdks.installed() if jdk.version >= 11]:
        costs = allocation_costs(folder, version, 512 * 1024, 2000, version == MAIN_JDK)
        target = 0.5 if version >= 25 else 1.0
        yield from rows(f"allocation profiling, JDK {version}", "ms/GB", costs, target)


def idle(folder: Path) -> Iterator[Row]:
    runs = compare(folder, "Cost idle 2000", profilers.with_all_events(), rounds=2)
    costs = added(runs, reported("process"), 1e6)
    yield from rows("CPU with 2,000 parked threads", "ms/s", costs, 0.25)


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


def run_demo(folder: Path, flags: list[str], pace: int | None = None) -> Path:
    """Returns the file that the tool wrote, in a new folder."""
    own = Path(tempfile.mkdtemp(dir=folder))
    program = f"-Xmx2g -jar {paths.APPS}/demo.jar {DEMO_SECONDS} {pace or ''}"
    measure.command(jvm.command(jdks.nearest(MAIN_JDK), program, flags=flags), own)
    return next(own.iterdir())


def cost_percent(path: Path) -> float:
    recording = Recording(path)
    process: int = sum(recording.series("process.cpu_ns"))
    return 100 * self_reported_ns(recording) / process


def demo(folder: Path) -> Iterator[Row]:
    tools = {
        "defaults": profilers.jvmprof(),
        "jvmprof": profilers.jvmprof("live=off"),  # which the peer does not record
        "async-profiler": profilers.async_profiler(),
    }
    commands = {n: functools.partial(run_demo, folder, f) for n, f in tools.items()}
    commands["full"] = functools.partial(run_demo, folder, tools["defaults"], FULL_PACE)
    files = measure.interleave(commands, DEMO_ROUNDS)
    sizes = measure.medians(files, lambda path: path.stat().st_size / 1e3)
    sizes["JFR"] = run_demo(folder, profilers.jfr()).stat().st_size / 1e3
    title = f"bytes on disk, {DEMO_SECONDS} s of the demo"
    yield from rows(title, "kB", sizes, 0.3)
    peer = sizes["async-profiler"]
    yield Row(
        "the same with the live heap", "kB", sizes["defaults"], "async-profiler", peer
    )

    for name, pace in [("defaults", "its own pace"), ("full", "full pace")]:
        share = statistics.median(map(cost_percent, files[name]))
        title = f"whole cost on the demo at {pace}, as the agent reports it"
        yield Row(title, "% of CPU", share, target=1)


if __name__ == "__main__":
    table.main(
        __doc__,
        {
            "cpu-sample": cpu_sample,
            "alloc-sample": alloc_sample,
            "alloc": alloc_per_gigabyte,
            "idle": idle,
            "start-up": start_up,
            "memory": memory,
            "demo": demo,
        },
    )
