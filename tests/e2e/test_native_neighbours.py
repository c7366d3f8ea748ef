"""Native code in the JVM that a signal handler could harm: Go, and small stacks."""

import os
import subprocess

import pytest

from harness import jdks, jvm, paths, pprof, waiting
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
    options = f"file={path},cpu=250us"
    agent = {"launch": options, "delay": f"{options},delay=1s", "attach": None}[start]
    with jvm.start(
        jdks.nearest(17), f"GoWork {go_library}", tmp_path, agent
    ) as running:
        running.wait_for("ready")
        if start == "attach":
            with jvm.attached(running, path, "cpu=250us"):
                running.wait_for_cpu(1)
        else:
            waiting.until(lambda: "jvmprof wall" in running.thread_names())
            running.wait_for_cpu(1)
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


@pytest.mark.parametrize("mode", ["block", "unblock"])
@pytest.mark.parametrize("options", ["", "cpu=1ms"], ids=["timer", "perf"])
def test_a_native_thread_that_blocks_signals_keeps_its_time(
    mode, options, newest_jdk, tmp_path
):
    """It ends before the recording does. With "unblock", half of it has stacks."""
    path, run = jvm.record(newest_jdk, f"TightStacks {mode}", tmp_path, options)
    profile = pprof.read(path)
    cpu = profile.total("cpu", thread="blocking")
    assert cpu == pytest.approx(run.report["cpu"], rel=0.05)
    assert profile.total("cpu", "[signal blocked]", thread="blocking") > cpu / 4
    seen = profile.total("cpu", "compute", thread="blocking")
    assert seen > cpu / 4 if mode == "unblock" else seen == 0


def test_the_handler_does_not_wait_for_the_lock_of_libjsig(newest_jdk, tmp_path):
    """The JDK's library for chaining signals replaces sigaction with one that locks."""
    env = {**os.environ, "LD_PRELOAD": str(next(newest_jdk.home.rglob("libjsig.so")))}
    agent = "file=a.pb.gz"
    with jvm.start(
        newest_jdk, "TightStacks sigaction", tmp_path, agent, env=env
    ) as running:
        run = running.finish()
    profile = pprof.read(tmp_path / "a.pb.gz")
    cpu = profile.total("cpu", "testapps.TightStacks.askForHandlers")
    assert cpu == pytest.approx(run.report["cpu"], rel=0.05)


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
