"""The causes of wall time at the default options, against the program's own count."""

import os
import re
from collections import Counter

import pytest

from harness import analyzer, jdks, jvm, paths, synthetic

MILLISECONDS = 3000
WAITS = ["sleep", "wait", "lock", "io"]


def causes(path, *flags):
    rows = analyzer.query("top", path, "--by=cause", "--limit=0", *flags)["rows"]
    return Counter({row["name"]: row["total"] for row in rows})


def busy_total(truth, clock):
    return sum(ns for key, ns in truth.items() if re.fullmatch(f"busy-.* {clock}", key))


@pytest.fixture(scope="module", params=jdks.and_others(8, 25), ids="jdk{}".format)
def starved(request, tmp_path_factory):
    """Three busy threads for each core, so they wait even on an idle machine."""
    threads = 3 * len(os.sched_getaffinity(0))
    program = f"Causes {MILLISECONDS} {threads} nothing"
    folder = tmp_path_factory.mktemp("starved")
    path, run = jvm.record(jdks.exactly(request.param), program, folder)
    return path, run.report


def test_time_on_a_cpu_and_waiting_for_one(starved):
    path, truth = starved
    found = causes(path, "--thread=busy-*")
    cpu = busy_total(truth, "cpu")
    assert found["cpu"] == pytest.approx(cpu, rel=0.1)
    assert found["runnable"] == pytest.approx(busy_total(truth, "wall") - cpu, rel=0.1)


@pytest.mark.parametrize("cause", WAITS)
def test_each_kind_of_wait(starved, cause):
    path, truth = starved
    top = analyzer.query("top", path, f"--cause={cause}", f"--thread={cause}")
    assert top["total"] == pytest.approx(truth[f"{cause} wall"], rel=0.1)


def test_starvation_is_the_first_finding(starved):
    first = analyzer.query("summary", starved[0])["findings"][0]
    assert first["kind"] == "cpu_starved"
    assert "testapps.Causes.spin:" in first["evidence"]


def test_time_stopped_by_gc(tmp_path):
    program = f"Causes {MILLISECONDS} 1 collect"
    path, run = jvm.record(
        jdks.exactly(17), program, tmp_path, "", ["-XX:+UseSerialGC"]
    )
    found = causes(path, "--thread=busy-0")
    assert found["gc"] == pytest.approx(run.report["gc"], rel=0.1)
    assert found["cpu"] == pytest.approx(run.report["busy-0 cpu"], rel=0.1)


def test_time_stopped_by_other_safepoints(tmp_path):
    """Against the JVM's log, as the program cannot tell when it stood still. It did so
    during each operation, and for an unknown part of the time to stop and wake it."""
    program = f"Causes {MILLISECONDS} 1 dump"
    flags = ["-Xlog:safepoint,vmoperation=debug:file=safepoints.log:uptimenanos"]
    path, _ = jvm.record(jdks.exactly(17), program, tmp_path, "", flags)
    log = (tmp_path / "safepoints.log").read_text()

    def total(pattern):
        return sum(map(int, re.findall(pattern, log)))

    operation = r"(\d+)ns *\] {} VM_Operation .*ThreadDump"
    least = total(operation.format("end")) - total(operation.format("begin"))
    most = total(r"Total: (\d+) ns")
    found = causes(path, "--thread=busy-0")
    assert 0 < 0.9 * least <= found["safepoint"] <= 1.1 * most


@pytest.mark.parametrize("name", ["version-1.pb.gz", "version-2.pb.gz"])
def test_causes_add_up_to_the_states(name):
    path = paths.ROOT / "tests/recordings" / name
    whole = analyzer.query("top", path, "--state=running")
    split = analyzer.query("top", path, "--state=running", "--by=cause")
    assert split["total"] == pytest.approx(whole["total"], rel=1e-6)
    assert split["samples"] == pytest.approx(whole["samples"], rel=0.01)
    selected = analyzer.query("top", path, "--cause=cpu,runnable,gc,safepoint,unknown")
    assert selected["total"] == pytest.approx(whole["total"], rel=1e-6)


def test_an_input_without_statistics_says_so():
    path = paths.ROOT / "tests/recordings/version-1.pb.gz"
    result = analyzer.run("top", path, "--by=cause")
    assert "'runnable' is an estimate" in result.stdout + result.stderr


@pytest.mark.parametrize("flag", ["--by=cause", "--cause=cpu", "--by=holder"])
def test_another_metric_is_refused(flag):
    path = paths.ROOT / "tests/recordings/version-1.pb.gz"
    result = analyzer.run("top", path, "--metric=alloc", flag, exit_code=2)
    assert "goes with --metric" in result.stderr


@pytest.mark.parametrize("throttled_periods, is_found", [(6, True), (0, False)])
def test_a_throttled_container(throttled_periods, is_found, tmp_path):
    recording = synthetic.Recording(10, wall__interval_ns=50 * 10**6)
    for second in range(1, 11):
        recording.add("wall", second, "a.Main.work:7", 10**9, state="running")
        recording.add("cpu", second - 0.5, "a.Main.work:7", 5 * 10**8)
        recording.gauges(
            second,
            levels={"cgroup.quota_millicores": 500},
            amounts={
                "cgroup.periods": 10,
                "cgroup.throttled_periods": throttled_periods,
                "cgroup.throttled_ns": throttled_periods * 5 * 10**7,
            },
        )
    path = recording.write(tmp_path / "throttled.pb.gz")
    findings = analyzer.query("summary", path)["findings"]
    assert ("throttled" in [finding["kind"] for finding in findings]) == is_found
    if is_found:
        assert "limit of 0.50 cores" in findings[0]["title"]
        assert "60% of its periods" in findings[0]["evidence"]
        assert (
            "5.00 s for a CPU; most of all at a.Main.work:7" in findings[0]["evidence"]
        )
