"""What version 0.1.0 printed and stored for version-1.pb.gz still holds.

The files in tests/released-0.1.0 were written by that version. Never remake them.
"""

import json
import math
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from harness import analyzer, paths, pyroscope

RELEASED = paths.ROOT / "tests" / "released-0.1.0"
ANSWERS = {
    case["command"]: case
    for case in map(json.loads, (RELEASED / "answers.jsonl").read_text().splitlines())
}


@pytest.fixture(autouse=True)
def recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = tmp_path / "recordings" / "version-1.pb.gz"
    path.parent.mkdir()
    return shutil.copy(paths.ROOT / "tests" / "recordings" / path.name, path)


def without_added_keys(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {k: without_added_keys(v, then[k]) for k, v in now.items() if k in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_added_keys, now, then))
    return now


def with_findings_by_kind(answer):
    """Later versions find more kinds, and rank findings by their cost."""
    findings = answer.get("findings", [])
    return {**answer, "findings": {f["kind"]: {**f, "rank": None} for f in findings}}


def with_later_summary(answer):
    """Later versions put losses in other words, and leave the JVM's own threads and
    idle loops out of the summary's rankings, and so out of their percentages."""
    notes = [note.partition(" That is mostly")[0] for note in answer.get("notes", [])]
    changed = {
        **answer,
        "notes": [n for n in notes if not n.startswith("Lost samples")],
    }
    for key in {"cpu_own_code", "cpu", "waiting"} & answer.keys():
        changed[key] = [
            {**row, "self_percent": None, "total_percent": None}
            for row in answer[key]
            if row["name"].startswith("Sample.work")
        ]
    return changed


def restore(dump_name, path, *changes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(";".join([(RELEASED / dump_name).read_text(), *changes]))


def check_answer(command):
    case = ANSWERS[command]
    result = analyzer.run(*command.split(), "--json", exit_code=case["exit_code"])
    now, then = map(with_findings_by_kind, [json.loads(result.stdout), case["answer"]])
    if "metrics" in then:  # later versions list more metrics, after the earlier ones
        now["metrics"] = now["metrics"][: len(then["metrics"])]
    now, then = map(with_later_summary, [now, then])
    assert without_added_keys(now, then) == then


@pytest.mark.parametrize("command", ANSWERS)
def test_json_only_gains_keys(command):
    check_answer(command)


def test_history_is_answered_from_the_old_cache(recording, tmp_path):
    recording.write_bytes(bytes(recording.stat().st_size))  # only the cache can answer
    status = recording.stat()
    restore(
        "history-cache.sql",
        tmp_path / "cache" / "jvmprof" / "summaries-1.sqlite",
        f"UPDATE files SET device = {status.st_dev}, inode = {status.st_ino},"
        f" modified = {status.st_mtime_ns}, path = '{recording}'",
    )
    check_answer("ls recordings")
    check_answer("history recordings")
    check_answer("history recordings --metric wall --total --limit 3")


def test_push_goes_on_from_the_old_ledger(recording, tmp_path, monkeypatch):
    """That push was refused after it had sent CPU, wall and inside-TLAB."""
    monkeypatch.setattr(pyroscope, "OLDEST_SECONDS", math.inf)
    already_sent = ("process_cpu:", "wall:", "memory:alloc_in_new_tlab_")

    def push(server):
        analyzer.run("push", "--url", server.url, recording.parent, env={})
        return server.amounts()

    with pyroscope.Server() as fresh, pyroscope.Server() as resumed:
        destination = zlib.crc32(f"{resumed.url}{pyroscope.PATH} ".encode())
        ledger = recording.with_name(f".jvmprof-push-{destination:08x}.sqlite")
        restore("push-ledger.sql", ledger)
        everything, rest = push(fresh), push(resumed)
    assert 0 < len(rest) < len(everything)
    assert rest == {
        (kind, stack): amount
        for (kind, stack), amount in everything.items()
        if not kind.startswith(already_sent)
    }
