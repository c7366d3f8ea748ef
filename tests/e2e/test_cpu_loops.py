"""Stacks and CPU time per method, in loops that are hard to walk."""

from collections import Counter
from types import SimpleNamespace

import pytest

from harness import analyzer, callgraph, errors, jdks, jvm, paths, pprof
from harness import scenarios, stacks
from harness.recording import Recording

WORKLOADS = ["strings", "copies", "megamorphic", "exceptions"]
# The JVM calls these itself, the first time that a method uses a class.
UPCALLS = {"<clinit>", "loadClass", "checkPackageAccess"}


@pytest.fixture(scope="module", params=scenarios.WALKERS)
def loops(request, jdk, tmp_path_factory):
    collector = "G1" if request.param == "asgct" else "Parallel"
    path, run = jvm.record(
        jdk,
        "Loops 600",
        tmp_path_factory.mktemp("loops"),
        f"cpu=500us,walker={request.param}",
        ["-Xmx64m", *jdks.COLLECTOR_FLAGS[collector]],
    )
    return SimpleNamespace(
        profile=pprof.read(path), java=Recording(path).java_methods, truth=run.report
    )


@pytest.mark.parametrize("workload", WORKLOADS)
def test_stacks_are_complete(loops, workload, figure):
    samples = loops.profile.select("cpu", thread=workload)
    percent, examples = stacks.incomplete(samples, loops.java)
    figure(f"CPU without a complete stack: {workload}", percent)
    assert percent <= 1, examples


def test_cpu_per_method_matches_the_threads_clock(loops, figure):
    error = {
        name: errors.percent(
            loops.profile.total("cpu", f"testapps.Workloads.{name}", thread="mixed"),
            loops.truth[name],
        )
        for name in WORKLOADS
    }
    figure("CPU per method", errors.worst(error))
    assert errors.worst(error) <= 5, error


def test_a_thread_goes_on_when_walks_outlast_the_interval(newest_jdk, tmp_path):
    options = "cpu=100us,wall=1ms,depth=16384"
    path, run = jvm.record(newest_jdk, "DeepSpin 150", tmp_path, options)
    rows = analyzer.query("top", path, "--by=thread")["rows"]
    (total,) = [row["total"] for row in rows if row["name"] == "deep"]
    assert errors.percent(total, run.report["cpu"]) <= 5


@pytest.mark.parametrize("kind", ["cpu", "wall", "alloc_space"])
def test_every_sampled_call_is_in_the_bytecode(loops, kind):
    graph = callgraph.callees("Workloads")
    calls = Counter()
    for sample in loops.profile.select(kind):
        if sample.is_complete:
            frames = stacks.java_frames(sample, loops.java)
            calls.update(zip(frames[1:], frames))

    entries = {f"testapps.Workloads.{name}" for name in WORKLOADS}
    checked, invented = 0, []
    for caller, callee in calls:
        name = callee.rsplit(".", 1)[1]
        if name in UPCALLS or not (caller in graph or callee in graph):
            continue
        checked += 1
        if caller in graph:
            real = name in graph[caller]
        else:  # JVMTI's stacks leave out the frame of a lambda's class
            real = callee in entries and ("Lambda" in caller or "repeatFor" in caller)
        if not real:
            invented.append((caller, callee))
    assert not invented
    assert checked >= 4


def test_frames_have_file_and_line(loops):
    source = paths.ROOT / "java-test-apps/java8/testapps/Workloads.java"
    lines = source.read_text().splitlines()
    places = loops.profile.group(
        "cpu",
        lambda s: s.frames[s.names.index("testapps.Workloads.exceptions")],
        under="java.lang.IllegalStateException.<init>",
        thread="exceptions",
    )
    ((frame, _),) = places.most_common(1)
    assert frame.file.endswith("Workloads.java")
    assert lines[frame.line - 1].strip() == "descend(i % 8);"


def test_leaving_a_contended_monitor_in_code_from_c1(jdk, tmp_path):
    """That call has no debug information, and the next one's is of another method."""
    flags = ["-XX:TieredStopAtLevel=1"]
    path, _ = jvm.record(jdk, "Unlocking 300", tmp_path, "cpu=250us", flags)
    samples = pprof.read(path).select("cpu", thread="locking")
    java = Recording(path).java_methods
    percent, examples = stacks.incomplete(samples, java)
    assert percent <= 1, examples
    leaving = [s for s in samples if "monitorexit" in " ".join(s.names).lower()]
    callers = {stacks.java_frames(s, java)[0] for s in leaving if s.is_complete}
    assert {name for name in callers if "Unlocking" in name} == {
        "testapps.Unlocking.add"
    }
