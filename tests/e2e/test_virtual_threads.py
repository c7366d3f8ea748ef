"""A mounted virtual thread's samples carry its own stack."""

import pytest

from harness import analyzer, errors, jdks, jvm, pprof, scenarios

PROGRAM = "testapps.VirtualThreads"


@pytest.fixture(scope="module", params=scenarios.WALKERS)
def virtual(request, jdk, tmp_path_factory):
    if jdk.version < 21:
        pytest.skip("virtual threads came with JDK 21")
    options = f"cpu=250us,alloc=64k,walker={request.param}"
    folder = tmp_path_factory.mktemp("virtual")
    path, run = jvm.record(jdk, "VirtualThreads", folder, options, ["-Xmx128m"])
    return pprof.read(path), run.report


@pytest.mark.parametrize(
    "work, task", [("copies", "copyingTask"), ("megamorphic", "callingTask")]
)
def test_cpu_is_under_its_own_task(virtual, work, task):
    profile, _ = virtual
    samples = profile.select("cpu", f"testapps.Workloads.{work}")
    whole = [
        sample
        for sample in samples
        if sample.is_complete
        and {f"{PROGRAM}.{task}", "jdk.internal.vm.Continuation.enter"}
        <= set(sample.names)
    ]
    assert errors.share(whole, samples, "cpu") >= 99


@pytest.mark.parametrize(
    "site, tlab", [("allocateSmall", "inside"), ("allocateLarge", "outside")]
)
def test_allocation_is_attributed_and_classified(virtual, site, tlab):
    profile, truth = virtual
    total = profile.total("alloc_space", f"{PROGRAM}.{site}", class_="byte[]")
    assert total == pytest.approx(truth[site], rel=0.1)
    assert profile.total("alloc_space", f"{PROGRAM}.{site}", tlab=tlab) > 0.9 * total


def test_resuming_has_a_whole_stack(jdk, tmp_path):
    if jdk.version < 21:
        pytest.skip("virtual threads came with JDK 21")
    program = "VirtualWaits 1 100 yield"
    path, _ = jvm.record(jdk, program, tmp_path, "cpu=250us")
    samples = pprof.read(path).select("cpu")
    thaws = [s for s in samples if any("thaw" in name.lower() for name in s.names)]
    root = "jdk.internal.vm.Continuation.enter"
    assert errors.share([s for s in thaws if s.names[-1] == root], thaws, "cpu") >= 95


def test_classes_that_are_loaded_while_parking_get_their_names(tmp_path):
    """JDK 21 loads its timer's classes then, and tells no agent."""
    jdk = jdks.exactly(21)
    path, _ = jvm.record(
        jdk, "Hostile 3.5 virtual", tmp_path, "cpu=250us", ["-Xmx128m"]
    )
    late = analyzer.query("top", f"{path}@-1.5s..", "--total", "--limit=0")["rows"]
    shares = {row["name"]: row["total_percent"] for row in late}
    assert any(name.startswith("testapps.") for name in shares)
    assert shares.get("[method without id]", 0) < 0.1
