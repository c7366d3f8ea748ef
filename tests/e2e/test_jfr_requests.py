"""Spans and method traces as requests, against the JDK's own reader."""

import functools
import json
import re
import subprocess
from collections import defaultdict

import pytest

from harness import analyzer, jdks, jvm, paths, pprof, traces

ASYNC_PROFILER = paths.from_environment("ASYNC_PROFILER_HOME")
PROGRAM = "testapps.TracedCalls"
ROUNDS = 20
TRACED = ("compute", "inner", "doze")


def jdk_flags(threshold="0ms"):
    methods = ";".join(f"{PROGRAM}::{name}" for name in TRACED)
    return [
        f"-XX:StartFlightRecording:filename=run.jfr,method-trace={methods},"
        f"jdk.MethodTrace#threshold={threshold},jdk.ExecutionSample#period=2ms"
    ]


def async_profiler_flags(*options):
    if not ASYNC_PROFILER:
        pytest.skip("needs ASYNC_PROFILER_HOME")
    words = ",".join(["start,file=run.jfr", *options])
    return [
        f"-agentpath:{ASYNC_PROFILER}/lib/libasyncProfiler.so={words}",
        *("-cp", f"{paths.CLASSES}:{ASYNC_PROFILER}/jar/async-profiler.jar"),
    ]


@pytest.fixture(scope="module", params=["jdk", "async-profiler", "spans"])
def recording(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    program = f"{PROGRAM} {ROUNDS}"
    sampling = "event=ctimer,interval=2ms,wall=5ms"
    if request.param == "jdk":
        flags = jdk_flags()
    elif request.param == "spans":
        flags = async_profiler_flags(sampling)
        program += " spans"
    else:
        flags = async_profiler_flags(
            sampling, *(f"trace={PROGRAM}.{n}" for n in TRACED)
        )
    jvm.run(jdks.exactly(25), program, folder, flags=flags)
    return folder / "run.jfr"


def last_word(name):
    return name.rsplit(".", 1)[-1]


@functools.cache
def microseconds_by_jdk(path):
    """The lengths of the calls, by name, as the jfr tool reads them."""
    command = [jdks.exactly(25).tool("jfr"), "print", "--json", "--stack-depth", "1"]
    printed = subprocess.check_output([*command, "--events", "MethodTrace,Span", path])
    lengths = defaultdict(list)
    for event in json.loads(printed)["recording"]["events"]:
        values = event["values"]
        name = values.get("tag")
        if not name:
            name = (values["method"] or values["stackTrace"]["frames"][0]["method"])[
                "name"
            ]
        seconds = re.fullmatch(r"PT(.*)S", values["duration"])[1]
        lengths[name].append(float(seconds) * 1e6)
    return lengths


def test_the_outermost_calls_are_requests(recording, tmp_path):
    analyzer.run("export", recording, "-o", tmp_path / "run.trace.json")
    ours = defaultdict(list)
    for found in traces.outermost_slices(tmp_path / "run.trace.json"):
        if found.category == "request":
            ours[last_word(found.name)].append(found.length_us)
    theirs = microseconds_by_jdk(recording)
    assert ours.keys() == {"compute", "doze"}
    for name, lengths in ours.items():
        assert len(lengths) == ROUNDS
        assert sorted(lengths) == pytest.approx(sorted(theirs[name]), abs=0.01)


def test_the_table_has_the_figures_of_the_calls(recording):
    theirs = microseconds_by_jdk(recording)
    rows = analyzer.query("requests", recording)["rows"]
    assert {last_word(row["name"]) for row in rows} == {"compute", "doze"}
    for row in rows:
        lengths = sorted(theirs[last_word(row["name"])])
        assert row["count"] == ROUNDS
        assert row["max_ns"] / 1e3 == pytest.approx(lengths[-1], abs=0.01)
        assert row["p50_ns"] / 1e3 == pytest.approx(lengths[ROUNDS // 2 - 1], rel=0.04)
        assert row["cpu_ns_per_request"] is row["alloc_bytes_per_request"] is None


def share_in(request_name, recording, metric, method):
    """Of the samples with this method on their stack."""
    flags = ["--metric", metric, "--root", f"{PROGRAM}.{method}", "--by=request"]
    answer = analyzer.query("top", recording, *flags)
    inside = [row for row in answer["rows"] if last_word(row["name"]) == request_name]
    return sum(row["self"] for row in inside) / answer["total"]


def test_a_selector_keeps_the_samples_of_a_request(recording):
    rows = analyzer.query("top", recording, "--by=request")["rows"]
    (row,) = (row for row in rows if last_word(row["name"]) == "compute")
    selected = f"{recording}@request={row['name']}"
    assert analyzer.query("top", selected)["total"] == row["self"] > 0


def test_samples_belong_to_the_call_on_their_stack(recording):
    # A tracer's own code is under the method, but outside the time that it measures.
    assert share_in("compute", recording, "cpu", "inner") > 0.9
    assert share_in("doze", recording, "wall", "doze") > 0.9
    assert share_in("[no request]", recording, "cpu", "between") == 1


def test_pprof_focuses_on_a_request(recording, tmp_path):
    exported = tmp_path / "run.pb.gz"
    analyzer.run("export", recording, "-o", exported)
    printed = pprof.run(
        "-top", "-unit=ns", "-nodefraction=0", "-tagfocus=request=compute", exported
    )
    rows = analyzer.query("top", recording, "--by=request")["rows"]
    (total,) = [row["self"] for row in rows if last_word(row["name"]) == "compute"]
    assert f"accounting for {total}ns," in printed.decode()


@pytest.mark.parametrize("writer", ["jdk", "async-profiler"])
def test_a_result_says_that_short_calls_were_left_out(writer, tmp_path):
    if writer == "jdk":
        flags = jdk_flags("20ms")
    else:
        flags = async_profiler_flags(f"trace={PROGRAM}.doze:20ms")
    jvm.run(jdks.exactly(25), f"{PROGRAM} 2", tmp_path, flags=flags)
    warning = "less than 20.0 ms were not recorded"
    for words in ["requests"], ["top", "--by=request"], ["top"]:
        notes = analyzer.query(*words, tmp_path / "run.jfr")["notes"]
        assert (warning in " ".join(notes)) == (words != ["top"])
