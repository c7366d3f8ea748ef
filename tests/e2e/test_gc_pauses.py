"""The pauses that the agent records, against the JVM's own log, on each collector."""

import re
import statistics
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from harness import jdks, jvm, pprof
from harness.recording import PAUSE_KINDS, Recording

MEBIBYTE = 1 << 20
CONCURRENT = ("ZGC", "Shenandoah")
UNIFIED_LINE = re.compile(
    r"GC\(\d+\) (?:[YyO]: )?Pause (?P<title>.*) (?P<length>[\d.]+)ms$", re.M
)
JDK8_LINE = re.compile(r"[\d.]+: \[(?P<title>.*), (?P<length>[\d.]+) secs\]")


@dataclass
class Logged:
    title: str
    length_ms: float

    @property
    def kind(self):
        if self.title.startswith("Full"):
            return "full"
        young = r"Young|GC \((Allocation|System)|GC pause"
        return "young" if re.match(young, self.title) else "cycle"

    @property
    def heap_mebibytes(self):
        """Before and after."""
        sizes = re.search(r"(\d+)([KM])(?:\(\w+\))?->(\d+)([KM])", self.title).groups()
        return [int(sizes[i]) / (1024 if sizes[i + 1] == "K" else 1) for i in (0, 2)]


def read_log(jdk, text):
    pattern, scale = (JDK8_LINE, 1000) if jdk.version == 8 else (UNIFIED_LINE, 1)
    return [
        Logged(match["title"], float(match["length"]) * scale)
        for match in pattern.finditer(text)
    ]


def as_announced(jdk, logged):
    """Applies the JVM's two limits: JDK 8 does not announce G1's Cleanup, and a young
    and a full collection in one safepoint are announced as one."""
    pauses = []
    for pause in logged:
        if jdk.version == 8 and "cleanup" in pause.title:
            continue
        if pause.kind == "full" and pauses and pauses[-1].kind == "young":
            if "System.gc" in pauses[-1].title:
                pause.length_ms += pauses.pop().length_ms
        pauses.append(pause)
    return pauses


def until_last_request(jdk, text):
    """The log up to the end of the program's last System.gc(). A cycle that the JVM
    starts after that can outlast the recording."""
    last = text.rindex("System.gc")
    if jdk.version > 8:
        last_line = text[text.rindex("\n", 0, last) :]
        last = text.rindex(re.search(r"GC\(\d+\)", last_line)[0])
    return text[: text.index("\n", last)]


@pytest.fixture(scope="module", params=jdks.COLLECTOR_FLAGS)
def gc(request, jdk, tmp_path_factory):
    collector = request.param
    if collector not in jdk.collectors:
        pytest.skip(f"{jdk} has no {collector}")
    folder = tmp_path_factory.mktemp(collector)
    log = "-Xloggc:gc.log" if jdk.version == 8 else "-Xlog:gc,gc+phases:gc.log"
    heap = (
        ["-Xmx256m"] if collector in CONCURRENT else ["-Xms128m", "-Xmx128m", "-Xmn24m"]
    )
    flags = [*heap, log, *jdks.COLLECTOR_FLAGS[collector]]
    path, _ = jvm.record(jdk, "GcChurn 5", folder, flags=flags)
    recording = Recording(path)
    text = (folder / "gc.log").read_text()
    logged = as_announced(jdk, read_log(jdk, text))
    return SimpleNamespace(
        collector=collector,
        path=path,
        recording=recording,
        logged=logged,
        due=as_announced(jdk, read_log(jdk, until_last_request(jdk, text))),
        pairs=list(zip(recording.raw.gc_pause, logged)),
    )


def test_counts(gc):
    pauses = gc.recording.raw.gc_pause
    assert gc.recording.facts["gc.collector"] == gc.collector
    assert not [text for text in gc.recording.warnings if "walker is off" in text]
    assert 10 <= len(gc.due) <= len(pauses) <= len(gc.logged)
    profile = pprof.read(gc.path)
    assert profile.total("gc_pauses") == len(pauses)
    assert profile.total("gc_pause") == sum(pause.length_ns for pause in pauses)


def test_lengths(gc, figure):
    """The median, as the scheduler can come between the two clocks in any one pause."""
    apart = [abs(ours.length_ns / 1e6 - log.length_ms) for ours, log in gc.pairs]
    assert statistics.median(apart) <= 0.2, apart
    if gc.collector not in CONCURRENT:
        total = sum(log.length_ms for _, log in gc.pairs)
        ours = sum(pause.length_ns for pause, _ in gc.pairs) / 1e6
        figure("Total length of GC pauses", 100 * (ours - total) / total)


def test_pauses_follow_each_other_and_have_a_time_to_safepoint(gc):
    pauses = gc.recording.raw.gc_pause
    for earlier, later in zip(pauses, pauses[1:]):
        assert 0 < earlier.start_ns + earlier.length_ns <= later.start_ns
    assert pauses[-1].start_ns < gc.recording.raw.duration_nanos
    assert any(0 < pause.time_to_safepoint_ns < 1e9 for pause in pauses)


def test_kinds_and_causes(gc):
    for ours, log in gc.pairs:
        if "Degenerated" not in log.title:
            assert PAUSE_KINDS[ours.kind] == log.kind, log
        if gc.collector not in CONCURRENT and log.kind != "cycle":
            assert f"({gc.recording.text[ours.cause]})" in log.title


def test_heap_before_and_after(gc):
    for ours, log in gc.pairs:
        if gc.collector in CONCURRENT:
            assert not ours.generation
        elif log.kind != "cycle":
            before = sum(g.used_before_bytes for g in ours.generation) / MEBIBYTE
            after = sum(g.used_after_bytes for g in ours.generation) / MEBIBYTE
            # The log rounds down to 1 MiB, and G1 counts whole regions of 1 MiB.
            assert after == pytest.approx(log.heap_mebibytes[1], abs=2), log
            if log.kind == "young":
                assert before == pytest.approx(log.heap_mebibytes[0], abs=2), log
