"""Faults that other profilers shipped: crashes and hangs. All sampling is at 1 ms."""

import itertools
import signal

import pytest

from harness import errors, jdks, jvm, pprof, scenarios
from harness.recording import Recording
from harness.requests import Requests

SECONDS = 1.5


def spread():
    """Each scenario on each JDK, with the collectors and walkers taken in turn."""
    walkers = itertools.cycle(scenarios.WALKERS)
    for offset, jdk in enumerate(jdks.installed()):
        for turn, scenario in enumerate(scenarios.ALL):
            walker = next(walkers)
            if jdk.version >= scenario.since_jdk:
                name = f"{jdk}-{scenario.name}-{walker}"
                yield pytest.param(jdk, scenario, offset + turn, walker, id=name)


def assert_cpu_kept(profile, run, thread):
    """Whatever happened to the stacks, the thread's weight is there."""
    truth = run.report[f"cpu.{thread}"]
    assert profile.total("cpu", thread=thread) == pytest.approx(
        truth, rel=0.1, abs=20e6
    )


def assert_named(profile, thread, method):
    """Or marked, where the collector came before the writer, which is a race."""
    hot = profile.select("cpu", "testapps.ClassChurn.runHot", thread=thread)
    known = [sample for sample in hot if {method, "[unloaded code]"} & {*sample.names}]
    assert errors.share(known, hot, "cpu") > 90
    assert profile.total("cpu", method, thread=thread) > 0


@pytest.mark.parametrize("on_jdk, scenario, turn, walker", spread())
def test_the_jvm_survives(on_jdk, scenario, turn, walker, tmp_path):
    collector = on_jdk.collectors[turn % len(on_jdk.collectors)]
    path, run = jvm.record(
        on_jdk,
        scenario.program(SECONDS),
        tmp_path,
        f"{scenario.agent_options()},walker={walker}",
        scenario.flags(collector),
    )
    profile = pprof.read(path)
    steps = scenario.steps.split()
    for step in steps:
        assert profile.total("wall", thread=step) > 0
        if steps.count(step) == 1:
            assert_cpu_kept(profile, run, step)

    if "deep" in steps:  # samplers that interrupt each other would garble these
        for kind in ("cpu", "wall", "alloc_space"):
            samples = profile.select(kind, "testapps.Workloads.strings", thread="deep")
            whole = [sample.names for sample in samples if sample.is_complete]
            assert {names.count("testapps.Hazards.recurse") for names in whole} == {
                1000
            }
    if "blocks" in steps:  # 256 blocks are in use, of 10 kB on average
        churn = "testapps.NativeBlocks.churn"
        assert profile.total("native_inuse_space", churn) < 6e6
        assert profile.total("native_alloc_space", churn) > 20e6
    if "requests" in scenario.name:
        assert Requests(path).counts
    if scenario.name == "unloading":  # names outlive their classes
        for thread, name in [("throwaway", "00001"), ("redefined", "00000")]:
            assert_named(profile, thread, f"testapps.Throwaway{name}.applyAsInt")


def test_a_fault_in_the_walk_is_a_counted_sample(jdk, tmp_path):
    """The JVM's own faults, on the other thread, still become exceptions."""
    path, run = jvm.record(jdk, "Hostile 0.7 hidden-stack faults", tmp_path, "cpu=1ms")
    assert_cpu_kept(pprof.read(path), run, "hidden-stack")
    assert Recording(path).losses["fault in walk"] > 0


def test_a_real_crash_reaches_the_jvm(jdk, tmp_path):
    flags = ["-Xmx32m"]
    command = [
        "prlimit",
        "--core=0",
        *jvm.command(jdk, "NativeWork crash", "cpu=1ms", flags),
    ]
    with jvm.Running(command, tmp_path) as running:
        run = running.finish(exit_code=-signal.SIGABRT)
    report = (tmp_path / f"hs_err_pid{run.pid}.log").read_text(errors="replace")
    assert (
        "Java_testapps_NativeWork_crash" in report.split("Problematic frame")[1][:200]
    )


def test_exit_at_a_random_moment(jdk, tmp_path):
    program = "Hostile 60 exit deep dlopen throwaway threads collect"
    for attempt, walker in enumerate(scenarios.WALKERS * 2):
        folder = tmp_path / str(attempt)
        options = f"{scenarios.AGENT_OPTIONS},walker={walker},file=exit.pb.gz"
        with jvm.start(jdk, program, folder, options, ["-Xmx64m"]) as running:
            running.finish(exit_code=7, time_limit=30)
        assert pprof.read(folder / "exit.pb.gz").duration_ns > 0
