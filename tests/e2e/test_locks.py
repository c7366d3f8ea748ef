"""Time spent waiting for locks, against the program's own count."""

import pytest

from harness import errors, jvm, pprof

SECONDS = 2.5


@pytest.fixture(scope="module")
def locks(jdk, tmp_path_factory):
    """Most of these waits of 2 ms are not sampled. The standard error is 1.2%."""
    folder = tmp_path_factory.mktemp("locks")
    path, run = jvm.record(jdk, f"Locks {SECONDS}", folder, "lock=5ms")
    return pprof.read(path), run.report


@pytest.mark.parametrize(
    "method, lock_class",
    [
        ("enterMonitor", "testapps.Locks$Ledger"),
        ("takeLock", "java.util.concurrent.locks.ReentrantLock"),
    ],
)
def test_many_short_waits_add_up(locks, method, lock_class, figure):
    profile, truth = locks
    by_class = profile.group(
        "delay", lambda sample: sample.labels["class"], f"testapps.Locks.{method}"
    )
    delay = sum(ns for name, ns in by_class.items() if name.startswith(lock_class))
    error = errors.percent(delay, truth[method])
    figure("Lock time per method", error)
    assert abs(error) <= 10, by_class
    mean_wait = delay / profile.total("contentions", f"testapps.Locks.{method}")
    assert 0.2e6 < mean_wait < 20e6


def test_an_idle_pool_is_no_contention(locks):
    profile, _ = locks
    idle = profile.total("wall", thread="idle pool", state="parked")
    assert idle > 2 * SECONDS * 1e9
    assert profile.total("delay", thread="idle pool") < 0.02 * idle
    assert (
        profile.total("delay", "java.util.concurrent.locks.LockSupport.parkNanos") == 0
    )
