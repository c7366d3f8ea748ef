"""The CPU time that a profiler adds to a whole JVM for the same work, measured from
outside, beside async-profiler with all events and JFR with settings=profile."""

import argparse
import os
import queue
import signal
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import paired
import switches
from harness import analyzer, jdks, paths
from paired import Experiment

MAIN_JDK = 17
FULL_PACE = 100_000
DEMO_SECONDS = 100_000  # so it stays in its first phase
SOURCES = " ".join(
    str(paths.ROOT / f"java-test-apps/java8/testapps/{name}.java")
    for name in ("HeapShapes", "Waits", "Workloads")
)
COLUMNS = [
    "workload",
    "JDK",
    "tool",
    "added CPU",
    "after it stops",
    "its own report",
    "cores for each JVM",
    "method",
]


@dataclass(frozen=True)
class Workload:
    program: str
    warm_up_seconds: float
    method: str = "swap"
    rounds: int = 12
    oldest_jdk: int = 8


WORKLOADS = {
    "demo": Workload(
        f"-jar {paths.APPS}/demo.jar {DEMO_SECONDS} {FULL_PACE}", 16, oldest_jdk=17
    ),
    "javac": Workload(f"Endless javac {SOURCES}", 20),
    "alloc": Workload("Endless alloc", 3, rounds=8),
    "virtual": Workload("Endless virtual 1000", 4, "fresh", rounds=4, oldest_jdk=21),
}


@dataclass(frozen=True)
class Case:
    workload: str
    method: str
    experiment: Experiment


def timestamp(epoch_seconds: float) -> str:
    moment = datetime.fromtimestamp(epoch_seconds, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def own_report(spans: Sequence[paired.Span]) -> str:
    """What `summary` says of the measured windows, as a share of the CPU time that is
    not the agent's, like the figure from outside."""
    agent_ns = process_ns = 0
    for span in spans:
        window = f"{span.file}@{timestamp(span.start)}..{timestamp(span.end)}"
        summary = analyzer.query("summary", window)
        agent_ns += summary["agent_cpu_ns"]
        process_ns += summary["process_cpu_ns"]
    return f"{100 * agent_ns / (process_ns - agent_ns):.1f}%"


def run(case: Case, free_cores: "queue.Queue[int]") -> list[str]:
    """Returns the cells of the case's row."""
    experiment = case.experiment
    tool, baseline = experiment.tool, experiment.baseline
    has_report = tool.kind == switches.OURS and not baseline.is_profiler
    core = free_cores.get()
    try:
        with tempfile.TemporaryDirectory(prefix="jvmprof-bench-") as folder:
            results = paired.METHODS[case.method](experiment, Path(folder), core)
            report = own_report(results.spans) if has_report else ""
    finally:
        free_cores.put(core)
    return [
        case.workload,
        str(experiment.jdk.version),
        tool.title + (f" against {baseline.title}" if baseline.is_profiler else ""),
        str(paired.estimate(results.recording)),
        str(paired.estimate(results.afterwards)) if results.afterwards else "",
        report,
        f"{statistics.fmean(results.cores):.2f}",
        f"{case.method}, {experiment.rounds} rounds",
    ]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run whole", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", help=f"any of {', '.join(WORKLOADS)}; ROW:JDK picks a JDK")
    add("--jdk", type=int, action="append", help="from JVMPROF_JDKS; repeatable")
    add(
        "--tool",
        type=switches.tool,
        action="append",
        help="jvmprof[@BUILD_FOLDER][:OPTIONS], async-profiler[:OPTIONS], JFR, "
        "empty-agent or none; repeatable",
    )
    add("--baseline", type=switches.tool, default="none", help="the other JVM's tool")
    add("--method", choices=paired.METHODS, help="see docs/development.md")
    add("--rounds", type=int, help="four times as many halve the margin")
    add("--seconds", type=float, default=2, help="the length of a measured window")
    add(
        "--warm-up",
        type=float,
        metavar="SECONDS",
        help="CPU time of each JVM before it is measured",
    )
    add("--jobs", type=int, help="pairs at a time; the default is one for each core")
    return parser


def choose_jdks(row: str, wanted: list[int] | None) -> list[jdks.Jdk]:
    installed = {jdk.version: jdk for jdk in jdks.installed()}
    oldest = WORKLOADS[row].oldest_jdk
    versions = wanted or [MAIN_JDK if oldest <= MAIN_JDK else max(oldest, *installed)]
    for version in versions:
        if version < oldest:
            raise ValueError(f"{row} needs JDK {oldest} or later")
        if version not in installed:
            raise ValueError(f"{row} needs a JDK {version} in JVMPROF_JDKS")
    return [installed[version] for version in versions]


def cases(options: argparse.Namespace) -> Iterator[Case]:
    """Raises ValueError for a choice that cannot be measured."""
    if options.rounds is not None and options.rounds < paired.MIN_ROUNDS:
        raise ValueError(f"a margin needs at least {paired.MIN_ROUNDS} rounds")
    defaults = (switches.OURS, switches.PEER, switches.JFR)
    tools = options.tool or [switches.tool(name) for name in defaults]
    for word in options.rows or WORKLOADS:
        row, _, version = word.partition(":")
        if row not in WORKLOADS:
            raise ValueError(f"no row {row}; there are: {', '.join(WORKLOADS)}")
        workload = WORKLOADS[row]
        warm_up = options.warm_up or workload.warm_up_seconds
        for jdk in choose_jdks(row, [int(version)] if version else options.jdk):
            for tool in tools:
                experiment = Experiment(
                    jdk,
                    workload.program,
                    warm_up,
                    options.seconds,
                    options.rounds or workload.rounds,
                    tool,
                    options.baseline,
                )
                method = options.method or workload.method
                if method == "swap" and not tool.can_follow(options.baseline):
                    raise ValueError(
                        "two different agents cannot take turns in one JVM: give each "
                        "as a --tool, or use --method fresh or launch"
                    )
                yield Case(row, method, experiment)


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    try:
        chosen = list(cases(options))
    except ValueError as error:
        parser.error(str(error))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # do not wait for running pairs
    free_cores: queue.Queue[int] = queue.Queue()
    for core in sorted(os.sched_getaffinity(0))[: options.jobs]:
        free_cores.put(core)

    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|", flush=True)
    with ThreadPoolExecutor(free_cores.qsize()) as pool:
        for cells in pool.map(lambda case: run(case, free_cores), chosen):
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
