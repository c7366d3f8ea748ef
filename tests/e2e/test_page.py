"""Makes the inputs of the browser tests in web/tests, and runs those."""

import pytest

from harness import analyzer, heap_dumps, jvm, page
from harness.planted import ALLOC, CPU, FULL, MILLISECOND, SECOND, START_NS, WALL, YOUNG
from harness.planted import Recording

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;"
SERVER = [
    "java.lang.Thread.run",
    "org.eclipse.jetty.Server.accept",
    "org.eclipse.jetty.Server.route",
    "com.acme.Shop.handle",
]
BROWSE = [*SERVER, "com.acme.Shop.browse", "java.util.HashMap.get"]
PAY = [*SERVER, "com.acme.Shop.pay"]
EXPORT = [*SERVER, "com.acme.Shop.export", "java.util.Arrays.copyOf"]


def shop(path):
    """For 20 s, browse takes 0.5 cores and pay 0.25. From 10 s, export takes 1."""
    recording = Recording({"jvm.main": "com.acme.Shop", "service": HOSTILE})
    one, two = {"thread": "worker-1"}, {"thread": "worker-2"}
    tick = 10 * MILLISECOND
    recording.events(CPU, BROWSE, range(0, 20_000, 20), tick, one)
    recording.events(CPU, PAY, range(0, 20_000, 40), tick, one)
    recording.events(CPU, EXPORT, range(10_000, 20_000, 10), tick, two)
    for stack, state, times in (
        (PAY, "blocked", range(50, 10_001, 50)),
        (EXPORT, "running", range(10_050, 20_001, 50)),
    ):
        recording.events(WALL, stack, times, 50 * MILLISECOND, {**two, "state": state})
    small = {**one, "class": "java.lang.String", "tlab": "inside"}
    large = {**two, "class": "byte[]", "tlab": "outside"}
    recording.events(ALLOC, BROWSE, range(0, 20_000, 25), 500_000, small)
    recording.events(ALLOC, EXPORT, range(10_000, 20_000, 25), 2_000_000, large)
    for start_ms in range(1000, 20_000, 3000):
        recording.pause(start_ms, 30, YOUNG, "G1 Evacuation Pause")
    recording.pause(15_000, 400, FULL, "System.gc()")
    return recording.write(path, 20)


def hostile(path):
    recording = Recording({"service": HOSTILE, "jvm.main": HOSTILE})
    labels = {"thread": HOSTILE, "class": HOSTILE, "tlab": "outside"}
    stack = ["__proto__", "constructor", HOSTILE]
    recording.events(CPU, stack, range(0, 4000, 10), 10 * MILLISECOND, labels)
    recording.events(ALLOC, stack, range(0, 4000, 10), 10**6, labels)
    recording.pause(2000, 900, FULL, HOSTILE)
    return recording.write(path, 4)


def fleet(folder):
    """Ten minutes of shop 1.0, then of 1.1, which adds export; and an older service."""
    folder.mkdir()
    for index, (service, version, stacks) in enumerate(
        [
            ("mail", "7", [PAY]),
            ("shop", "1.0", [BROWSE]),
            ("shop", "1.1", [BROWSE, EXPORT]),
        ]
    ):
        facts = {"service": service, "version": version, "recording.id": str(index)}
        recording = Recording(facts, START_NS + index * 600 * SECOND)
        for stack in stacks:
            times = range(0, 600_000, 100)
            recording.events(CPU, stack, times, 10 * MILLISECOND, {"thread": "main"})
        recording.write(folder / f"{index}.pb.gz", 600)
    return folder


def test_both_forms_of_the_page(tmp_path, newest_jdk):
    with heap_dumps.planted(newest_jdk, tmp_path / "jvm", 1000) as running:
        dump = tmp_path / "app.hprof"
        analyzer.run("heap", "--pid", running.pid, "-o", dump)
    collapsed = tmp_path / "stacks.txt"
    collapsed.write_text("main;parse 30\nmain;print 10\n")
    settings = {
        "FOLDER": tmp_path,
        "SHOP": shop(tmp_path / "shop run.pb.gz"),
        "HOSTILE_INPUT": hostile(tmp_path / "<b>'s.pb.gz"),
        "HOSTILE_NAME": HOSTILE,
        "DUMP": dump,
        "COLLAPSED": collapsed,
    }
    page.run_program("views.test", settings)


def test_what_only_the_served_page_does(tmp_path, newest_jdk):
    growing = tmp_path / "growing.pb.gz"
    with (
        jvm.start(newest_jdk, "Steady", tmp_path / "a", f"file={growing}") as recorded,
        jvm.start(newest_jdk, "Steady", tmp_path / "b") as plain,
    ):
        recorded.wait_for("ready")
        plain.wait_for("ready")
        settings = {"FOLDER": tmp_path, "GROWING": growing, "PID": plain.pid}
        page.run_program("live.test", {**settings, "FLEET": fleet(tmp_path / "fleet")})
