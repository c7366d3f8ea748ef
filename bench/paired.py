"""Measures a profiler's whole cost from outside, on a machine whose speed varies.

Two JVMs repeat the same work on one core, so that both feel the same noise. What is
compared is the CPU time of the whole process for each unit of work. A ratio above 1
means that the tool costs more than the baseline, which is usually no profiler.
"""

import contextlib
import math
import mmap
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import jvm
from harness.jdks import Jdk
from switches import Switch, Tool

SETTLE_SECONDS = 1.0  # after a tool starts or stops, before measuring
FIRST_START_SECONDS = 2.0  # more, as the JVM then compiles code anew
POLL_SECONDS = 0.0005
WARM_UP_POLL_SECONDS = 0.1
MAX_WAIT_SECONDS = 300
COUNT_BYTES = 8
END_WITH_US = ["setpriv", "--pdeathsig", "TERM"]  # or a JVM would work for ever
# A JVM that sees one core would choose the Serial collector and fewer threads.
JVM_FLAGS = [
    "-XX:ActiveProcessorCount=2",
    "-XX:+UseG1GC",
    "-Xms512m",
    "-Xmx512m",
    "-XX:+AlwaysPreTouch",
    "-XX:+StartAttachListener",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+EnableDynamicAgentLoading",
    "-Dprogress=progress",
]


@dataclass(frozen=True)
class Experiment:
    jdk: Jdk
    program: str  # as harness.jvm.command takes it
    warm_up_seconds: float  # of CPU time, for each JVM
    window_seconds: float
    rounds: int
    tool: Tool
    baseline: Tool


@dataclass(frozen=True)
class Reading:
    time: float
    cpu_seconds: float
    units: int


@dataclass(frozen=True)
class Span:
    """A time in which a tool was measured, in seconds since the epoch."""

    file: Path
    start: float
    end: float


@dataclass
class Results:
    recording: list[float] = field(default_factory=list)  # one ratio for each round
    afterwards: list[float] = field(default_factory=list)  # once the tool has stopped
    spans: list[Span] = field(default_factory=list)
    cores: list[float] = field(default_factory=list)  # what one JVM used


class Worker:
    """A JVM that is pinned to `core`. With `tool`, that runs from its launch."""

    def __init__(
        self, experiment: Experiment, parent: Path, core: int, tool: Tool | None
    ) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        with open(self.folder / "progress", "w+b") as file:
            file.truncate(COUNT_BYTES)
            self.progress = mmap.mmap(file.fileno(), COUNT_BYTES)
        self.switch: Switch | None = Switch(tool, self.folder) if tool else None
        flags = JVM_FLAGS + (self.switch.launch_flags() if self.switch else [])
        command = jvm.command(experiment.jdk, experiment.program, flags=flags)
        with open(self.folder / "output", "wb") as output:
            self.process = subprocess.Popen(
                [*END_WITH_US, "taskset", "--cpu-list", str(core), *command],
                cwd=self.folder,
                stdout=output,
                stderr=output,
                process_group=0,
            )

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGTERM)  # the demo's clients too
        self.process.wait()

    def units(self) -> int:
        return int.from_bytes(self.progress[:], "big")

    def read(self) -> Reading:
        process_clock = ~self.process.pid << 3 | 2  # what clock_getcpuclockid returns
        cpu_seconds = time.clock_gettime(process_clock)
        return Reading(time.time(), cpu_seconds, self.units())

    def start(self, tool: Tool) -> None:
        self.switch = Switch(tool, self.folder)
        self.switch.start(self.process.pid)

    def stop(self) -> None:
        if self.switch:
            self.switch.stop(self.process.pid)
        self.switch = None


def read_between_units(workers: Sequence[Worker]) -> list[Reading]:
    """Reads each worker just as it ends a unit, so that no part of one is counted."""
    waiting = {worker: worker.units() for worker in workers}
    readings = {}
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while waiting:
        time.sleep(POLL_SECONDS)
        for worker, units in list(waiting.items()):
            if worker.process.poll() is not None or time.monotonic() > deadline:
                output = (worker.folder / "output").read_text(errors="replace")
                raise RuntimeError(f"the JVM makes no progress:\n{output[-2000:]}")
            if worker.units() != units:
                readings[worker] = worker.read()
                del waiting[worker]
    return [readings[worker] for worker in workers]


def compare(
    subject: Worker, control: Worker, seconds: float, results: Results
) -> float:
    """The subject's CPU time for a unit of work over the control's, in one window."""
    starts = read_between_units([subject, control])
    time.sleep(seconds)
    ends = read_between_units([subject, control])
    costs = []
    for start, end in zip(starts, ends):
        cpu_seconds = end.cpu_seconds - start.cpu_seconds
        costs.append(cpu_seconds / (end.units - start.units))
        results.cores.append(cpu_seconds / (end.time - start.time))
    if subject.switch:
        results.spans.append(Span(subject.switch.file, starts[0].time, ends[0].time))
    return costs[0] / costs[1]


@contextlib.contextmanager
def new_pair(
    experiment: Experiment, folder: Path, core: int, with_tools: bool = False
) -> Iterator[list[Worker]]:
    """Two JVMs that have begun their work."""
    tools = (experiment.tool, experiment.baseline) if with_tools else (None, None)
    with contextlib.ExitStack() as stack:
        workers = [
            stack.enter_context(contextlib.closing(Worker(experiment, folder, core, t)))
            for t in tools
        ]
        read_between_units(workers)
        yield workers


def are_warm(experiment: Experiment, workers: Sequence[Worker]) -> bool:
    return all(
        reading.cpu_seconds >= experiment.warm_up_seconds
        for reading in read_between_units(workers)
    )


def warm_up(experiment: Experiment, workers: Sequence[Worker]) -> None:
    while not are_warm(experiment, workers):
        time.sleep(WARM_UP_POLL_SECONDS)


def start_tools(experiment: Experiment, subject: Worker, control: Worker) -> None:
    subject.stop()
    control.stop()
    if experiment.baseline.is_profiler:
        time.sleep(SETTLE_SECONDS / 2)  # an agent takes one recording at a time
    subject.start(experiment.tool)
    control.start(experiment.baseline)
    time.sleep(SETTLE_SECONDS)


def swap(experiment: Experiment, folder: Path, core: int) -> Results:
    """One pair, whose JVMs take turns with the tool: A B, B A, A B and so on. The
    geometric mean of a round's two ratios cancels the JVMs' own difference. It is the
    most precise method, but cannot see a cost that outlasts a recording."""
    results = Results()
    with new_pair(experiment, folder, core) as (subject, control):
        # A tool loads and changes classes, which must warm up too, in both JVMs.
        start_tools(experiment, control, subject)
        start_tools(experiment, subject, control)
        while not are_warm(experiment, [subject, control]):
            time.sleep(experiment.window_seconds)
            subject, control = control, subject
            start_tools(experiment, subject, control)
        for _ in range(experiment.rounds):
            first = compare(subject, control, experiment.window_seconds, results)
            subject, control = control, subject
            start_tools(experiment, subject, control)
            second = compare(subject, control, experiment.window_seconds, results)
            results.recording.append(math.sqrt(first * second))
        subject.stop()
        control.stop()
    return results


def fresh(experiment: Experiment, folder: Path, core: int) -> Results:
    """A new pair for each round, compared before, during and after one recording. The
    ratio before, when neither has ever had an agent, is the JVMs' own difference."""
    results = Results()
    seconds = experiment.window_seconds
    for _ in range(experiment.rounds):
        with new_pair(experiment, folder, core) as (subject, control):
            warm_up(experiment, [subject, control])
            before = compare(subject, control, seconds, results)
            start_tools(experiment, subject, control)
            time.sleep(FIRST_START_SECONDS)
            during = compare(subject, control, seconds, results)
            subject.stop()
            control.stop()
            time.sleep(SETTLE_SECONDS)
            after = compare(subject, control, seconds, results)
        results.recording.append(during / before)
        results.afterwards.append(after / before)
    return results


def launch(experiment: Experiment, folder: Path, core: int) -> Results:
    """A new pair for each round, with the tool on one's command line. It sees every
    cost, but the JVMs' own difference averages out only over many rounds."""
    results = Results()
    for _ in range(experiment.rounds):
        with new_pair(experiment, folder, core, with_tools=True) as (subject, control):
            warm_up(experiment, [subject, control])
            ratio = compare(subject, control, experiment.window_seconds, results)
            results.recording.append(ratio)
    return results


METHODS = {"swap": swap, "fresh": fresh, "launch": launch}
MIN_ROUNDS = 3


@dataclass(frozen=True)
class Estimate:
    """Added CPU time in percent, and half the width of its 95% confidence interval."""

    percent: float
    margin: float

    def __str__(self) -> str:
        digits = 0 if self.margin >= 5 else 1
        return f"{self.percent:+.{digits}f}% ± {self.margin:.{digits}f}"


def student_t(freedom: int) -> float:
    """The 97.5th percentile, by Fisher's series; within 1% from 2 degrees on."""
    terms = [1.960, 2.372, 2.823, 2.556, 1.590]
    return sum(term / float(freedom**power) for power, term in enumerate(terms))


def estimate(ratios: Sequence[float]) -> Estimate:
    logarithms = [math.log(ratio) for ratio in ratios]
    ratio = math.exp(statistics.fmean(logarithms))
    error = statistics.stdev(logarithms) / math.sqrt(len(ratios))
    return Estimate(100 * (ratio - 1), 100 * ratio * error * student_t(len(ratios) - 1))
