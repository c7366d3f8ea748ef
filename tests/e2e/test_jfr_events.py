"""Flight Recorder's events that are no samples, against a program that makes a known
number of them, and against the JDK's own reader."""

import pytest

from harness import analyzer, jdks, jvm
from harness.flight_recorder import recording_flag

EXCEPTIONS = 3000
ERRORS = 10
EVERY = {"threshold": "0 ns", "stackTrace": "true"}
COUNTED = {"period": "everyChunk"}
SETTINGS = {
    "jdk.ActiveSetting": {},
    "jdk.ClassLoaderStatistics": COUNTED,
    "jdk.CompilerStatistics": COUNTED,
    "jdk.Deoptimization": {},
    "jdk.ExceptionStatistics": COUNTED,
    "jdk.FileWrite": {**EVERY, "throttle": "100/s"},
    "jdk.GarbageCollection": {},
    "jdk.JavaErrorThrow": EVERY,
    "jdk.JavaExceptionThrow": {**EVERY, "throttle": "off"},
    "jdk.JavaMonitorEnter": EVERY,
    "jdk.SocketRead": {**EVERY, "throttle": "off"},
    "jdk.ThreadPark": EVERY,
    "jdk.ThreadSleep": EVERY,
    "jdk.VirtualThreadPinned": EVERY,
}


def record(jdk, folder, settings):
    """The file, and the sums that the JDK reads from it."""
    jvm.run(jdk, "JfrEvents", folder, flags=[recording_flag(folder, settings)])
    path = folder / "run.jfr"
    lines = jvm.run(jdk, f"JfrTotals {path}", folder / "reader").stdout.splitlines()
    return path, {line.split("\t")[1]: int(line.split("\t")[2]) for line in lines}


@pytest.fixture(scope="module", params=[11, 21, 25])
def recorded(request, tmp_path_factory):
    jdk = jdks.exactly(request.param)
    return record(jdk, tmp_path_factory.mktemp("events"), SETTINGS)


def top(path, metric, *flags):
    return analyzer.query("top", path, "--metric", metric, *flags)


def totals(path, metric, level, *flags):
    rows = top(path, metric, "--by", level, "--limit", "0", *flags)["rows"]
    return {row["name"]: row["total"] for row in rows}


def notes(*arguments):
    result = analyzer.run(*arguments)
    return " ".join((result.stdout + result.stderr).split())


def test_exceptions_count_once_where_they_were_made(recorded):
    path, _ = recorded
    classes = totals(path, "exceptions", "class")
    assert classes["testapps.JfrEvents$Refused"] == EXCEPTIONS
    assert classes["testapps.JfrEvents$Broken"] == ERRORS
    rows = top(path, "exceptions")["rows"]
    assert rows[0]["name"] == "testapps.JfrEvents.makeExceptions"
    assert rows[0]["self"] == EXCEPTIONS + ERRORS


def test_each_wait_for_a_monitor_has_its_previous_owner(recorded):
    path, truth = recorded
    holders = totals(path, "lock", "holder")
    for name in ("first", "second"):
        assert holders[name] == pytest.approx(truth[f"holder {name}"], abs=10)


def test_io_has_its_host_or_path(recorded):
    path, truth = recorded
    paths = totals(path, "wall", "label:path")
    assert paths["data.bin"] == pytest.approx(truth["path data.bin"], abs=10)
    hosts = totals(path, "wall", "label:host")
    reads = truth["jdk.SocketRead"]
    assert hosts["localhost"] == pytest.approx(truth["jdk.SocketRead ns"], abs=reads)
    assert "throttled" not in notes("top", path, "--metric", "wall")


def test_pinned_time_counts_once(recorded):
    path, truth = recorded
    pinned_ns = truth.get("jdk.VirtualThreadPinned ns", 0)
    labels = totals(path, "wall", "label:pinned")
    labels.pop("[unknown]")
    assert sum(labels.values()) == pytest.approx(pinned_ns, abs=10)
    if pinned_ns:
        waited_ns = totals(path, "wall", "thread")["[virtual thread]"]
        longest_ns = max(pinned_ns, analyzer.query("summary", path)["duration_ns"])
        assert pinned_ns - 10 <= waited_ns < min(2 * pinned_ns, longest_ns)


def test_collections_stand_in_for_pauses(recorded):
    path, truth = recorded
    pauses = analyzer.query("gc", path)["pauses"]
    assert "jdk.GCPhasePause" not in truth
    assert pauses["total_ns"] == pytest.approx(truth["paused ns"], abs=10)
    assert pauses["count"] == truth["jdk.GarbageCollection"]


def test_a_summary_has_the_compilers_work_and_the_unused_events(recorded):
    path, truth = recorded
    summary = analyzer.query("summary", path)
    compilations = truth["last compileCount"] - truth["first compileCount"]
    assert summary["compilations"] == compilations
    assert summary["deoptimizations"] == truth.get("jdk.Deoptimization")
    unused = {k: int(v) for k, v in summary["facts"].items() if k.startswith("unused.")}
    name = "jdk.ClassLoaderStatistics"
    assert unused == {f"unused.{name}": truth[name]}
    assert f"{name} ({truth[name]})" in notes("summary", path)


def test_throttled_events_are_scaled_up_or_named(tmp_path):
    throttled = {**EVERY, "throttle": "10/s"}
    settings = {
        **SETTINGS,
        "jdk.JavaExceptionThrow": throttled,
        "jdk.SocketRead": throttled,
    }
    path, truth = record(jdks.exactly(25), tmp_path, settings)
    assert truth["jdk.JavaExceptionThrow"] < EXCEPTIONS / 2
    classes = totals(path, "exceptions", "class")
    assert classes["testapps.JfrEvents$Broken"] == ERRORS
    assert EXCEPTIONS + ERRORS <= sum(classes.values()) <= truth["last throwables"]
    assert "scaled up" in notes("top", path, "--metric", "exceptions")
    assert "throttled jdk.SocketRead to 10/s" in notes("top", path, "--metric", "wall")
