"""What `push` delivers, against what `go tool pprof` reads in the recordings."""

import base64
import gzip
import itertools
import json
import os
import random
import signal
import subprocess
import time
from collections import Counter

import pytest

from harness import analyzer, jvm, paths, pprof, waiting
from harness.pyroscope import TIME_LIMIT_SECONDS, Server
from harness.synthetic import SECOND, START_NS, Recording

CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds"
PARKED = {"class_": "java.util.concurrent.locks.ReentrantLock"}
EVERY_TYPE = [
    ("cpu", "app.Main.main;app.Work.hash", 10**7, {}),
    ("cpu", "app.Main.main;app.Work.hash", 2 * 10**7, {"thread": "other"}),
    ("wall", "app.Work.sleep", 5 * 10**7, {"state": "sleeping"}),
    ("alloc", "app.Work.small", 48, {"tlab": "inside", "class_": "A"}),
    ("alloc", "app.Work.large", 10**6, {"tlab": "outside"}),
    ("lock", "app.Work.enter", 3000, {"class_": "java.lang.Object"}),
    ("lock", "app.Work.park", 7000, PARKED),
]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("JVMPROF_PUSH_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


def record(folder, batches=(EVERY_TYPE,), name="a", age_seconds=100, **facts):
    start = int(time.time()) - age_seconds - START_NS // SECOND
    facts = {"service": "shop", "host": "h", "pid": 7, "recording.id": name, **facts}
    recording = Recording(len(batches), start, **facts)
    for second, events in enumerate(batches):
        for kind, stack, amount, labels in events:
            recording.add(kind, second, stack, amount, **labels)
    folder.mkdir(exist_ok=True)
    return recording.write(folder / f"{name}.pb.gz")


def profile_type(name, unit, labels):
    if name in ("cpu", "wall"):
        return CPU if name == "cpu" else "wall:wall:nanoseconds:wall:nanoseconds"
    if name == "exceptions":
        return "exceptions:exceptions:count:exceptions:count"
    if name in ("contentions", "delay"):
        is_park = labels["class"].startswith("java.util.concurrent.locks.")
        kind = "block" if is_park else "mutex"
        return f"{kind}:{name}:{unit}:{kind}:count"
    if name.startswith("alloc"):
        place = "outside" if labels.get("tlab") == "outside" else "in_new"
        name = f"alloc_{place}_tlab_{'bytes' if unit == 'bytes' else 'objects'}"
    return f"memory:{name}:{unit}:space:bytes"


def recorded(folder):
    amounts = Counter()
    for path in folder.glob("*.pb.gz"):
        profile = pprof.read(path)
        for sample in profile.samples:
            for name, unit in profile.sample_types.items():
                if sample.values[name] and not name.startswith("gc_"):
                    key = profile_type(name, unit, sample.labels), tuple(sample.names)
                    amounts[key] += sample.values[name]
    return amounts


def by_type(amounts):
    totals = Counter()
    for (name, _), value in amounts.items():
        totals[name] += value
    return totals


def push(server, *words, exit_code=0):
    return analyzer.run("push", "--url", server.url, *words, exit_code=exit_code)


def start_push(server, scratch, *words):
    command = [paths.JVMPROF, "push", "--url", server.url, *words]
    return jvm.Running(list(map(str, command)), scratch)


def test_every_stack_arrives_once_across_faults(tmp_path):
    last = [*EVERY_TYPE, ("live", "app.Work.keep", 4096, {})]
    record(tmp_path, [EVERY_TYPE] * 34 + [last], version="1.4", **{"label.a-z": "x"})
    faults = ["429", "500", "store", "reset", "store", "hang", "408", "store", "503"]
    with Server(faults) as server:
        report = json.loads(push(server, tmp_path, "--timeout=4s", "--json").stdout)
        assert server.amounts() == recorded(tmp_path)
        assert {row["type"]: row["total"] for row in report["rows"]} == by_type(
            server.amounts()
        )
        assert (report["retries"], len(report["rows"])) == (6, 12)
        assert server.attempts[9][0] - server.attempts[8][0] >= 1, "Retry-After"

        cpu = [each for each in server.stored if CPU in by_type(each.amounts)]
        assert [each.duration_ns // SECOND for each in cpu] == [15, 15, 5]
        assert cpu[1].time_ns - cpu[0].time_ns == 15 * SECOND
        assert cpu[0].labels == {
            "__name__": "process_cpu",
            "__delta__": "false",
            "service_name": "shop",
            "version": "1.4",
            "host": "h",
            "pid": "7",
            "a_z": "x",
        }
        assert len({each.id for each in server.stored}) == len(server.stored)

        (tmp_path / "a.pb.gz").rename(tmp_path / "renamed.pb.gz")
        assert "Nothing is new" in push(server, tmp_path).stdout
        assert len(server.stored) == report["profiles"]


@pytest.mark.parametrize("last_fault", ["hang", "store hang"])
def test_a_killed_pusher_repeats_at_most_the_request_in_flight(tmp_path, last_fault):
    spool = record(tmp_path / "spool", [EVERY_TYPE] * 40).parent
    with Server(["store"] * 8 + [last_fault]) as server:
        with start_push(server, tmp_path, spool):
            assert server.is_hanging.wait(TIME_LIMIT_SECONDS)
        push(server, spool, "--interval=7s")
        if last_fault == "store hang":
            assert server.stored.pop(8) == server.stored[8]
        assert server.amounts() == recorded(spool)


def test_an_answer_that_is_lost_is_a_counted_repeat(tmp_path):
    record(tmp_path)
    with Server(["store reset"]) as server:
        assert "can count twice: 1." in push(server, tmp_path).stdout
        assert server.stored.pop(0) == server.stored[0]
        assert server.amounts() == recorded(tmp_path)


def test_pushing_continues_after_an_outage(tmp_path):
    record(tmp_path)
    with Server(itertools.chain(["store"] * 2, itertools.repeat("500"))) as server:
        run = push(server, tmp_path, "--retry-for=0.3s", exit_code=1)
        assert "HTTP 500" in run.stderr and "\x1b" not in run.stderr
        assert "still to be sent" in run.stdout
        server.faults = iter(())
        push(server, tmp_path)
        assert server.amounts() == recorded(tmp_path)


def test_large_profiles_are_split_and_deep_stacks_keep_their_leaf(tmp_path):
    many = [("cpu", f"a.n{i // 150};a.m{i % 150}", i + 1, {}) for i in range(17_000)]
    long_names = [("wall", f"a.{'x' * 2000}{i}", i + 1, {}) for i in range(1300)]
    deep = [f"a.f{i}" for i in range(1500)]  # leaf first
    odd = [("alloc", ";".join(deep[::-1]), 5, {}), ("cpu", "a.bad\udcff", 9, {})]
    record(tmp_path, [[*many, *long_names, *odd]])
    with Server() as server:
        push(server, tmp_path)
        amounts = server.amounts()
        series = [(*by_type(s.amounts), s.time_ns // 10**6) for s in server.stored]
    assert by_type(amounts)[CPU] == sum(amount for _, _, amount, _ in many) + 9
    assert len(amounts) == len(many) + len(long_names) + 3
    assert len(set(series)) == len(series) == 6
    assert amounts[CPU, ("a.bad\ufffd",)] == 9
    cut = (*deep[:999], "[truncated]")
    assert amounts["memory:alloc_in_new_tlab_bytes:bytes:space:bytes", cut] == 5


def test_refused_and_damaged_files_are_named_and_stay(tmp_path):
    labels = {f"label.{i}": "x" for i in range(32)}
    record(tmp_path, name="good", service="", **labels)
    expected = recorded(tmp_path)
    old = record(tmp_path, name="old", age_seconds=7200)
    (tmp_path / "broken.pb.gz").write_bytes(old.read_bytes()[:40])
    with Server() as server:
        run = push(server, tmp_path, exit_code=1)
        assert server.amounts() == expected
        assert f"6 profiles of {old} were refused" in run.stderr and old.exists()
        assert "outside of ingestion window" in run.stderr
        assert "broken.pb.gz" in run.stderr and "is left out" in run.stderr
        assert "refused earlier" in push(server, tmp_path).stdout
        assert len(server.attempts) == 12


def test_a_cut_file_is_pushed_up_to_the_cut(tmp_path):
    batches = [[("cpu", "a.b", 7**n % 10**9, {})] for n in range(200)]
    path = record(tmp_path, batches, age_seconds=300)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with Server() as server:
        assert "damaged or cut off" in push(server, tmp_path).stderr
        assert by_type(server.amounts())[CPU] == analyzer.query("top", path)["total"]


def test_mutated_recordings_give_only_valid_requests(tmp_path):
    chance = random.Random(9)
    for number in range(60):
        path = record(tmp_path, [EVERY_TYPE[number % 7 :][:2]] * 2, name=str(number))
        content = bytearray(gzip.decompress(path.read_bytes()))
        content[chance.randrange(len(content))] = chance.randrange(256)
        path.write_bytes(gzip.compress(content))
    with Server() as server:
        run = push(server, tmp_path, "--retry-for=0s", exit_code=None)
    assert run.returncode in (0, 1) and len(server.stored) > 30
    refusals = [line for line in run.stderr.splitlines() if "refused" in line]
    assert all("ingestion window" in line for line in refusals)


@pytest.mark.parametrize("status", ["401", "403", "404", "307"])
def test_a_wrong_set_up_is_not_retried_and_loses_nothing(tmp_path, status):
    record(tmp_path)
    with Server([status]) as server:
        assert f"HTTP {status}" in push(server, tmp_path, exit_code=1).stderr
        assert len(server.attempts) == 1
        push(server, tmp_path)
        assert len(server.stored) == 6


def test_tls_credentials_and_tenants(tmp_path, monkeypatch):
    spool = record(tmp_path / "spool", [EVERY_TYPE[:1]]).parent
    pem, secret = tmp_path / "server.pem", tmp_path / "secret"
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
        + ["-keyout", pem, "-out", pem],
        check=True,
        capture_output=True,
    )
    secret.write_bytes(b"\xef\xbb\xbfpass:word\r\n")
    with Server(prefix="/profiles", pem=pem) as server:
        server.url += "/profiles/"
        assert "certificate" in push(server, spool, exit_code=1).stderr
        trusting = [spool, "--ca-file", pem]
        push(server, *trusting, "--tenant=a", "--user=me", "--password-file", secret)
        monkeypatch.setenv("JVMPROF_PUSH_TOKEN", "token")
        push(server, *trusting, "--tenant=b")
        headers = [(h["X-Scope-OrgID"], h["Authorization"]) for _, h in server.attempts]
        basic = base64.b64encode(b"me:pass:word").decode()
        assert headers == [("a", f"Basic {basic}"), ("b", "Bearer token")]

        secret.write_text("two\nlines")
        for words, exit_code, cause in [
            (["--token-file", secret], 1, "one line"),
            (["--tenant", "a\r\nX: y"], 2, "control character"),
            (["--user=me"], 2, "either a token"),
            (["--url", server.url.replace("//", "//me:word@")], 2, "holds credentials"),
            (["--url", server.url.removeprefix("https://")], 2, "must start with"),
        ]:
            assert cause in push(server, spool, *words, exit_code=exit_code).stderr
        assert len(server.attempts) == 2
    assert "--url" in analyzer.run("push", spool, exit_code=2).stderr


def test_a_state_folder_leaves_the_spool_untouched(tmp_path):
    path = record(tmp_path / "spool")
    with Server() as server:
        for _ in range(2):
            push(server, path.parent, "--state-dir", tmp_path / "state")
        assert len(server.stored) == 6
    assert list(path.parent.iterdir()) == [path]


def test_watching_a_jvm_across_rotations_and_a_kill(newest_jdk, tmp_path):
    spool = tmp_path / "spool"
    words = [spool, "--watch", "--interval=1s"]
    agent = f"dir={spool},rotate=2s,service=steady,alloc=64k"
    with Server(["store", "500", "store", "reset", "store", "hang"]) as server:
        with jvm.start(newest_jdk, "Steady", tmp_path / "jvm", agent) as running:
            with start_push(server, tmp_path / "first", *words):
                assert server.is_hanging.wait(TIME_LIMIT_SECONDS)
            with start_push(server, tmp_path / "second", *words) as pusher:
                waiting.until(lambda: len({each.time_ns for each in server.stored}) > 3)
                running.finish()
                pusher.process.send_signal(signal.SIGTERM)
                assert pusher.finish().stderr == ""
        assert by_type(server.amounts()) == by_type(recorded(spool))
