"""What is still alive, against a planted cache."""

from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jdks, jvm, pprof
from harness.recording import Recording

PROGRAM = "testapps.PlantedCache"
COLLECTORS = {11: "Parallel", 17: "G1", 21: "ZGC", 25: "Serial"}


@pytest.fixture(scope="module")
def cache(jdk, tmp_path_factory):
    """The standard error is 1.8% for the leak, and less for the cache."""
    if jdk.version < 11:
        pytest.skip("JDK 8 has no live heap")
    collector = COLLECTORS.get(jdk.version, "G1")
    flags = ["-Xmx600m", *jdks.COLLECTOR_FLAGS[collector]]
    folder = tmp_path_factory.mktemp("cache")
    path, run = jvm.record(jdk, "PlantedCache 130 3", folder, "alloc=32k", flags)
    return SimpleNamespace(path=path, profile=pprof.read(path), truth=run.report)


@pytest.mark.parametrize("site", ["fillKept", "leak"])
def test_live_bytes(cache, site, figure):
    live = cache.profile.total("inuse_space", f"{PROGRAM}.{site}")
    error = errors.percent(live, cache.truth[site])
    figure("Live bytes per site", error)
    assert abs(error) <= 15
    objects = cache.profile.total("inuse_objects", f"{PROGRAM}.{site}")
    assert objects == pytest.approx(live / 1000, rel=0.01)


@pytest.mark.parametrize("site", ["fillDropped", "litter"])
def test_garbage_is_not_alive(cache, site):
    allocated = cache.profile.total("alloc_space", f"{PROGRAM}.{site}")
    assert cache.profile.total("inuse_space", f"{PROGRAM}.{site}") < 0.005 * allocated


def test_the_analyzer_ranks_the_cache_as_largest_and_the_leak_as_growing(cache):
    largest = analyzer.query("top", cache.path, "--metric=live")["rows"][0]
    assert largest["name"] == f"{PROGRAM}.fillKept"
    growing = analyzer.query("top", cache.path, "--metric=live", "--growing")
    assert f"{PROGRAM}.leak" in [r["name"].split(":")[0] for r in growing["rows"][:2]]


def test_a_full_table_thins_itself_without_bias(newest_jdk, tmp_path):
    """It samples 140,000 of the objects, and the limit holds 11,000. That leaves a
    standard error of 2.3% or less."""
    options = "alloc=1k,memlimit=16m"
    path, run = jvm.record(
        newest_jdk, "PlantedCache 130 3", tmp_path, options, ["-Xmx1g"]
    )
    profile = pprof.read(path)
    for site in ("fillKept", "leak"):
        live = profile.total("inuse_space", f"{PROGRAM}.{site}")
        assert live == pytest.approx(run.report[site], rel=0.15)


def test_jdk8_says_that_it_has_no_live_heap(tmp_path):
    jdk = jdks.installed()[0]
    if jdk.version != 8:
        pytest.skip("needs JDK 8")
    path, _ = jvm.record(jdk, "Steady 0.1", tmp_path)
    assert Recording(path).facts["live"] == "off"
