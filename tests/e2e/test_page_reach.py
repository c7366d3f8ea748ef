"""Makes the inputs of web/tests/reach.test.ts, and runs it."""

import struct

import pytest

from harness import page
from harness.synthetic import MILLISECOND, Recording

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

TICK = 10 * MILLISECOND
MAIN = "java.lang.Thread.run:7;com.acme.Shop.handle:9"
ORDER = "com.acme.Shop$Bulk.accept"
HEAP = {"young": (80, 5), "old": (20, 25)}


def crowded(path):
    """More of everything than a table shows at first, and one blocked thread."""
    recording = Recording(20)
    every = range(0, 20_000, 10)
    deep = "com.acme.A.a:1;com.acme.B.b:1;com.acme.C.c:1;org.lib.D.d:1"
    recording.series("cpu", every, f"{MAIN};{ORDER}:4;{deep}", 3 * TICK, tier="c2")
    recording.series("cpu", every, f"{MAIN};{ORDER}:67", TICK, tier="interpreted")
    for index in range(130):
        stack = f"{MAIN};com.acme.Rare.é{index}:1;org.lib.Deep.needle{index}x:1"
        recording.add("cpu", 1, stack, TICK, thread=f"rare-{index}-t", tier="c2")
    waits = range(50, 10_001, 50)
    blocked = {"thread": "stuck", "state": "blocked"}
    recording.series("wall", waits, MAIN, 50 * MILLISECOND, **blocked)
    for index in range(8):
        stack = f"{MAIN};com.acme.Make.m{index}:1"
        recording.series("alloc", every[::100], stack, 10**6, class_=f"Kind{index}")
    for second in range(1, 20, 2):
        leaks = {
            f"{MAIN};com.acme.Leak.keep:{line};java.util.List{line}.add:1": line
            * second
            for line in range(1, 15)
        }
        recording.snapshot(second, leaks)
        recording.pause(second, 30 if second < 10 else 300, "young", "Eden", **HEAP)
    return recording.write(path)


def long_run(path):
    """Half a core for five hours."""
    recording = Recording(18_000, batch_seconds=6000)
    recording.series("cpu", range(0, 18_000_000, 20_000), MAIN, 10_000 * MILLISECOND)
    return recording.write(path)


def many_holders(path):
    """A heap dump of 40 classes, whose static arrays get shorter and shorter."""

    def record(tag, body):
        return struct.pack(">BII", tag, 0, len(body)) + body

    records = [b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", 8, 0)]
    records.append(record(1, struct.pack(">Q", 1) + b"cache"))
    heap = b""
    names = ["java/lang/Object", "java/lang/Class", "[B"]
    for index, name in enumerate(names + [f"app/Holder{n}x" for n in range(40)]):
        text, class_id, array = 10 + index, 0x1000 + 16 * index, 0x100000 * (index + 1)
        records.append(record(1, struct.pack(">Q", text) + name.encode()))
        records.append(record(2, struct.pack(">IQIQ", index + 1, class_id, 0, text)))
        holds = name not in names
        heap += struct.pack(">BQ", 5, class_id)
        heap += struct.pack(">BQIQ40xIH", 0x20, class_id, 0, 0x1000 * (index > 0), 0, 0)
        heap += struct.pack(">HQBQH", 1, 1, 2, array * holds, 0)
        if holds:
            length = 100 * (50 - index)
            heap += struct.pack(">BQIIB", 0x23, array, 0, length, 8) + bytes(length)
    path.write_bytes(b"".join([*records, record(0x1C, heap), record(0x2C, b"")]))
    return path


def test_nothing_is_hidden_or_out_of_reach(tmp_path):
    lines = ["class Shop {", "  class Bulk {", "    void accept() {"]
    lines += [f"      step{line}();" for line in range(4, 80)] + ["    }", "  }", "}"]
    source = tmp_path / "src/com/acme/Shop.java"
    source.parent.mkdir(parents=True)
    source.write_text("package com.acme; " + "\n".join(lines))
    log = tmp_path / "gc.log"
    log.write_text(
        "[info][gc] GC(0) Pause Young (Normal) (Eden) 24M->3M(256M) 4.000ms\n"
    )
    collapsed = tmp_path / "stacks.txt"
    collapsed.write_text("main;parse 30\n")
    settings = {
        "FOLDER": tmp_path,
        "CROWDED": crowded(tmp_path / "crowded.pb.gz"),
        "LONG": long_run(tmp_path / "long.pb.gz"),
        "DUMP": many_holders(tmp_path / "app.hprof"),
        "GC_LOG": log,
        "COLLAPSED": collapsed,
    }
    page.run_program("reach.test", settings)
