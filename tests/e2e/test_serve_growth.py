"""`serve` reads only what was added, and then answers as after a fresh read."""

import os
from contextlib import ExitStack, contextmanager
from datetime import datetime, timezone

import pytest

from harness import busy_service, growing, page
from harness.growing import Growing
from harness.synthetic import SECOND, START_NS, Recording
from harness.synthetic_requests import Request, Service

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

QUESTIONS = [
    *"summary timeline top threads gc pauses requests slowest heat tail memory".split(),
    "top --metric wall --by cause",
    "top --metric alloc",
    "top --by label:request",
]
EARLY_BYTES = 40


def answers(address):
    asked = {
        question: growing.ask(address, "question", word=question.split())
        for question in QUESTIONS
    }
    return {"about": growing.ask(address, "about"), **asked}


@contextmanager
def damaged(path):
    """Whoever reads the file from its start meanwhile gets nothing of it."""

    def flip():
        before = path.stat()
        with path.open("r+b") as file:
            start = file.read(EARLY_BYTES)
            file.seek(0)
            file.write(bytes(byte ^ 0xFF for byte in start))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    flip()
    yield
    flip()


class Watched:
    def __init__(self, scratch, operands, address):
        self.scratch, self.operands, self.address = scratch, operands, address

    def after(self, change, not_read=()):
        """Checks the answers after the change, and returns their texts."""
        status = growing.ask(self.address, "status")
        with ExitStack() as stack:
            for path in not_read:
                stack.enter_context(damaged(path))
            change()
            growing.until_refreshed(self.address, status)
            found = answers(self.address)
        with page.served(self.scratch / "fresh", *self.operands) as fresh:
            expected = answers(fresh)
        for question, (numbers, texts) in expected.items():
            assert found[question][1] == texts, question
            assert found[question][0] == pytest.approx(numbers, 1e-9, nan_ok=True)
            assert numbers[0] == 0, f"{question} failed: {texts}"
        return {question: texts for question, (_, texts) in found.items()}


@contextmanager
def watched(scratch, *operands):
    (scratch / "fresh").mkdir()
    with page.served(scratch, *operands) as address:
        yield Watched(scratch, operands, address)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "input").mkdir()
    return tmp_path / "input"


def busy(path, seconds, cores, first_second=0):
    busy_service.write(path, seconds, cores, first_second)
    return Growing(path, path.read_bytes())


def steady(path, method, seconds=4, **facts):
    recording = Recording(seconds, **facts)
    for second in range(seconds):
        recording.add("cpu", second + 0.5, f"App.main:1;App.{method}:2", SECOND // 10)
        recording.pause(second + 0.25, 10 + second, "young", "G1 Evacuation Pause")
    return Growing(path, growing.appended(recording.batches()))


def test_a_large_recording_grows_and_is_closed(tmp_path, folder):
    file = busy(folder / "run.pb.gz", 8, 16)
    file.grow_to(5)
    with watched(tmp_path, file.path) as server:
        texts = server.after(lambda: file.grow_to(6), not_read=[file.path])
        assert texts["summary"].count("without being closed") == 1
        texts = server.after(lambda: file.grow_to(9), not_read=[file.path])
        assert "without being closed" not in texts["summary"]


def test_files_rotate_and_the_oldest_is_deleted(tmp_path, folder):
    first = busy(folder / "run-1.pb.gz", 3, 1)
    second = busy(folder / "run-2.pb.gz", 3, 1, first_second=3)
    first.grow_to(2)
    with watched(tmp_path, folder) as server:
        server.after(lambda: first.grow_to(4), not_read=[first.path])
        server.after(lambda: second.grow_to(1), not_read=[first.path])
        server.after(lambda: second.grow_to(2), not_read=[first.path])
        server.after(first.path.unlink)
        server.after(lambda: second.grow_to(4), not_read=[second.path])


def test_two_jvms_grow_side_by_side(tmp_path, folder):
    one = steady(folder / "a.pb.gz", "one", recording__id="a", pid=1)
    other = steady(folder / "b.pb.gz", "other", recording__id="b", pid=2)
    other.grow_to(2)
    with watched(tmp_path, folder) as server:
        server.after(lambda: one.grow_to(1), not_read=[other.path])
        server.after(lambda: one.grow_to(3), not_read=[one.path, other.path])
        server.after(lambda: other.grow_to(4), not_read=[one.path, other.path])


def test_a_selected_service_gets_a_new_file(tmp_path, folder):
    first = steady(folder / "run-1.pb.gz", "one", service="shop")
    second = steady(folder / "run-2.pb.gz", "two", start=4, service="shop")
    first.grow_to(4)
    steady(folder / "other.pb.gz", "other", service="mail").grow_to(4)
    with page.served(tmp_path, folder) as address:

        def top():
            shop = ["filter", "--service=shop"]
            return growing.ask(address, "question", word="top", select=shop)

        assert "App.one" in top()[1] and "App.other" not in top()[1]
        status = growing.ask(address, "status")
        with damaged(first.path):
            second.grow_to(2)
            growing.until_refreshed(address, status)
            assert "App.one" in top()[1] and "App.two" in top()[1]


def test_a_write_overtakes_the_reading(tmp_path, folder):
    file = steady(folder / "run.pb.gz", "work")
    file.grow_to(1, overtaken=True)
    with watched(tmp_path, file.path) as server:
        server.after(lambda: file.grow_to(2, overtaken=True), not_read=[file.path])
        texts = server.after(lambda: file.grow_to(4), not_read=[file.path])
        assert "run.pb.gz " not in texts["top"]


def test_a_request_names_samples_that_were_read_before(tmp_path, folder):
    service = Service(4)
    early = service.add("cpu", 0.5, "App.main:1;App.wait:2", SECOND, thread="worker")
    early.event_request.append(1)
    service.requests.append(Request("GET /late", 0.4, [("io", "App.wait:2", 2000)]))
    service.write(folder / "run.pb.gz")
    file = Growing(folder / "run.pb.gz", growing.appended(service.batches()))
    file.grow_to(1)
    with watched(tmp_path, file.path) as server:
        texts = server.after(lambda: file.grow_to(2), not_read=[file.path])
        assert "GET /late" not in texts["top --by label:request"]
        texts = server.after(lambda: file.grow_to(3), not_read=[file.path])
        assert "GET /late" in texts["top --by label:request"]


def write_log(path, seconds):
    lines = []
    for second in range(seconds):
        uptime = second + 0.25 + (10 + second) / 1000
        date = datetime.fromtimestamp(START_NS / SECOND + uptime, timezone.utc)
        lines.append(
            f"[{date:%FT%T}.{date.microsecond // 1000:03}+0000][{uptime:.3f}s]"
            f"[info][gc] GC({second}) Pause Young (Normal) (G1 Evacuation Pause) "
            f"{80 + second}M->5M(256M) {10 + second}.000ms\n"
        )
    path.write_text("".join(lines))


def test_a_gc_log_grows_beside_the_recording(tmp_path, folder):
    file, log = steady(folder / "run.pb.gz", "work"), folder / "gc.log"
    file.grow_to(1)
    write_log(log, 1)
    with watched(tmp_path, file.path, log) as server:
        texts = server.after(lambda: write_log(log, 3), not_read=[file.path])
        assert "outside the recording's time" in texts["gc"]
        texts = server.after(lambda: file.grow_to(3), not_read=[file.path])
        assert "outside the recording's time" not in texts["gc"]

        status = growing.ask(server.address, "status")
        log.write_bytes(b"\0\1\2 no log")
        growing.until_refreshed(server.address, status)
        assert "gc.log" in growing.ask(server.address, "status")[1]
        assert "App.work" in answers(server.address)["top"][1]
        server.after(lambda: write_log(log, 4), not_read=[file.path])


def test_other_changes_are_read_anew(tmp_path, folder):
    path, stacks = folder / "run.pb.gz", folder / "stacks.txt"
    steady(path, "old").grow_to(2)
    with watched(tmp_path, folder) as server:
        longer = steady(tmp_path / "longer.pb.gz", "new", 8)
        longer.grow_to(6)
        whole = longer.path.read_bytes()
        assert "App.old" not in server.after(lambda: path.write_bytes(whole))["top"]
        longer.grow_to(7)
        whole = longer.path.read_bytes()
        assert "cut off" in server.after(lambda: path.write_bytes(whole[:-12]))["top"]
        assert "cut off" not in server.after(lambda: path.write_bytes(whole))["top"]
        server.after(lambda: stacks.write_text("main;parse 30\n"))
        assert "parse" not in server.after(stacks.unlink)["top"]
