"""Native code in the JVM that a signal handler could harm: Go, and small stacks."""

import os
import subprocess

import pytest

from harness import analyzer, jdks, jvm, paths, pprof
from harness.recording import Recording

NO_ROOM = "[no room for a signal]"
KIBIBYTE = 1024


@pytest.fixture(scope="module")
def go_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("go") / "libgowork.so"
    source = paths.ROOT / "java-test-apps/go/gowork.go"
    command = ["go", "build", "-buildmode=c-shared", "-o", library, source]
    subprocess.run(
        command, env={**os.environ, "CGO_ENABLED": "1", "CC": "cc"}, check=True
    )
    return library


@pytest.mark.parametrize("start", ["launch", "delay", "attach"])
def test_a_go_library_computes_and_recovers_as_usual(start, go_library, tmp_path):
    """Go mends the flags of handlers that are there before it, but of no later one."""
    path = tmp_path / "a.pb.gz"
    options = f"file={path},cpu=250us,duration=1500ms"
    agent = {"launch": options, "delay": f"{options},delay=1s", "attach": None}[start]
    with jvm.start(
        jdks.nearest(17), f"GoWork {go_library}", tmp_path, agent
    ) as running:
        running.wait_for("ready")
        if start == "attach":
            flags = ["--for=1500ms", "--agent=cpu=250us", "--quiet", "-o", path]
            analyzer.run("record", "--pid", running.pid, *flags)
        running.wait_for_agent_to_stop()
        assert running.finish().report["errors"] == 0
    profile = pprof.read(path)
    in_go = profile.select("cpu", "main.checksum")
    assert any("testapps.GoWork.countErrors" in sample.names for sample in in_go)
    assert any(sample.labels["thread"] != "go" for sample in in_go)


@pytest.mark.parametrize(
    "size, free, leaf",
    [(16, 4, NO_ROOM), (16, 1, NO_ROOM), (128, 1, NO_ROOM), (128, 64, "compute")],
)
def test_a_native_thread_is_signalled_only_if_it_has_room(size, free, leaf, tmp_path):
    program = f"TightStacks thread {size * KIBIBYTE} {free * KIBIBYTE}"
    path, run = jvm.record(jdks.nearest(17), program, tmp_path)
    profile = pprof.read(path)
    cpu = profile.total("cpu", thread="tight")
    assert cpu == pytest.approx(run.report["cpu"], rel=0.05)
    assert profile.total("cpu", leaf, thread="tight") > cpu / 2


def test_a_coroutine_needs_room_only_for_the_kernels_part(newest_jdk, tmp_path):
    path, run = jvm.record(newest_jdk, "TightStacks coroutine", tmp_path, "cpu=1ms")
    cpu = pprof.read(path).total("cpu", "testapps.TightStacks.onCoroutine")
    assert cpu == pytest.approx(run.report["cpu"], rel=0.05)


@pytest.mark.parametrize("neighbour", ["alternate", "runtime"])
def test_a_fault_in_a_walk_is_survived(neighbour, newest_jdk, tmp_path):
    """On a small alternate stack; and under a later handler that would die of it."""
    path, run = jvm.record(newest_jdk, f"TightStacks {neighbour}", tmp_path, "cpu=1ms")
    profile = pprof.read(path)
    assert profile.total("cpu", "[fault in walk]") > run.report["cpu"] / 2
    assert profile.total("cpu", thread="main") > 0.95 * run.report["cpu"]


def test_perf_events_take_a_sixteenth_of_the_descriptors(newest_jdk, tmp_path):
    def run(folder, agent):
        command = [
            "prlimit",
            "--nofile=1024",
            *jvm.command(newest_jdk, "OpenFiles", agent),
        ]
        with jvm.Running(command, folder) as running:
            return running.finish().report

    plain = run(tmp_path / "plain", None)
    report = run(tmp_path, "file=a.pb.gz,cpu=500us")
    other_files = (
        8  # the recording, and those that the agent and the JVM have open briefly
    )
    assert plain["files"] - report["files"] <= 1024 // 16 + other_files
    cpu = pprof.read(tmp_path / "a.pb.gz").total("cpu", thread="late")
    assert cpu == pytest.approx(report["cpu"], rel=0.05)
    warnings = Recording(tmp_path / "a.pb.gz").warnings
    assert any("perf events are" in warning for warning in warnings)
