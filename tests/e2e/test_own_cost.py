"""What the agent says of its own cost, and of a JVM that refuses it."""

import os
import re

import pytest

from harness import analyzer, jdks, jvm, pprof
from harness.recording import Recording

CPU_SECONDS = 3
JVM_SAMPLER = re.compile("post_sampled_object_alloc|ThreadHeapSampler|JvmtiSampled")


def jdk_in(versions):
    found = [jdk for jdk in jdks.installed() if jdk.version in versions]
    if not found:
        pytest.skip(f"needs a JDK from {versions[0]} to {versions[-1]}")
    return found[0]


def test_dropped_allocation_callbacks_are_counted(tmp_path):
    """Before JDK 25, with so long an interval, nearly every callback is dropped. The
    native stacks of the CPU samples tell, in another way, what they took. More samples
    would themselves cost as much as the callbacks, and fewer are too noisy."""
    path = tmp_path / "recording.pb.gz"
    options = f"file={path},alloc=1g,cpu=1500us,wall=off"
    flags = ["-Dprogress=progress", "-Xmx256m", "-Xmn128m"]
    with jvm.start(
        jdk_in(range(17, 22)), "Endless alloc", tmp_path, options, flags
    ) as run:
        run.wait_for_cpu(CPU_SECONDS)
        run.process.terminate()
        run.finish(exit_code=None)
    profile = pprof.read(path)
    samples = profile.select("cpu", thread="main")
    in_sampler = sum(
        s.values["cpu"] for s in samples if any(map(JVM_SAMPLER.search, s.names))
    )
    if in_sampler == 0:
        pytest.skip("this libjvm has no symbols")
    outside_java = sum(
        s.values["cpu"] for s in samples if any(".so" in f.mapping for f in s.frames)
    )
    reported = sum(Recording(path).series("agent.sampler_ns"))
    assert in_sampler <= reported <= outside_java + 0.05 * profile.total("cpu")


@pytest.mark.parametrize(
    "program, reason", [("Steady 0.3", "caches"), ("VirtualThreads", "virtual threads")]
)
def test_the_cost_is_labelled_as_a_lower_bound(program, reason, tmp_path):
    path, _ = jvm.record(jdk_in(range(21, 26)), program, tmp_path, "cpu=4ms")
    text = analyzer.run("summary", path).stdout
    assert re.search(rf"Agent's cost +at least [\d.]+% .*{reason}", text)
    summary = analyzer.query("summary", path)
    assert summary["agent_cpu_ns"] > 0
    assert reason in summary["agent_cpu_leaves_out"]


@pytest.mark.parametrize("in_environment", [False, True])
def test_record_explains_a_jvm_that_writes_a_cds_archive(in_environment, tmp_path):
    flag = "-XX:ArchiveClassesAtExit=classes.jsa"
    java = [jdk_in(range(17, 26)).tool("java"), *([] if in_environment else [flag])]
    env = {**os.environ, "JDK_JAVA_OPTIONS": flag if in_environment else ""}
    words = ["record", "--", *java, "-version"]
    result = analyzer.run(*words, exit_code=1, cwd=tmp_path, env=env)
    assert "CDS dumping does not support native JVMTI agent" in result.stdout
    assert "Leave out -XX:ArchiveClassesAtExit" in result.stderr
