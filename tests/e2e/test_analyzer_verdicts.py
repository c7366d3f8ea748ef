"""gc, the summary's findings and check, on recordings with known numbers."""

import random
import shlex

import pytest
from harness import analyzer
from harness.synthetic import SECOND, Recording

MS = 10**6
MB = 10**6
FULL = "G1 Compaction Pause"


def healthy(**facts):
    """20 s of two half-busy threads, small objects and short young pauses."""
    recording = Recording(20, **facts)
    for tick in range(200):
        for thread in "web-1", "web-2":
            recording.add("cpu", tick / 10, "shop.A.serve:1", 50 * MS, thread=thread)
        recording.add("alloc", tick / 10, "shop.A.serve:2", 64, 8192, tlab="inside")
    for second in range(20):
        recording.pause(second + 0.5, 2, "young", "G1 Evacuation Pause")
        recording.snapshot(second + 0.6, {"shop.A.serve:2": 40})
    return recording


@pytest.fixture
def collected(tmp_path):
    recording = Recording(10, gc__region_bytes=2**20)
    recording.pause(1, 10, "young", "Allocation Failure", young=(100, 5), old=(0, 10))
    recording.pause(5, 30, "young", "Allocation Failure", young=(105, 5), old=(10, 30))
    recording.pause(9, 460, "full", "System.gc()", young=(55, 0), old=(30, 20))
    recording.add("alloc", 4, "a.A.earlier:1", 100 * MB, tlab="outside")
    recording.add("alloc", 6, "a.A.small:2", 100, 200_000, tlab="inside", class_="a.S")
    recording.add("alloc", 7, "a.A.medium:3", 100_000, 50, tlab="outside", class_="a.M")
    recording.add("alloc", 8, "a.A.huge:4", 25 * MB, tlab="outside", class_="byte[]")
    return recording.write(tmp_path / "run.pb.gz")


def test_gc_figures(collected):
    gc = analyzer.query("gc", collected)
    pauses, heap = gc["pauses"], gc["heap"]
    assert (pauses["count"], pauses["total_ns"]) == (3, 500 * MS)
    assert (pauses["p50_ns"], pauses["p99_ns"]) == (30 * MS, 460 * MS)
    assert pauses["mean_interval_ns"] == 4 * SECOND
    assert gc["throughput_percent"] == 95
    assert gc["allocated_bytes_per_s"] == (100 + 50) * MB / 8
    assert (heap["gc_freed_bytes"], heap["full_freed_bytes"]) == (165 * MB, 65 * MB)
    assert (heap["promoted_bytes"], heap["footprint_bytes"]) == (30 * MB, 1000 * MB)
    assert heap["gc_slope_bytes_per_s"] == 5 * MB
    kinds = [(kind["name"], kind["count"]) for kind in gc["kinds"]]
    assert kinds == [("Full", 1), ("Young", 2)]
    assert gc["causes"][1]["total_ns"] == 40 * MS
    assert [step["count"] for step in gc["timeline"]] == [0, 1, 0, 0, 0, 1, 0, 0, 0, 1]
    assert len(analyzer.query("gc", collected, "--list")["rows"]) == 3


def test_gc_compares_two_windows(collected):
    answer = analyzer.query(
        "gc", f"{collected}@5s..", "--baseline", f"{collected}@..5s"
    )
    rows = {row["name"]: (row["before"], row["after"]) for row in answer["rows"]}
    assert rows["pauses.max_ns"] == (10 * MS, 460 * MS)
    assert rows["throughput_percent"] == (99.8, 90.2)


def test_a_pause_is_explained_by_what_filled_the_heap_since_the_last(collected):
    answer = analyzer.query("gc", collected, "--explain", "longest")
    assert answer == analyzer.query("gc", collected, "--explain", "9.2s")
    assert answer["pause"]["cause"] == "System.gc()"
    assert answer["pause"]["time_to_safepoint_ns"] == 70_000
    assert answer["spaces"][0]["before_bytes"] == 85 * MB
    assert [
        (s["name"], s["self"], s["children"][0]["name"]) for s in answer["sites"]
    ] == [
        ("humongous", 25 * MB, "a.A.huge:4"),
        ("inside TLAB", 20 * MB, "a.A.small:2"),
        ("outside TLAB", 5 * MB, "a.A.medium:3"),
    ]
    assert [row["name"] for row in answer["classes"]] == ["byte[]", "a.S", "a.M"]


PLANTS = {
    "gc_overhead": lambda run, t: run.pause(
        t + 0.7, 100, "young", "Allocation Failure"
    ),
    "long_pause": lambda run, t: t == 3 and run.pause(3.6, 700, "young", ""),
    "full_gc": lambda run, t: t == 3 and run.pause(t, 50, "full", FULL),
    "explicit_gc": lambda run, t: t == 3 and run.pause(t, 50, "full", "System.gc()"),
    "outside_tlab": lambda run, t: run.add(
        "alloc", t, "a.B.c:3", 30 * MB, tlab="outside"
    ),
    "live_growth": lambda run, t: run.snapshot(t + 0.6, {"a.B.c:3": 1 + 5 * t}),
    "contended_lock": lambda run, t: run.add("lock", t, "a.B.c:3", 2 * MS, 200),
    "single_thread": lambda run, t: run.add(
        "cpu", t, "a.B.c:3", 9 * SECOND, thread="a b"
    ),
}


def test_a_healthy_run_has_no_findings(tmp_path):
    path = healthy().write(tmp_path / "run.pb.gz")
    assert analyzer.query("summary", path)["findings"] == []
    (finding,) = analyzer.query("summary", f"{path}@0s+1s")["findings"]
    assert finding["kind"] == "few_samples"


@pytest.mark.parametrize("kind", PLANTS)
def test_each_planted_problem_is_the_one_finding(tmp_path, kind):
    recording = healthy()
    for second in range(20):
        PLANTS[kind](recording, second)
    path = recording.write(tmp_path / "my run.pb.gz")
    (finding,) = analyzer.query("summary", path)["findings"]
    assert finding["kind"] == kind
    assert analyzer.run(*shlex.split(finding["command"])[1:]).stdout


def load_test(path, seed, requests, extra=0.0, pause_ms=10):
    """After a wasteful first 2 s, each request allocates 100 kB, and `extra` of that
    again at another site."""
    chance = random.Random(seed)
    recording = Recording(12)
    recording.add("alloc", 1, "shop.A.load:1", (1 + seed) * 1000 * MB)
    for stack, share in ("shop.A.serve:2", 1), ("shop.A.log:3;java.io.X.y:4", extra):
        time = 2.0
        while share and (time := time + chance.expovariate(requests * share / 50)) < 12:
            recording.add("alloc", time, stack, 50, 10_000)
    for index in range(100):
        recording.pause(2 + index / 10, pause_ms + chance.randrange(2), "young", "")
    return recording.write(path)


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    return {
        "old": load_test(folder / "old.pb.gz", 1, 20_000),
        "same": load_test(folder / "same.pb.gz", 2, 28_000),
        "worse": load_test(folder / "worse.pb.gz", 3, 16_000, extra=0.25, pause_ms=20),
    }


@pytest.mark.parametrize(
    "words, exit_code",
    [
        ("{same} --baseline {old} --per 20000,28000 --max alloc=+10%", 0),
        ("{worse} --baseline {old} --per 20000,16000 --max alloc=+10%", 3),
        ("{worse} --baseline {old} --per 20000,16000 --max alloc=+25%", 4),
        ("{same} --baseline {old} --max alloc=+10%", 3),
        ("{same} --baseline {old} --baseline {same} --max alloc=+10%", 4),
        ("{same} --per 28000 --max alloc=110kB/request --max alloc=300MB/s", 0),
        ("{worse} --per 16000 --max alloc=110kB", 3),
        ("{same} --baseline {old} --max pause-p99=+20% --min throughput=-5%", 0),
        ("{worse} --baseline {old} --max pause-p50=+20%", 3),
        ("{worse} --max pause-max=15ms", 3),
        ("{worse} --min throughput=85%", 3),
        ("{same} --baseline {old} --max cpu=+10%", 4),
        ("{same} --max alloc=+10%", 2),
        ("{same} --max alloc=1kB/request", 2),
        ("{same} --max speed=1", 2),
        ("{same}", 2),
    ],
)
def test_check(builds, words, exit_code):
    command = ["check", *words.format(**builds).split(), "--warmup", "2s"]
    assert analyzer.run(*command, exit_code=None).returncode == exit_code


def test_check_names_the_guilty_site_in_markdown(builds):
    words = "check {worse}@2s.. --baseline {old}@2s.. --per 20000,16000".format(
        **builds
    )
    flags = ["--max", "alloc=+10%", "--markdown"]
    row = analyzer.run(*words.split(), *flags, exit_code=3).stdout.splitlines()[2]
    assert row.startswith("| fail | alloc=+10% |")
    assert "java.io.X.y:4 (+2" in row and "shop.A.log:3 (+2" in row
