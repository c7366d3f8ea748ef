"""The JVM flags that start jvmprof and its peers with the same events."""

import sys
from pathlib import Path

from harness import jvm, paths

OURS_FILE = "ours.pb.gz"
PEER_FILE = "peer.jfr"
JFR_FILE = "jdk.jfr"

ASYNC_PROFILER_ALL_EVENTS = "event=cpu,interval=10ms,wall=50ms,alloc=512k,lock=10ms"
# It writes JFR, its only format that keeps each event's time, and takes no kernel
# stacks, which jvmprof does not take either.
ASYNC_PROFILER_START = "start,alluser,quiet,jfr"


def jvmprof(options: str = "") -> list[str]:
    return [jvm.agent_flag(f"file={OURS_FILE},{options}".rstrip(","))]


def jvmprof_only(options: str) -> list[str]:
    """With every sampler off but those that `options` names."""
    samplers = ["cpu", "wall", "alloc", "lock", "live", "gc"]
    off = [f"{name}=off" for name in samplers if f"{name}=" not in options]
    return jvmprof(",".join([options, *off]))


def async_profiler_library() -> Path:
    home = paths.from_environment("ASYNC_PROFILER_HOME")
    if not home:
        sys.exit("Set ASYNC_PROFILER_HOME to the folder with lib/libasyncProfiler.so.")
    return home / "lib/libasyncProfiler.so"


def async_profiler(options: str = ASYNC_PROFILER_ALL_EVENTS) -> list[str]:
    common = f"{ASYNC_PROFILER_START},file={PEER_FILE}"
    return [f"-agentpath:{async_profiler_library()}={common},{options}"]


def jfr() -> list[str]:
    return [f"-XX:StartFlightRecording=filename={JFR_FILE},settings=profile"]


def with_all_events() -> dict[str, list[str]]:
    return {
        "none": [],
        "jvmprof": jvmprof(),
        "async-profiler": async_profiler(),
        "JFR": jfr(),
    }
