"""A real program, javac: its stacks, and the CPU time of all the JVM's threads."""

import re
from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jvm, paths, pprof, process_cpu, stacks
from harness.recording import Recording


def profile_javac(jdk, folder, walker):
    sources = paths.ROOT / "java-test-apps/java8/testapps"
    options = f"cpu=1ms,walker={walker},depth=1000"
    path, run = jvm.record(jdk, f"Compile 2000 {sources}", folder, options, ["-Xmx96m"])
    return SimpleNamespace(
        path=path, profile=pprof.read(path), java=Recording(path).java_methods, run=run
    )


@pytest.fixture(scope="module")
def compared(jdk, tmp_path_factory):
    """Records what walker=asgct does, and also runs the other walker."""
    return profile_javac(jdk, tmp_path_factory.mktemp("compare"), "compare")


@pytest.fixture(scope="module")
def alone(jdk, tmp_path_factory):
    return profile_javac(jdk, tmp_path_factory.mktemp("vm"), "vm")


@pytest.fixture(params=["compared", "alone"])
def javac(request, jdk):
    return request.getfixturevalue(request.param)


def test_stacks_are_complete(javac, figure):
    samples = javac.profile.select("cpu", thread="javac")
    percent, examples = stacks.incomplete(samples, javac.java)
    figure("CPU without a complete stack: javac", percent)
    assert percent <= 1, examples


def test_its_exceptions_raise_no_alarm(alone):
    findings = analyzer.query("summary", alone.path)["findings"]
    assert not {"exceptions", "pinned", "deadlock", "native_growth"} & {
        finding["kind"] for finding in findings
    }


def test_samples_sum_to_process_cpu(javac, figure):
    error = process_cpu.error(javac.path, javac.profile, javac.run.report)
    figure("CPU of the process", error)
    assert abs(error) <= 5


def test_the_walkers_agree_frame_by_frame(compared, figure):
    pattern = r"walkers agreed on (\d+) stacks and differed on (\d+)"
    agreed, differed = map(int, re.search(pattern, compared.run.stderr).groups())
    figure("Stacks on which the walkers differ", 100 * differed / (agreed + differed))
    assert agreed >= 200
    assert differed == 0


@pytest.mark.parametrize(
    "thread, function",
    [("Compiler", "compiler_thread_loop"), ("GC ?(Thread|Task|Work|task)", "libjvm")],
)
def test_the_jvms_own_threads_have_native_stacks(alone, thread, function):
    samples = [
        sample
        for sample in alone.profile.select("cpu")
        if re.search(thread, sample.labels["thread"])
        and sample.names != ["[before sampling]"]
    ]
    unwound = [
        sample
        for sample in samples
        if any(function in frame.name + frame.mapping for frame in sample.frames[1:])
    ]
    assert errors.share(unwound, samples, "cpu") > 90
