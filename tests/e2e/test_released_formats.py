"""A recording of each released format version opens, whole, in every release.

The files in tests/recordings were written by the agent of their day. Never remake one.
"""

import re

import pytest

from harness import analyzer, paths, pprof
from harness.recording import Recording

FOLDER = paths.ROOT / "tests" / "recordings"
RECORDINGS = sorted(FOLDER.glob("*.pb.gz"))
SAMPLE_TYPES = {
    "cpu": "cpu",
    "wall": "wall",
    "alloc": "alloc_space",
    "alloc-objects": "alloc_objects",
    "live": "inuse_space",
    "lock": "delay",
}


def test_every_version_so_far_is_kept():
    header = (paths.ROOT / "profile" / "format.h").read_text()
    newest = int(re.search(r"FORMAT_VERSION (\d+)", header)[1])
    versions = sorted(Recording(path).raw.format_version for path in RECORDINGS)
    assert versions == list(range(1, newest + 1))


@pytest.mark.parametrize("metric", SAMPLE_TYPES)
@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name)
def test_totals_equal_pprofs(path, metric):
    total = analyzer.query("top", path, "--metric", metric)["total"]
    assert total == pprof.read(path).total(SAMPLE_TYPES[metric]) > 0


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name)
def test_pauses_equal_pprofs(path):
    pauses = analyzer.query("gc", path)["pauses"]
    profile = pprof.read(path)
    assert pauses["count"] == profile.total("gc_pauses") > 0
    assert pauses["total_ns"] == profile.total("gc_pause")


def test_version_2_has_the_requests_and_exceptions_that_its_program_made():
    path = FOLDER / "version-2.pb.gz"
    (row,) = analyzer.query("requests", path)["rows"]
    assert (row["name"], row["count"], row["errors"]) == ("Sample.handle", 340, 14)
    assert analyzer.query("top", path, "--metric=exceptions")["total"] == 14


def test_version_2_has_the_native_leak_that_its_program_made():
    """NativeLeak kept 32 MiB from malloc. The file also has signatures."""
    path = FOLDER / "native" / "version-2.pb.gz"
    growth = analyzer.query("top", path, "--metric=native", "--growing")["rows"][0]
    assert growth["name"].startswith("testapps.NativeLeak.leakMalloc:")
    assert growth["self"] == pytest.approx(32 << 20, rel=0.03)
    total = analyzer.query("top", path, "--metric=native")["total"]
    assert total == pprof.read(path).total("native_inuse_space")
    assert analyzer.query("memory", path)["rows"][0]["name"] == "malloc in use"
    rows = analyzer.query("top", path, "--metric=native", "--signatures", "--total")[
        "rows"
    ]
    assert "testapps.NativeLeak.mallocAndKeep(int)" in [row["name"] for row in rows]


def test_version_2_with_signposts():
    """Crowd had 1,000 threads asleep, so its batches are large enough."""
    path = FOLDER / "signposts" / "version-2.pb.gz"
    assert path.read_bytes().count(b"jvmprof>") > 2
    total = analyzer.query("top", path, "--metric=wall")["total"]
    assert total == pprof.read(path).total("wall")
    flags = ["--metric=wall", "--thread=asleep"]
    assert analyzer.query("top", f"{path}@-2s..-1s", *flags)["total"] == 1000 * 10**9
