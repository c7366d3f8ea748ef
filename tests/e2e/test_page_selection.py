"""Makes the inputs of web/tests/selection.test.ts, and runs that."""

import pytest

from harness import analyzer, heap_dumps, page
from harness.synthetic import MILLISECOND, Recording
from harness.synthetic_requests import SERVER, Request, Service

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

HANDLE = f"{SERVER};com.acme.Shop.handle:7"
BROWSE = f"{HANDLE};com.acme.Shop.browse:20;java.util.HashMap.get:5"
EXPORT = f"{HANDLE};com.acme.Shop.export:30;java.util.Arrays.copyOf:9"
FLUSH = "java.lang.Thread.run:1;com.acme.Audit.flush:12;write"
TICK = 10 * MILLISECOND
HEAP = {"young": (80, 5), "old": (20, 25)}


def add_requests(service):
    for index in range(190):
        work = ("cpu", "com.acme.Shop.handle:7;com.acme.Shop.pay:40", 8 + index % 7)
        lock = ("lock", "com.acme.Shop.handle:8;com.acme.Audit.write:41", 150)
        steps = [work, lock] if index % 9 == 0 else [work]
        service.requests.append(Request("POST /pay", index / 20, steps, alloc=300_000))
        query = ("io", "com.acme.Shop.handle:9;com.acme.Stock.count:3", 10 + index % 40)
        service.requests.append(Request("GET /stock", index / 20 + 0.01, [query]))


def busy(path):
    """Ten seconds in which each filter changes some figure. Export starts at 5 s."""
    service = Service(10)
    add_requests(service)
    for thread, stack, start, step, tlab, class_name in (
        ("web-1", BROWSE, 0, 20, "inside", "java.lang.String"),
        ("web-2", BROWSE, 0, 70, "inside", "byte[]"),
        ("web-2", EXPORT, 5000, 15, "outside", "byte[]"),
        ("audit", FLUSH, 0, 90, "outside", "java.lang.String"),
    ):
        times = range(start, 10_000, step)
        service.series("cpu", times, stack, TICK, thread=thread)
        labels = {"thread": thread, "tlab": tlab, "class": class_name}
        service.series("alloc", times, stack, 500_000, **labels)
    for thread, stack, states in (
        ("web-1", BROWSE, ["running", "blocked"]),
        ("web-2", EXPORT, ["parked", "running", "blocked"]),
        ("audit", FLUSH, ["io", "running", "sleeping", "io"]),
    ):
        for index, state in enumerate(states):
            times = range(50 * (index + 1), 10_001, 50 * len(states))
            service.series("wall", times, stack, 5 * TICK, state=state, thread=thread)
    for second in range(10):
        service.pause(second + 0.5, 10 + second * 7 % 10, "young", "Allocation", **HEAP)
        held = {BROWSE: 9 + second} if second < 7 else {EXPORT: 10 * second}
        service.snapshot(second + 0.6, held, "byte[]")
        blocks = {(FLUSH, "malloc"): 4 + second, (EXPORT, "mmap"): 3 + 2 * second}
        service.native_snapshot(second + 0.7, blocks)
    return service.write(path)


def versions(folder):
    """Each version ends 0.9 s after a whole second, and works hardest in that time."""
    folder.mkdir()
    for index, version in enumerate(["1.0", "1.1", "1.2"]):
        facts = {"service": "shop", "version": version, "recording.id": index}
        recording = Recording(5, start=index * 60, **facts)
        recording.head.time_nanos += 900 * MILLISECOND
        recording.series("cpu", range(0, 4000, 100 - 30 * index), BROWSE, TICK)
        recording.series("cpu", range(4200, 5000, 10), EXPORT, TICK, tenant="big")
        recording.series("wall", range(50, 5001, 50), BROWSE, 5 * TICK, state="io")
        recording.pause(2, 10 + index, "young", "Allocation", **HEAP)
        recording.write(folder / f"{index}.pb.gz")
    return folder


def test_one_selection_in_every_view(tmp_path, newest_jdk):
    with heap_dumps.planted(newest_jdk, tmp_path / "jvm", 1000) as running:
        dump = tmp_path / "app.hprof"
        analyzer.run("heap", "--pid", running.pid, "-o", dump)
    settings = {
        "FOLDER": tmp_path,
        "XDG_CACHE_HOME": tmp_path,
        "TZ": "Asia/Kolkata",
        "BUSY": busy(tmp_path / "busy.pb.gz"),
        "VERSIONS": versions(tmp_path / "versions"),
        "DUMP": dump,
    }
    page.run_program("selection.test", settings)
