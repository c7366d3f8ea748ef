"""Runs the hostile scenarios at 1 ms on the JDKs in JVMPROF_JDKS, with every collector
and walker, and looks for crashes, hangs and growth in memory. Prints a Markdown table.
The folder of a failed run is kept, in build/soak."""

import argparse
import itertools
import math
import random
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import jdks, jvm, paths, pprof, scenarios
from harness.recording import Recording

MEBIBYTE = 1 << 20
HANG_SECONDS = 60
POLL_SECONDS = 0.25
MOST_GROWTH_BYTES = 8 * MEBIBYTE
# So that the agent's tables are full early, and the heap's pages are no growth.
MEMORY_OPTION = "memlimit=24m"
MEMORY_FLAGS = ["-Xms128m", "-XX:+AlwaysPreTouch"]
FAULTS = ["crash", "hang", "bad file", "growth"]


@dataclass(frozen=True)
class Case:
    jdk: jdks.Jdk
    collector: str
    walker: str
    scenario: scenarios.Scenario

    def __str__(self) -> str:
        return f"{self.jdk}-{self.collector}-{self.walker}-{self.scenario.name}"


@dataclass
class Outcome:
    case: Case
    seconds: float
    growth_bytes: float = 0
    samples: int = 0
    fault: str = ""


def cases(seed: int) -> Iterator[Case]:
    """Every combination, in an order that covers each JDK and collector early."""
    shuffler = random.Random(seed)
    columns = []
    for jdk in jdks.installed():
        for collector in jdk.collectors:
            column = [
                Case(jdk, collector, walker, scenario)
                for walker in scenarios.WALKERS
                for scenario in scenarios.ALL
                if jdk.version >= scenario.since_jdk
            ]
            shuffler.shuffle(column)
            columns.append(itertools.cycle(column))
    shuffler.shuffle(columns)
    return (next(column) for column in itertools.cycle(columns))


def growth(resident: list[int]) -> float:
    """From the third quarter of a run to the last."""
    quarter = max(1, len(resident) // 4)
    late, earlier = resident[-quarter:], resident[-2 * quarter :][:quarter]
    return statistics.median(late) - statistics.median(earlier)


def watch(case: Case, seconds: int, folder: Path, agent: str | None) -> Outcome:
    flags = [*case.scenario.flags(case.collector), *MEMORY_FLAGS]
    program = case.scenario.program(seconds)
    resident = []
    start = time.monotonic()
    with jvm.start(case.jdk, program, folder, agent, flags) as running:
        while running.process.poll() is None:
            elapsed = time.monotonic() - start
            if elapsed > seconds + HANG_SECONDS:
                return Outcome(case, elapsed, fault="hang")
            pages = Path(f"/proc/{running.pid}/statm").read_text().split()[1]
            resident.append(int(pages) * resource.getpagesize())
            time.sleep(POLL_SECONDS)
        if running.process.returncode != 0:
            return Outcome(case, time.monotonic() - start, fault="crash")
    return Outcome(case, time.monotonic() - start, growth(resident))


def soak(case: Case, seconds: int) -> Outcome:
    folder = Path(tempfile.mkdtemp(prefix=f"{case}-", dir=paths.BUILD / "soak"))
    path = folder / "soak.pb.gz"
    options = case.scenario.agent_options()
    agent = f"{options},{MEMORY_OPTION},walker={case.walker},file={path}"
    outcome = watch(case, seconds, folder, agent)
    if not outcome.fault:
        try:
            pprof.run("-symbolize=none", "-top", path)
            outcome.samples = Recording(path).event_count
        except AssertionError:
            outcome.fault = "bad file"
    if outcome.growth_bytes > MOST_GROWTH_BYTES:  # the JVM may grow by itself
        outcome.growth_bytes -= watch(
            case, seconds, folder / "plain", None
        ).growth_bytes
        if outcome.growth_bytes > MOST_GROWTH_BYTES:
            outcome.fault = "growth"

    verdict = f"{outcome.fault}, see {folder}" if outcome.fault else "ok"
    print(
        f"{case}: {outcome.growth_bytes / MEBIBYTE:+.1f} MiB, {verdict}",
        file=sys.stderr,
    )
    if not outcome.fault:
        shutil.rmtree(folder)
    return outcome


def row(name: str, outcomes: list[Outcome]) -> list[str]:
    return [
        name,
        ", ".join(sorted({each.case.collector for each in outcomes})),
        str(len(outcomes)),
        f"{sum(each.seconds for each in outcomes) / 60:.1f}",
        f"{sum(each.samples for each in outcomes):,}",
        f"{max(each.growth_bytes for each in outcomes) / MEBIBYTE:.1f} MiB",
        *(str(sum(each.fault == fault for each in outcomes)) for fault in FAULTS),
    ]


def print_table(outcomes: list[Outcome]) -> None:
    header = ["JDK", "collectors", "runs", "JVM-minutes", "samples", "most growth"]
    rows = [header + FAULTS, ["---"] * len(header + FAULTS)]
    for jdk in jdks.installed():
        if own := [each for each in outcomes if each.case.jdk == jdk]:
            rows.append(row(str(jdk.version), own))
    for cells in [*rows, row("all", outcomes)]:
        print("|", " | ".join(cells), "|")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument(
        "--minutes", type=float, default=60, help="of all JVMs together"
    )
    parser.add_argument("--seconds", type=int, default=40, help="of one JVM")
    parser.add_argument("--jobs", type=int, default=2, help="JVMs at a time")
    parser.add_argument("--seed", type=int, default=1, help="for the order of the runs")
    options = parser.parse_args()
    if min(options.minutes, options.seconds, options.jobs) <= 0:
        parser.error("--minutes, --seconds and --jobs must be above 0")

    (paths.BUILD / "soak").mkdir(exist_ok=True)
    count = math.ceil(options.minutes * 60 / options.seconds)
    chosen = itertools.islice(cases(options.seed), count)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda case: soak(case, options.seconds), chosen))
    print_table(outcomes)
    return 1 if any(each.fault for each in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
