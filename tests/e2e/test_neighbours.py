"""Faults that other profilers shipped: the program, or another tool, is disturbed."""

import csv
import io
import os
import shutil

import pytest

from harness import analyzer, jdks, jvm, paths, pprof

CALLS = ["accept", "read", "select", "sleep", "poll"]
NAMES = [
    'say "hi", it\'s \\',
    "a;b\nc",
    "</script><b>",
    "nul\0nul",
    "smile \N{GRINNING FACE}",
    "\x1b[2J=1+1",
]


def child_lines(run):
    return [line for line in run.stdout.splitlines() if line.startswith("child")]


def messages(run):
    lines = (run.stdout + run.stderr).splitlines()
    return [line for line in lines if not line.startswith("@ ")]


def test_blocking_calls_behave_as_without_the_agent(jdk, tmp_path):
    with jvm.start(jdk, "BlockingCalls", tmp_path / "plain") as running:
        path, run = jvm.record(jdk, "BlockingCalls", tmp_path, "cpu=1ms,wall=1ms")
        plain = running.finish()
    assert child_lines(run) == child_lines(plain) != []
    assert run.report["eintr"] == plain.report["eintr"] == 0
    profile = pprof.read(path)
    for call in CALLS:
        assert run.report[f"elapsed.{call}"] >= 0.99e9, call
        assert run.report[f"woken.{call}"] < 50, call  # of 1,000 intervals
        assert profile.total("wall", thread=call) >= 0.99e9, call


def test_a_taken_signal_is_left_to_its_owner(jdk, tmp_path):
    env = {**os.environ, "LD_PRELOAD": str(paths.APPS / "libsignalowner.so")}
    with jvm.start(
        jdk, "Steady 0.4", tmp_path, "file=a.pb.gz,cpu=1ms", env=env
    ) as running:
        running.finish()
    assert pprof.read(tmp_path / "a.pb.gz").total("cpu", "testapps.Steady.compute") > 0


@pytest.mark.parametrize("second", ["same", "copy"])
def test_a_second_load_is_harmless(second, newest_jdk, tmp_path):
    library = paths.AGENT if second == "same" else shutil.copy(paths.AGENT, tmp_path)
    env = {**os.environ, "JAVA_TOOL_OPTIONS": jvm.agent_flag("file=a.pb.gz,cpu=1ms")}
    flags = [f"-agentpath:{library}=file=b.pb.gz,cpu=1ms"]
    with jvm.start(newest_jdk, "Steady 1", tmp_path, flags=flags, env=env) as running:
        run = running.finish()
    cpu = pprof.read(tmp_path / "a.pb.gz").total("cpu", thread="steady")
    assert cpu == pytest.approx(run.report["cpu"], rel=0.1, abs=20e6)
    assert "jvmprof: " in run.stderr


@pytest.mark.parametrize("version", jdks.and_others(8, 17, 25), ids="jdk{}".format)
def test_beside_jfr(version, tmp_path):
    jdk = jdks.exactly(version)
    flags = ["-XX:StartFlightRecording=filename=other.jfr,settings=profile"]
    program = "Hostile 2 redefined"  # always in Java code, as JFR samples only that
    path, run = jvm.record(jdk, program, tmp_path, "cpu=1ms,wall=1ms", flags)
    cpu = pprof.read(path).total("cpu", thread="redefined")
    assert cpu == pytest.approx(run.report["cpu.redefined"], rel=0.1, abs=20e6)
    command = [jdk.tool("jfr"), "print", "--events", "ExecutionSample", "other.jfr"]
    with jvm.Running(command, tmp_path) as printing:
        assert "testapps.Throwaway00000" in printing.finish().stdout


def test_check_jni_stays_silent(jdk, tmp_path):
    program = "Hostile 1.2 throwaway threads collect exceptions"
    flags = ["-Xmx64m", "-Xcheck:jni"]
    path, run = jvm.record(jdk, program, tmp_path, "cpu=1ms,alloc=64k,lock=1ms", flags)
    plain = jvm.run(jdk, program.replace("1.2", "0"), tmp_path / "plain", flags=flags)
    assert messages(run) == messages(plain)  # JDK 8 warns of its own code
    assert pprof.read(path).total("alloc_space") > 0


def test_awkward_thread_names_stay_text(jdk, tmp_path):
    env = {**os.environ, "LC_ALL": "C"}
    with jvm.start(
        jdk, "AwkwardNames", tmp_path, "file=a.pb.gz,cpu=1ms", env=env
    ) as running:
        running.finish()
    path = tmp_path / "a.pb.gz"
    # NUL would end the name for a reader in C, so any stand-in will do.
    exact = {name for name in NAMES if "\0" not in name}

    def assert_all_there(names):
        assert exact <= set(names)
        assert any(
            name.startswith("nul") and name.endswith("nul") and name != "nul"
            for name in names
        )

    assert_all_there(pprof.read(path).group("cpu", lambda s: s.labels["thread"]))
    top = ["top", path, "--by=thread", "--limit=0"]
    assert_all_there([row["name"] for row in analyzer.query(*top)["rows"]])
    table = list(csv.reader(io.StringIO(analyzer.run(*top, "--csv").stdout)))
    assert len({len(row) for row in table}) == 1
    assert any(NAMES[0] in row for row in table)
    text = analyzer.run(*top).stdout
    assert "</script><b>" in text
    assert not {"\x1b", "\0"} & set(text)
    assert "a;b\n" not in text
