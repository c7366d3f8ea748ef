"""The tier of CPU samples, against JVM flags that decide how each method runs."""

import subprocess

import pytest

from harness import analyzer, jvm, paths
from harness.synthetic import MILLISECOND, Recording

APP = "testapps.Tiers"


def commands(*lines):
    # With -Xbatch a method waits for its compiler, so a busy machine changes nothing.
    quiet = ["-Xbatch", "-XX:CompileCommand=quiet"]
    # On JDKs where the walker checks itself, it is off unless its probe is compiled.
    lines += (f"compileonly,{APP}::*", "compileonly,jvmprof.WalkerProbe::*")
    return quiet + [f"-XX:CompileCommand={line}" for line in lines]


MIXED = commands(f"exclude,{APP}::first", f"dontinline,{APP}::second")
MIXED += [f"-XX:CompileCommand=inline,{APP}::small", "-XX:-TieredCompilation"]
MIXED += ["-XX:CompileThreshold=100"]


def tiers(path):
    """The share of each tier in each method's own time."""
    rows = analyzer.query("top", path, "--by", "method,tier", "-n", "0")["rows"]
    return {
        row["name"].removeprefix(f"{APP}."): {
            tier["name"]: tier["self"] / row["self"] for tier in row["children"]
        }
        for row in rows
        if row["self"] > 0
    }


@pytest.mark.parametrize(
    "flags, expected",
    [
        (MIXED, {"first": "interpreted", "second": "c2", "small": "inlined"}),
        (
            commands(f"dontinline,{APP}::*") + ["-XX:TieredStopAtLevel=1"],
            {"first": "c1", "second": "c1", "small": "c1"},
        ),
    ],
    ids=["mixed", "c1"],
)
def test_each_method_has_the_tier_that_the_flags_force(jdk, tmp_path, flags, expected):
    path, _ = jvm.record(jdk, "Tiers 250", tmp_path, "cpu=1ms", flags)
    found = tiers(path)
    for method, tier in expected.items():
        assert found[method].get(tier, 0) > 0.7, (method, found[method])
        # Until it is compiled it is interpreted, and it is never anything else.
        others = set(found[method]) - {tier, "interpreted", "native"}
        assert others <= ({"c2"} if tier == "inlined" else set())


def test_without_compilers_all_java_code_is_interpreted(newest_jdk, tmp_path):
    path, _ = jvm.record(newest_jdk, "Tiers 100", tmp_path, "cpu=1ms", ["-Xint"])
    rows = analyzer.query("top", path, "--by", "tier")["rows"]
    assert {row["name"] for row in rows} - {"[unknown]"} == {"interpreted", "native"}


def test_a_jfr_file_has_the_frame_types_that_the_jfr_tool_prints(newest_jdk, tmp_path):
    if newest_jdk.version < 11:
        pytest.skip("needs the jfr tool")
    path = tmp_path / "run.jfr"
    recorder = f"-XX:StartFlightRecording=filename={path},settings=profile"
    jvm.run(newest_jdk, "Tiers 300", tmp_path, flags=[*MIXED, recorder])
    words = [newest_jdk.tool("jfr"), "print", "--xml", "--stack-depth", "1"]
    words += ["--events", "jdk.ExecutionSample", path]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    names = {"Interpreted": "interpreted", "JIT compiled": "compiled"}
    names |= {"Inlined": "inlined", "Native": "native"}
    truth = {tier: printed.count(f">{name}<") for name, tier in names.items()}

    answer = analyzer.query("top", path, "--by", "tier", "-n", "0")
    assert sum(truth.values()) > 0
    assert {row["name"]: row["samples"] for row in answer["rows"]} == {
        tier: count for tier, count in truth.items() if count
    }


def test_a_method_over_the_size_limit_is_a_finding(newest_jdk, tmp_path):
    body = "v = v * 31 + (v >>> 7);\n" * 900
    (tmp_path / "Huge.java").write_text(
        f"public class Huge {{ static long huge(long v) {{ {body} return v; }}\n"
        "public static void main(String[] a) { long v = 0;\n"
        "java.lang.management.ThreadMXBean threads =\n"
        "    java.lang.management.ManagementFactory.getThreadMXBean();\n"
        "while (threads.getCurrentThreadCpuTime() < 1_200_000_000L)\n"
        "  for (int i = 0; i < 1000; i++) v = huge(v + i); } }"
    )
    subprocess.run([newest_jdk.tool("javac"), tmp_path / "Huge.java"], check=True)
    path, _ = jvm.record(newest_jdk, f"-cp {tmp_path} Huge", tmp_path)
    assert "Huge.huge" in interpreted_finding(path)["title"]


def interpreted_finding(path):
    findings = analyzer.query("summary", path)["findings"]
    return next((f for f in findings if f["kind"] == "interpreted"), None)


def planted(path, *spans):
    """Each span is a stack, its tier, and its first and last millisecond."""
    recording = Recording(10)
    for stack, tier, start, end in spans:
        recording.series(
            "cpu", range(start, end, 10), stack, 10 * MILLISECOND, tier=tier
        )
    return recording.write(path / "planted.pb.gz")


def test_a_method_that_is_compiled_later_is_no_finding(tmp_path):
    path = planted(
        tmp_path, ("a.B.c:1", "interpreted", 0, 3000), ("a.B.c:1", "c1", 9000, 9900)
    )
    assert interpreted_finding(path) is None
    assert interpreted_finding(f"{path}@0s..3s") is None


def test_a_start_up_that_interprets_many_methods_is_no_finding(tmp_path):
    spans = [(f"a.B.m{i}:1", "interpreted", i * 300, i * 300 + 300) for i in range(30)]
    assert interpreted_finding(planted(tmp_path, *spans)) is None


def test_the_finding_costs_the_time_since_the_method_last_ran_compiled(tmp_path):
    path = planted(
        tmp_path,
        ("a.B.slow:1", "interpreted", 0, 100),
        ("a.B.slow:1", "c1", 100, 200),
        ("a.B.slow:1", "interpreted", 200, 2200),
        ("a.B.c:1", "c2", 0, 9000),
    )
    finding = interpreted_finding(path)
    assert "a.B.slow" in finding["title"] and "-Xint" not in finding["evidence"]
    assert finding["cost_ns"] == 2000 * MILLISECOND


def test_an_input_without_tiers_says_so():
    path = sorted((paths.ROOT / "tests/recordings").glob("*.pb.gz"))[0]
    result = analyzer.run("top", path, "--by", "tier").stdout
    assert "[unknown]" in result and "have no tier" in result
