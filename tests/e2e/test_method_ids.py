"""Methods keep their names in programs with very many classes."""

import pytest

from harness import errors, jdks, jvm, pprof
from harness.recording import Recording


@pytest.mark.parametrize("index", [0, -1], ids=["oldest", "newest"])
def test_hot_code_gets_its_name_past_the_limit(index, tmp_path):
    """The limit is 131,072 ids, and each class has three methods."""
    program = "ManyClasses dropped 45000"
    path, run = jvm.record(jdks.installed()[index], program, tmp_path, "memlimit=4m")
    assert "limit on method ids" in run.stderr
    late = pprof.read(path).select("cpu", "testapps.ManyClasses.lateWork")
    named = [s for s in late if "testapps.Throwaway00001.applyAsInt" in s.names]
    assert errors.share(named, late, "cpu") > 80


@pytest.mark.parametrize("version", jdks.and_others(26), ids="jdk{}".format)
def test_the_hook_of_park_outlasts_the_table_of_numbered_methods(version, tmp_path):
    """The table has 262,144 places, so a later method takes that of Unsafe.park."""
    path, _ = jvm.record(jdks.exactly(version), "ManyClasses dropped 99000", tmp_path)
    assert [text for text in Recording(path).warnings if "Unsafe.park" in text] == []


def test_jdk_8_does_not_search_its_list_of_ids(tmp_path):
    """Where it does, that search takes about a third of the loading thread's CPU."""
    jdk = jdks.installed()[0]
    if jdk.version != 8:
        pytest.skip("later JDKs have no such search")
    path, _ = jvm.record(jdk, "ManyClasses kept 8000", tmp_path, "cpu=1ms")
    assert not any("method ids" in warning for warning in Recording(path).warnings)
    main = pprof.read(path).select("cpu", thread="main")
    making = [s for s in main if any("make_jmethod_id" in name for name in s.names)]
    assert errors.share(making, main, "cpu") < 5
