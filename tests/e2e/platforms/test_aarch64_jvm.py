"""The packaged agent in a JVM for aarch64, under qemu. scripts/check-platforms runs it.

The program ends by its threads' CPU clocks, so the machine's load changes no answer."""

import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import test_cpu_loops as cpu_loops
from harness import errors, jvm, pprof, stacks
from harness.recording import Recording

# qemu has no perf events, and deoptimizes slowly, as it must first translate that code.
NOT_WALKED = {"[before sampling]", "[after sampling]", "[deoptimizing]"}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    (package,) = Path(os.environ["JVMPROF_PACKAGES"]).glob("*.tar.gz")
    command = ["tar", "-xf", package, "-C", folder, "--wildcards", "*/libjvmprof.so"]
    subprocess.run(command, check=True)
    return next(folder.rglob("libjvmprof.so"))


def record(jdk, agent, folder, setting):
    """On one processor, so that qemu runs no code while another thread patches it."""
    flags = [f"-agentpath:{agent}=file=run.pb.gz,cpu=1ms,walker=compare", "-Xmx64m"]
    flags += ["-XX:+UseSerialGC", "-Xlog:gc,pagesize:jvm.log"]
    if jdk.version >= 21:
        flags.append("-XX:UseBranchProtection=pac-ret")
    words = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), "env", setting]
    words += jvm.command(jdk, "Loops 300 3", flags=flags)
    with jvm.Running(words, folder) as running:
        run = running.finish(time_limit=900)
    recording = Recording(folder / "run.pb.gz")
    return SimpleNamespace(
        profile=pprof.read(folder / "run.pb.gz"),
        recording=recording,
        java=recording.java_methods,
        truth=run.report,
        messages=run.stderr,
        log=(folder / "jvm.log").read_text(),
    )


@pytest.fixture(scope="module")
def large_pages(jdk, agent, tmp_path_factory):
    run = record(jdk, agent, tmp_path_factory.mktemp("pages"), "QEMU_PAGESIZE=65536")
    assert "page_size=64K" in run.log
    return run


@pytest.fixture(scope="module")
def stepped(jdk, agent, tmp_path_factory):
    """Otherwise qemu delivers a signal only after a branch, never inside a prologue."""
    return record(jdk, agent, tmp_path_factory.mktemp("stepped"), "QEMU_SINGLESTEP=1")


@pytest.fixture(params=["large_pages", "stepped"])
def loops(request, jdk):
    return request.getfixturevalue(request.param)


def test_stacks_are_complete(loops, figure):
    samples = loops.profile.select("cpu", thread="mixed")
    walked = [sample for sample in samples if NOT_WALKED.isdisjoint(sample.names)]
    percent, examples = stacks.incomplete(walked, loops.java)
    figure("CPU without a complete stack", percent)
    assert percent <= 1, examples


def test_every_sampled_call_is_in_the_bytecode(loops):
    cpu_loops.test_every_sampled_call_is_in_the_bytecode(loops, "cpu")


def test_the_walkers_agree_frame_by_frame(loops):
    pattern = r"walkers agreed on (\d+) stacks and differed on (\d+)"
    agreed, differed = map(int, re.search(pattern, loops.messages).groups())
    assert agreed >= 200
    assert differed == 0


def test_cpu_per_method_matches_the_threads_clock(large_pages, figure):
    cpu_loops.test_cpu_per_method_matches_the_threads_clock(large_pages, figure)


def test_nothing_is_switched_off(large_pages):
    warnings = large_pages.recording.warnings
    assert [text for text in warnings if re.search("(is|are) off", text)] == []


def test_the_compilers_have_native_stacks(large_pages):
    samples = [
        sample
        for sample in large_pages.profile.select("cpu")
        if "Compiler" in sample.labels["thread"] and len(sample.names) > 1
    ]
    unwound = [s for s in samples if "compiler_thread_loop" in " ".join(s.names)]
    assert errors.share(unwound, samples, "cpu") > 90


def test_wall_time_and_allocation_have_their_stacks(large_pages):
    profile = large_pages.profile
    assert profile.total("wall", "java.lang.Thread.join", thread="main") > 0
    assert profile.total("alloc_space", "testapps.Workloads.strings", tlab="inside") > 0


def test_collections_and_safepoints_are_recorded(large_pages):
    raw, text = large_pages.recording.raw, large_pages.recording.text
    assert 0 < large_pages.log.count(" Pause ") == len(raw.gc_pause)
    assert "safepoint" in {text[records.kind] for records in raw.records}
