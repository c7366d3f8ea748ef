"""Makes the inputs of web/tests/stalls.test.ts, and runs it."""

import pytest

from harness import page
from harness.synthetic import MILLISECOND, SECOND, Recording

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

MB = 10**6
TICK = 10 * MILLISECOND
WORK = "java.lang.Thread.run:7;com.acme.Shop.work:5"
PAY = "java.lang.Thread.run:7;com.acme.Shop.pay:12"
FLUSH = "java.lang.Thread.run:7;com.acme.Ledger.flush:41"
EXPORT = "java.lang.Thread.run:7;com.acme.Ledger.export:77"
ZIP = "java.lang.Thread.run:7;com.acme.Archive.open:9;deflateInit"
DEEP = ";".join(f"mark{depth}" for depth in range(70))
LOCK = "com.acme.Ledger"


def hold_lock(recording, second, holder, stack):
    """Two threads wait for the whole second."""
    for waiter in ("payer-1", "payer-2"):
        recording.add("lock", second + 1, PAY, SECOND, thread=waiter, class_=LOCK)
        recording.add("wall", second + 1, PAY, SECOND, thread=waiter, state="blocked")
        seen = {"holder_os_thread_id": recording.os_thread_id(holder)}
        recording.record("lock_waiter", second + 0.5, 0, waiter, PAY, seen, class_=LOCK)
    recording.record("lock_holder", second + 0.5, 0, holder, stack)


def stalled(path):
    """40 s. billing holds a lock in 4s..8s and backup in 12s..16s, a thread dump stops
    the JVM at 20 s, and the container is throttled in 28s..32s. malloc leaks."""
    recording = Recording(40, jvm__main="com.acme.Shop", agent__version=1, pid=42)
    recording.series("cpu", range(0, 40_000, 20), WORK, TICK, thread="worker")
    for thread in ("GC Thread#0", ""):
        recording.add("cpu", 39, DEEP, 10 * TICK, thread=thread)
    running = {"thread": "worker", "state": "running"}
    recording.series("wall", range(1000, 40_001, 1000), WORK, SECOND, **running)
    for tlab, size in (("inside", 3 * MB), ("outside", 2 * MB)):
        recording.series("alloc", range(0, 40_000, 50), WORK, size, tlab=tlab)
    for second in range(4):
        hold_lock(recording, 4 + second, "billing", FLUSH)
        hold_lock(recording, 12 + second, "backup", EXPORT)
    reach = {"time_to_safepoint_ns": 100 * MILLISECOND}
    recording.record(
        "safepoint", 20, 400, "sorter", WORK, reach, operation="ThreadDump"
    )
    for second in range(1, 41):
        parts = {"heap": 200 * MB, "malloc": (40 + 5 * second) * MB}
        levels = {f"memory.{name}_bytes": size for name, size in parts.items()}
        levels["memory.resident_bytes"] = sum(parts.values()) + 10 * MB
        throttled = 7 * (28 < second <= 32)
        periods = {"cgroup.periods": 10, "cgroup.throttled_periods": throttled}
        recording.gauges(second, levels, periods)
        recording.native_snapshot(second - 0.5, {(ZIP, "malloc"): 5 * second})
    return recording.write(path)


def interrupted(folder):
    """Recordings of 0s..10s and 20s..30s, and of 30s..40s without CPU samples."""
    folder.mkdir()
    for start in (0, 20, 30):
        interval = {"cpu__interval_ns": 0 if start == 30 else TICK}
        recording = Recording(10, start, recording__id=start, **interval)
        if start < 30:
            recording.series("cpu", range(0, 10_000, 10), WORK, TICK)
        for second in range(1, 11):
            recording.gauges(second, {"heap.used_bytes": 90 * MB, "threads": 9}, {})
        recording.write(folder / f"{start}.pb.gz")
    return folder


def test_stalls_gaps_and_memory(tmp_path):
    settings = {
        "FOLDER": tmp_path,
        "STALLED": stalled(tmp_path / "stalled.pb.gz"),
        "INTERRUPTED": interrupted(tmp_path / "interrupted"),
    }
    page.run_program("stalls.test", settings)
