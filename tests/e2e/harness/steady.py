"""Checks recordings of the program Steady against its own report."""

from collections.abc import Sequence

from .jvm import Finished
from .pprof import Profile

EDGES_NS = 100e6  # a wall interval at each end


def assert_whole_life(profiles: Sequence[Profile], run: Finished) -> None:
    """Between them they hold the worker's life once. That lies between what the worker
    timed and what its parent did, which differ by any wait for a core."""
    total = sum(profile.total("wall", thread="steady") for profile in profiles)
    least, most = run.report["lifetime"], run.report["start to join"]
    assert least - EDGES_NS <= total <= most + EDGES_NS, (least, total, most)
