"""How the analyzer reads whole, torn, growing, many and foreign files."""

import gzip
import json
import os
import pty
import subprocess
import time
import zlib
from pathlib import Path

import pytest
from harness import analyzer, jvm, paths, schema, terminals
from harness.synthetic import SECOND, Recording

COLLAPSED = "main;a/B.c_[j];d 30\n\n# a comment\nmain;a/B.c_[i] 12\n"


def steady(seconds=5, start=0, **facts):
    recording = Recording(seconds, start, **facts)
    for second in range(seconds):
        recording.add("cpu", second + 0.5, "a.B.c:1", SECOND // 4)
    return recording


def notes(answer):
    return " ".join(answer["notes"])


def flushed(batches):
    """The pieces of one gzip member, each of which ends a batch."""
    stream = zlib.compressobj(wbits=31)
    return [stream.compress(b) + stream.flush(zlib.Z_SYNC_FLUSH) for b in batches]


@pytest.mark.parametrize("tail", [b"", b"\xff" * 20, None])
def test_a_torn_file_keeps_its_complete_seconds(tmp_path, tail):
    pieces = flushed(steady().batches())
    path = tmp_path / "torn.pb.gz"
    path.write_bytes(b"".join(pieces[:3]) + (pieces[3][:7] if tail is None else tail))
    top = analyzer.query("top", path)
    assert (top["samples"], top["duration_ns"]) == (3, 3 * SECOND)
    assert "read only up to 3s" in notes(top)


def test_an_unclosed_file_and_a_bad_checksum_are_noted(tmp_path):
    path = tmp_path / "run.pb.gz"
    path.write_bytes(gzip.compress(b"".join(steady().batches()[:2])))
    assert "without being closed" in notes(analyzer.query("top", path))
    whole = steady().write(path).read_bytes()
    path.write_bytes(whole[:-8] + b"\0\0\0\0" + whole[-4:])
    assert "may be wrong" in notes(analyzer.query("top", path))


def newer():
    recording = steady()
    recording.head.format_version = 999
    return gzip.compress(b"".join(recording.batches()))


def bomb():
    recording = steady(1)
    sample = recording.add("cpu", 0, "a.B.c:1", SECOND)
    del sample.event_amount[:], sample.event_count[:]
    sample.event_time_ms.extend([0] * 3_000_000)
    return gzip.compress(recording.batches()[0])


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "No such file"),
        (bytes, "the file is empty"),
        (lambda: b"Dear reader,\nthis is a letter.\n", "not in a format"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0\0", "not in a format"),
        (lambda: flushed(steady().batches())[0][:-30], "cut off"),
        (newer, "format version 999"),
        (bomb, "past a limit"),
        (lambda: b'{"nodes":[{"id":1,"callFrame":{', "cut off"),
    ],
)
def test_an_unusable_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "input"
    if content:
        path.write_bytes(content())
    message = analyzer.run("top", path, exit_code=1).stderr
    assert str(path) in message and cause in message


def test_a_folder_is_one_input_on_one_clock(tmp_path):
    steady(recording__id="x").write(tmp_path / "1.pb.gz")
    (tmp_path / "later").mkdir()
    steady(start=60, recording__id="x").write(tmp_path / "later" / "2.pb.gz")
    (tmp_path / "notes.txt").write_text("not a profile\n")
    top = analyzer.query("top", tmp_path, tmp_path / "1.pb.gz")
    assert (top["samples"], top["duration_ns"]) == (10, 10 * SECOND)
    assert top["end_ns"] == 65 * SECOND
    assert "notes.txt" in notes(top)
    assert analyzer.query("top", f"{tmp_path}@4s..61s")["samples"] == 2
    assert len(analyzer.query("threads", tmp_path)["rows"]) == 1
    gap = analyzer.run("top", f"{tmp_path}@20s..30s", exit_code=1)
    assert "nothing was recorded" in gap.stderr


def test_recordings_joined_with_cat_are_both_read(tmp_path):
    path = tmp_path / "run.pb.gz"
    path.write_bytes(b"".join(steady(5, at).write(path).read_bytes() for at in (0, 5)))
    assert analyzer.query("top", path)["samples"] == 10


def test_losses_and_incomplete_stacks_are_shown(tmp_path):
    recording = steady(3)
    recording.add("cpu", 1, "[truncated];a.B.c:1", SECOND // 4)
    recording.lose(2, "buffer full", 7)
    top = analyzer.query("top", recording.write(tmp_path / "run.pb.gz"))
    assert top["incomplete_percent"] == 25
    assert "25.0%" in notes(top) and "deeper than" in notes(top)
    assert "7 samples count only under [buffer full]" in notes(top)


def test_a_slow_read_shows_progress_on_a_terminal():
    reader, writer = pty.openpty()
    command = [paths.JVMPROF, "top", "/dev/stdin"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": writer}
    with subprocess.Popen(command, **pipes) as process:
        for _ in range(2):  # a write returns only once the analyzer is reading
            process.stdin.write(b"a;b 1\n" * 100_000)
            time.sleep(0.4)
    assert b"Reading" in terminals.read_and_close(reader, writer)


def test_a_plain_pprof_with_inlining_and_sparse_ids(tmp_path):
    words = ["", "inuse_space", "bytes", "outer", "inlined", "/usr/lib/libz.so"]
    profile = schema.message("Profile")(string_table=[w.encode() for w in words])
    profile.sample_type.add(type=1, unit=2)
    profile.mapping.add(id=7, filename=5)
    profile.function.add(id=2**40, name=3)
    profile.function.add(id=9, name=4)
    inlined = profile.location.add(id=500)
    inlined.line.add(function_id=9)
    inlined.line.add(function_id=2**40)
    profile.location.add(id=1, mapping_id=7, address=4096)
    profile.sample.add(location_id=[500], value=[300])
    profile.sample.add(location_id=[1, 500], value=[100])
    path = tmp_path / "heap.pb"
    path.write_bytes(profile.SerializeToString())
    top = analyzer.query("top", path)
    assert top["metric"] == "live"
    assert [(row["name"], row["self"], row["total"]) for row in top["rows"]] == [
        ("inlined", 300, 400),
        ("[libz.so]", 100, 100),
        ("outer", 0, 400),
    ]
    assert "no windows" in analyzer.run("top", f"{path}@..1s", exit_code=1).stderr


@pytest.mark.parametrize(
    "content",
    [
        COLLAPSED.encode(),
        COLLAPSED.replace("\n", " \r\n").encode("utf-8-sig"),
        COLLAPSED.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(COLLAPSED.replace(" 30", "\t30,0").strip().encode()),
        f"Picked up JAVA_TOOL_OPTIONS: -Xmx1g\n{COLLAPSED}".encode(),
    ],
    ids=["clean", "bom", "utf-16", "gzip", "foreign line"],
)
def test_collapsed_stacks_as_people_save_them(tmp_path, content):
    path = tmp_path / "stacks.txt"
    path.write_bytes(content)
    rows = analyzer.query("top", path)["rows"]
    assert [(row["name"], row["self"], row["total"]) for row in rows] == [
        ("d", 30, 30),
        ("a.B.c", 12, 42),
        ("main", 0, 42),
    ]


def cpuprofile(depth, samples):
    """One chain of calls, whose ids count from 1 at the outermost."""
    nodes = [
        {"id": id, "callFrame": {"functionName": "f"}, "children": [id + 1]}
        for id in range(1, depth + 1)
    ]
    times = {"startTime": 0, "endTime": 100, "timeDeltas": [10] * len(samples)}
    return json.dumps({"nodes": nodes, "samples": samples, **times}).encode()


def plain_pprof(*stacks):
    """It has only location 1."""
    profile = schema.message("Profile")(string_table=[b"", b"cpu", b"nanoseconds"])
    profile.sample_type.add(type=1, unit=2)
    profile.location.add(id=1)
    for stack in stacks:
        profile.sample.add(location_id=stack, value=[7])
    return profile.SerializeToString()


@pytest.mark.parametrize(
    "damaged",
    [cpuprofile(1, [1, 99]), plain_pprof([1], [99])],
    ids=["cpuprofile", "pprof"],
)
def test_a_skipped_file_adds_no_samples(tmp_path, damaged):
    steady().write(tmp_path / "run.pb.gz")
    (tmp_path / "damaged").write_bytes(damaged)
    top = analyzer.query("top", tmp_path)
    assert "Skipped" in notes(top) and top["total"] == 5 * SECOND // 4


def test_a_damaged_batch_adds_nothing(tmp_path):
    recording = steady()
    recording.pause(3.1, 5, "young", "Allocation Failure")
    recording.add("cpu", 3.9, "a.B.c:1", SECOND).location_id[0] = 99
    path = recording.write(tmp_path / "run.pb.gz")
    top = analyzer.query("top", path)
    assert "read only up to 3s" in notes(top) and top["samples"] == 3
    assert analyzer.query("summary", path)["gc_pauses"] == 0


def test_a_cpuprofile_with_a_bad_checksum_is_noted(tmp_path):
    whole = gzip.compress(cpuprofile(1, [1]))
    path = tmp_path / "run.cpuprofile.gz"
    path.write_bytes(whole[:-8] + b"\0\0\0\0" + whole[-4:])
    assert "may be wrong" in notes(analyzer.query("top", path))


@pytest.mark.parametrize("excess", [0, 1])
def test_only_a_stack_past_the_limit_is_marked_as_cut(tmp_path, excess):
    depth = 4096 + excess
    path = tmp_path / "deep"
    for content in cpuprofile(depth, [depth]), plain_pprof([1] * (65536 + excess)):
        path.write_bytes(content)
        assert analyzer.query("top", path)["incomplete_percent"] == 100 * excess


def test_a_named_pipe_without_cpu_samples_is_read_once(tmp_path):
    recording = Recording(1)
    recording.add("alloc", 0.5, "a.B.c:1", 4096)
    path = recording.write(tmp_path / "run.pb.gz")
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cp", path, tmp_path / "pipe"]):
        top = analyzer.query("top", tmp_path / "pipe")
    assert (top["metric"], top["total"]) == ("alloc", 4096)


def test_a_recording_in_an_input_folder_is_not_overwritten(tmp_path):
    path = steady().write(tmp_path / "run.pb.gz")
    content = path.read_bytes()
    refusal = analyzer.run("export", tmp_path, "-o", path, exit_code=1)
    assert "it is an input" in refusal.stderr and path.read_bytes() == content
    for _ in range(2):
        analyzer.run("export", tmp_path, "-o", tmp_path / "cpu.svg")


def test_a_deep_tree_gives_small_json_or_a_refusal(tmp_path):
    path = tmp_path / "deep.txt"
    path.write_text("f;" * 10_000 + "f 1\n")
    assert "--depth" in analyzer.run("tree", path, "--json", exit_code=1).stderr
    text = analyzer.run("tree", path, "--json", "--depth", 10_000).stdout
    assert text.count('"children"') == 10_000 and len(text) < 10**6


def test_attach_says_what_is_in_the_way_of_its_trigger_file(newest_jdk, tmp_path):
    with jvm.start(newest_jdk, "Steady", tmp_path) as running:
        running.wait_for("ready")
        obstacle = Path(f"/tmp/.attach_pid{running.pid}")
        obstacle.mkdir()
        try:
            words = ["record", "--pid", running.pid, "-o", tmp_path / "run.pb.gz"]
            refusal = analyzer.run(*words, exit_code=1)
        finally:
            obstacle.rmdir()
    assert "something else is there" in refusal.stderr
