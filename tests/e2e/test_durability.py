"""pprof reads the file at any moment and after any end, with little lost."""

import subprocess
import time

from harness import analyzer, jvm, pprof, steady

MOST_LOST_SECONDS = 1.5  # one flush period, and time for the writer to get a core
FILE = "recording.pb.gz"


def assert_covers(profile, moment):
    """It holds the main thread's time up to shortly before a time.time()."""
    expected = moment - profile.start_ns / 1e9 - MOST_LOST_SECONDS
    assert profile.duration_ns / 1e9 > expected > 0
    assert profile.total("wall", thread="main") / 1e9 > expected


def test_readable_while_running_and_after_kill(jdk, tmp_path):
    with jvm.start(jdk, "Steady", tmp_path, f"file={FILE}") as running:
        running.wait_for("ready")
        time.sleep(1.8)
        asked = time.time()
        assert_covers(pprof.read_open(tmp_path / FILE), asked)
        time.sleep(0.9)
        killed = time.time()
        running.kill()

    subprocess.run(["gzip", "-t", tmp_path / FILE], check=True)
    profile = pprof.read(tmp_path / FILE)
    assert_covers(profile, killed)
    assert profile.total("cpu", "testapps.Steady.compute") > 0
    assert analyzer.query("top", tmp_path / FILE)["total"] == profile.total("cpu")


def test_readable_after_exit_on_out_of_memory(jdk, tmp_path):
    flags = ["-Xmx64m", "-XX:+ExitOnOutOfMemoryError"]
    run = jvm.run(jdk, "ExhaustHeap 1900", tmp_path, f"file={FILE}", flags, exit_code=3)
    profile = pprof.read(tmp_path / FILE)
    assert_covers(profile, (profile.start_ns + run.report["uptime"]) / 1e9)


def test_no_options_record_everything_and_exit_loses_nothing(jdk, tmp_path):
    run = jvm.run(jdk, "Steady 0.7", tmp_path, agent="", flags=["-Xmn8m"])
    (path,) = tmp_path.glob(f"jvmprof-{run.pid}-*.pb.gz")
    profile = pprof.read(path)
    assert profile.sample_types == {
        "cpu": "nanoseconds",
        "wall": "nanoseconds",
        "alloc_objects": "count",
        "alloc_space": "bytes",
        "inuse_objects": "count",
        "inuse_space": "bytes",
        "contentions": "count",
        "delay": "nanoseconds",
        "gc_pauses": "count",
        "gc_pause": "nanoseconds",
        "exceptions": "count",
        "native_inuse_objects": "count",
        "native_inuse_space": "bytes",
        "native_alloc_objects": "count",
        "native_alloc_space": "bytes",
    }
    assert profile.duration_ns > run.report["lifetime"]
    assert profile.total("cpu", thread="steady") > 0
    assert profile.total("alloc_space", "testapps.Steady.allocate") > 0
    assert profile.total("gc_pauses") > 0
    steady.assert_whole_life([profile], run)
    assert b"Type: cpu" in pprof.run("-top", path)
