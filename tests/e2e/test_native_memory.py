"""nativemem=: the bytes at each line, against the program's own count."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import analyzer, jdks, jvm, paths, pprof, waiting
from harness.pyroscope import Server
from harness.recording import Recording

FILE = "recording.pb.gz"
JVM_BYTES = 200_000  # more than the JVM keeps when it links a native method
QUIET = "cpu=off,wall=off"
ALLOCATORS = {"glibc": "", "jemalloc": "libjemalloc.so.2"}
ALLOCATORS["tcmalloc"] = "libtcmalloc_minimal.so.4"
LEAKS = {
    "deflater": "leakDeflater",
    "direct": "leakDirectBuffer",
    "malloc": "leakMalloc",
    "mmap": "leakMmap",
}


def by_method(path, metric="native"):
    """The bytes under each method of NativeBlocks."""
    answer = analyzer.query("top", path, "--metric", metric, "--limit", 0)
    return {row["name"].rsplit(".", 1)[-1]: row["total"] for row in answer["rows"]}


def obey(running, *lines):
    done_before = running.output().count("did ")
    for line in lines:
        running.send(line)
    running.wait_for(f"did {done_before + len(lines)}")


def assert_kept(path, report):
    """Each method has over 1,000 samples or is sampled whole."""
    found = by_method(path)
    found["tinyStack"] = found["keep_on_tiny_stack"]
    for method, truth in report.items():
        assert found.get(method, 0) == pytest.approx(
            truth, rel=0.1, abs=JVM_BYTES
        ), method
    assert found.get("freed", 0) < JVM_BYTES


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_each_way_to_allocate_is_counted_without_bias(allocator, tmp_path):
    env = {**os.environ, "LD_PRELOAD": ALLOCATORS[allocator]}
    options = f"file={FILE},nativemem=16k,{QUIET}"
    with jvm.start(
        jdks.nearest(17), "NativeBlocks", tmp_path, options, env=env
    ) as running:
        running.send("keep 600")
        run = running.finish()
    assert "cannot be preloaded" not in run.stderr
    assert run.report["byNew"] > 0 or allocator == "glibc"
    assert_kept(tmp_path / FILE, run.report)
    freed = by_method(tmp_path / FILE, "native-alloc")["freed"]
    assert freed == pytest.approx(600 * 8 * 4096, rel=0.1)
    large = pprof.read(tmp_path / FILE).total(
        "native_inuse_space", "testapps.NativeBlocks.large"
    )
    assert large == by_method(tmp_path / FILE)["large"]


def leaks():
    """Each JDK has one kind of leak, and each kind at least one JDK."""
    installed = jdks.installed()
    for turn in range(max(len(LEAKS), len(installed))):
        jdk, kind = installed[turn % len(installed)], list(LEAKS)[turn % len(LEAKS)]
        yield pytest.param(jdk, kind, id=f"{jdk}-{kind}")


@pytest.mark.parametrize("on_jdk, kind", leaks())
def test_a_leak_names_its_line(on_jdk, kind, tmp_path):
    program = f"NativeLeak {kind} 100 2500"
    path, run = jvm.record(on_jdk, program, tmp_path, "nativemem=on", ["-Xmx256m"])
    first = analyzer.query("top", path, "--metric", "native", "--growing")["rows"][0]
    assert re.fullmatch(rf"testapps\.NativeLeak\.{LEAKS[kind]}:\d+", first["name"])
    assert first["self"] == pytest.approx(run.report["leaked"], rel=0.1)


def test_what_is_freed_does_not_show(newest_jdk, tmp_path):
    program = "NativeLeak freed 500 0"
    path, run = jvm.record(newest_jdk, program, tmp_path, "nativemem=on")
    assert by_method(path).get("allocateAndFree", 0) < 2e6  # the JVM's, to link it
    allocated = by_method(path, "native-alloc")["allocateAndFree"]
    assert allocated == pytest.approx(run.report["allocated"], rel=0.1)


def test_push_delivers_both_metrics(newest_jdk, tmp_path):
    program = "NativeLeak malloc 50 0"
    path, _ = jvm.record(newest_jdk, program, tmp_path, "nativemem=on,service=shop")
    with Server([]) as server:
        analyzer.run("push", "--url", server.url, path)
        delivered = Counter()
        for (profile_type, _), amount in server.amounts().items():
            delivered[":".join(profile_type.split(":")[:2])] += amount
    for column in ("native_inuse_space", "native_alloc_space"):
        assert (
            delivered[f"native_memory:{column}"] == pprof.read(path).total(column) > 0
        )


def protections(pid):
    """Of the pages of the test's library."""
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return [line.split()[:2] for line in lines if "libnativeblocks" in line]


def test_an_attach_leaves_the_program_as_it_was(jdk, tmp_path):
    path = tmp_path / FILE
    with jvm.start(jdk, "NativeBlocks", tmp_path) as running:
        running.wait_for("ready")
        before = protections(running.pid)
        words = [paths.JVMPROF, "record", "--pid", str(running.pid), "-o", path]
        words += ["--agent", f"nativemem=16k,{QUIET}"]
        with jvm.Running(words, tmp_path / "record") as recorder:
            waiting.until(lambda: waiting.size(path) > 0)
            obey(running, "keep 600", "check")
            report = jvm.parse_report(running.output())
            recorder.process.terminate()
            recorder.finish()
        running.wait_for_agent_to_stop()
        obey(running, "keep 1", "check")
        assert protections(running.pid) == before
        assert running.finish().report["usual_free"] == 1
    assert report.pop("usual_free") == 0
    assert_kept(path, report)


def test_many_blocks_stay_within_the_memory_limit(newest_jdk, tmp_path):
    """They are 15 times what the table holds, so most are not tracked."""
    options = f"file={FILE},nativemem=1k,memlimit=16m,{QUIET}"
    with jvm.start(newest_jdk, "NativeBlocks", tmp_path, options) as running:
        running.send("many 120000")
        run = running.finish()
    assert Recording(tmp_path / FILE).peak_agent_bytes < 16 << 20
    found = by_method(tmp_path / FILE)["many"]
    assert found == pytest.approx(run.report["many"], rel=0.1)


def test_a_recording_without_it_says_how_to_get_it():
    path = paths.ROOT / "tests/recordings/version-1.pb.gz"
    assert "nativemem=" in analyzer.run("top", path, "--metric", "native").stdout
