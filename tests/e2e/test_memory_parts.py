"""The parts of the resident size in real JVMs, against planted leaks."""

import ctypes.util
import os
import re
from pathlib import Path

import pytest

from harness import analyzer, errors, jvm, waiting
from harness.recording import Recording

MEBIBYTE = 1 << 20
LEAKED_MEBIBYTES = 40
# The compilers' own memory would differ from run to run.
QUIET = ["-Xint", "-Xms256m", "-Xmx256m"]
PART_OF_KIND = {
    "deflater": "malloc in use",
    "direct": "direct buffers",
    "mapped": "mapped buffers",
    "malloc": "malloc in use",
    "mmap": "anonymous mmap",
    "threads": "thread stacks",
    "classes": "metaspace",
    "fragmented": "malloc free",
}


def last_parts(path):
    rows = analyzer.query("memory", path)["rows"]
    return {row["name"]: row["last_bytes"] for row in rows}


def leak(jdk, kind, folder, flags=(), env=None, mebibytes=LEAKED_MEBIBYTES):
    """Returns the parts at the end of the run, and the bytes that it allocated."""
    program = f"NativeLeak {kind} {mebibytes} 0"
    with jvm.start(jdk, program, folder, "file=r.pb.gz", [*QUIET, *flags], env) as java:
        allocated = java.finish().report["allocated"]
    return last_parts(folder / "r.pb.gz"), allocated


def rises(before, after):
    return {name: after[name] - before[name] for name in after}


@pytest.fixture(scope="module")
def idle(jdk, tmp_path_factory):
    return leak(jdk, "malloc", tmp_path_factory.mktemp("idle"), mebibytes=0)[0]


@pytest.mark.parametrize("kind", PART_OF_KIND)
def test_a_leak_is_in_its_part_and_in_no_other(jdk, idle, kind, tmp_path, figure):
    parts, allocated = leak(jdk, kind, tmp_path)
    rise = rises(idle, parts)
    found = rise.pop(PART_OF_KIND[kind])
    if kind == "classes":
        # The program knows only the bytecode. A collection touches its own tables.
        assert allocated <= found <= 1.5 * allocated
        assert max(rise.values()) < found / 2, rise
    else:
        figure("Bytes of a leak outside the heap", errors.percent(found, allocated))
        assert found == pytest.approx(allocated, rel=0.1)
        assert max(map(abs, rise.values())) < allocated / 10, rise


def test_freed_memory_and_an_untouched_heap_do_not_show(jdk, idle, tmp_path):
    """The libraries' resident size differs by 0.6 MB between runs, as one standard
    error, so the bound has to be many times that."""
    parts, allocated = leak(jdk, "freed", tmp_path, mebibytes=100)
    assert max(rises(idle, parts).values()) < allocated / 20
    assert parts["heap"] < 16 * MEBIBYTE


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z"])
def test_a_touched_heap_is_resident(newest_jdk, collector, tmp_path):
    if collector == "Z" and newest_jdk.version < 25:
        pytest.skip("an older ZGC maps its heap three times")
    flags = [f"-XX:+Use{collector}GC", "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"]
    parts, _ = leak(newest_jdk, "malloc", tmp_path, flags, mebibytes=0)
    assert parts["heap"] == pytest.approx(64 * MEBIBYTE, rel=0.02)


def test_blocks_with_their_own_mappings_are_mallocs(newest_jdk, tmp_path):
    env = {**os.environ, "MALLOC_MMAP_THRESHOLD_": "32768"}
    parts, allocated = leak(newest_jdk, "malloc", tmp_path, env=env)
    assert parts["malloc in use"] > allocated
    assert parts["anonymous mmap"] < allocated / 4


@pytest.mark.parametrize("library", ["jemalloc", "tcmalloc_minimal"])
def test_another_allocator_is_asked(newest_jdk, library, tmp_path):
    preload = ctypes.util.find_library(library)
    if not preload:
        pytest.skip(f"needs lib{library}")
    env = {**os.environ, "LD_PRELOAD": preload}
    for kind in ("malloc", "mmap"):
        parts, allocated = leak(
            newest_jdk, kind, tmp_path / kind, env=env, mebibytes=99
        )
        assert max(parts, key=parts.get) == PART_OF_KIND[kind]
        assert parts[PART_OF_KIND[kind]] == pytest.approx(allocated, rel=0.25)


def test_native_memory_tracking_agrees_with_the_jvms_report(jdk, tmp_path):
    flags = ["-XX:NativeMemoryTracking=summary", "-XX:+UnlockDiagnosticVMOptions"]
    leak(jdk, "direct", tmp_path, [*flags, "-XX:+PrintNMTStatistics"])
    report = (tmp_path / "stdout").read_text()
    rows = analyzer.query("memory", tmp_path / "r.pb.gz")["tracked"]
    tracked = {row["name"]: row["last_bytes"] for row in rows}
    for name in ("Symbol", "Internal" if jdk.version == 8 else "Other"):
        size, unit = re.search(rf"- +{name} \(.*committed=(\d+)(KB)?", report).groups()
        expected = int(size) * (1024 if unit else 1)
        assert tracked[name] == pytest.approx(expected, rel=0.05)


def test_the_resident_size_is_the_kernels(newest_jdk, tmp_path):
    path = tmp_path / "r.pb.gz"
    flags = [*QUIET, "-Dleak.waits=true"]
    program = "NativeLeak mmap 64 0"
    with jvm.start(newest_jdk, program, tmp_path, f"file={path}", flags) as java:
        java.send("")
        java.wait_for("done")
        waiting.until_grown(path)
        rollup = Path(f"/proc/{java.pid}/smaps_rollup").read_text()
        java.finish()
    expected = int(re.search(r"Rss: +(\d+)", rollup)[1]) * 1024
    resident = Recording(path).series("memory.resident_bytes")[-1]
    assert resident == pytest.approx(expected, rel=0.05)
    assert sum(last_parts(path).values()) == pytest.approx(resident, rel=0.02)


def test_memory_that_vanishes_is_survived_under_a_later_handler(newest_jdk, tmp_path):
    """The agent reads a mapping's pages, and the library would die of a fault there."""
    path = tmp_path / "r.pb.gz"
    flags = [*QUIET, "-Dleak.waits=true", "-Dleak.claims=true"]
    program = "NativeLeak mmap 8 3000"
    with jvm.start(newest_jdk, program, tmp_path, f"file={path}", flags) as java:
        java.wait_for("ready")
        waiting.until_grown(path)
        java.send("")
        java.wait_for("done")
        java.finish()
    assert len(Recording(path).series("memory.mmap_bytes")) >= 2


def test_long_free_lists_are_not_walked(newest_jdk, tmp_path):
    """Counting these 280,000 chunks would keep the program out of its arena."""
    path = tmp_path / "r.pb.gz"
    flags = [*QUIET, "-Dleak.waits=true"]
    with jvm.start(newest_jdk, "NativeLeak crumbs 40 0", tmp_path, flags=flags) as java:
        java.send("")
        java.wait_for("done")
        with jvm.attached(java, path):
            waiting.until_grown(path)
    parts = last_parts(path)
    assert "malloc free" not in parts
    assert parts["malloc in use"] > 80 * MEBIBYTE
    assert "in so many pieces" in analyzer.run("memory", path).stdout


def test_the_finding_names_the_part_and_the_line_after_an_attach(newest_jdk, tmp_path):
    path = tmp_path / "r.pb.gz"
    findings = []

    def is_found():
        waiting.until_grown(path)
        findings[:] = analyzer.query("summary", path)["findings"]
        return any("in use, at " in found["title"] for found in findings)

    flags = [*QUIET, "-Dleak.waits=true"]
    program = "NativeLeak malloc 1500 100000"
    with jvm.start(newest_jdk, program, tmp_path, flags=flags) as java:
        java.wait_for("ready")
        with jvm.attached(java, path, "nativemem=256k"):
            java.send("")
            waiting.until(is_found)
    (finding,) = [found for found in findings if found["kind"] == "native_growth"]
    assert "malloc in use, at testapps.NativeLeak." in finding["title"]
    assert finding["command"].endswith("--metric native --growing --by own")
