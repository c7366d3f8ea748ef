"""Makes the inputs of the browser tests in web/tests, and runs those."""

import pytest

from harness import analyzer, heap_dumps, jvm, page, synthetic_builds
from harness.synthetic import MILLISECOND, Recording
from harness.synthetic_requests import Request, Service

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp"
SERVER = (
    "java.lang.Thread.run:7;org.eclipse.jetty.Server.accept:7;"
    "org.eclipse.jetty.Server.route:7;com.acme.Shop.handle:7"
)
BROWSE = f"{SERVER};com.acme.Shop.browse:7;java.util.HashMap.get:7"
PAY = f"{SERVER};com.acme.Shop.pay:7"
EXPORT = f"{SERVER};com.acme.Shop.export:7;java.util.Arrays.copyOf:7"
TICK = 10 * MILLISECOND
HEAP = {"young": (80, 5), "old": (20, 25)}


def shop(path):
    """For 20 s, browse takes 0.5 cores and pay 0.25. From 10 s, export takes 1."""
    recording = Recording(20, jvm__main="com.acme.Shop", service=HOSTILE)
    one, two = {"thread": "worker-1"}, {"thread": "worker-2"}
    recording.series("cpu", range(0, 20_000, 20), BROWSE, TICK, **one)
    recording.series("cpu", range(0, 20_000, 40), PAY, TICK, **one)
    recording.series("cpu", range(10_000, 20_000, 10), EXPORT, TICK, **two)
    for stack, state, times in (
        (PAY, "blocked", range(50, 10_001, 50)),
        (EXPORT, "running", range(10_050, 20_001, 50)),
    ):
        recording.series("wall", times, stack, 50 * MILLISECOND, state=state, **two)
    small = {**one, "class": "java.lang.String", "tlab": "inside"}
    large = {**two, "class": "byte[]", "tlab": "outside"}
    recording.series("alloc", range(0, 20_000, 25), BROWSE, 500_000, **small)
    recording.series("alloc", range(10_000, 20_000, 25), EXPORT, 2_000_000, **large)
    for second in range(1, 20, 3):
        recording.pause(second, 30, "young", "G1 Evacuation Pause", **HEAP)
    recording.pause(15, 400, "full", "System.gc()", **HEAP)
    return recording.write(path)


def hostile(path):
    recording = Recording(4, service=HOSTILE, jvm__main=HOSTILE)
    labels = {"thread": HOSTILE, "class": HOSTILE, "tlab": "outside"}
    stack = f"__proto__;constructor;{HOSTILE}"
    recording.series("cpu", range(0, 4000, 10), stack, TICK, **labels)
    recording.series("alloc", range(0, 4000, 10), stack, 10**6, **labels)
    recording.pause(2, 900, "full", HOSTILE, **HEAP)
    return recording.write(path)


def requests(path):
    """One payment in 20 waits 200 ms for a lock."""
    service = Service(10)
    for index in range(900):
        work = ("cpu", "com.acme.Shop.handle:7", 4)
        wait = [("lock", "com.acme.Audit.write:41", 200)] * (index % 20 == 0)
        service.requests.append(Request("POST /pay", index / 100, [work, *wait]))
        service.requests.append(Request(HOSTILE, index / 100, [work]))
    return service.write(path)


def overloads(folder):
    """Two overloads of Shop.pay, with a source whose costly line is hostile."""
    folder.mkdir()
    (folder / "Shop.java").write_text(
        f"class Shop {{\n  void pay(int n) {{\n    run(); // {HOSTILE}\n  }}\n"
        "  void pay(String s) {\n    walk();\n  }\n}\n"
    )
    recording = Recording(4)
    recording.series("cpu", range(0, 4000, 20), "Shop.pay:3", TICK)
    recording.series("cpu", range(0, 4000, 40), "Shop.pay:6", TICK)
    for function, kind in zip(recording.head.function, ["I", "Ljava/lang/String;"]):
        function.signature = recording._string(f"({kind})V")
    return recording.write(folder / "overloads.pb.gz")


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
        facts = {"service": service, "version": version, "recording.id": index}
        recording = Recording(600, start=index * 600, **facts)
        for stack in stacks:
            recording.series("cpu", range(0, 600_000, 100), stack, TICK)
        recording.write(folder / f"{index}.pb.gz")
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
        "REQUESTS": requests(tmp_path / "requests.pb.gz"),
        "OVERLOADS": overloads(tmp_path / "sources"),
        "DUMP": dump,
        "COLLAPSED": collapsed,
    }
    page.run_program("views.test", settings)


def test_what_only_the_served_page_does(tmp_path, newest_jdk):
    growing = tmp_path / "growing.pb.gz"
    builds = tmp_path / "builds"
    builds.mkdir()
    synthetic_builds.write_pair(builds, synthetic_builds.OLD, synthetic_builds.NEW)
    with (
        jvm.start(newest_jdk, "Steady", tmp_path / "a", f"file={growing}") as recorded,
        jvm.start(newest_jdk, "Steady", tmp_path / "b") as plain,
    ):
        recorded.wait_for("ready")
        plain.wait_for("ready")
        settings = {"FOLDER": tmp_path, "GROWING": growing, "PID": plain.pid}
        settings["BUILDS"] = builds
        page.run_program("live.test", {**settings, "FLEET": fleet(tmp_path / "fleet")})
