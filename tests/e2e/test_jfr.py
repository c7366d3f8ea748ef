"""Flight Recorder files, in and out, against the JDK's own reader."""

import csv
import gzip
import json
import re
import subprocess
from collections import Counter

import pytest

from harness import analyzer, jdks, jvm, paths, synthetic, waiting
from harness.flight_recorder import recording_flag

SAMPLES = paths.from_environment("JVMPROF_SAMPLES")
ASYNC_PROFILER = paths.from_environment("ASYNC_PROFILER_HOME")
PERIOD_NS = 2_000_000
TLAB_EVENTS = ("jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB")
SETTINGS = {
    "jdk.ExecutionSample": {"period": "2 ms"},
    "jdk.ObjectAllocationSample": {"stackTrace": "true", "throttle": "300/s"},
    "jdk.ActiveSetting": {},
    **{name: {"stackTrace": "true"} for name in TLAB_EVENTS},
}


def javac(folder, cpu_ms=1):
    """A program with many stacks: javac, on one small class."""
    (folder / "Small.java").write_text("class Small { Runnable task = () -> {}; }")
    return f"Compile {cpu_ms} {folder}"


def comparable(stack):
    """Without the parts of generated classes' names that differ from run to run."""
    stack = re.sub(r"\.0x[0-9a-f]{16}\b", "", stack)
    return re.sub(
        r"(\$\$Lambda|\$[A-Z]*MH|Proxy|Accessor)[^;]*(\.[^.;]*)", r"\1\2", stack
    )


def stacks_by_jdk(jdk, path, folder):
    """For each event type, the amounts by stack that RecordingFile reads."""
    reader = jdk if jdk.version >= 11 else jdks.installed()[-1]
    found = {}
    for line in jvm.run(reader, f"JfrStacks {path}", folder).stdout.splitlines():
        event, amount, stack = line.split("\t")
        found.setdefault(event, Counter())[comparable(stack)] += int(amount)
    return found


def stacks(path, *flags):
    found = Counter()
    output = analyzer.run("export", path, "--format", "collapsed", *flags).stdout
    for line in output.splitlines():
        stack, amount = line.rsplit(" ", 1)
        found[comparable(stack)] += int(amount)
    return found


def times(counts, period_ns):
    return Counter({stack: count * period_ns for stack, count in counts.items()})


def top(path, metric, *flags):
    return analyzer.query("top", path, "--metric", metric, *flags)


def expected_rows():
    if not SAMPLES:
        return [pytest.param(None, marks=pytest.mark.skip("needs JVMPROF_SAMPLES"))]
    with open(SAMPLES / "jfr/expected.tsv") as table:
        rows = csv.DictReader(table, delimiter="\t")
        return [pytest.param(row, id=row["file"]) for row in rows]


@pytest.mark.parametrize("row", expected_rows())
def test_public_files_have_the_totals_that_the_jdk_reads(row):
    path = SAMPLES / "jfr" / row["file"]
    if row["format"] == "0.9":
        assert "format 0.9" in analyzer.run("top", path, exit_code=1).stderr
        return
    if row["execution_samples"] == "-":
        assert top(path, "wall")["samples"] > 0
        return
    samples = top(path, "cpu")["samples"]
    if row["file"].startswith("async-profiler"):
        samples += top(path, "wall")["samples"]
    pauses = analyzer.query("gc", path)["pauses"]
    assert samples == int(row["execution_samples"])
    outside = top(path, "alloc", "--tlab", "outside")
    assert outside["total"] == int(row["outside_tlab_bytes"])
    if row["gc_pauses"] == "0" and pauses["count"] > 0:  # without jdk.GCPhasePause
        assert pauses["total_ns"] == sum(
            round(float(event["sumOfPauses"].strip("PTS")) * 1e9)
            for event in printed_events(path, "jdk.GarbageCollection")
        )
        return
    assert pauses["count"] == int(row["gc_pauses"])
    assert pauses["total_ns"] == int(row["gc_pause_ns"])


@pytest.mark.skipif(not SAMPLES, reason="needs JVMPROF_SAMPLES")
@pytest.mark.parametrize("metric", ["cpu", "wall", "alloc", "alloc-objects"])
def test_samples_that_are_added_up_while_read_give_the_same_rows(metric):
    """A window makes the reader keep each sample apart."""
    for name in ("async-profiler.jfr.gz", "allocation_10s_before.jfr"):
        path = SAMPLES / "jfr" / name
        assert top(path, metric)["rows"] == top(f"{path}@0s..", metric)["rows"]


def test_each_stack_has_what_the_jdk_reads(jdk, tmp_path):
    flags = [recording_flag(tmp_path, SETTINGS), "-XX:TieredStopAtLevel=1"]
    # JFR passes over a thread that waits for a core, so its samples can be few.
    jvm.run(jdk, javac(tmp_path, cpu_ms=2000), tmp_path, flags=flags)
    path = tmp_path / "run.jfr"
    truth = stacks_by_jdk(jdk, path, tmp_path / "reader")

    assert len(truth["jdk.ExecutionSample"]) > 20
    assert stacks(path) == times(truth["jdk.ExecutionSample"], PERIOD_NS)
    inside, outside = (truth.get(name, Counter()) for name in TLAB_EVENTS)
    assert stacks(path, "--metric", "alloc") == inside + outside
    zipped = tmp_path / "run.gz"
    zipped.write_bytes(gzip.compress(path.read_bytes(), 1))
    assert stacks(zipped) == stacks(path)


def test_cpu_time_samples_replace_execution_samples(newest_jdk, tmp_path):
    if newest_jdk.version < 25:
        pytest.skip("needs JDK 25")
    cpu_time = {"jdk.CPUTimeSample": {"throttle": "10ms", "stackTrace": "true"}}
    flags = [recording_flag(tmp_path, {**SETTINGS, **cpu_time})]
    jvm.run(newest_jdk, "Steady 1", tmp_path, flags=flags)
    truth = stacks_by_jdk(newest_jdk, tmp_path / "run.jfr", tmp_path / "reader")
    assert truth["jdk.ExecutionSample"]
    assert stacks(tmp_path / "run.jfr") == truth["jdk.CPUTimeSample"]


@pytest.mark.skipif(not ASYNC_PROFILER, reason="needs ASYNC_PROFILER_HOME")
def test_async_profiler_has_the_totals_that_the_jdk_reads(newest_jdk, tmp_path):
    options = "start,event=itimer,interval=5ms,wall=20ms,alloc=64k,file=run.jfr"
    flags = [f"-agentpath:{ASYNC_PROFILER}/lib/libasyncProfiler.so={options}"]
    jvm.run(newest_jdk, "Steady 1", tmp_path, flags=flags)
    path = tmp_path / "run.jfr"
    truth = stacks_by_jdk(newest_jdk, path, tmp_path / "reader")
    cpu, wall = truth["jdk.ExecutionSample"], truth["profiler.WallClockSample"]
    assert top(path, "cpu")["total"] == cpu.total() * 5_000_000
    assert top(path, "wall")["total"] == wall.total() * 20_000_000
    assert stacks(path, "--metric", "alloc") == truth[TLAB_EVENTS[0]]


@pytest.mark.parametrize("version", [11, 21])
def test_the_repository_of_a_killed_jvm_is_recovered(version, tmp_path):
    jdk = jdks.exactly(version)
    repository = tmp_path / "repository"
    flags = [
        recording_flag(tmp_path, SETTINGS),
        f"-XX:FlightRecorderOptions=repository={repository},threadbuffersize=4k,"
        "globalbuffersize=64k,numglobalbuffers=16",
        *("-XX:TLABSize=4k", "-XX:-ResizeTLAB"),
    ]
    with jvm.start(jdk, "Steady", tmp_path, flags=flags) as running:
        running.wait_for("ready")
        dump = [jdk.tool("jcmd"), str(running.pid), "JFR.dump", "name=1"]
        subprocess.run([*dump, f"filename={tmp_path}/first.jfr"], check=True)
        in_first = top(tmp_path / "first.jfr", "alloc")["samples"]
        waiting.until(lambda: top(repository, "alloc")["samples"] > in_first)
    result = analyzer.run("top", repository, "--metric", "alloc")
    assert "testapps.Steady.allocate" in result.stdout
    assert "cut off or was still being written" in result.stdout + result.stderr
    both = analyzer.query(
        "top", repository, tmp_path / "first.jfr", "--metric", "alloc"
    )
    assert both["samples"] == top(repository, "alloc")["samples"] > in_first


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """One of our recordings, with every kind of sample, and its export."""
    folder = tmp_path_factory.mktemp("export")
    ours, _ = jvm.record(
        jdks.nearest(17), javac(folder), folder, "alloc=16k,lock=1us", ["-Xmn4m"]
    )
    analyzer.run("export", ours, "--format", "jfr", "-o", folder / "ours.jfr")
    return ours, folder / "ours.jfr"


def test_the_jfr_tool_prints_an_export(jdk, exported):
    ours, path = exported
    command = [jdk.tool("jfr"), "print", str(path)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    periods = top(ours, "cpu")["total"] / 10_000_000
    assert printed.count("jdk.ExecutionSample {") == pytest.approx(periods, rel=0.02)
    pauses = analyzer.query("gc", ours)["pauses"]["count"]
    assert printed.count("jdk.GarbageCollection {") == pauses > 0
    assert "com.sun.tools.javac" in printed
    assert re.search(r"tlabSize = [\d.]+ .?B", printed)
    assert "objectClass = byte[]" in printed


def printed_events(path, names):
    command = [jdks.nearest(17).tool("jfr"), "print", "--json", "--stack-depth", "64"]
    output = subprocess.check_output([*command, "--events", names, path])
    return [event["values"] for event in json.loads(output)["recording"]["events"]]


def test_mission_controls_rules_find_their_fields(tmp_path):
    log = tmp_path / "gc.log"
    log.write_text(
        "[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause)"
        " 24M->4M(256M) 3.000ms\n"
        '[1.000s][info][safepoint] Safepoint "G1CollectForAllocation", Time since last:'
        " 900000000 ns, Reaching safepoint: 5000 ns, At safepoint: 3100000 ns,"
        " Total: 3105000 ns\n"
    )
    analyzer.run("export", log, "-o", tmp_path / "gc.jfr")
    [operation] = printed_events(tmp_path / "gc.jfr", "jdk.ExecuteVMOperation")
    assert operation["caller"]["osName"] == "[unknown thread]"
    assert operation["blocking"]


def test_mission_control_finds_the_cores(exported):
    [cpus] = printed_events(exported[1], "jdk.CPUInformation")
    assert cpus["cores"] == cpus["hwThreads"] > 0


def test_no_frames_class_is_a_path_or_looks_like_an_array(tmp_path):
    """Mission Control throws on a class name that starts with '[' and is no array's."""
    ours = tmp_path / "ours.pb.gz"
    recording = synthetic.Recording(1)
    recording.add("cpu", 0.5, "read;clock_gettime", 10 * synthetic.MILLISECOND)
    recording.add("cpu", 0.6, "read", 10 * synthetic.MILLISECOND)
    for mapping, path in zip(recording.head.mapping, ["[vdso]", "/usr/lib/libc.so.6"]):
        mapping.filename = recording._string(path)
    recording.write(ours)
    analyzer.run("export", ours, "-o", tmp_path / "ours.jfr")
    classes = {
        (owner["name"], owner["package"]["module"]["name"])
        for event in printed_events(tmp_path / "ours.jfr", "jdk.ExecutionSample")
        for frame in event["stackTrace"]["frames"]
        for owner in [frame["method"]["type"]]
    }
    assert classes == {("vdso", "[vdso]"), ("libc.so.6", "/usr/lib/libc.so.6")}
    rows = top(tmp_path / "ours.jfr", "cpu", "--by", "binary")["rows"]
    assert {row["name"] for row in rows} == {"[vdso]", "libc.so.6"}


@pytest.mark.parametrize(
    "metric", ["cpu", "wall", "alloc", "alloc-objects", "live", "lock"]
)
def test_a_round_trip_keeps_each_stack(exported, metric):
    ours, path = exported
    assert stacks(path, "--metric", metric) == stacks(ours, "--metric", metric)
    assert metric == "lock" or stacks(path, "--metric", metric)


@pytest.mark.parametrize(
    "metric, level",
    [("cpu", "binary"), ("cpu", "thread"), ("wall", "state"), ("alloc", "class,tlab")],
)
def test_a_round_trip_keeps_the_labels(exported, metric, level):
    before, after = (
        {
            (row["name"], row["total"])
            for row in top(path, metric, "--by", level, "--limit", "0")["rows"]
        }
        for path in exported
    )
    assert before == after


def test_a_round_trip_keeps_the_pauses(exported):
    before, after = (analyzer.query("gc", path) for path in exported)
    assert before["pauses"] == after["pauses"]
