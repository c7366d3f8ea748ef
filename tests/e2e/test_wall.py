"""Elapsed time per method, thread and state."""

from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jdks, jvm, pprof

THREADS = ["sleeping+running", "waiting+parked", "blocked+io"]
STATES = [state for thread in THREADS for state in thread.split("+")]


def record(jdk, folder, arguments, options, flags=()):
    path, run = jvm.record(jdk, f"Waits {arguments}", folder, options, flags)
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
    return record(jdk, tmp_path_factory.mktemp("waits"), "750 0", "wall=5ms")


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


@pytest.mark.parametrize(
    "version, load", [(11, "2000"), (25, "2000"), (17, "0 collect")]
)
def test_time_is_neither_lost_nor_piled_up_under_load(version, load, tmp_path):
    """Beside 2,000 idle threads, or with half of the run in GC."""
    flags = ["-Xmx128m", "-XX:+UseSerialGC"]
    waits = record(jdks.exactly(version), tmp_path, f"1000 {load}", "wall=20ms", flags)
    assert errors.worst(method_errors(waits)) <= 10, method_errors(waits)
    assert errors.worst(thread_errors(waits)) <= 3, thread_errors(waits)

    full_windows = 0
    for second in range(waits.profile.duration_ns // 10**9):
        window = f"{waits.path}@{second}s+1s"
        top = analyzer.query("top", window, "--metric=wall", "--by=thread", "--limit=0")
        totals = [row["total"] for row in top["rows"] if row["name"] in THREADS]
        assert all(total <= 1.002e9 for total in totals), window  # times are in ms
        full_windows += len(totals) == len(THREADS) and min(totals) >= 0.99e9
    assert full_windows >= 4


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
