"""`jvmprof memory` and the finding native_growth, on recordings with known levels."""

import csv
import io

import pytest

from harness import analyzer, synthetic
from harness.synthetic import SECOND

MB = 10**6
STEADY = {
    "heap": 200,
    "metaspace": 30,
    "code_cache": 10,
    "thread_stacks": 5,
    "direct_buffers": 4,
    "malloc": 40,
    "malloc_free": 6,
    "mmap": 10,
    "mapped_files": 0,
    "libraries": 35,
    "rest": 10,
}


def record(path, seconds=60, limit=None, every=1, more=None, facts=None, **rises):
    """Each of `rises` gives, for a time, a part's megabytes above STEADY. The parts
    are read in one second of `every`."""
    recording = synthetic.Recording(seconds, **(facts or {"pid": 42}))
    add_levels(recording, limit, every, more, rises)
    return recording.write(path)


def add_levels(recording, limit, every, more, rises):
    for time in range(1, recording.seconds + 1):
        parts = {
            name: round((size + rises.get(name, lambda _: 0)(time)) * MB)
            for name, size in STEADY.items()
        }
        resident = sum(parts.values())
        del parts["rest"]
        levels = {"memory.resident_bytes": resident, **(more(time) if more else {})}
        if (time - 1) % every == 0:
            levels |= {f"memory.{name}_bytes": size for name, size in parts.items()}
        if limit:
            levels["cgroup.memory_limit_bytes"] = limit * MB
            levels["cgroup.memory_bytes"] = resident + 50 * MB
        recording.gauges(time, levels, {})


def finding_of(path):
    findings = analyzer.query("summary", path)["findings"]
    return next((found for found in findings if found["kind"] == "native_growth"), None)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.pb.gz"


@pytest.mark.parametrize("every", [1, 59])
def test_rows_have_each_part_with_the_growing_one_first(path, every):
    answer = analyzer.query("memory", record(path, every=every, malloc=lambda t: 2 * t))
    rows = [
        (row["name"], row["first_bytes"], row["last_bytes"], row["growth_per_s"])
        for row in answer["rows"]
    ]
    assert rows[0] == ("malloc in use", 42 * MB, 160 * MB, 2 * MB)
    assert ("unexplained", 10 * MB, 10 * MB, 0) in rows
    assert sum(row[2] for row in rows) == answer["resident_bytes"] == 470 * MB
    assert answer["explained_percent"] == pytest.approx(100 * 460 / 470, abs=0.01)


def test_a_window_and_the_timeline(path):
    record(path, malloc=lambda t: 2 * t)
    text = analyzer.run(
        "memory", f"{path}@10s..20s", "--csv", "--table=timeline"
    ).stdout
    rows = [
        r for r in csv.DictReader(io.StringIO(text)) if r["name"] == "malloc in use"
    ]
    assert [(int(row["end_ns"]), int(row["bytes"])) for row in rows] == [
        (time * SECOND, (40 + 2 * time) * MB) for time in range(11, 21)
    ]
    assert "| malloc in use" in analyzer.run("memory", path, "--markdown").stdout


def test_the_finding_says_when_the_limit_is_reached(path):
    record(path, limit=1000, malloc=lambda t: 2 * t)
    assert analyzer.query("memory", path)["time_to_limit_ns"] == 240 * SECOND
    finding = finding_of(path)
    assert "limit of 1.00 GB would be reached in 4 minutes" in finding["evidence"]
    assert finding["command"].endswith("--agent nativemem=512k --pid 42")
    summary = analyzer.query("summary", path)
    assert summary["resident_bytes"] == summary["peak_resident_bytes"] == 470 * MB


def test_parts_that_grow_at_once_are_all_named_and_add_up(path):
    record(path, limit=1000, malloc=lambda t: t, direct_buffers=lambda t: 3 * t)
    finding = finding_of(path)
    assert finding["title"].endswith(": direct buffers; malloc in use")
    assert "Together that is 4.00 MB/s" in finding["evidence"]
    answer = analyzer.query("memory", path)
    assert answer["growing"] == "direct buffers"
    assert answer["time_to_limit_ns"] == (1000 - 590 - 50) // 4 * SECOND


@pytest.mark.parametrize("fastest", range(3))
def test_each_part_gets_a_line_of_its_own_memory(path, fastest):
    """The fastest line has blocks that it never touched, as a Deflater does."""
    sites = [
        ("a.App.buffer:1;java.nio.DirectByteBuffer.<init>;allocate", "malloc"),
        ("a.App.compress:2;deflateInit2_", "malloc"),
        ("a.App.map:3;reserve", "mmap"),
    ]
    recording = synthetic.Recording(60)
    rises = dict.fromkeys(["direct_buffers", "malloc", "mmap"], lambda t: 2 * t)
    add_levels(recording, None, 1, None, rises)
    for time in range(1, 61):
        megabytes = {site: 2 * time for site in sites} | {sites[fastest]: 5 * time}
        recording.native_snapshot(time, megabytes)
    finding = finding_of(recording.write(path))
    assert finding["title"].split(": ")[1].split("; ") == [
        "direct buffers, at a.App.buffer:1",
        "malloc in use, at a.App.compress:2",
        "anonymous mmap, at a.App.map:3",
    ]
    assert finding["evidence"].count("Not all of that is resident") == 1


def test_a_pid_that_is_no_number_stays_out_of_the_command(path):
    record(path, facts={"pid": "1; echo"}, malloc=lambda t: 2 * t)
    assert finding_of(path)["command"].endswith("--pid PID")


@pytest.mark.parametrize(
    "gauge, name",
    [
        ("metaspace", "metaspace"),
        ("thread_stacks", "thread stacks"),
        ("direct_buffers", "direct buffers"),
        ("malloc_free", "malloc free"),
        ("mmap", "anonymous mmap"),
        ("rest", "unexplained"),
    ],
)
def test_the_finding_names_the_part(path, gauge, name):
    record(path, heap=lambda t: 3 * t, **{gauge: lambda t: t})
    assert finding_of(path)["title"].endswith(f": {name}")


def test_a_leak_is_found_after_a_warm_up(path):
    record(path, 600, code_cache=lambda t: min(t, 100), malloc=lambda t: t / 4)
    assert finding_of(path)["title"].endswith("malloc in use")


HEALTHY = {
    "heap": {"heap": lambda t: 20 * t, "mmap": lambda t: t},
    "files": {"mapped_files": lambda t: 20 * t},
    "small": {"malloc": lambda t: t / 2},
    "levels off": {"malloc": lambda t: 10 * min(t, 25)},
    "one step": {"direct_buffers": lambda t: 500 * (t > 50)},
    "sawtooth": {"direct_buffers": lambda t: 20 * ((t - 1) % 20)},
    "given back": {"malloc": lambda t: 10 * t if t < 58 else 400},
    "freed": {"malloc": lambda t: 600 - 10 * t, "malloc_free": lambda t: 10 * t},
    "warm-up": {
        "code_cache": lambda t: t / 2,
        "metaspace": lambda t: 2 * t,
        "malloc": lambda t: 2 * t,
        "malloc_free": lambda t: 2 * t,
    },
}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_growth_is_no_finding(path, name):
    assert finding_of(record(path, **HEALTHY[name])) is None
    assert "No part outside the heap keeps" in analyzer.run("memory", path).stdout


@pytest.mark.parametrize(
    "rate, words", [(2, "'Symbol' grew most"), (0, "a native lib")]
)
def test_native_memory_tracking_tells_the_jvm_from_a_library(path, rate, words):
    def tracked(time):
        return {"nmt.GC": 9 * MB, "nmt.Symbol": (1 + rate * time) * MB}

    record(path, more=tracked, malloc=lambda t: 2 * t)
    assert words in finding_of(path)["evidence"]


def test_of_replicas_the_leaking_one_is_shown(tmp_path):
    rises = [{"heap": lambda t: 9 * t}, {"mmap": lambda t: t}, {}]
    for pid, rise in enumerate(rises):
        facts = {"pid": pid + 1, "recording__id": pid + 1}
        record(tmp_path / f"{pid}.pb.gz", facts=facts, **rise)
    answer = analyzer.query("memory", tmp_path)
    assert answer["growing"] == "anonymous mmap"
    assert answer["rows"][0]["growth_per_s"] == MB
    assert any("one of 3 JVMs" in note for note in answer["notes"])
    assert analyzer.query("memory", tmp_path, "--label=pid=3")["growing"] is None


def test_what_is_missing_or_old_is_said(path):
    synthetic.Recording(5).write(path)
    answer = analyzer.query("memory", path)
    assert answer["rows"] == [] and answer["resident_bytes"] is None
    assert "no readings" in answer["notes"][0]
    assert "memory outside the heap" in analyzer.query("summary", path)["not_seen"]

    record(path, 3, more=lambda _: {"memory.malloc_free_age_ns": 20 * SECOND})
    notes = " ".join(analyzer.query("memory", path)["notes"])
    assert "too few readings" in notes and "up to 20.0 s old" in notes
