"""The safepoints that the agent records, against the JVM's own log."""

import fcntl
import os
import re
import subprocess
from collections import Counter

import pytest

from harness import analyzer, errors, jdks, jvm, paths, pprof, waiting

# Under Serial, compiled counted loops do not check for safepoints. -Xbatch makes sure
# that the loop is compiled in time, however busy the machine is.
LATE_FLAGS = ["-XX:+UseSerialGC", "-XX:-TieredCompilation", "-Xbatch"]
SECOND = 10**9


def log_flags(jdk):
    if jdk.version == 8:
        return ["-XX:+PrintGCApplicationStoppedTime", "-Xloggc:safepoints.log"]
    return ["-Xlog:safepoint:file=safepoints.log"]


def read_log(folder):
    """The time to reach each safepoint and its whole length, in nanoseconds."""
    text = (folder / "safepoints.log").read_text()
    newer = re.findall(r"Reaching safepoint: (\d+) ns.*Total: (\d+) ns", text)
    older = re.findall(r"stopped: ([\d.]+) seconds, .* took: ([\d.]+) seconds", text)
    return [(int(reach), int(total)) for reach, total in newer] + [
        (float(reach) * SECOND, float(total) * SECOND) for total, reach in older
    ]


def loop_lines():
    source = paths.ROOT / "java-test-apps/java8/testapps/Stalls.java"
    lines = source.read_text().splitlines()
    (body,) = [n for n, line in enumerate(lines, 1) if "sum * sum" in line]
    return [f"testapps.Stalls.checksum:{number}" for number in (body - 1, body)]


def test_a_late_thread_is_timed_and_named(jdk, tmp_path):
    flags = LATE_FLAGS + log_flags(jdk)
    path, _ = jvm.record(jdk, "Stalls late 2", tmp_path, flags=flags)
    logged = sorted(read_log(tmp_path), reverse=True)
    answer = analyzer.query("gc", path)
    # The JVM reads its clock while it leaves a safepoint, and the agent once it has.
    # The threads that it woke may take its core in between.
    leaving = sum(row["time_to_leave_ns"] for row in answer["operations"])
    for row, (reach, total) in zip(
        answer["slow_safepoints"][:2], logged[:2], strict=True
    ):
        assert row["time_to_reach_ns"] == pytest.approx(reach, rel=0.01)
        assert (
            abs(errors.percent_outside(row["length_ns"], total, total + leaving)) <= 5
        )
        assert row["late_thread"] == "cruncher"
        assert row["late_site"] in loop_lines()
    stopped = sum(total for _, total in logged)
    error = errors.percent_outside(answer["stopped_ns"], stopped, stopped + leaving)
    assert abs(error) <= 10
    assert answer["throughput_percent"] > 90 > 100 - answer["stopped_percent"]
    first = analyzer.first_finding(path)
    assert first["kind"] == "long_safepoint"
    assert first["title"].split()[-1] in loop_lines()


def test_a_late_thread_that_ends_at_once_keeps_its_name(tmp_path):
    """The JVM logs a safepoint after it has let the threads go. A full pipe holds it
    there for a whole batch, in which the late thread ends."""
    path, log = tmp_path / "a.pb.gz", tmp_path / "pipe"
    os.mkfifo(log)
    flags = [*LATE_FLAGS, f"-Xlog:safepoint:file={log}::filecount=0"]
    jdk = jdks.exactly(25)  # earlier ones have other safepoints, which would block
    with open(log, "r+b", buffering=0) as pipe:
        size = pipe.write(bytes(fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)))
        with jvm.start(jdk, "Stalls late 1", tmp_path, f"file={path}", flags) as java:
            waiting.until_begun(path)
            waiting.until(lambda: pprof.read_open(path).total("cpu", thread="cruncher"))
            waiting.until_grown(path)
            pipe.read(size)
            java.finish()
    assert analyzer.query("gc", path)["slow_safepoints"][0]["late_thread"] == "cruncher"


@pytest.mark.parametrize("tags", ["gc*,safepoint", "safepoint"])
def test_a_log_beside_the_recording_changes_no_answer(tags, tmp_path):
    log = tmp_path / "gc.log"
    flags = [*LATE_FLAGS, f"-Xlog:{tags}:file={log}"]
    path, _ = jvm.record(jdks.exactly(17), "Stalls late 2", tmp_path, flags=flags)
    alone, both = analyzer.query("gc", path), analyzer.query("gc", path, log)
    assert both["stopped_ns"] == pytest.approx(alone["stopped_ns"], rel=0.1)
    for row in both["slow_safepoints"][:2]:
        assert row["late_thread"] == "cruncher"
        assert row["late_site"] in loop_lines()


@pytest.mark.parametrize("version", jdks.and_others(8, 25), ids="jdk{}".format)
def test_a_storm_of_safepoints_is_all_in_the_total(version, tmp_path):
    jdk = jdks.exactly(version)
    path, _ = jvm.record(jdk, "Stalls many 1500", tmp_path, flags=log_flags(jdk))
    answer = analyzer.query("gc", path)
    assert 1500 <= answer["safepoint_count"] <= len(read_log(tmp_path))
    listed = Counter({row["name"]: row["count"] for row in answer["operations"]})
    assert listed.most_common(1)[0][0] == "ThreadDump"
    is_said = any("one by one" in note for note in answer["notes"])
    assert is_said == (listed.total() < answer["safepoint_count"])


def test_an_attached_agent_sees_safepoints_too(tmp_path):
    path = tmp_path / "attached.pb.gz"
    with jvm.start(
        jdks.exactly(21), "Stalls attach", tmp_path, flags=LATE_FLAGS
    ) as running:
        running.wait_for("ready")
        with jvm.attached(running, path):
            running.send("")
            running.wait_for("stalled")
        running.finish()
    assert analyzer.query("gc", path)["slow_safepoints"][0]["late_thread"] == "cruncher"


@pytest.mark.parametrize("version", [11, 17])
def test_without_symbols_the_total_is_still_right(version, tmp_path):
    jdk = jdks.with_changed_libjvm(
        jdks.exactly(version),
        tmp_path / "jdk",
        lambda library: subprocess.run(["strip", library], check=True),
    )
    flags = LATE_FLAGS + log_flags(jdk)
    path, _ = jvm.record(jdk, "Stalls late 2", tmp_path, flags=flags)
    answer = analyzer.query("gc", path)
    stopped = sum(total for _, total in read_log(tmp_path))
    assert answer["stopped_ns"] == pytest.approx(stopped, rel=0.1)
    assert any("only as totals" in note for note in answer["notes"])
    assert analyzer.first_finding(path)["kind"] == "long_safepoint"
