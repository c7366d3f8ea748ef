"""Makes the inputs of web/tests/following.test.ts, and runs it."""

import pytest

from harness import page
from harness.synthetic import MILLISECOND, Recording

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

PIECE_COUNT = 6
RELEASES = [("shop", "1.3"), ("shop", "1.4"), ("mail", "7")]


def write(path, start, seconds, method, **facts):
    recording = Recording(seconds, start, **facts)
    times = range(0, seconds * 1000, 100)
    recording.series("cpu", times, f"com.acme.Shop.{method}:7", 10 * MILLISECOND)
    recording.write(path)


def test_the_page_follows_its_inputs(tmp_path):
    """Piece N is the Nth 10 s of one JVM, and release N the Nth minute of a fleet."""
    for index in range(PIECE_COUNT):
        facts = {"recording__id": 1, "recording__sequence": index}
        write(tmp_path / f"piece-{index}", 10 * index, 10, f"piece{index}", **facts)
    for index, (service, version) in enumerate(RELEASES):
        facts = {"recording__id": index, "service": service, "version": version}
        write(tmp_path / f"release-{index}", 60 * index, 60, f"release{index}", **facts)
    page.run_program("following.test", {"FOLDER": tmp_path})
