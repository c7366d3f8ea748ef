"""How fast jvmprof reads large JFR files and GC logs, beside the usual tools."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import measure
import profilers
import table
from harness import jdks, jvm, paths

MEGABYTE = 1_000_000
JFR_BYTES = 80 * MEGABYTE
SAMPLE_BYTES = 36 * MEGABYTE  # without their stacks
SAMPLE_EVENTS = "event=cpu,interval=25us,alloc=32k"
DEMO_LOAD = "100000 100000"  # in its first phase, at full pace
DEMO_MIX = "-Ddemo.mix=place=1,list=1,order=1,stock=1"  # those that do not wait
WARM_UP_SECONDS = 20  # of CPU time
LOG_BYTES = 1000 * MEGABYTE
ROUNDS = 5
SOURCES = paths.ROOT / "java-test-apps/java8/testapps"


def stop_at(running: jvm.Running, is_enough: Callable[[], bool]) -> None:
    while not is_enough():
        if running.process.poll() is not None:
            sys.exit(f"The program ended early:\n{running.output('stderr')}")
        time.sleep(0.1)
    running.process.terminate()
    running.finish(exit_code=None)


def record_samples(folder: Path) -> Path:
    """Attaches async-profiler to the warm demo, at an interval that gives the samples
    of a long recording in minutes. The file is one chunk; its stacks are added last."""
    path = folder / "large.jfr"
    jdk = jdks.nearest(21)
    options = f"{profilers.ASYNC_PROFILER_START},file={path},{SAMPLE_EVENTS}"
    program = f"{DEMO_MIX} -jar {paths.APPS}/demo.jar {DEMO_LOAD}"
    with jvm.start(jdk, program, folder) as running:
        running.wait_for_cpu(WARM_UP_SECONDS)
        load = ["JVMTI.agent_load", profilers.async_profiler_library(), f'"{options}"']
        measure.command([jdk.tool("jcmd"), running.pid, *load])
        stop_at(running, lambda: path.stat().st_size > SAMPLE_BYTES)
    return path


def record_all_events(program: str, folder: Path) -> Path:
    """Records with JFR's profile settings and small TLABs, until there is enough."""
    path, repository = folder / "large.jfr", folder / "repository"
    settings = [
        f"filename={path},maxsize=0,settings=profile,jdk.ExecutionSample#period=1ms",
        "jdk.ObjectAllocationInNewTLAB#enabled=true",
        "jdk.ObjectAllocationOutsideTLAB#enabled=true",
    ]
    flags = [
        f"-XX:StartFlightRecording={','.join(settings)}",
        f"-XX:FlightRecorderOptions=repository={repository}",
        *("-XX:TLABSize=2k", "-XX:-ResizeTLAB"),
    ]
    with jvm.start(jdks.nearest(21), program, folder, flags=flags) as running:
        stop_at(
            running,
            lambda: sum(f.stat().st_size for f in repository.rglob("*.jfr"))
            > JFR_BYTES,
        )
    return path


def compare(tools: dict[str, Sequence[object]]) -> dict[str, list[measure.Usage]]:
    calls: dict[str, Callable[[], measure.Usage]] = {
        name: partial(measure.command, words) for name, words in tools.items()
    }
    return measure.interleave(calls, ROUNDS)


def hot_methods(
    what: str, record: Callable[[Path], Path], folder: Path
) -> Iterator[table.Row]:
    home = paths.from_environment("ASYNC_PROFILER_HOME")
    if not home:
        sys.exit("Set ASYNC_PROFILER_HOME to the folder with bin/jfrconv.")
    path = record(folder)
    runs = compare(
        {
            "jvmprof": [paths.JVMPROF, "top", path],
            "jfrconv": [home / "bin/jfrconv", "-o", "collapsed", path, folder / "out"],
            "jfr view": [jdks.installed()[-1].tool("jfr"), "view", "hot-methods", path],
        }
    )
    seconds = measure.medians(runs, lambda usage: usage.wall_seconds)
    memory = measure.medians(runs, lambda usage: usage.peak_bytes / 2**20)
    peer = min("jfrconv", "jfr view", key=lambda name: seconds[name])
    name = f"`top` on {path.stat().st_size / MEGABYTE:.0f} MB of JFR, {what}"
    yield table.Row(
        f"{name}: time", "s", seconds["jvmprof"], peer, seconds[peer], 1 / 8
    )
    yield table.Row(
        f"{name}: memory", "MiB", memory["jvmprof"], peer, memory[peer], 0.5
    )


def write_log(folder: Path) -> Path:
    """A real G1 log, repeated with later times and collection numbers."""
    flags = ["-XX:+UseG1GC", "-Xmx32m", "-Xlog:gc*,safepoint:file=short.log"]
    jvm.run(jdks.nearest(21), "GcChurn 20", folder, flags=flags)
    lines = (folder / "short.log").read_bytes().splitlines(keepends=True)
    block = b"".join(line for line in lines if b"GC(" in line or b"Safepoint" in line)
    block = re.sub(rb"(?m)^\[(\d+)", lambda m: b"[@%02d" % int(m[1]), block)
    block = re.sub(rb"GC\((\d+)", lambda m: b"GC(@%04d" % int(m[1]), block)
    path = folder / "large.log"
    with open(path, "wb") as log:
        repeat = 0
        while log.tell() < LOG_BYTES:
            repeat += 1
            log.write(block.replace(b"@", b"%d" % repeat))
    return path


def gc_log(folder: Path) -> Iterator[table.Row]:
    """Either row's target is enough: half the speed of grep, or 300 MB/s."""
    path = write_log(folder)
    runs = compare(
        {"jvmprof": [paths.JVMPROF, "gc", path], "grep": ["grep", "-c", "Pause", path]}
    )
    seconds = measure.medians(runs, lambda usage: usage.wall_seconds)
    ours, name = seconds["jvmprof"], "`gc` on a 1 GB GC log"
    yield table.Row(name, "s", ours, "grep -c Pause", seconds["grep"], 2)
    yield table.Row(f"{name}, against 300 MB/s", "s", ours, target=3.33)


if __name__ == "__main__":
    table.main(
        __doc__,
        {
            "jfr-stacks": partial(
                hot_methods,
                "mostly stacks",
                partial(record_all_events, f"Compile 9000000 {SOURCES}"),
            ),
            "jfr-events": partial(
                hot_methods,
                "mostly events",
                partial(record_all_events, "GcChurn 1000000"),
            ),
            "jfr-samples": partial(
                hot_methods, "CPU and allocation samples", record_samples
            ),
            "gc-log": gc_log,
        },
    )
