"""The demo service: real libraries under load."""

import re
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jvm, paths, pprof, stacks
from harness.demo_service import phase_offset_ns
from harness.recording import Recording

DEMO = paths.APPS / "demo.jar"
CULPRIT = "demo.OrderHandler.acceptBulkOrder"
JACKSON = Path("/usr/share/java/jackson-databind.jar")
MAJOR_VERSION = 7  # its offset in a class file
JAVA_11_MAJOR_VERSION = 55


def jackson_for_java_11(folder):
    """A distribution compiles Jackson for its default JDK, but uses nothing newer than
    Java 11. This copy's class files say so."""
    copy = folder / JACKSON.name
    with zipfile.ZipFile(JACKSON) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            data = bytearray(source.read(name))
            if name.endswith(".class"):
                data[MAJOR_VERSION] = min(data[MAJOR_VERSION], JAVA_11_MAJOR_VERSION)
            target.writestr(name, bytes(data))
    return copy


@pytest.fixture(scope="module")
def demo(jdk, tmp_path_factory):
    if jdk.version < 11:
        pytest.skip("H2 needs Java 11")
    folder = tmp_path_factory.mktemp("demo")
    program = f"-jar {DEMO} 6"
    if jdk.version == 11:
        program = f"-cp {jackson_for_java_11(folder)}:{DEMO} demo.Service 6"
    walker = "vm" if jdk.version in (11, 25) else "asgct"
    options = f"cpu=500us,alloc=64k,walker={walker}"
    path, run = jvm.record(jdk, program, folder, options, ["-Xmx512m"])
    return SimpleNamespace(path=path, profile=pprof.read(path), truth=run.report)


def test_the_diff_of_the_halves_names_the_code_that_changed(demo):
    small, large, end = (
        phase_offset_ns(demo.truth, phase, demo.profile) // 10**6
        for phase in ("small", "large", "end")
    )
    before = f"{demo.path}@{small}ms..{large - 1}ms"
    after = f"{demo.path}@{large}ms..{end}ms"
    words = ["diff", before, after, "--metric=alloc"]
    assert "acceptBulkOrder" in analyzer.run(*words).stdout
    # With its callees: it allocates once an order, and a busy machine serves few.
    rows = analyzer.query(*words, "--by=method", "--total", "--limit=0")["rows"]
    (row,) = [row for row in rows if row["name"] == CULPRIT]
    assert row["before_per_s"] == 0
    assert row["after_per_s"] > 500_000
    assert row["significant"]


def test_stacks_are_complete(demo, figure):
    samples = [
        s for s in demo.profile.select("cpu") if s.labels["thread"].startswith("qtp")
    ]
    percent, examples = stacks.incomplete(samples, Recording(demo.path).java_methods)
    figure("CPU without a complete stack: demo service", percent)
    assert percent <= 1, examples


def test_samples_sum_to_process_cpu(demo, figure):
    error = errors.percent(demo.profile.total("cpu"), demo.truth["cpu"])
    figure("CPU of the process", error)
    assert abs(error) <= 5


@pytest.mark.parametrize(
    "package, jar",
    [
        ("demo.", "demo"),
        ("org.h2.", "h2"),
        ("com.fasterxml.jackson.databind.", "jackson-databind"),
        ("org.eclipse.jetty.server.", "jetty9-server"),
    ],
)
def test_a_frames_mapping_is_its_jar(demo, package, jar):
    mappings = {
        frame.mapping
        for sample in demo.profile.samples
        for frame in sample.frames
        if frame.name.startswith(package) and "$$Lambda" not in frame.name
    }
    assert len(mappings) == 1, mappings
    assert re.search(rf"/{jar}[^/]*\.jar$", mappings.pop())


def test_the_parts_explain_the_resident_size(demo, figure):
    answer = analyzer.query("memory", demo.path)
    parts = {row["name"]: row["last_bytes"] for row in answer["rows"]}
    # Anonymous mappings are measured, but their owners are not known.
    percent = (
        100 * (parts["unexplained"] + parts["anonymous mmap"]) / sum(parts.values())
    )
    figure("Resident size without an owner: demo service", percent)
    assert answer["explained_percent"] >= 90
    assert answer["growing"] is None
