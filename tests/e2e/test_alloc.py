"""Bytes per allocation site, against the JVM's counter and JFR's exact events."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import errors, jdks, jvm, pprof
from harness.recording import Recording

OBJECT_BYTES = {
    "site24B": 24,
    "site1kB": 1000,
    "site100kB": 100_000,
    "site500kB": 500_000,
    "site8MB": 8_000_000,
}
SMALL_TLABS = ["-XX:TLABSize=64k", "-XX:-ResizeTLAB"]
JFR_SETTINGS = Path(__file__).with_name("outside_tlab.jfc")


def record(jdk, folder, arguments, collector, options):
    """Runs JFR in the same JVM, so that both see the same allocations."""
    reader = jdks.installed()[-1]
    if reader.version < 11:
        pytest.skip("reading JFR's events needs JDK 11")
    flags = [
        "-Xms128m",
        "-Xmx128m",
        f"-XX:StartFlightRecording=filename=truth.jfr,settings={JFR_SETTINGS}",
        *jdks.COLLECTOR_FLAGS[collector],
    ]
    path, run = jvm.record(jdk, f"AllocSites {arguments}", folder, options, flags)
    outside = jvm.run(
        reader, f"JfrOutsideTlab {folder}/truth.jfr sites", folder / "jfr"
    )
    return SimpleNamespace(
        profile=pprof.read(path), truth=run.report, outside=outside.report
    )


def site_errors(sites, kind):
    return {
        site: errors.percent(
            sites.profile.total(kind, f"testapps.AllocSites.{site}"),
            sites.truth[site] / (size if kind == "alloc_objects" else 1),
        )
        for site, size in OBJECT_BYTES.items()
    }


@pytest.fixture(
    scope="module", params=[("fixed", "G1"), ("random", "Parallel")], ids="-".join
)
def sites(request, jdk, tmp_path_factory):
    """At the default interval, 1.5 GB gives a standard error of 1.2% for a site."""
    order, collector = request.param
    folder = tmp_path_factory.mktemp(order)
    return record(jdk, folder, f"{order} 1500", collector, "")


@pytest.mark.parametrize("kind", ["alloc_space", "alloc_objects"])
def test_each_site(sites, kind, figure):
    error = site_errors(sites, kind)
    figure("Allocation per site", errors.worst(error))
    assert errors.worst(error) <= 10, error


def test_the_threads_total(sites, figure):
    total = sites.profile.total("alloc_space", thread="sites")
    error = errors.percent(total, sum(sites.truth.values()))
    figure("Allocation per thread", error)
    assert abs(error) <= 5


def test_outside_tlab_share(sites, figure):
    truth = 100 * sites.outside["bytes"] / sum(sites.truth.values())
    samples = sites.profile.select("alloc_space", thread="sites")
    outside = sites.profile.select("alloc_space", thread="sites", tlab="outside")
    share = errors.share(outside, samples, "alloc_space")
    figure("Outside-TLAB share, in points", share - truth)
    assert share == pytest.approx(truth, abs=3)
    assert {sample.labels["tlab"] for sample in samples} == {"inside", "outside"}


def test_classes(sites):
    for site in OBJECT_BYTES:
        classes = sites.profile.group(
            "alloc_space", lambda s: s.labels["class"], f"testapps.AllocSites.{site}"
        )
        assert set(classes) == {"long[]" if site == "site24B" else "byte[]"}


def medium_objects(jdk, folder, options, flags=()):
    """The worst error of a site, and whether the recording warns of a bias."""
    flags = ["-XX:+UseParallelGC", "-Xms256m", "-Xmx256m", *flags]
    path, run = jvm.record(jdk, "MediumObjects 600", folder, options, flags)
    profile = pprof.read(path)
    error = {
        site: errors.percent(
            profile.total("alloc_space", f"testapps.MediumObjects.{site}"),
            run.report["each"],
        )
        for site in ("site1kB", "site10kB", "site40kB")
    }
    return errors.worst(error), any("bias" in w for w in Recording(path).warnings)


def test_objects_about_as_large_as_the_samplers_interval(jdk, tmp_path, figure):
    error, has_warning = medium_objects(jdk, tmp_path, "alloc=64k")
    figure("Allocation per site", error)
    assert error <= 10
    assert not has_warning


def test_small_tlabs_bring_no_bias(jdk, tmp_path, figure):
    error, has_warning = medium_objects(jdk, tmp_path, "alloc=128k", SMALL_TLABS)
    figure("Allocation per site, with small TLABs", error)
    assert error <= 10
    assert not has_warning


def test_threads_that_allocate_only_a_few_intervals(jdk, tmp_path, figure):
    """Each kind gets 3,900 samples, for a standard error of 1.6%. On JDK 20 the
    threads that attach also crash a JVM that is not protected from JDK-8319935."""
    path, run = jvm.record(jdk, "ShortThreads 1000", tmp_path, "alloc=8k")
    profile = pprof.read(path)
    error = {
        kind: errors.percent(
            profile.total("alloc_space", f"testapps.ShortThreads.{kind}"),
            run.report["each"],
        )
        for kind in ("started", "attached")
    }
    figure("Allocation per site, on short threads", errors.worst(error))
    assert errors.worst(error) <= 10, error


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "CMS", "G1"])
def test_shortened_tlabs_leave_a_heap_that_jdk8_can_walk(collector, tmp_path):
    """Most of these threads end with a shortened TLAB, and the JVM checks every object
    in eden before it collects."""
    flags = ["-Xmx64m", "-Xmn8m", "-verbose:gc", *jdks.COLLECTOR_FLAGS[collector]]
    flags += ["-XX:+UnlockDiagnosticVMOptions", "-XX:+VerifyBeforeGC"]
    path, run = jvm.record(
        jdks.exactly(8), "ShortThreads 200", tmp_path, "alloc=8k", flags
    )
    assert "VerifyBeforeGC" in run.stdout
    total = pprof.read(path).total("alloc_space", "testapps.ShortThreads.allocate")
    assert total == pytest.approx(2 * run.report["each"], rel=0.1)


def test_shortened_tlabs_bring_jdk8_no_more_collections(tmp_path):
    """If the part that is cut off were lost, there would be 3.7 times as many."""
    flags = ["-XX:+UseSerialGC", "-Xms64m", "-Xmx64m", "-verbose:gc"]
    jdk, program = jdks.exactly(8), "MediumObjects 200"
    plain = jvm.run(jdk, program, tmp_path / "plain", flags=flags).stdout.count("[GC")
    _, run = jvm.record(jdk, program, tmp_path, "alloc=16k", flags)
    assert plain > 30
    assert run.stdout.count("[GC") == pytest.approx(plain, rel=0.1)


@pytest.mark.parametrize("flag", ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"])
def test_each_site_after_an_attach_to_jdk8(flag, tmp_path):
    """C1's stubs exist by then. Unless they are patched, they refill TLABs unseen."""
    path = tmp_path / "recording.pb.gz"
    flags = ["-XX:+UseParallelGC", "-Xmx128m", "-Dwaits=true", flag]
    program = "AllocSites fixed 300"
    with jvm.start(jdks.exactly(8), program, tmp_path, flags=flags) as running:
        running.wait_for("ready")
        with jvm.attached(running, path, "alloc=64k"):
            running.send("")
            running.wait_for("done")
        sites = SimpleNamespace(profile=pprof.read(path), truth=running.finish().report)
    assert errors.worst(site_errors(sites, "alloc_space")) <= 10
    assert not any("far off" in warning for warning in Recording(path).warnings)


def test_jdk8_warns_where_it_must_not_shorten_tlabs(tmp_path):
    flags = ["-XX:+ZeroTLAB", "-Xmx128m"]
    path, run = jvm.record(
        jdks.exactly(8), "AllocSites fixed 100", tmp_path, "alloc=64k", flags
    )
    assert any("far off" in warning for warning in Recording(path).warnings)
    total = pprof.read(path).total("alloc_space", thread="sites")
    assert total == pytest.approx(sum(run.report.values()), rel=0.1)


def strip(library):
    subprocess.run(["strip", library], check=True)


@pytest.fixture(scope="module")
def biased_jdk(tmp_path_factory):
    """Without symbols, the agent cannot set the sample points."""
    jdk = next((j for j in jdks.installed() if 8 < j.version < 25), None)
    if not jdk:
        pytest.skip("only JDK 11 to 24 have the bias")
    return jdks.with_changed_libjvm(jdk, tmp_path_factory.mktemp("bare") / "jdk", strip)


def test_without_symbols_small_tlabs_get_a_warning_that_helps(biased_jdk, tmp_path):
    _, has_warning = medium_objects(biased_jdk, tmp_path / "default", "", SMALL_TLABS)
    assert has_warning
    error, has_warning = medium_objects(biased_jdk, tmp_path, "alloc=2k", SMALL_TLABS)
    assert error <= 10
    assert not has_warning


def test_without_symbols_objects_as_large_as_the_interval(biased_jdk, tmp_path):
    error, has_warning = medium_objects(biased_jdk, tmp_path, "alloc=64k")
    assert error <= 10
    assert not has_warning


@pytest.mark.parametrize("tlab, is_biased", [("64k", True), ("2m", False)])
def test_a_short_run_is_judged_for_bias_too(tlab, is_biased, biased_jdk, tmp_path):
    """It has 790 picks, where a full check needs 1,024. With small TLABs 21% of them
    are doubtful, with a standard error of 1.5 points, and the limit is 12.5%."""
    flags = ["-XX:+UseParallelGC", f"-XX:TLABSize={tlab}", "-XX:-ResizeTLAB"]
    path, _ = jvm.record(biased_jdk, "MediumObjects 10", tmp_path, flags=flags)
    assert any("bias" in warning for warning in Recording(path).warnings) == is_biased


def test_exact_tlab_counts_every_outside_allocation(jdk, tmp_path):
    sites = record(jdk, tmp_path, "random 200", "Serial", "tlab=exact")
    for kind, truth in [("alloc_objects", "objects"), ("alloc_space", "bytes")]:
        counted = sites.profile.total(kind, thread="sites", tlab="outside")
        assert counted == sites.outside[truth] > 0
    largest = sites.profile.total("alloc_space", "testapps.AllocSites.site8MB")
    assert largest == pytest.approx(sites.truth["site8MB"], rel=0.1)


@pytest.mark.parametrize("version", [8, 17])
def test_a_stripped_libjvm_gets_a_message_and_the_rest_records(version, tmp_path):
    jdk = jdks.with_changed_libjvm(jdks.exactly(version), tmp_path / "jdk", strip)
    path, run = jvm.record(
        jdk, "Steady 0.5", tmp_path, "tlab=exact,cpu=1ms,wall=5ms", ["-Xmn8m"]
    )
    assert "symbol" in run.stderr
    profile = pprof.read(path)
    assert profile.total("cpu", "testapps.Steady.compute") > 0
    assert profile.total("wall", "testapps.Steady.rest") > 0
    assert profile.total("gc_pauses") > 0
    assert (profile.total("alloc_space") > 0) == (jdk.version >= 11)
