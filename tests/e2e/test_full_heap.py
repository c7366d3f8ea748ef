"""A JVM that dies of a full heap leaves a closed recording that says so."""

import resource
import signal

import pytest

from harness import analyzer, jdks, jvm, pprof, waiting
from harness.recording import Recording

FILE = "recording.pb.gz"


def run_out(jdk, folder, other_threads, flags, exit_code):
    program = f"FillHeap {other_threads}"
    flags = ["-Xmx8m", *flags]
    with jvm.start(jdk, program, folder, f"file={FILE}", flags) as running:
        resource.prlimit(running.pid, resource.RLIMIT_CORE, (0, 0))
        return running.finish(exit_code)


def assert_complete(path, note):
    assert any(note in warning for warning in Recording(path).warnings)
    profile = pprof.read(path)
    assert profile.total("cpu", "testapps.Workloads.megamorphic") > 0
    assert profile.total("gc_pauses") > 0
    summary = analyzer.run("summary", path)
    words = " ".join((summary.stdout + summary.stderr).split())
    assert "ran out of heap" in words
    assert "was killed" not in words


def test_a_heap_too_full_to_shut_down_in(newest_jdk, tmp_path):
    run = run_out(newest_jdk, tmp_path, 0, ["-XX:+UseG1GC"], exit_code=1)
    assert_complete(tmp_path / FILE, "first OutOfMemoryError")
    assert run.stdout == ""


@pytest.mark.parametrize("index", [0, -1], ids=["oldest", "newest"])
@pytest.mark.parametrize(
    "flag, exit_code",
    [("ExitOnOutOfMemoryError", 3), ("CrashOnOutOfMemoryError", -signal.SIGABRT)],
)
def test_the_jvm_is_told_to_end_at_once(flag, exit_code, index, tmp_path):
    """Other threads keep asking for collections meanwhile. Those of G1 would take so
    long that a busy machine could use up the agent's 3 s."""
    flags = ["-XX:+UseSerialGC", f"-XX:+{flag}"]
    run = run_out(jdks.installed()[index], tmp_path, 2, flags, exit_code)
    assert "also had an error" not in run.stdout
    assert_complete(tmp_path / FILE, flag)


def test_a_nearly_full_heap_is_measured_without_its_lock(newest_jdk, tmp_path):
    """Runtime.freeMemory needs the lock that collections hold, and would count what
    the program has allocated since the last one."""
    flags = ["-Xmx32m", "-XX:+UseG1GC"]
    with jvm.start(
        newest_jdk, "NearlyFullHeap", tmp_path, f"file={FILE}", flags
    ) as running:
        running.wait_for("full")
        for _ in range(3):
            waiting.until_grown(tmp_path / FILE)
        running.finish()
    recording = Recording(tmp_path / FILE)
    after_pauses = {
        sum(generation.used_after_bytes for generation in pause.generation)
        for pause in recording.raw.gc_pause
    }
    latest = recording.series("heap.used_bytes")[-3:]
    assert sum(used in after_pauses for used in latest) >= 2, (latest, after_pauses)
