"""Elapsed time per method, thread and state."""

from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jdks, jvm, pprof

THREADS = ["sleeping+running", "waiting+parked", "blocked+io"]
STATES = [state for thread in THREADS for state in thread.split("+")]


def record(jdk, folder, program, options, flags=()):
    path, run = jvm.record(jdk, program, folder, options, flags)
    return SimpleNamespace(path=path, profile=pprof.read(path), truth=run.report)


def method_errors(waits):
    return {
        name: errors.percent(
            waits.profile.total("wall", f"testapps.Waits.{name}"), waits.truth[name]
        )
        for name in STATES
    }


def thread_errors(waits):
    """A thread's life lies between what it timed and what its parent did, which differ
    by any wait for a core."""
    totals = {name: waits.profile.total("wall", thread=name) for name in THREADS}
    most = waits.truth["start to join"]
    return {
        name: errors.percent_outside(total, waits.truth[name], most)
        for name, total in totals.items()
    }


@pytest.fixture(scope="module")
def waits(jdk, tmp_path_factory):
    """Each method takes 2.25 s, so a sampler that stands for 200 ms is within 10%."""
    return record(jdk, tmp_path_factory.mktemp("waits"), "Waits 750 0", "wall=5ms")


def test_time_per_method(waits, figure):
    error = method_errors(waits)
    figure("Wall time per method", errors.worst(error))
    assert errors.worst(error) <= 10, error


def test_a_threads_total_is_its_lifetime(waits, figure):
    for name in THREADS:
        total = waits.profile.total("wall", thread=name)
        figure("Wall time per thread", errors.percent(total, waits.truth[name]))
    error = thread_errors(waits)
    assert errors.worst(error) <= 3, error


@pytest.mark.parametrize("state", STATES)
def test_states(waits, state):
    by_state = waits.profile.group(
        "wall", lambda sample: sample.labels["state"], f"testapps.Waits.{state}"
    )
    assert by_state[state] > 0.9 * by_state.total(), by_state


def record_under_load(version, program, folder):
    """Returns the recording, and the threads' totals in each second that they fill."""
    flags = ["-Xmx128m", "-XX:+UseSerialGC"]
    waits = record(jdks.exactly(version), folder, program, "wall=20ms", flags)
    assert errors.worst(method_errors(waits)) <= 10, method_errors(waits)
    assert errors.worst(thread_errors(waits)) <= 3, thread_errors(waits)

    full_windows = []
    for second in range(waits.profile.duration_ns // 10**9):
        window = f"{waits.path}@{second}s+1s"
        top = analyzer.query("top", window, "--metric=wall", "--by=thread", "--limit=0")
        by_name = {row["name"]: row["total"] for row in top["rows"]}
        totals = [by_name.get(name, 0) for name in THREADS]
        assert max(totals) <= 1.002e9, window  # times are in ms
        if min(totals) >= 0.99e9:
            full_windows.append(by_name)
    assert len(full_windows) >= 4
    return waits, full_windows


def test_time_is_neither_lost_nor_piled_up_with_half_of_it_in_gc(tmp_path):
    record_under_load(17, "Waits 1000 0 collect", tmp_path)


@pytest.mark.parametrize("version", [11, 25])
def test_time_among_thousands_of_idle_threads(version, tmp_path):
    waits, windows = record_under_load(version, "Crowd 1000 2000", tmp_path)
    profile, truth = waits.profile, waits.truth
    for name in ("idle", "asleep"):
        for totals in windows:
            assert totals[name] == pytest.approx(1000 * 1e9, rel=0.02), name
        total = profile.total("wall", thread=name) / 1000
        assert errors.percent_outside(total, truth["start to join"], truth["all"]) <= 3

    for name in ("longParked", "longAsleep", "locked"):
        total = profile.total("wall", f"testapps.Crowd.{name}")
        assert errors.percent(total, truth[name]) <= 10, name
    delay = profile.total("delay", "testapps.Crowd.locked")
    assert errors.percent(delay, truth["locked"]) <= 10
    holders = analyzer.query("top", waits.path, "--by=holder")["rows"]
    assert any("testapps.Crowd.keep" in row["name"] for row in holders), holders


def test_a_thread_keeps_its_state_when_its_stack_is_dropped(newest_jdk, tmp_path):
    """The stacks fit neither the event buffer nor the table of stacks."""
    path = tmp_path / "a.pb.gz"
    with jvm.start(newest_jdk, "DeepParked", tmp_path) as running:
        running.wait_for("parked")
        analyzer.run(
            "record",
            "--pid",
            running.pid,
            "--for=2s",
            "-o",
            path,
            "--agent=memlimit=4m",
        )
    profile = pprof.read(path)
    dropped = profile.group("wall", lambda sample: sample.names[0], thread="deep")
    assert dropped["[memory limit]"] > 0 and dropped["[buffer full]"] > 0, dropped
    states = profile.group("wall", lambda sample: sample.labels["state"], thread="deep")
    assert states["parked"] > 0.99 * states.total(), states
