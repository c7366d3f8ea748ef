"""GC logs as they are shipped, cut and interleaved, against the same log when clean."""

import csv
import gzip
import io
import json
import random
import re
import zipfile

import pytest

from harness import analyzer

MIB = 1 << 20
FIGURES = ["pauses", "throughput_percent", "allocated_bytes_per_s", "collector", "heap"]
TIMES = " [Times: user=0.10 sys=0.00, real=0.10 secs]"


def unified(seed=1, day=None, count=5, pause_ms=None):
    chance = random.Random(seed)

    def line(seconds, text):
        date = f"[2025-05-{day:02}T09:00:{seconds:02}.000+0000]" if day else ""
        return f"{date}[{seconds}.000s][info][gc] {text}"

    pause = "Pause Young (Normal) (G1 Evacuation Pause) 300M->100M(512M)"
    lengths = [pause_ms or chance.uniform(1, 90) for _ in range(count)]
    return [line(0, "Using G1")] + [
        line(2 * i + 2, f"GC({i}) {pause} {ms:.3f}ms") for i, ms in enumerate(lengths)
    ]


def legacy(seed=1):
    chance = random.Random(seed)
    lines = ["CommandLine flags: -XX:+PrintGCDetails -XX:+UseConcMarkSweepGC"]
    for second in range(3, 12, 2):
        length = f"{chance.uniform(0.01, 0.5):.7f} secs]"
        lines += [
            f"{second}.000: [GC (Allocation Failure) {second}.000: [ParNew",
            "Desired survivor size 8716288 bytes, new threshold 6 (max 6)",
            f": 900K->90K(999K), {length} 2000K->1190K(5000K), {length}{TIMES}",
        ]
    return lines


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def as_csv(lines, header=("time", "Content", "host"), **dialect):
    out = io.StringIO()
    rows = [(1746522000 + i, line, "web, first") for i, line in enumerate(lines)]
    csv.writer(out, **dialect).writerows([header, *rows] if header else rows)
    return out.getvalue()


def as_json(wrap):
    return lambda lines: text(
        json.dumps(wrap(line)).replace(">", "\\u003e") for line in lines
    )


def prefixed(prefix):
    return lambda lines: text(prefix + line for line in lines)


NOISE = ["INFO  the application says a few words of its own here"] * 6000
FORMS = {
    "docker": as_json(lambda line: {"log": line + "\n", "stream": "stdout"}),
    "journal": as_json(lambda line: {"_CMDLINE": "java " * 99, "MESSAGE": line}),
    "nested": as_json(lambda line: {"_source": {"n": 1e30, "message": line}}),
    "twice": as_json(lambda line: {"log": json.dumps({"msg": line})}),
    "unknown key": as_json(lambda line: {"a": "b", "payload": line}),
    "csv": as_csv,
    "csv with a mark": lambda lines: "\ufeff" + as_csv(lines, quoting=csv.QUOTE_ALL),
    "csv with semicolons": lambda lines: as_csv(lines, None, delimiter=";"),
    "late csv": lambda lines: as_csv(NOISE + lines),
    "journald": prefixed("May 06 09:00:00 host java[77]: "),
    "wrapper": prefixed("INFO   | jvm 1    | 2025/05/06 09:00:00 | "),
    "bracketed prefix": prefixed("[12:00:01] [build] "),
    "late": lambda lines: text(NOISE + lines),
    "truncated": lambda lines: "\0" * 600_000 + text(lines),
    "newest first": lambda lines: text(lines[::-1]),
    "csv, newest first": lambda lines: as_csv(lines[::-1]),
    "carriage returns": lambda lines: "\r".join(lines),
}


def figures(*inputs):
    answer = analyzer.query("gc", *inputs)
    assert answer["unparsed_lines"] == 0
    return {key: answer[key] for key in FIGURES}


def write(path, content):
    path.write_bytes(content.encode())
    return path


def verdict(path, rule="pause-max=5s"):
    run = analyzer.run("check", path, "--max", rule, "--json", exit_code=None)
    return json.loads(run.stdout)["verdict"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("log", [unified, legacy])
def test_a_shipped_log_reads_as_the_clean_one(log, form, tmp_path):
    lines = log(seed=list(FORMS).index(form))
    clean = figures(write(tmp_path / "clean", text(lines)))
    assert clean["pauses"]["count"] == 5
    assert figures(write(tmp_path / "shipped", FORMS[form](lines))) == clean


def test_a_message_of_several_lines_stays_whole_when_the_newest_is_first(tmp_path):
    header, *rest = legacy()
    messages = [header] + ["\n".join(rest[i : i + 3]) for i in range(0, len(rest), 3)]
    shipped = write(tmp_path / "shipped", FORMS["docker"](messages[::-1]))
    assert figures(shipped) == figures(write(tmp_path / "clean", text(messages)))


def test_csv_is_told_by_its_titles_if_its_start_needs_no_quotes(tmp_path):
    late = "[12.000s][info][gc] GC(5) Pause Full (a, b) 300M->100M(512M) 900.000ms"
    lines = unified() + NOISE + [late]
    rows = as_csv(lines, ("time", "message")).replace(',"web, first"', "")
    assert figures(write(tmp_path / "gc.csv", rows))["pauses"]["max_ns"] == 9e8


def safepoint(seconds, operation, length_ns):
    return (
        f'[{seconds}.000s][info][safepoint] Safepoint "{operation}", '
        f"Reaching safepoint: 2 ns, At safepoint: 9 ns, Total: {length_ns} ns"
    )


def rotated(number):
    """A file of JDK 8's rotation."""
    return [
        f"2025-05-06 09:00:00 GC log file created gc.log.{number}",
        "CommandLine flags: -XX:+UseParallelGC",
        f"2025-05-06T09:00:0{number}.500+0000: {number}.500: [GC (Allocation Failure) "
        " 300K->100K(500K), 0.1000000 secs]",
        "2025-05-06 09:00:01 GC log file has reached the maximum size. "
        f"Saved as gc.log.{number}",
    ]


FULL = "GC(5) Pause Full (System.gc())"
FULL_START = f"[11.000s][info][gc,start] {FULL}"
FULL_END = f"[12.000s][info][gc] {FULL} 300M->100M(512M) 1000.000ms"
FOLDERS = {
    "a header alone, read first": (
        "pass",
        {"gc.log.0.current": rotated(0)[:2], "gc.log.1": rotated(1)},
    ),
    "a safepoint alone in the newest file": (
        "pass",
        {"gc.log": [safepoint(11, "Cleanup", 9000)], "gc.log.0": unified()},
    ),
    "safepoints in a log of their own": (
        "pass",
        {
            "a.log": [safepoint(s, "G1CollectFull", 9000) for s in (2, 8)],
            "b": unified(),
        },
    ),
    "a pause over two files": (
        "pass",
        {"gc.log": [FULL_END], "gc.log.0": [*unified(), FULL_START]},
    ),
    "all of JDK 8's files": ("pass", {f"gc.log.{i}": rotated(i) for i in (0, 1, 2)}),
    "one of JDK 8's files is missing": (
        "inconclusive",
        {f"gc.log.{i}": rotated(i) for i in (0, 2)},
    ),
    "the oldest file cannot be read": (
        "inconclusive",
        {"gc.log.0.bz2": ["BZh91AY&SY"], "gc.log.1": rotated(1)},
    ),
    "a long safepoint in the newest file": (
        "inconclusive",
        {"gc.log": [safepoint(15, "G1CollectFull", 10**9)], "gc.log.0": unified()},
    ),
}


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_files_of_a_run_are_judged_together(folder, tmp_path):
    expected, files = FOLDERS[folder]
    for name, lines in files.items():
        write(tmp_path / name, text(lines))
    assert verdict(tmp_path) == expected
    assert bool(analyzer.query("gc", tmp_path)["notes"]) == (expected != "pass")


def test_a_run_may_start_with_a_higher_uptime_than_the_last_one_ended(tmp_path):
    lines = rotated(1)[1:3] + [line.replace("-06T", "-07T") for line in rotated(7)[1:3]]
    answer = figures(write(tmp_path / "gc.log", text(lines)))
    assert answer["throughput_percent"] == pytest.approx(100 - 20 / (1.6 + 7.6))


def test_numbers_tell_runs_apart_that_have_only_dates(tmp_path):
    runs = unified(day=6, pause_ms=400)[1:] + unified(day=7, pause_ms=400)[1:]
    lines = [re.sub(r"\[\d+\.000s\]", "", line) for line in runs]
    answer = figures(write(tmp_path / "gc.log", text(lines)))
    assert answer["throughput_percent"] == pytest.approx(100 - 200 / 8.4)


@pytest.mark.parametrize("newest", ["", "[9.000s]   class space    used 400K\n"])
def test_a_rotation_may_end_in_a_file_without_events(newest, tmp_path):
    older = write(tmp_path / "gc.log.0", text(unified()))
    assert figures(write(tmp_path / "gc.log", newest), older) == figures(older)
    other = write(tmp_path / "other.log", newest)
    assert "other.log" in analyzer.run("gc", other, older, exit_code=1).stderr


def test_a_zip_is_read_like_a_folder(tmp_path):
    lines = unified()
    with zipfile.ZipFile(tmp_path / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("logs/gc.log", text(lines[3:]))
        archive.writestr("logs/gc.log.0.gz", gzip.compress(text(lines[:3]).encode()))
        archive.writestr("__MACOSX/._gc.log", "\0\5")
    whole = write(tmp_path / "whole", text(lines))
    assert figures(tmp_path / "logs.zip") == figures(whole)


def test_a_zip_that_expands_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("gc.log", bytes(70_000_000))
    refusal = analyzer.run("gc", tmp_path / "logs.zip", exit_code=1).stderr
    assert "expands more than" in refusal


@pytest.mark.parametrize(
    "start, word",
    [
        ('<?xml version="1.0" ?>\n<verbosegc version="1">\n', "OpenJ9"),
        ("\0\x12portable heap dump\0\0\0\6", "PHD"),
        ('[\n  {"log": "[1.0s][info][gc] Using G1"}]', "JSON array"),
        ("heap profile: 1: 8 [1: 8] @ heap/1048576\n", "legacy pprof"),
    ],
)
def test_a_format_that_is_not_read_is_named(start, word, tmp_path):
    assert (
        word in analyzer.run("top", write(tmp_path / "in", start), exit_code=1).stderr
    )


@pytest.mark.parametrize("has_dates", [True, False])
@pytest.mark.parametrize("file_count", [1, 2])
def test_two_runs_give_the_figures_of_one(has_dates, file_count, tmp_path):
    runs = [unified(day=day * has_dates, pause_ms=400 + day) for day in (6, 7)]
    contents = [runs[0] + runs[1]] if file_count == 1 else runs
    paths = [write(tmp_path / f"run{i}", text(each)) for i, each in enumerate(contents)]
    answer = analyzer.query("gc", *paths)
    assert answer["throughput_percent"] == pytest.approx(100 - 5 * (406 + 407) / 200)
    assert answer["allocated_bytes_per_s"] == pytest.approx(100 * MIB)
    assert answer["pauses"]["max_interval_ns"] == 2e9
    assert any("runs of the JVM" in n or "another JVM" in n for n in answer["notes"])


INSIDE_A_PAUSE = {
    "class histogram": [
        "20.000: [Full GC (System.gc()) 20.000: [Class Histogram (before full gc): ",
        "   1:          5000        4000000  [B",
        "   2:          2000          48000  [[Ljava.lang.String;",
        ", 0.1000000 secs]",
        " 900M->600M(1024M), 0.8000000 secs]",
    ],
    "scavenge in a remark": [
        "20.000: [GC (CMS Final Remark) [YG occupancy: 5 K (9 K)]{Heap before GC",
        "20.000: [GC (CMS Final Remark) 20.000: [ParNew: 5K->1K(9K), 0.0200000 secs]"
        f" 35K->31K(50K), 0.0300000 secs]{TIMES}",
        "20.030: [Rescan (parallel) , 0.7000000 secs][1 CMS-remark: 30K(40K)]"
        f" 31K(50K), 0.8000000 secs]{TIMES}",
    ],
    "adaptive sizes": [
        "20.000: [GCAdaptiveSizePolicy::update_averages:  survived: 1000000",
        f" [PSYoungGen: 20K->1K(25K)] 30K->11K(50K), 0.8000000 secs]{TIMES}",
    ],
    "free lists": [
        "20.000: [GC Before GC:",
        "Total Free Space: 1234",
        f"20.000: [ParNew: 5K->1K(9K), 0.7 secs] 35K->31K(50K), 0.8000000 secs]{TIMES}",
    ],
    "the application's bracket": [
        "20.000: [GC (Allocation Failure) cannot parse [unclosed",
        f" [PSYoungGen: 20K->1K(25K)] 30K->11K(50K), 0.8000000 secs]{TIMES}",
    ],
}


@pytest.mark.parametrize("form", [text, FORMS["journald"], FORMS["bracketed prefix"]])
@pytest.mark.parametrize("output", INSIDE_A_PAUSE)
def test_other_output_inside_a_pause_leaves_it_whole(output, form, tmp_path):
    log = write(tmp_path / "gc.log", form(INSIDE_A_PAUSE[output]))
    pauses = figures(log)["pauses"]
    assert (pauses["count"], pauses["max_ns"]) == (1, 800_000_000)


def test_the_peak_counts_a_degenerated_pause(tmp_path):
    lines = [
        "[1.100s][info][gc] GC(0) Concurrent cleanup 420M->200M(1000M) 0.100ms",
        "[5.000s][info][gc] GC(1) Pause Degenerated GC (Mark) 980M->400M(1000M) 9.0ms",
    ]
    heap = figures(write(tmp_path / "gc.log", text(lines)))["heap"]
    assert heap["max_used_bytes"] == 980 * MIB


INCOMPLETE = {
    "safepoints alone": [
        '[3.000s][info][safepoint] Safepoint "G1CollectFull", Time since last: 1 ns, '
        "Reaching safepoint: 2 ns, At safepoint: 9 ns, Total: 2500000000 ns"
    ],
    "the heap alone": [
        "[0.010s][info][gc] Using G1",
        "[1.000s][info][gc,heap] GC(0) Eden regions: 6->0(6)",
    ],
    "ZGC's cycles alone": [
        "[0.010s][info][gc] Using The Z Garbage Collector",
        "[1.000s][info][gc] GC(0) Garbage Collection (Warmup) 90M(9%)->20M(2%)",
    ],
    "a pause that is cut off": [
        *legacy(),
        "20.000: [Full GC (System.gc()) 20.000: [CMS",
    ],
    "a full collection that never ends": [*unified(), FULL_START],
    "the same, before a restart": [*unified(), FULL_START, *unified()],
    "a full collection as a safepoint": [
        *unified(),
        safepoint(15, "G1CollectFull", 2_500_000_000),
    ],
    "lost lines": unified()[:2] + unified()[4:],
    "a second run without pauses": [
        *unified(),
        "[0.010s][info][gc] Using The Z Garbage Collector",
        "[1.000s][info][gc] GC(0) Garbage Collection (Warmup) 90M(9%)->20M(2%)",
    ],
}


@pytest.mark.parametrize("gap", INCOMPLETE)
def test_a_log_that_may_lack_a_pause_does_not_pass(gap, tmp_path):
    assert verdict(write(tmp_path / "gc.log", text(INCOMPLETE[gap]))) == "inconclusive"


def test_unknown_pauses_are_not_shown_as_none(tmp_path):
    log = write(tmp_path / "gc.log", text(INCOMPLETE["ZGC's cycles alone"]))
    shown = analyzer.run("gc", log).stdout
    assert "not its pauses" in shown
    assert "Full GCs" not in shown and "none happened" not in shown


def test_an_unparsed_line_is_mentioned_and_lets_a_failure_stand(tmp_path):
    log = write(tmp_path / "gc.log", text(INCOMPLETE["a pause that is cut off"]))
    assert verdict(log, "pause-max=1ms") == "fail"
    for words in (["summary"], ["check", "--max", "pause-max=5s"]):
        assert "not understood" in analyzer.run(*words, log, exit_code=None).stdout


def test_a_collector_that_never_ran_passes(tmp_path):
    assert verdict(write(tmp_path / "gc.log", text(unified(count=0)))) == "pass"
