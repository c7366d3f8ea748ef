"""Checks recordings of the program Steady against its own report."""

from collections.abc import Sequence

from .jvm import Finished
from .pprof import Profile

EDGES_NS = 100e6  # a wall interval at each end
AFTERWORD = ("testapps.Report.", "testapps.Meter.")


def assert_whole_life(profiles: Sequence[Profile], run: Finished) -> None:
    """Between them they hold the worker's life once. Its report is not part of that."""
    total = sum(
        sample.values["wall"]
        for profile in profiles
        for sample in profile.select("wall", thread="steady")
        if not any(name.startswith(AFTERWORD) for name in sample.names)
    )
    lifetime = run.report["lifetime"]
    assert abs(total - lifetime) <= EDGES_NS, f"{total} ns of {lifetime}"
