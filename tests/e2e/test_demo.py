"""The demo service: real libraries under load."""

import re
import zipfile
from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jvm, paths, pprof, stacks
from harness.recording import Recording

DEMO = paths.APPS / "demo.jar"
CULPRIT = "demo.OrderHandler.acceptBulkOrder"
WALKERS = {17: "asgct", 21: "vm"}


def oldest_jdk_for_libraries():
    """Distributions compile some libraries for their own default JDK."""
    manifest = zipfile.ZipFile(DEMO).read("META-INF/MANIFEST.MF").decode()
    versions = []
    for path in re.findall(r"/\S+\.jar", manifest.replace("\r\n ", "")):
        jar = zipfile.ZipFile(path)
        name = next(
            n for n in jar.namelist() if re.match(r"(org|com|javax)/.*\.class", n)
        )
        versions.append(jar.read(name)[7] - 44)
    return max(versions)


@pytest.fixture(scope="module")
def demo(jdk, tmp_path_factory):
    if jdk.version < oldest_jdk_for_libraries():
        pytest.skip(f"this system's Jackson or H2 does not run on {jdk}")
    options = f"cpu=2ms,walker={WALKERS.get(jdk.version, 'asgct')}"
    folder = tmp_path_factory.mktemp("demo")
    path, run = jvm.record(jdk, f"-jar {DEMO} 6", folder, options, ["-Xmx512m"])
    return SimpleNamespace(path=path, profile=pprof.read(path), truth=run.report)


def test_the_diff_of_the_halves_names_the_code_that_changed(demo):
    small, large, end = (demo.truth[phase] / 1e9 for phase in ("small", "large", "end"))
    before = f"{demo.path}@{small:.1f}s..{large - 0.3:.1f}s"
    after = f"{demo.path}@{large:.1f}s..{end:.1f}s"
    rows = analyzer.query("diff", before, after, "--metric=alloc", "--limit=0")["rows"]
    row = next(row for row in rows if CULPRIT in row["name"])
    assert row["before_per_s"] == 0
    assert row["after_per_s"] > 500_000
    assert row["significant"]
    assert (
        "acceptBulkOrder"
        in analyzer.run("diff", before, after, "--metric=alloc").stdout
    )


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
