"""top, tree, callers, graph, threads and diff, on a recording with known numbers."""

import csv
import io
import json
import os
import pty
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from harness import analyzer, paths, terminals
from harness.synthetic import SECOND, Recording

MS = 10**6
MB = 10**6
RUN = "java.lang.Thread.run:1;org.eclipse.Server.handle:2"
PARSE = f"{RUN};shop.Api.parse:30;com.fasterxml.Parser.read:7;java.util.Arrays.copyOf:9"
PRICE = f"{RUN};shop.Api.price:40;shop.Tax.rate:5;shop.Tax.rate:6"
COPY = f"{RUN};shop.Api.price:41;java.util.Arrays.copyOf:9;_Z4copyPvm"
HOSTILE = '=cmd|"</title>&\x1b[2J\n\udcff'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """10 s. Each second has 0.3 s of PRICE and 0.1 s each of COPY and GC; from 5 s
    on, 0.2 s of PARSE too, which allocates 50 MB/s outside TLABs."""
    recording = Recording(10, wall__interval_ns=50 * MS)
    for tick in range(100):
        time = tick / 10
        recording.add("cpu", time, PRICE, 30 * MS, thread="web-1")
        recording.add("cpu", time, COPY, 10 * MS, thread="web-2")
        recording.add("cpu", time, "start;collect", 10 * MS, thread="GC 1")
        recording.add("alloc", time, PRICE, 32, 16384, class_="a.Rate", tlab="inside")
        if time >= 5:
            recording.add("cpu", time, PARSE, 20 * MS, thread="web-2")
            recording.add("alloc", time, PARSE, 5 * MB, class_="byte[]", tlab="outside")
    for thread, end, seconds, state in [
        ("web-1", 4, 4, "running"),
        ("web-1", 10, 6, "blocked"),
        ("web-2", 10, 7, "io"),
        ("timer", 10, 10, "parked"),
    ]:
        recording.add("wall", end, RUN, seconds * SECOND, thread=thread, state=state)
    recording.add("lock", 7, PRICE, 2 * MS, 5, class_="shop.Cart")
    for second in range(1, 10):
        recording.snapshot(second, {PARSE: 10 * second, PRICE: 500})
    return recording.write(tmp_path_factory.mktemp("run") / "run.pb.gz")


def column(answer, key="self"):
    return {row["name"]: row[key] for row in answer["rows"] if row[key]}


def outline(rows):
    return [(row["name"], row["total"], outline(row["children"])) for row in rows]


def test_top_has_self_and_total_and_counts_recursion_once(run):
    top = analyzer.query("top", run, "--limit", "0")
    assert (top["total"], top["samples"]) == (6 * SECOND, 350)
    assert column(top) == {
        "shop.Tax.rate": 3 * SECOND,
        "copy": SECOND,
        "collect": SECOND,
        "java.util.Arrays.copyOf": SECOND,
    }
    totals = column(top, "total")
    assert totals["shop.Tax.rate"] == 3 * SECOND
    assert totals["java.util.Arrays.copyOf"] == 2 * SECOND
    assert column(top, "mostly_from")["copy"] == "shop.Api.price:41"


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("--by pool", {"web-*": 5, "GC *": 1}),
        ("--by package --thread web-2", {"c.so": 1, "java.util": 1}),
        ("--by line --thread web-1", {"shop.Tax.rate:6": 3}),
        ("--by class --thread web-1", {"shop.Tax": 3}),
        ("--by site --root Arrays.copyOf", {"java.util.Arrays.copyOf:9": 2}),
        ("--by own --thread web-2", {"shop.Api.price:41": 1, "shop.Api.parse:30": 1}),
        ("--by own --thread GC --regex", {"[GC *]": 1}),
        ("--by state", {"running": 4, "blocked": 6, "io": 7, "parked": 10}),
        ("--by thread --state blocked,io", {"web-1": 6, "web-2": 7}),
        ("--thread web-2 --java", {"java.util.Arrays.copyOf": 2}),
        ("--root Api.parse --hide java,com.jar", {"shop.Api.parse": 1}),
        ("--own shop --by class", {"shop.Tax": 3, "shop.Api": 2}),
        ("--metric lock --by class", {"shop.Cart": 0.01}),
    ],
)
def test_selections_and_groupings_of_time(run, flags, expected):
    rows = column(analyzer.query("top", run, *flags.split()))
    assert {name: value / SECOND for name, value in rows.items()} == expected


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("--by tlab", {"inside": 100 * 32 * 16384, "outside": 250 * MB}),
        ("--by size --class byte[]", {"1 MB to 10 MB": 250 * MB}),
        ("--metric alloc-objects --by class -n 0", {"a.Rate": 1638400, "byte[]": 50}),
    ],
)
def test_selections_and_groupings_of_allocation(run, flags, expected):
    assert column(analyzer.query("top", run, *flags.split())) == expected


@pytest.mark.parametrize(
    "window, seconds",
    [
        ("0s..5s", 2.5),
        ("5s+1s", 0.7),
        ("-2s..", 1.4),
        ("..500ms", 0.25),
        ("4,5..5,5", 0.6),
        ("2025-06-15T15:06:45Z..", 3.5),
        ("2025-06-15T17:06:44.5+02:00+1s", 0.6),
    ],
)
def test_windows(run, window, seconds):
    assert analyzer.query("top", f"{run}@{window}")["total"] == round(seconds * SECOND)


def test_each_level_of_a_drill_down_is_filtered_by_the_one_above(run):
    top = analyzer.query("top", f"{run}@6s+1s", "--by", "thread,binary,method")
    web = next(row for row in top["rows"] if row["name"] == "web-2")
    assert [
        (binary["name"], binary["self"], binary["children"][0]["name"])
        for binary in web["children"][:2]
    ] == [("java.jar", 200 * MS, "java.util.Arrays.copyOf"), ("c.so", 100 * MS, "copy")]


def test_tree_and_callers(run):
    pasted = "at java.base/java.util.Arrays.copyOf(Arrays.java:9)"
    assert outline(analyzer.query("tree", run, "--root", pasted)["rows"]) == [
        ("java.util.Arrays.copyOf", 2 * SECOND, [("copy", SECOND, [])])
    ]
    callers = ["callers", "copyOf", run, "--depth", "2"]
    parser = ("com.fasterxml.Parser.read", SECOND, [])
    assert outline(analyzer.query(*callers)["rows"])[0][2] == [
        parser,
        ("shop.Api.price", SECOND, []),
    ]
    assert outline(analyzer.query(*callers, "--self")["rows"])[0][2] == [parser]
    own = outline(analyzer.query(*callers, "--own", "shop")["rows"])
    assert [caller[0] for caller in own[0][2]] == ["shop.Api.parse", "shop.Api.price"]
    folded = analyzer.query("tree", run, "--min", "20%", "--depth", "1")
    assert outline(folded["rows"])[1] == ("[1 more]", SECOND, [])


def test_markdown_indents_a_tree(run):
    lines = analyzer.run("tree", run, "--depth", "3", "--markdown").stdout.splitlines()
    names = [line.split(" | ")[-1][:-2] for line in lines if line.startswith("|")]
    assert names[2:5] == [
        "java.lang.Thread.run",
        "&ensp;org.eclipse.Server.handle",
        "&ensp;&ensp;shop.Api.price",
    ]


def test_markdown_leaves_out_a_column_without_values(run):
    assert "OBJECTS" not in analyzer.run("top", run, "--markdown").stdout
    assert "OBJECTS" in analyzer.run("top", run, "--markdown", "-m", "alloc").stdout


def test_binary_output_is_kept_from_a_terminal(run):
    reader, writer = pty.openpty()
    command = [paths.JVMPROF, "export", run, "--format", "pprof", "-o", "-"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(reader)
    os.close(writer)
    assert result.returncode == 2 and b"is binary" in result.stderr


def test_graph_is_drawn_by_graphviz(run, tmp_path):
    graph = analyzer.query("graph", "Api.price", run, "--depth", "1")
    assert {(e["caller"], e["callee"]): e["total"] for e in graph["edges"]} == {
        ("org.eclipse.Server.handle", "shop.Api.price"): 4 * SECOND,
        ("shop.Api.price", "shop.Tax.rate"): 3 * SECOND,
        ("shop.Api.price", "java.util.Arrays.copyOf"): SECOND,
    }
    analyzer.run("graph", "Api.price", run, "-o", tmp_path / "calls.svg")
    assert "Tax.rate" in ElementTree.parse(tmp_path / "calls.svg").getroot().itertext()


@pytest.mark.parametrize("flag", ["--state=blocked", "--cause=lock"])
def test_a_thread_is_not_absent_in_the_states_that_are_filtered_out(run, flag):
    (row,) = analyzer.query("threads", f"{run}@2s..6s", flag, "--thread=web-1")["rows"]
    times = [row[key] for key in ("blocked_ns", "unselected_ns", "unobserved_ns")]
    assert times == [2 * SECOND, 2 * SECOND, 0]


def test_thread_states_add_up_to_the_window(run):
    threads = analyzer.query("threads", f"{run}@2s..6s")
    rows = {row["name"]: row for row in threads["rows"]}
    assert list(rows) == ["web-1", "web-2", "GC 1", "[1 idle]"]
    for row in rows.values():
        assert sum(row[key] for key in row if key.endswith("_ns")) == 4 * SECOND
    assert rows["web-1"]["running_ns"] == rows["web-1"]["blocked_ns"] == 2 * SECOND
    assert rows["web-2"]["unobserved_ns"] == SECOND
    assert [(pool["name"], pool["total"]) for pool in threads["pools"]] == [
        ("web-*", 1800 * MS)
    ]
    load = [step["total"] for step in threads["load"] if step["name"] == "web-2"]
    assert load == [20 * MS] * 15 + [60 * MS] * 5


def test_the_live_heap_of_a_window_and_its_growth(run):
    live = analyzer.query("top", f"{run}@..3.5s", "--metric", "live")
    assert column(live) == {
        "shop.Tax.rate": 500 * MB,
        "java.util.Arrays.copyOf": 30 * MB,
    }
    assert live["rows"][0]["age_ns"] == 2 * SECOND
    growing = analyzer.query("top", run, "--growing", "--by", "own")
    assert column(growing, "growth_per_s") == {
        "shop.Api.parse:30": pytest.approx(10 * MB)
    }


def test_diff_names_the_site_the_class_and_the_own_code(run):
    diff = analyzer.query("diff", f"{run}@..4s", "@5s..", "--metric", "alloc")
    changed, steady = diff["rows"][0], diff["rows"][1:]
    assert changed["name"] == "java.util.Arrays.copyOf:9"
    assert (changed["before_per_s"], changed["after_per_s"]) == (0, 50 * MB)
    assert changed["significant"] and not steady
    assert diff["own_code"][0]["name"] == changed["mostly_from"] == "shop.Api.parse:30"
    assert diff["classes"][0]["name"] == changed["mostly_class"] == "byte[]"


def test_diff_per_request_and_as_a_tree(run):
    halves = ["diff", f"{run}@..5s", f"{run}@5s.."]
    rows = analyzer.query(*halves, "--per", "1000,2000")["rows"]
    rate = next(row for row in rows if row["name"] == "shop.Tax.rate")
    assert (rate["before"], rate["after"]) == (1.5 * MS, 0.75 * MS)
    (handle,) = analyzer.query(*halves, "--tree", "--root", "Server.handle")["rows"]
    parse = handle["children"][0]
    assert (parse["name"], parse["change"]) == ("shop.Api.parse", 200 * MS)


def test_phases_prints_a_diff_that_runs(run):
    (change,) = analyzer.query("phases", run)["rows"]
    assert (change["time_ns"], change["name"]) == (5 * SECOND, "shop.Api.parse:30")
    assert "shop.Api.parse:30" in analyzer.run(*change["command"].split()[1:]).stdout


def test_a_sampler_that_was_switched_off_is_no_fall_to_zero(tmp_path):
    """CPU is sampled only in the first 10 s of 20. Allocation triples at 15 s."""
    for start, interval in ((0, 10 * MS), (10, 0)):
        facts = {"cpu__interval_ns": interval, "alloc__interval_bytes": MB}
        recording = Recording(10, start, recording__id=start, **facts)
        recording.series("alloc", range(0, 10_000, 10), PRICE, MB)
        if interval:
            recording.series("cpu", range(0, 10_000, 10), PRICE, interval)
        else:
            recording.series("alloc", range(5000, 10_000, 10), PRICE, 2 * MB)
        recording.write(tmp_path / f"{start}.pb.gz")
    answer = analyzer.query("phases", tmp_path)
    (change,) = answer["rows"]
    assert change["time_ns"] == 15 * SECOND and "CPU" not in change["description"]
    assert [phase["cpu_per_s"] for phase in answer["phases"]] == [SECOND, None]
    diff = analyzer.query("diff", f"{tmp_path}@..10s", "@10s..")
    assert (diff["before"]["per_s"], diff["change"]) == (SECOND, None)


@pytest.mark.parametrize(
    "command", ["summary", "top", "tree", "threads", "phases", "gc", "callers rate"]
)
@pytest.mark.parametrize(
    "metric", ["cpu", "wall", "alloc", "alloc-objects", "live", "lock"]
)
def test_every_metric_in_every_form(run, command, metric):
    words = [*command.split(), f"{run}@1s..9s", "--metric", metric]
    assert "notes" in analyzer.query(*words)
    lines = list(csv.reader(io.StringIO(analyzer.run(*words, "--csv").stdout)))
    assert {len(line) for line in lines} == {len(lines[0])}
    text = analyzer.run(*words, env={**os.environ, "COLUMNS": "80"}).stdout
    assert "\x1b" not in text and "nan" not in text
    assert all(len(line) <= 80 or str(run) in line for line in text.splitlines())


@pytest.mark.parametrize(
    "words, exit_code, message",
    [
        ("top {} --root Api.prise", 1, "did you mean shop.Api.price"),
        ("top {} --thread web-3", 1, "did you mean web-1 or web-2?"),
        ("top {} --root shop.*price", 1, "no method"),
        ("top {} --root ( --regex", 2, "bad pattern"),
        ("top {}@20s..", 1, "outside the input, which lasts 10s"),
        ("top {}@5s..2s", 2, "does not end after it starts"),
        ("top {}@soon", 2, "is no window"),
        ("top {} --metric heap", 2, "takes cpu, wall"),
        ("top {} --limt 3", 2, "did you mean --limit?"),
        ("top {} --limit", 2, "--limit needs a value"),
        ("diff {0} {0} --per 10,000", 2, "without separators"),
        ("top", 2, "name a recording"),
        ("tre {}", 2, "did you mean tree"),
        ("top {}@2025-02-31..", 2, "is no time"),
        ("top {}@1s.." + "0" * 130, 2, "fewer than 128 characters"),
        ("top missing --json --csv", 2, "give only one of"),
        ("graph copyOf {} --table edges", 2, "--table goes with --csv"),
        ("export {}", 2, "give --format, or -o"),
        ("export {0} -o {0}", 1, "it is an input"),
    ],
)
def test_mistakes_are_explained(run, words, exit_code, message):
    result = analyzer.run(*words.format(run).split(), exit_code=exit_code)
    assert message in result.stderr and not result.stdout


def test_an_empty_result_says_why(run):
    assert "none in 0s..5s" in analyzer.run("top", f"{run}@..5s", "-m", "lock").stdout
    assert (
        "have no tlab"
        in analyzer.run("top", run, "-m", "cpu", "--tlab", "inside").stdout
    )


def test_every_command_has_help_with_examples():
    listing = analyzer.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    for command in [line.split()[0] for line in listing.splitlines()]:
        examples = analyzer.run(command, "--help").stdout.split("Examples:\n")[1]
        assert f"jvmprof {command}" in examples


def test_a_terminal_gets_colour(run):
    reader, writer = pty.openpty()
    environment = {"TERM": "xterm"}
    subprocess.run([paths.JVMPROF, "top", run], stdout=writer, env=environment)
    assert b"\x1b[" in terminals.read_and_close(reader, writer)


def test_hostile_names_stay_text(tmp_path):
    recording = Recording(1)
    recording.add("cpu", 0.5, f"a.B.c;{HOSTILE}", MS, thread=HOSTILE)
    path = recording.write(tmp_path / "a@b.pb.gz")
    mended = HOSTILE.replace("\udcff", "\ufffd")
    assert analyzer.query("top", path)["rows"][0]["name"] == mended
    assert "\\x1b[2J\\x0a" in analyzer.run("threads", path).stdout
    row = next(csv.DictReader(io.StringIO(analyzer.run("top", path, "--csv").stdout)))
    assert row["name"] == "'" + mended.replace("\x1b", "\\x1b")
    assert "\\</title\\>" in analyzer.run("top", path, "--markdown").stdout
    for words in (["export", path, "-f", "svg"], ["graph", "a.B.c", path, "--svg"]):
        drawing = ElementTree.fromstring(analyzer.run(*words).stdout)
        assert "</title>&" in "".join(drawing.itertext())
    assert analyzer.run("export", path, "-f", "collapsed").stdout.count("\n") == 1
    for form in "speedscope", "cpuprofile", "trace":
        text = analyzer.run("export", path, "-f", form).stdout
        assert json.dumps(mended) in json.dumps(json.loads(text))
