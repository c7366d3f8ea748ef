"""Selection, `ls` and `history` over folders whose rates are known."""

import os
import random
import sqlite3
import time

import pytest

from harness import analyzer, jvm, pprof
from harness.synthetic import SECOND, START_NS, Recording

HOUR = 3600
DAY = 24 * HOUR
MS = 10**6
TODAY = int(time.time()) // DAY * DAY
START = TODAY - 4 * DAY


def iso(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    pprof.program()  # Go keeps it in the usual cache folder, and would build it anew
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "jvmprof" / "summaries-1.sqlite"


def record(folder, start, version, zone, parse_ms, service="shop", hours=6):
    """A replica that spends `parse_ms` of each second in parse, and 50 in log."""
    recording = Recording(
        hours * HOUR,
        start - START_NS // SECOND,
        HOUR,
        service=service,
        version=version,
        label__zone=zone,
        host=f"host-{zone}",
        recording__id=f"{service} {version} {zone}",
        recording__sequence=start // (hours * HOUR),
    )
    for middle in range(HOUR // 2, hours * HOUR, HOUR):
        recursive = "app.Main.run;app.Main.run;app.Json.parse"
        recording.add("cpu", middle, recursive, parse_ms * MS * HOUR)
        recording.add("cpu", middle, "app.Main.run;app.Log.log", 50 * MS * HOUR)
        recording.snapshot(middle, {"app.Cache.put": 3})
    (folder / zone).mkdir(parents=True, exist_ok=True)
    return recording.write(folder / zone / f"{service}-{start}.pb.gz")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Day 0: 1.0 on two replicas. Day 1: nothing. Day 2: 2.0 on three, of which one is
    slower. Day 3: 1.0 again, on one."""
    folder = tmp_path_factory.mktemp("fleet")
    days = {
        0: ("1.0", {"a": 100, "b": 100}),
        2: ("2.0", {"a": 200, "b": 200, "c": 500}),
        3: ("1.0", {"a": 100}),
    }
    for day, (version, zones) in days.items():
        for zone, parse_ms in zones.items():
            for hour in range(0, 24, 6):
                record(folder, START + day * DAY + hour * HOUR, version, zone, parse_ms)
    record(folder, START, "7", "a", 900, service="mail")
    return folder


def series(history, name):
    return [point["value"] for point in history["points"] if point["name"] == name]


def test_ls_shows_each_version(fleet):
    listing = analyzer.query("ls", fleet)
    keys = ["service", "version", "jvms", "files", "first", "last", "recorded_ns"]
    assert [[row[key] for key in keys] for row in listing["rows"]] == [
        ["mail", "7", 1, 1, iso(START), iso(START + 6 * HOUR), 6 * HOUR * SECOND],
        ["shop", "1.0", 2, 12, iso(START), iso(TODAY), 3 * DAY * SECOND],
        [
            "shop",
            "2.0",
            3,
            12,
            iso(TODAY - 2 * DAY),
            iso(TODAY - DAY),
            3 * DAY * SECOND,
        ],
    ]
    assert listing["rows"][2]["labels"] == "host=host-a,host-b,host-c  zone=a,b,c"
    files = analyzer.query("ls", fleet, "--files", "--label", "zone:c")["rows"]
    assert [row["path"] for row in files] == sorted(map(str, fleet.glob("c/*")))


@pytest.mark.parametrize(
    "before, after, before_ms, after_ms",
    [
        ("version=1.0", "version=2.0", 100, 300),
        ("version=2.0,zone=a", "version=2.0,host=host-c", 200, 500),
        ("version=2.0,zone=a,zone=c", "zone=b", 350, 150),
        (
            f"until={iso(START + DAY)},span=5h",
            f"until={iso(TODAY - DAY)},span=8h",
            100,
            300,
        ),
    ],
)
def test_diff_compares_rates_per_replica(fleet, before, after, before_ms, after_ms):
    words = [f"{fleet}@{before}", f"@{after}", "--service=shop", "--by=method"]
    rows = {row["name"]: row for row in analyzer.query("diff", *words)["rows"]}
    parse = rows["app.Json.parse"]
    assert parse["before_per_s"] == pytest.approx(before_ms * MS)
    assert parse["after_per_s"] == pytest.approx(after_ms * MS)


def test_every_command_selects(fleet):
    since = ["--since", f"{int(time.time()) - START - DAY - 12 * HOUR}s"]
    top = analyzer.query("top", fleet, *since, "--until", iso(START + 2 * DAY + HOUR))
    assert top["total"] == (200 + 200 + 500 + 3 * 50) * MS * HOUR
    assert top["duration_ns"] == 3 * HOUR * SECOND
    assert any("per replica" in note for note in top["notes"])
    assert analyzer.query("top", fleet, "--version=2.0", "-m", "live")["total"] == 3e6
    for command in ("summary", "tree", "threads", "gc", "phases", "history", "ls"):
        analyzer.run(command, fleet, "--service=mail")
        refusal = analyzer.run(command, fleet, "--service=shoe", exit_code=1).stderr
        assert "they have: shop, mail" in refusal


def test_a_large_selection_is_sampled_evenly(fleet):
    size = sum(path.stat().st_size for path in fleet.glob("c/*"))
    top = analyzer.query("top", fleet, "--label=zone=c", f"--max-read={size // 2}")
    assert top["duration_ns"] == 12 * HOUR * SECOND
    assert top["total"] / top["duration_ns"] == pytest.approx(0.55)
    assert any("spread evenly" in note for note in top["notes"])


@pytest.mark.parametrize(
    "words, exit_code, cause",
    [
        (["--since=7"], 2, "is no time"),
        (["--since=1d", "--until=2d"], 2, "earlier than"),
        (["--since=3d", "--until=2d", "--span=1h"], 2, "at most two"),
        (["--label=zone"], 2, "KEY=VALUE"),
        (["--until=20d"], 1, f"go from {iso(START)} to {iso(TODAY)}"),
        (["--step=1s", "--total"], 2, "million points"),
        (["--method=Json.prase"], 1, "did you mean app.Json.parse"),
    ],
)
def test_a_bad_selection_says_why(fleet, words, exit_code, cause):
    assert cause in analyzer.run("history", fleet, *words, exit_code=exit_code).stderr


def test_history_by_self_total_and_share(fleet):
    words = ["history", fleet, "--service=shop", "--step=1d"]
    history = analyzer.query(*words)
    assert [row["name"] for row in history["functions"]] == [
        "app.Json.parse",
        "app.Log.log",
    ]
    assert history["functions"][0]["mean"] == pytest.approx(200 * MS)
    expected = [100 * MS, None, 300 * MS, 100 * MS]
    assert series(history, "app.Json.parse") == pytest.approx(expected)
    assert [(v["time"], v["version"], v["is_change"]) for v in history["versions"]] == [
        (iso(START), "1.0", False),
        (iso(START + 2 * DAY), "2.0", True),
        (iso(START + 3 * DAY), "1.0", True),
    ]
    totals = series(analyzer.query(*words, "--total", "-n1"), "app.Main.run")
    assert totals == pytest.approx([150 * MS, None, 350 * MS, 150 * MS])
    shares = series(analyzer.query(*words, "--share", "--method=log"), "app.Log.log")
    assert shares == pytest.approx([100 / 3, None, 100 / 7, 100 / 3])
    live = series(analyzer.query(*words, "--metric=live"), "app.Cache.put")
    assert live == pytest.approx([3e6, None, 3e6, 3e6])
    text = analyzer.run(*words).stdout
    assert "app.Json.parse\n    ▃ █▃\n" in text and "\n      ab\n" in text


def test_history_reaches_back_30_days_and_marks_a_canary_once(tmp_path):
    folder = tmp_path / "fleet"
    record(folder, TODAY - 40 * DAY, "0.1", "a", 999)
    for hour in range(0, 24, 6):
        record(folder, START + hour * HOUR, "1.0", "a", 100)
        record(folder, START + (hour + 1) * HOUR, "2.0", "b", 100)
    history = analyzer.query("history", folder)
    assert history["functions"][0]["peak"] == pytest.approx(100 * MS)
    assert [row["version"] for row in history["versions"]] == ["1.0", "2.0"]
    longer = analyzer.query("history", folder, "--since=50d")
    assert longer["functions"][0]["peak"] == pytest.approx(999 * MS)


def test_the_cache_never_changes_an_answer(fleet, cache, monkeypatch):
    before = sorted(fleet.rglob("*"))
    cold = analyzer.query("history", fleet)
    whole = cache.read_bytes()
    assert analyzer.query("history", fleet) == cold
    assert cache.read_bytes() == whole
    for damaged in (b"", whole[: len(whole) // 2], random.Random(1).randbytes(9000)):
        cache.write_bytes(damaged)
        assert analyzer.query("history", fleet) == cold
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    uncached = analyzer.query("history", fleet)
    assert uncached["points"] == cold["points"]
    assert "cannot be used" in uncached["notes"][0]
    assert sorted(fleet.rglob("*")) == before


def test_changed_damaged_and_deleted_files(tmp_path, cache):
    folder = tmp_path / "fleet"
    kept, deleted = (record(folder, START, "1", zone, 100) for zone in "ab")
    assert analyzer.query("history", folder)["functions"][0]["peak"] == 100 * MS
    (folder / "broken.pb.gz").write_bytes(kept.read_bytes()[:60])
    deleted.unlink()
    os.utime(record(folder, START, "1", "a", 200), (1, 1))
    history = analyzer.query("history", folder)
    assert history["functions"][0]["peak"] == pytest.approx(200 * MS)
    assert [note for note in history["notes"] if f"Skipped {folder}/broken" in note]
    with sqlite3.connect(cache) as database:
        owners = database.execute("SELECT count(DISTINCT file) FROM amounts")
        assert owners.fetchall() == [(1,)]


def test_history_of_real_recordings_agrees_with_pprof(newest_jdk, tmp_path):
    folder = tmp_path / "fleet"
    agent = f"dir={folder},rotate=1s,service=steady,version=3,label=zone:a"
    with jvm.start(newest_jdk, "Steady 2", tmp_path / "one", agent) as first:
        jvm.run(newest_jdk, "Steady 2", tmp_path / "two", agent)
        first.finish()
    profiles = [pprof.read(path) for path in folder.iterdir()]
    seconds = sum(profile.duration_ns for profile in profiles) / SECOND
    method = "testapps.Steady.compute"
    rate = sum(profile.total("cpu", under=method) for profile in profiles) / seconds
    assert rate > 0
    history = analyzer.query("history", folder, "--total", "--method", method)
    assert history["functions"][0]["mean"] == pytest.approx(rate)
    top = analyzer.query("top", folder, "--label=zone=a", "--root", method)
    assert top["total"] / top["duration_ns"] * SECOND == pytest.approx(rate)
    assert analyzer.query("ls", folder)["rows"][0]["jvms"] == 2
