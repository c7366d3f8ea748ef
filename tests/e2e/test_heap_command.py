"""`jvmprof heap` as people use it: views, --pid, recordings, diff and bad files."""

import gzip
import os
import pty
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import analyzer, heap_dumps, jdks, jvm, paths, terminals

SHAPES = "testapps.HeapShapes"
CACHE = f"{SHAPES}.cache"


@dataclass
class Session:
    before: Path
    after: Path
    recording: Path
    truth: dict
    notice: str
    answer: str


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Two dumps of a JVM under the agent, whose cache grew between them."""
    folder = tmp_path_factory.mktemp("shapes")
    before, after = folder / "before.hprof", folder / "after.hprof"
    recording = folder / "run.pb.gz"
    agent = f"file={recording},alloc=32k,cpu=off,wall=off"
    with heap_dumps.planted(jdks.nearest(21), folder, agent=agent) as running:
        first = analyzer.run("heap", "--pid", running.pid, "-o", before)
        running.send("grow")
        running.wait_for("grown")
        analyzer.run("heap", "--pid", running.pid, "-o", after)
        truth = running.finish().report
    return Session(before, after, recording, truth, first.stderr, first.stdout)


def rows_by_name(*words):
    return {row["name"]: row for row in analyzer.query(*words)["rows"]}


def test_pid_on_every_jdk(jdk, tmp_path):
    with heap_dumps.planted(jdk, tmp_path) as running:
        rows = rows_by_name("heap", "--pid", running.pid)
        truth = running.finish().report
    assert rows[CACHE]["retained_bytes"] == pytest.approx(truth["cache"], rel=0.02)


def test_static_fields_under_a_loader_of_the_launcher(newest_jdk, tmp_path):
    if newest_jdk.version < 11:
        pytest.skip("running a source file needs JDK 11")
    source = tmp_path / "Docs.java"
    source.write_text(
        "class Docs { static byte[] BIG = new byte[9000000], SMALL = new byte[8000000];"
        " public static void main(String[] words) throws Exception {"
        ' System.out.println("ready"); System.in.read(); } }'
    )
    with jvm.start(newest_jdk, str(source), tmp_path) as running:
        running.wait_for("ready")
        rows = rows_by_name("heap", "--pid", running.pid)
    assert list(rows)[:2] == ["Docs.BIG", "Docs.SMALL"]


def test_pid_warns_of_the_pause_and_keeps_a_private_dump(session):
    assert "pauses the JVM" in session.notice
    assert session.before.stat().st_mode & 0o777 == 0o600
    assert analyzer.run("heap", session.before).stdout == session.answer


def test_pid_overwrites_no_file(session):
    result = analyzer.run("heap", "-p", os.getpid(), "-o", session.after, exit_code=1)
    assert "File exists" in result.stderr and "pauses" not in result.stderr
    assert session.after.exists()


def test_a_row_has_its_path_and_classes(session):
    rows = rows_by_name("heap", session.before)
    assert rows[CACHE]["path"] == f"{CACHE} -> HashMap.table -> HashMap$Node[]"
    assert rows[CACHE]["classes"].startswith("byte[] 8")
    local = f"local variable in {SHAPES}.holdInLocal (HeapShapes.java:"
    assert local in rows['thread "stack-holder"']["path"]
    assert rows[f"{SHAPES}.plugin"]["path"].endswith("Plugin.STATE -> byte[]")


def test_a_recording_adds_sites(session):
    rows = rows_by_name("heap", session.recording, session.after)
    assert rows[CACHE]["sites"].startswith(f"{SHAPES}.fill:")
    assert rows[f"{SHAPES}.ring"]["sites"].startswith(f"{SHAPES}.ring:")
    text = analyzer.run("heap", session.after, session.recording).stdout
    assert "matched by class" in text


def test_diff(session):
    answer = analyzer.query("diff", session.before, session.after)
    growth = pytest.approx(session.truth["growth"], rel=0.02)
    assert answer["rows"][0]["name"] == CACHE
    assert answer["rows"][0]["change_bytes"] == growth
    assert answer["classes"][0]["name"] == "byte[]"
    same = analyzer.query("diff", session.before, session.before)
    assert same["rows"] == [] and same["notes"]


def test_a_class_retains_its_nested_instances_once(session):
    words = ["--view", "classes", "--class", "RingLink"]
    (row,) = analyzer.query("heap", session.before, *words)["rows"]
    assert row["retained_bytes"] == pytest.approx(session.truth["ring"], rel=0.02)


def test_tree_adds_up(session):
    def check(node):
        below = sum(map(check, node["children"]))
        assert node["retained_bytes"] == node["shallow_bytes"] + below
        return node["retained_bytes"]

    words = ["--view", "tree", "--limit", 0, "--depth", 0]
    answer = analyzer.query("heap", session.before, *words)
    assert sum(map(check, answer["rows"])) == answer["reachable_bytes"]
    assert answer["rows"][0]["children"][0]["name"] == f"{CACHE} (java.util.HashMap)"


def test_paths(session):
    row = analyzer.query("heap", session.before, "--class", "Long")["rows"][0]
    steps = "HashMap.table -> HashMap$Node[] -> HashMap$Node.key -> Long"
    assert (row["path"], row["objects"]) == (f"{CACHE} -> {steps}", 20_000)
    result = analyzer.run("heap", session.before, "--class", "RingLnk", exit_code=1)
    assert f"{SHAPES}$RingLink" in result.stderr


@pytest.mark.parametrize("version", [8, 17])
def test_duplicates_show_contents_only_on_request(version, tmp_path):
    dump = tmp_path / "heap.hprof"
    with heap_dumps.planted(jdks.exactly(version), tmp_path) as running:
        words = ["--view", "duplicates", "--limit", 0]
        hidden = analyzer.run("heap", "-p", running.pid, "-o", dump, *words).stdout
        truth = running.finish().report
    assert "secret-token" not in hidden
    rows = analyzer.query("heap", dump, *words, "--contents")["rows"]
    (strings,) = [row for row in rows if row["contents"] == '"secret-token-0123456789"']
    (arrays,) = [row for row in rows if row["contents"].startswith("{7, 7, ")]
    assert strings["savable_bytes"] == pytest.approx(truth["string copies"], rel=0.02)
    assert arrays["savable_bytes"] == pytest.approx(truth["array copies"], rel=0.02)
    assert (arrays["copies"], arrays["holder"]) == (300, f"{SHAPES}.copies")


def test_gzipped_in_many_members_as_the_jvm_does(session, tmp_path):
    data, block = session.before.read_bytes(), 1 << 20
    members = [data[start : start + block] for start in range(0, len(data), block)]
    packed = tmp_path / "heap.hprof.gz"
    packed.write_bytes(b"".join(gzip.compress(member, 1) for member in members))
    for words in [], ["--view", "duplicates", "--contents"]:
        plain = analyzer.query("heap", session.before, *words)
        assert analyzer.query("heap", packed, *words) == plain


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)])
def test_cut_off_dump_gives_what_it_can(session, tmp_path, pack):
    data = pack(session.before.read_bytes())
    (tmp_path / "cut").write_bytes(data[: len(data) * 9 // 10])
    answer = analyzer.query("heap", tmp_path / "cut")
    whole = analyzer.query("heap", session.before)
    assert not answer["complete"] and "cut off" in answer["notes"][0]
    assert whole["objects"] / 2 < answer["objects"] < whole["objects"]
    assert answer["reachable_bytes"] > answer["total_bytes"] / 2


def test_progress_shows_on_a_terminal(session):
    """The dump comes through a pipe, and so slowly that a bar is due."""
    data = session.before.read_bytes()
    terminal, device = pty.openpty()
    command = [paths.JVMPROF, "heap", "/dev/stdin"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": device}
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write(data[: 4 << 20])
        time.sleep(0.5)
        output, _ = process.communicate(data[4 << 20 :], timeout=60)
    assert b"Reading the dump" in terminals.read_and_close(terminal, device)
    assert CACHE.encode() in output


@pytest.mark.parametrize(
    "words, exit_code, message",
    [
        ("heap RECORDING", 1, "not a heap dump"),
        ("top DUMP", 1, "use 'jvmprof heap'"),
        ("heap DUMP DUMP", 2, "'jvmprof diff' compares two"),
        ("heap", 2, "name a heap dump"),
        ("heap DUMP --view paths", 2, "needs --class"),
        ("heap DUMP --contents", 2, "--view duplicates"),
        ("heap DUMP -o x", 2, "goes with --pid"),
    ],
)
def test_mistakes_are_explained(session, words, exit_code, message):
    files = {"DUMP": session.before, "RECORDING": session.recording}
    words = [files.get(word, word) for word in words.split()]
    assert message in analyzer.run(*words, exit_code=exit_code).stderr
