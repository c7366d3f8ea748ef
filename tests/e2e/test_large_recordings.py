"""A window reads only what it needs, and a large input is merged while it is read. The
answers are held against the writer's own sums, and against reading every event."""

import gzip
import json
import shutil
import struct
import subprocess
import zlib

import pytest
from harness import analyzer, busy_service, pprof, synthetic

MARK = b"\x00\x33\x00\xcc\xff\xfa\x06\x30jvmprof>"
SECOND = synthetic.SECOND


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """Has enough events for `top` to merge them."""
    path = tmp_path_factory.mktemp("busy") / "busy.pb.gz"
    return path, busy_service.write(path, seconds=60, cores=24)


def one_by_one(command, path, window, *flags):
    """From a pipe, the start is not known beforehand, so a window reads every event."""
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        words = [command, f"/dev/stdin@{window}", *flags, "--json"]
        return json.loads(analyzer.run(*words, stdin=cat.stdout).stdout)


def assert_same(answer, expected):
    if isinstance(expected, dict):
        assert answer.keys() == expected.keys()
        for key in expected.keys() - {"command"}:
            assert_same(answer[key], expected[key])
    elif isinstance(expected, list):
        assert len(answer) == len(expected)
        for pair in zip(answer, expected):
            assert_same(*pair)
    else:
        is_number = isinstance(expected, (int, float))
        assert answer == (pytest.approx(expected, rel=1e-6) if is_number else expected)


def details_of(data):
    """The second, offset and size of each batch's details, by docs/format.md."""
    at = 0
    while (at := data.find(MARK, at + 1)) > 0:
        _, start, _, stored, size, crc = struct.unpack_from("<qqqIII", data, at + 16)
        if stored:
            details = zlib.decompressobj(-15).decompress(data[at - stored : at])
            assert (len(details), zlib.crc32(details)) == (size, crc)
            yield start // SECOND, at - stored, stored


def damaged(path, folder, offsets):
    data = bytearray(path.read_bytes())
    for offset in offsets:
        data[offset] ^= 1
    (folder / path.name).write_bytes(data)
    return folder / path.name


def test_other_tools_read_a_file_with_signposts(tmp_path):
    path = tmp_path / "run.pb.gz"
    truth = busy_service.write(path, seconds=3, cores=4)
    assert len(list(details_of(path.read_bytes()))) == 3
    assert gzip.decompress(path.read_bytes()).count(MARK[5:]) == 4
    assert pprof.read(path).total("cpu") == truth["cpu"]


@pytest.mark.parametrize("metric", ["cpu", "wall", "alloc"])
def test_merged_totals_are_the_writers(busy, metric):
    path, truth = busy
    assert analyzer.query("top", path, "--metric", metric)["total"] == truth[metric]


@pytest.mark.parametrize(
    "window, flags",
    [
        ("0s..", "--total"),
        ("0s..", "--metric wall --by request,state,own"),
        ("0s..", "--metric alloc-objects --by size,class"),
        ("0s..", "--by thread,request --per request"),
        ("0s..", "--thread worker-7"),
        ("2.25s..-1.5s", "--by pool,tier"),
        ("2.25s..-1.5s", "--metric wall"),
        ("30.5s+2s", "--metric wall --by thread"),
        ("-3s..", "--metric alloc --by site"),
        ("30s+2s", "--slower-than p99"),
    ],
)
def test_top_answers_as_if_it_had_kept_every_event(busy, window, flags):
    path, _ = busy
    assert_same(
        analyzer.query("top", f"{path}@{window}", *flags.split()),
        one_by_one("top", path, window, *flags.split()),
    )


@pytest.mark.parametrize("words", [["summary"], ["requests", "--explain=GET /page0"]])
def test_a_window_explains_requests_as_the_whole_does(busy, words):
    path, _ = busy
    assert_same(
        analyzer.query(words[0], f"{path}@20.5s+9s", *words[1:]),
        one_by_one(words[0], path, "20.5s+9s", *words[1:]),
    )


def test_windows_do_not_read_the_samples_of_other_times(busy, tmp_path):
    path, _ = busy
    far = [
        offset + size // 2
        for second, offset, size in details_of(path.read_bytes())
        if 2 < second < 10 or 30 < second < 40
    ]
    broken = damaged(path, tmp_path, far)
    answers = [
        analyzer.query("diff", f"{each}@20s+2s", "@-5s..") for each in (broken, path)
    ]
    assert answers[0]["rows"] == answers[1]["rows"]
    assert answers[0]["notes"] == answers[1]["notes"]
    (note,) = analyzer.query("top", broken)["notes"]
    assert "is read only up to 3s, as its data is damaged" in note


def test_a_window_still_checks_the_rest_of_the_file(busy, tmp_path):
    path, _ = busy
    checksum = path.stat().st_size - 8
    (note,) = analyzer.query("top", f"{damaged(path, tmp_path, [checksum])}@1s+1s")[
        "notes"
    ]
    assert "its gzip stream is damaged" in note


def test_a_file_without_signposts_is_read_only_as_far_as_the_window(tmp_path):
    path = tmp_path / "old.pb.gz"
    truth = busy_service.write(path, seconds=30, cores=24, signposts=False)
    answer = analyzer.query("top", f"{path}@1s+2s")
    (note,) = answer["notes"]
    assert "was read only up to 9s" in note
    assert_same({**answer, "notes": []}, one_by_one("top", path, "1s+2s"))
    assert_same(
        analyzer.query("top", f"{path}@-2s.."), one_by_one("top", path, "-2s..")
    )
    assert analyzer.query("top", path)["total"] == truth["cpu"]

    twice = tmp_path / "twice.pb.gz"
    twice.write_bytes(2 * path.read_bytes())
    assert analyzer.query("top", f"{twice}@1s+2s")["total"] == 2 * answer["total"]


@pytest.mark.parametrize("signposts", [True, False])
def test_a_window_of_a_folder_leaves_the_other_files_unread(tmp_path, signposts):
    folder = tmp_path / "folder"
    folder.mkdir()
    files = [folder / f"{number}.pb.gz" for number in range(6)]
    for number, path in enumerate(files):
        busy_service.write(path, 20, 2, 20 * number, signposts)
    joined = tmp_path / "joined.pb.gz"
    with joined.open("wb") as out:
        for path in files:
            with path.open("rb") as part:
                shutil.copyfileobj(part, out)
    for path in files[0], files[5]:
        damaged(path, folder, [path.stat().st_size // 2])
    assert len(analyzer.query("top", folder)["notes"]) == 2

    expected = one_by_one("top", joined, "55s..65s")
    assert_same(analyzer.query("top", f"{folder}@55s..65s"), expected)
    since = ["--since", "2026-01-01T00:00:55Z", "--span", "10s"]
    assert_same(analyzer.query("top", folder, *since)["rows"], expected["rows"])
    assert analyzer.query("summary", f"{folder}@55s..65s")["files"] == 6


def long_request(folder):
    """It runs from 1 s to 150 s, and has a CPU sample each second."""
    recording = synthetic.Recording(200, cpu__interval_ns=SECOND, requests="on")
    for second in range(1, 150):
        sample = recording.add("cpu", second, "app.Main.export:7", SECOND)
        sample.event_request.append(7)
        sample.event_time_ms[:] = [0]
        recording._batch(second).base_time_ms = second * 1000
    recording.record("request", 150, 149_000, "main", "app.Main.run", request="export")
    last = recording._batch(150)
    last.base_time_ms = 150_000
    last.records[0].start[:] = [SECOND]
    last.records[0].id.append(7)
    last.request_stats.add(
        time_ns=151 * SECOND,
        length_ns=SECOND,
        name=recording._string("export"),
        count=1,
        latency_ns=149 * SECOND,
        max_latency_ns=149 * SECOND,
        cpu_ns=-1,
    )
    return recording.write(folder / "long.pb.gz")


def test_a_window_reads_as_far_as_its_requests_reach(tmp_path):
    path = long_request(tmp_path)
    (row,) = analyzer.query("requests", f"{path}@149s+3s", "--list")["rows"]
    assert row["description"] == "149 s of CPU at Main.export:7"
    slow = analyzer.query("top", f"{path}@10s+3s", "--slower-than", "1s")
    assert slow["total"] == 3 * SECOND


def test_a_quiet_window_of_a_folder_does_not_deny_what_other_files_have(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    long_request(folder)
    quiet = synthetic.Recording(20, start=-100, requests="on", live="on")
    quiet.add("cpu", 1, "app.Main.run", SECOND)
    quiet.write(folder / "quiet.pb.gz")
    window = f"{folder}@0s..3s"
    assert analyzer.query("top", window, "--slower-than=1ms")["total"] == 0
    assert analyzer.query("requests", window)["count"] == 0
    summary = analyzer.query("summary", window)
    assert (summary["request_count"], summary["requests"]) == (0, [])
    assert "requests" not in summary["not_seen"]
    assert analyzer.query("top", window, "--metric=live")["notes"] == [
        "No selected live sample lies in 0s..3s, or near it."
    ]


def test_a_window_of_a_folder_without_requests_says_so_where_it_matters(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    for start in (0, 100):
        recording = synthetic.Recording(20, start=start, requests="on")
        recording.add("cpu", 1, "app.Main.run", SECOND)
        recording.write(folder / f"{start}.pb.gz")
    window = f"{folder}@0s..3s"
    per_request = analyzer.run("check", window, "--max=cpu=1ms/request", exit_code=2)
    assert "needs the count of requests" in per_request.stderr
    latency = analyzer.run("check", window, "--max=latency-p99=1ms", exit_code=4)
    assert "has no requests" in latency.stdout
    slow = analyzer.run("top", window, "--slower-than=1ms", exit_code=1)
    assert "--slower-than needs requests" in slow.stderr
    assert "trace=" in analyzer.query("requests", window)["notes"][-1]


def test_a_name_of_another_time_gives_an_empty_window(tmp_path):
    recording = synthetic.Recording(100, cpu__interval_ns=SECOND)
    recording.add("alloc", 1, "app.Main.run", 24, class_="app.Early")
    recording.add("alloc", 90, "app.Main.run", 24, class_="app.Late")
    path = recording.write(tmp_path / "run.pb.gz")
    flags = ["--metric", "alloc", "--label", "class=app.Early"]
    answer = analyzer.query("top", f"{path}@80s..", *flags)
    assert answer["total"] == 0
    assert answer["notes"] == [
        "The selection has alloc samples, but none in 80s..100s."
    ]


def test_a_thinned_summary_says_so_and_keeps_its_totals(tmp_path):
    path = tmp_path / "run.pb.gz"
    truth = busy_service.write(path, seconds=115, cores=64)
    answer = analyzer.query("summary", path)
    exact = one_by_one("summary", path, "0s..")
    assert "it is thinned: 1,118,720 samples are merged" in answer["notes"][0]
    assert exact["notes"] == []
    totals = {row["name"]: row["total"] for row in answer["metrics"]}
    assert [totals[name] for name in ("cpu", "wall", "alloc")] == [
        truth[name] for name in ("cpu", "wall", "alloc")
    ]
    for key in "metrics", "requests", "cpu", "cpu_own_code", "waiting", "allocation":
        assert_same(answer[key], exact[key])
    assert [each["title"] for each in answer["findings"]] == [
        each["title"] for each in exact["findings"]
    ]
