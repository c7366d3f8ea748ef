"""Faults that other profilers shipped: tables that overflow or grow for ever."""

import re

import pytest

from harness import analyzer, jdks, jvm, pprof
from harness.recording import Recording

MEBIBYTE = 1 << 20
MARGINS = 2  # of 95% each, so four standard errors
STEADY_JVM = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"]


def peak_bytes(jdk, program, folder, agent):
    command = ["time", "-f", "@ peak %M", *jvm.command(jdk, program, agent, STEADY_JVM)]
    with jvm.Running(command, folder) as running:
        run = running.finish()
    return int(re.search(r"@ peak (\d+)", run.stderr)[1]) * 1024, run


@pytest.mark.parametrize("limit", [16, 64])
def test_endless_distinct_stacks_stay_under_the_limit_with_totals_intact(
    limit, newest_jdk, tmp_path
):
    plain, _ = peak_bytes(newest_jdk, "Hostile 1 distinct", tmp_path / "plain", None)
    options = f"file=a.pb.gz,alloc=1k,cpu=1ms,memlimit={limit}m"
    peak, run = peak_bytes(newest_jdk, "Hostile 4 distinct", tmp_path, options)
    assert peak - plain < limit * MEBIBYTE

    path = tmp_path / "a.pb.gz"
    for metric, truth in [("alloc", "allocated"), ("cpu", "cpu")]:
        top = analyzer.query("top", path, "--metric", metric, "--thread=distinct")
        # In a flood the agent keeps fewer samples, and the answer states that error.
        stated = MARGINS * top["margin"] if metric == "alloc" else 0
        expected = run.report[f"{truth}.distinct"]
        assert top["total"] == pytest.approx(expected, rel=0.05, abs=stated)
    assert 0 < Recording(path).peak_agent_bytes <= limit * MEBIBYTE


@pytest.mark.parametrize("version", [8, 21])
def test_50000_generated_classes(version, tmp_path):
    """The last class is named, unless the recording says that a cap was reached."""
    path, _ = jvm.record(jdks.exactly(version), "ClassChurn 50000", tmp_path)
    recording = Recording(path)
    named = pprof.read(path).total("cpu", "testapps.Throwaway49999.applyAsInt")
    assert named > 200e6 or any("method" in text for text in recording.warnings)
    assert 0 < recording.peak_agent_bytes <= 64 * MEBIBYTE
