"""GC logs: public ones, and fresh ones against JFR and the agent in the same run."""

import gzip
import random
import re
import statistics

import pytest

from harness import analyzer, jdks, jvm, paths, synthetic

SAMPLES = paths.from_environment("JVMPROF_SAMPLES")
PAUSE_LINE = re.compile(
    r"(?m)GC\(\d+\) Pause .*\dms\s*$|^[^[\n]*\[(Full )?GC( \(| pause| remark| cleanup)"
)
# In each of these, one pause is logged inside another.
WITH_NESTED_PAUSE = {
    "11CMSPrintGC.log",
    "11CMSScavengeBeforeRemark.log",
    "11GenerationalGCInterleave.log",
}
COLLECTORS = {
    **jdks.COLLECTOR_FLAGS,
    "generational ZGC": ["-XX:+UseZGC", "-XX:+ZGenerational"],
}


def pauses(*inputs):
    return analyzer.query("gc", *inputs, "--list")["rows"]


def column(rows, key):
    return [row[key] for row in rows]


def position(rows, pause):
    """Of the nearest pause of its kind, as a log's stamps are rounded."""
    return min(
        (index for index, row in enumerate(rows) if row["kind"] == pause["kind"]),
        key=lambda index: abs(rows[index]["start_ns"] - pause["start_ns"]),
    )


def public_logs():
    if not SAMPLES:
        return [pytest.param(None, marks=pytest.mark.skip("needs JVMPROF_SAMPLES"))]
    return [pytest.param(p, id=p.name) for p in sorted(SAMPLES.glob("gc-logs/*.log"))]


@pytest.mark.parametrize("path", public_logs())
def test_a_public_log_gives_each_of_its_pauses(path):
    report = analyzer.query("gc", path)
    lines = len(PAUSE_LINE.findall(path.read_text()))
    assert report["pauses"]["count"] == lines - (path.name in WITH_NESTED_PAUSE) > 0
    assert report["unparsed_lines"] == 0


def log_flags(jdk):
    """For a short log and a detailed one, or for the only one that JDK 8 can have."""
    if jdk.version == 8:
        details = ["Details", "DateStamps", "ApplicationStoppedTime"]
        return ["-Xloggc:detailed.log", *(f"-XX:+PrintGC{name}" for name in details)]
    return ["-Xlog:gc*,safepoint:file=detailed.log", "-Xlog:gc:file=short.log:utctime"]


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_fresh_log_agrees_with_jfr(jdk, collector, tmp_path):
    # ZGC has both modes only in JDK 21 to 23.
    if collector not in jdk.collectors + ["generational ZGC"] * (
        21 <= jdk.version <= 23
    ):
        pytest.skip("the JDK lacks the collector")
    flags = [*COLLECTORS[collector], *log_flags(jdk), "-Xms128m", "-Xmx128m"]
    flags.append("-XX:TieredStopAtLevel=1")
    jvm.run(jdk, "RecordedGcChurn run.jfr 3", tmp_path, flags=flags)
    jfr, log = tmp_path / "run.jfr", tmp_path / "detailed.log"
    recorded, logged = pauses(jfr), pauses(log)
    # JFR has a concurrent cycle whole or not at all, so one across an end is left out.
    first = next(row for row in recorded if row["start_ns"] > 0)
    last = [row for row in recorded if row["cause"] == "System.gc()"][-1]
    recorded, both = (
        rows[position(rows, first) : position(rows, last) + 1]
        for rows in (recorded, pauses(jfr, log))
    )

    assert analyzer.query("gc", log)["unparsed_lines"] == 0
    assert len(both) == len(recorded) >= 3
    lengths = column(both, "length_ns")
    assert set(lengths) <= set(column(logged, "length_ns"))
    # A log's stamps do not order two pauses that start within a millisecond.
    both, recorded = (sorted(r, key=lambda row: row["kind"]) for r in (both, recorded))
    assert column(both, "kind") == column(recorded, "kind")
    # A thread can lose the CPU between the two timers, so one pause proves nothing.
    errors = [
        abs(ours - theirs) / max(theirs, 2_000_000)
        for ours, theirs in zip(
            column(both, "length_ns"), column(recorded, "length_ns")
        )
    ]
    assert statistics.median(errors) < 0.15
    if jdk.version > 8 and "ZGC" not in collector:
        short = pauses(tmp_path / "short.log")
        assert column(short, "length_ns") == column(logged, "length_ns")


@pytest.fixture(scope="module")
def rotated(tmp_path_factory):
    """A recording, with the log of its run in one file and in a rotated set."""
    folder = tmp_path_factory.mktemp("rotated")
    (folder / "set").mkdir()
    flags = [
        *("-XX:+UseG1GC", "-Xmx16m", "-Xlog:gc*:file=whole.log"),
        "-Xlog:gc*:file=set/gc.log::filecount=100,filesize=10k",
    ]
    jvm.record(jdks.nearest(17), "GcChurn 3", folder, "", flags)
    for path in (folder / "set").glob("gc.log.*[13579]"):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    return folder


def test_a_rotated_and_gzipped_set_reads_as_one_log(rotated):
    assert len(list((rotated / "set").iterdir())) > 3
    whole, parts = (
        analyzer.query("gc", rotated / name) for name in ("whole.log", "set")
    )
    assert parts["pauses"] == whole["pauses"]
    assert parts["throughput_percent"] == pytest.approx(whole["throughput_percent"])


@pytest.mark.parametrize("log", ["whole.log", "set"])
def test_a_recording_and_its_log_count_each_pause_once(rotated, log):
    recording = rotated / "recording.pb.gz"
    both = pauses(recording, rotated / log)
    assert column(both, "length_ns") == column(pauses(rotated / log), "length_ns")
    alone, beside = (
        analyzer.query("top", *inputs)
        for inputs in ([recording], [recording, rotated / log])
    )
    assert alone["rows"] == beside["rows"]


@pytest.mark.parametrize("late_ms", [0, 23, 48, 300])
def test_regular_pauses_do_not_line_up_a_cycle_off(late_ms, tmp_path):
    """JFR's start time is late by the JVM's start-up, which can be a cycle's length."""
    chance = random.Random(1)
    start_ns = synthetic.START_NS + late_ms * synthetic.MILLISECOND
    recording = synthetic.Recording(1, jvm__start_ns=start_ns)
    starts_ms = [400 + cycle * 24 + step for cycle in range(8) for step in (0, 9, 14)]
    with open(tmp_path / "gc.log", "w") as log:
        for number, start_ms in enumerate(starts_ms):
            length_ms = chance.uniform(0.01, 0.1)
            recording.pause(start_ms / 1000, length_ms, "cycle", "")
            stamp = f"[{start_ms / 1000:.3f}s][info][gc]"
            print(f"{stamp} GC({number}) Pause Init Mark {length_ms:.3f}ms", file=log)
    both = pauses(recording.write(tmp_path / "run.pb.gz"), tmp_path / "gc.log")
    assert [round(row["start_ns"] / 1e6) for row in both] == starts_ms


def test_a_neighbour_of_the_same_length_does_not_make_a_pause_count_twice(tmp_path):
    recording = synthetic.Recording(1, jvm__start_ns=synthetic.START_NS)
    # Each has its kind, its start and length in the recording, and those in the log.
    planted = [("young", n * n + 100, n, n * n + 100, n) for n in range(10, 20)]
    planted += [
        ("young", 700.4, 0.0049, 701, 0.005),
        ("full", 702.4, 0.005, 703, 0.005),
    ]
    with open(tmp_path / "gc.log", "w") as log:
        for number, (kind, start_ms, ms, logged_start_ms, logged_ms) in enumerate(
            planted
        ):
            recording.pause(start_ms / 1000, ms, kind, "")
            stamp = (
                f"[{(logged_start_ms + logged_ms) / 1000:.3f}s][info][gc] GC({number})"
            )
            print(f"{stamp} Pause {kind.title()} (Test) {logged_ms:.3f}ms", file=log)
    both = pauses(recording.write(tmp_path / "run.pb.gz"), tmp_path / "gc.log")
    assert len(both) == len(planted)


@pytest.mark.parametrize("seed", range(40))
def test_crowded_pauses_count_once_across_a_rotation(seed, tmp_path):
    chance = random.Random(seed)
    recording = synthetic.Recording(1, jvm__start_ns=synthetic.START_NS)
    (tmp_path / "set").mkdir()
    start_ms, count = 100, 60
    for number in range(count):
        ms = chance.randint(250, 600) / 1000
        recording.pause(start_ms / 1000, ms + 0.018, "young", "")
        name = "gc.log" if number >= 54 else f"gc.log.{number // 9}"
        with open(tmp_path / "set" / name, "a") as log:
            log.write(young(f"{int(start_ms + ms) / 1000:.3f}", number, f"{ms:.3f}"))
        start_ms += ms + chance.uniform(0.1, 0.4)
    both = pauses(recording.write(tmp_path / "run.pb.gz"), tmp_path / "set")
    assert len(both) == count


def test_rounded_stamps_keep_the_order_of_the_log(tmp_path):
    (tmp_path / "gc.log").write_text(
        "[0.471s][info][gc] GC(8) Pause Young (System.gc()) 36M->6M(123M) 0.838ms\n"
        "[0.477s][info][gc] GC(9) Pause Full (System.gc()) 6M->6M(123M) 6.852ms\n"
    )
    assert column(pauses(tmp_path / "gc.log"), "kind") == ["Young", "Full"]


LINE = "[1.001s][info][gc] GC(0) Pause Full (System.gc()) 9M->1M(20M) 1.500ms\n"


def test_a_log_that_powershell_saved_is_read(tmp_path):
    (tmp_path / "gc.log").write_text(LINE, encoding="utf-16")
    assert column(pauses(tmp_path / "gc.log"), "length_ns") == [1_500_000]


@pytest.mark.parametrize("start", [LINE.encode(), b"FLR\0"], ids=["log", "JFR"])
def test_a_gzip_bomb_is_refused(start, tmp_path):
    path = tmp_path / "bomb.gz"
    path.write_bytes(gzip.compress(start) + gzip.compress(bytes(10_000_000)) * 100)
    assert "expands more than" in analyzer.run("gc", path, exit_code=1).stderr


def young(stamp, number, ms):
    pause = "Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(16M)"
    return f"[{stamp}s][info][gc] GC({number}) {pause} {ms}ms\n"


# Neighbours share a stamp, seem swapped or have one length, and a cycle spans them.
CROWDED_LOG = [
    young("0.050", 0, "1.000"),
    young("0.094", 1, "0.200"),
    young("0.094", 2, "0.600"),
    "[0.095s][info][gc] GC(3) Concurrent Mark Cycle\n",
    young("0.104", 4, "8.623"),
    young("0.113", 5, "8.623"),
    young("0.114", 6, "0.710"),
    young("0.117", 7, "3.720"),
    "[0.120s][info][gc,phases] GC(8) Phase 4: Compact heap 1.073ms\n",
    young("0.120", 8, "2.100"),
    "[0.120s][info][gc] GC(3) Concurrent Mark Cycle 25.509ms\n",
]


@pytest.mark.parametrize("cut", range(1, len(CROWDED_LOG)))
def test_a_log_reads_the_same_wherever_it_was_rotated(cut, tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "whole.log").write_text("".join(CROWDED_LOG))
    (tmp_path / "set/gc.log.0").write_text("".join(CROWDED_LOG[:cut]))
    (tmp_path / "set/gc.log").write_text("".join(CROWDED_LOG[cut:]))
    whole, parts = (analyzer.query("gc", tmp_path / n) for n in ("whole.log", "set"))
    for key in ("pauses", "throughput_percent", "notes"):
        assert parts[key] == whole[key]
    lengths_us = [ns // 1000 for ns in column(pauses(tmp_path / "set"), "length_ns")]
    assert lengths_us == [1000, 200, 600, 8623, 8623, 710, 3720, 2100]
