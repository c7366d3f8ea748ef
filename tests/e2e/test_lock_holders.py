"""Who holds a lock, waits that never end, and deadlocks."""

import time

import pytest

from harness import analyzer, jdks, jvm, paths, waiting

SOURCE = paths.ROOT / "java-test-apps/java8/testapps/StuckLocks.java"
WAITERS = 3


def line_of(method, text):
    lines = SOURCE.read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if text in line]
    return f"testapps.StuckLocks.{method}:{number}"


AT_MONITOR = line_of("hold", "// takes a monitor")
AT_LOCK = line_of("hold", "// takes a lock")


def findings(path):
    return analyzer.query("summary", path)["findings"]


def kinds(path):
    return [finding["kind"] for finding in findings(path)]


def wait_while_recording(path, condition):
    def holds():
        is_readable = analyzer.run("summary", path, exit_code=None).returncode == 0
        time.sleep(0.2)
        return is_readable and condition()

    waiting.until(holds)


def seconds_of_waiting(path):
    return analyzer.query("top", path, "-m", "lock")["total"] / 1e9


def record_until(jdk, scenario, folder, condition, flags=()):
    """The JVM is killed, as a stuck one usually is."""
    path = folder / "recording.pb.gz"
    with jvm.start(jdk, f"StuckLocks {scenario}", folder, f"file={path}", flags) as run:
        run.wait_for("planted")
        wait_while_recording(path, lambda: condition(path))
    return path


def check_deadlock(path, lines):
    first = findings(path)[0]
    assert first["title"] == f"{len(lines)} threads are in a deadlock"
    steps = first["evidence"].split(": ", 1)[1].rstrip(".").split("; ")
    assert len(steps) == len(lines)
    for i, (step, line) in enumerate(zip(sorted(steps), lines)):
        assert step.startswith(f"party-{i} waits at {line} for a lock (")
        assert step.endswith(f"that party-{(i + 1) % len(lines)} holds")


def has_deadlock(path):
    return "deadlock" in kinds(path)


def test_a_deadlock_of_monitors_and_a_lock(jdk, tmp_path):
    path = record_until(jdk, "mixed", tmp_path, has_deadlock)
    check_deadlock(path, [AT_LOCK, AT_MONITOR, AT_MONITOR])
    assert "(testapps.StuckLocks$Ledger)" in findings(path)[0]["evidence"]


@pytest.mark.parametrize(
    "version, scenario, line, flags",
    [(25, "monitors", AT_MONITOR, ["-XX:+UseZGC"]), (11, "locks", AT_LOCK, [])],
    ids=["jdk25-monitors", "jdk11-locks"],
)
def test_a_deadlock_of_one_kind(version, scenario, line, flags, tmp_path):
    path = record_until(jdks.exactly(version), scenario, tmp_path, has_deadlock, flags)
    check_deadlock(path, [line, line])


def test_a_deadlock_that_is_older_than_the_recording(tmp_path):
    path = tmp_path / "attached.pb.gz"
    with jvm.start(jdks.exactly(17), "StuckLocks mixed", tmp_path) as run:
        run.wait_for("planted")
        with jvm.attached(run, path):
            waiting.until_begun(path)
            begun_ns = time.monotonic_ns()
            wait_while_recording(path, lambda: has_deadlock(path))
            seen_ns = time.monotonic_ns() - begun_ns
    check_deadlock(path, [AT_LOCK, AT_MONITOR, AT_MONITOR])
    top = analyzer.query("top", path, "-m", "lock")
    assert 4 * seen_ns <= top["total"] <= 4 * top["duration_ns"]


@pytest.fixture(scope="module", params=jdks.and_others(8, 25), ids="jdk{}".format)
def held(request, tmp_path_factory):
    def has_enough(path):
        return seconds_of_waiting(path) > 2 * WAITERS * 3

    folder = tmp_path_factory.mktemp("held")
    return record_until(jdks.exactly(request.param), "held", folder, has_enough)


def test_the_holder_and_its_line(held):
    rows = analyzer.query("top", held, "--by", "holder")["rows"]
    shares = {
        row["name"]: row["total"] / 1e9 / seconds_of_waiting(held) for row in rows
    }
    sleeper = f"sleeper at {line_of('sleepForever', '// sleeps with the lock')}"
    spinner = "spinner at testapps.StuckLocks.spinForever:"
    assert shares[sleeper] == pytest.approx(0.5, rel=0.2)
    assert sum(
        share for name, share in shares.items() if name.startswith(spinner)
    ) == pytest.approx(0.5, rel=0.2)
    (finding,) = [each for each in findings(held) if each["kind"] == "contended_lock"]
    assert sleeper in finding["evidence"] or spinner in finding["evidence"]
    assert "deadlock" not in kinds(held)


def test_a_wait_that_never_ends_counts_in_each_window_and_once(held):
    rows = analyzer.query("top", held, "-m", "lock", "--by", "class")["rows"]
    # Threads that start together may also meet at a lock of the JDK.
    counts = {row["name"]: row["count"] for row in rows}
    assert counts["testapps.StuckLocks$Ledger"] == WAITERS
    assert counts["java.util.concurrent.locks.ReentrantLock"] == WAITERS
    end_ms = analyzer.query("top", held, "-m", "lock")["end_ns"] // 10**6
    window = f"{held}@{end_ms - 2200}ms+300ms"
    assert seconds_of_waiting(window) == pytest.approx(2 * WAITERS * 0.3, rel=0.01)


@pytest.mark.parametrize("scenario, is_found", [("idle", False), ("limited", True)])
def test_a_semaphore_is_a_lock_only_if_it_limits_work(scenario, is_found, tmp_path):
    path = record_until(
        jdks.exactly(17), scenario, tmp_path, lambda path: seconds_of_waiting(path) > 6
    )
    # The last two seconds, as nobody holds the permit while the program starts.
    end_ms = analyzer.query("top", path, "-m", "lock")["end_ns"] // 10**6
    window = f"{path}@{end_ms - 2000}ms.."
    assert seconds_of_waiting(window) > 1
    assert ("contended_lock" in kinds(window)) == is_found


def test_locks_and_threads_that_come_and_go_are_no_deadlock(newest_jdk, tmp_path):
    path = tmp_path / "recording.pb.gz"
    options = f"file={path},wall=1ms,lock=1ms"
    with jvm.start(newest_jdk, "StuckLocks churn", tmp_path, options) as run:
        run.wait_for("planted")
        wait_while_recording(path, lambda: seconds_of_waiting(path) > 1)
        assert run.finish().stderr == ""
    assert "deadlock" not in kinds(path)
