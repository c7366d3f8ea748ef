"""Memory outside the heap, from the files of JFR and async-profiler, and exported."""

import json
import subprocess

import pytest

from harness import analyzer, jdks, jvm, paths

ASYNC_PROFILER = paths.from_environment("ASYNC_PROFILER_HOME")
EVENTS = ("ResidentSetSize", "NativeMemoryUsage", "DirectBufferStatistics")
needs_async_profiler = pytest.mark.skipif(
    not ASYNC_PROFILER, reason="needs ASYNC_PROFILER_HOME"
)


def printed(jdk, path, events):
    """The values of each event type, in the order of time, as the JDK reads them."""
    words = [jdk.tool("jfr"), "print", "--json", "--events", ",".join(events), path]
    text = subprocess.run(words, capture_output=True, check=True).stdout
    found = {}
    for event in json.loads(text)["recording"]["events"]:
        found.setdefault(event["type"].split(".")[1], []).append(event["values"])
    return found


def last_bytes(answer, table):
    return {row["name"]: row["last_bytes"] for row in answer[table]}


def exported(path, folder):
    analyzer.run("export", path, "-o", folder / "exported.jfr")
    return folder / "exported.jfr"


def test_the_jdks_events_are_read_as_it_reads_them(tmp_path):
    jdk = jdks.exactly(21)
    settings = ",".join(
        f"+jdk.{name}#enabled=true,+jdk.{name}#period=endChunk" for name in EVENTS
    )
    flags = [
        f"-XX:StartFlightRecording=filename=run.jfr,settings=none,{settings}",
        "-XX:NativeMemoryTracking=summary",
    ]
    run = jvm.run(jdk, "NativeLeak direct 40 0", tmp_path, flags=flags)
    truth = printed(jdk, tmp_path / "run.jfr", EVENTS)
    tracked = {each["type"]: each["committed"] for each in truth["NativeMemoryUsage"]}
    for path in (tmp_path / "run.jfr", exported(tmp_path / "run.jfr", tmp_path)):
        answer = analyzer.query("memory", path)
        parts = last_bytes(answer, "rows")
        assert answer["resident_bytes"] == truth["ResidentSetSize"][-1]["size"]
        assert parts["direct buffers"] == pytest.approx(run.report["leaked"], rel=0.01)
        assert parts["metaspace"] == tracked["Class"] + tracked["Metaspace"]
        assert parts["heap"] == tracked["Java Heap"]
        assert last_bytes(answer, "tracked").items() <= tracked.items()
        assert any("committed memory" in note for note in answer["notes"])


def test_an_export_has_the_same_levels(tmp_path):
    jdk = jdks.exactly(21)
    path, _ = jvm.record(jdk, "NativeLeak direct 40 0", tmp_path)
    export = exported(path, tmp_path)
    before, after = analyzer.query("memory", path), analyzer.query("memory", export)
    assert after["rows"] == before["rows"] and after["totals"] == before["totals"]
    assert after["explained_percent"] == before["explained_percent"]
    truth = printed(jdk, export, EVENTS)
    assert truth["ResidentSetSize"][-1]["size"] == before["resident_bytes"]
    direct = last_bytes(before, "rows")["direct buffers"]
    assert truth["DirectBufferStatistics"][-1]["memoryUsed"] == direct


def under_async_profiler(jdk, kind, options, folder):
    agent = f"{ASYNC_PROFILER}/lib/libasyncProfiler.so=start,{options},file=run.jfr"
    flags = [f"-agentpath:{agent}", "-Xint"]
    run = jvm.run(jdk, f"NativeLeak {kind} 64 0", folder, flags=flags)
    return folder / "run.jfr", run.report["allocated"]


def total_under(path, metric, method):
    answer = analyzer.query(
        "top", path, "--metric", metric, "--by=method", "--total", "--limit=0"
    )
    rows = [row for row in answer["rows"] if row["name"].endswith(method)]
    return sum(row["total"] for row in rows)


@needs_async_profiler
@pytest.mark.parametrize(
    "options, error", [("nativemem=0", 0), ("nativemem=256k", 0.05)]
)
def test_async_profilers_mallocs_are_weighed(newest_jdk, options, error, tmp_path):
    path, leaked = under_async_profiler(newest_jdk, "malloc", options, tmp_path)
    for metric in ("native", "native-alloc"):
        found = total_under(path, metric, "NativeLeak_mallocAndKeep")
        assert found == pytest.approx(leaked, rel=error)
    export = exported(path, tmp_path)
    for metric in ("native", "native-alloc"):
        before, after = (analyzer.query("top", p, "-m", metric) for p in (path, export))
        assert after["total"] == before["total"]


@needs_async_profiler
def test_what_was_freed_is_not_in_use(newest_jdk, tmp_path):
    path, allocated = under_async_profiler(newest_jdk, "freed", "nativemem=0", tmp_path)
    method = "NativeLeak_useEachAllocator"
    assert total_under(path, "native-alloc", method) == allocated * 7 / 8  # no mmap
    assert total_under(path, "native", method) == 0

    path, _ = under_async_profiler(newest_jdk, "freed", "nativemem=0,nofree", tmp_path)
    answer = analyzer.query("top", path, "--metric=native")
    assert not answer["rows"] and "no calls of free" in " ".join(answer["notes"])
