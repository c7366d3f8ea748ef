"""Holds a recording's CPU samples against the CPU time of the whole process."""

from collections.abc import Mapping
from pathlib import Path

from . import analyzer, errors
from .pprof import Profile


def error(path: Path, profile: Profile, report: Mapping[str, int]) -> float:
    """In percent, between the program's two calls of Meter.reportProcessCpu.

    The totals do not cover the same time. The process's has the JVM's start, which is
    not recorded. The recording's has the JVM's exit, while the compilers work on."""
    start_ms, end_ms = (
        report[f"millis.{name}"] - profile.start_ns // 10**6
        for name in ("start", "end")
    )
    sampled = analyzer.query("top", f"{path}@{start_ms}ms..{end_ms}ms", "--metric=cpu")
    return errors.percent(
        sampled["total"], report["process.end"] - report["process.start"]
    )
