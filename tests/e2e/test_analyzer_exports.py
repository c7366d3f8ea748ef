"""A real recording's numbers, as pprof and the consumers of our exports see them."""

import json
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from harness import analyzer, jdks, jvm, paths, pprof, waiting
from harness.demo_service import phase_offset_ns

TYPES = {
    "cpu": "cpu",
    "wall": "wall",
    "alloc": "alloc_space",
    "alloc-objects": "alloc_objects",
    "live": "inuse_space",
    "lock": "delay",
}
UNITS = {"nanoseconds": "ns", "bytes": "B", "count": "count"}
PPROF_ROW = re.compile(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", re.MULTILINE)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    program = f"-jar {paths.APPS / 'demo.jar'} 10"
    options = "alloc=64k,lock=100us"
    return jvm.record(jdks.nearest(17), program, folder, options, ["-Xmx512m"])


@pytest.fixture(scope="module")
def run(demo):
    return demo[0]


@pytest.fixture(scope="module")
def viewers():
    """A function that runs one of the scripts in viewers/, and parses its output."""
    if not shutil.which("npm"):
        pytest.skip("needs Node.js and npm")
    folder = paths.JVMPROF.parent / "viewers"
    shutil.copytree(Path(__file__).parent / "viewers", folder, dirs_exist_ok=True)
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(["npm", "install", *flags], cwd=folder, check=True)
    return lambda script, path: json.loads(
        subprocess.check_output(["node", folder / script, path])
    )


def top(path, *flags):
    rows = analyzer.query("top", path, "--limit", "0", *flags)["rows"]
    return {row["name"]: (row["self"], row["total"]) for row in rows}


def export(run, folder, name, *flags):
    analyzer.run("export", run, "-o", folder / name, *flags)
    return folder / name


def pprof_top(path, metric):
    unit = UNITS[analyzer.query("top", path, "--metric", metric)["unit"]]
    flags = f"-top -nodefraction=0 -unit={unit} -sample_index={TYPES[metric]}"
    rows = PPROF_ROW.findall(pprof.run(*flags.split(), path).decode())
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def java_rows(rows):
    """Two demanglers spell a few C++ names differently."""
    return {name: row for name, row in rows.items() if not re.search("::|^_Z", name)}


@pytest.mark.parametrize("metric", TYPES)
def test_top_equals_pprof(run, tmp_path, metric):
    ours, theirs = top(run, "--metric", metric), pprof_top(run, metric)
    assert java_rows(ours) == java_rows(theirs) != {}
    assert sum(row[0] for row in ours.values()) == sum(r[0] for r in theirs.values())
    assert len(ours.keys() - theirs.keys()) <= len(ours) // 50

    exported = export(run, tmp_path, "plain.pb.gz")
    assert top(exported, "--metric", metric) == ours
    assert pprof_top(exported, metric) == ours


def test_a_profile_that_pprof_wrote_is_read(run, tmp_path):
    (tmp_path / "plain").write_bytes(pprof.run("-proto", "-symbolize=none", run))
    flags = ["--tlab", "outside", "--by", "class"]
    assert top(tmp_path / "plain", *flags) == top(run, *flags) != {}


def test_phases_finds_the_change_within_a_second(demo):
    path, finished = demo
    truth = phase_offset_ns(finished.report, "large", pprof.read(path))
    changes = analyzer.query("phases", path)["rows"]
    assert min(abs(change["time_ns"] - truth) for change in changes) <= 10**9, changes


def test_collapsed_and_cpuprofile_come_back_the_same(run, tmp_path):
    ours = top(run, "--metric", "alloc")
    assert top(export(run, tmp_path, "a.collapsed", "--metric", "alloc")) == ours
    as_time = top(export(run, tmp_path, "a.cpuprofile", "--metric", "alloc"))
    assert as_time == {name: (s * 1000, t * 1000) for name, (s, t) in ours.items()}


def test_devtools_computes_our_bottom_up(run, tmp_path, viewers):
    theirs = viewers("bottom_up.js", export(run, tmp_path, "run.cpuprofile"))
    rows = analyzer.query("top", run, "--limit", "0")["rows"]
    for row in rows:
        expected = [row["self"] / 1e6, row["total"] / 1e6]
        if row["self"]:  # each sample's length is rounded to a microsecond
            assert theirs[row["name"]] == pytest.approx(expected, rel=1e-3, abs=0.003)
    assert theirs.keys() - {"(idle)"} == {row["name"] for row in rows if row["self"]}


def test_speedscope_accepts_our_file(run, tmp_path, viewers):
    path = export(run, tmp_path, "run.speedscope.json")
    assert viewers("speedscope_errors.js", path) == []
    file = json.loads(path.read_text())
    expected = {name: self for name, (self, _) in top(run).items() if self}
    for profiles in file["profiles"][:1], file["profiles"][1:]:
        selves = Counter()
        for profile in profiles:
            for stack, weight in zip(profile["samples"], profile["weights"]):
                selves[file["shared"]["frames"][stack[-1]]["name"]] += weight
        assert selves == expected


def test_trace_slices_nest_and_keep_the_totals(run, tmp_path):
    trace = json.loads(export(run, tmp_path, "run.trace.json").read_text())
    starts, clocks, busy = defaultdict(list), Counter(), 0
    for event in trace["traceEvents"]:
        if event["ph"] in "BE":
            assert event["ts"] >= clocks[event["tid"]]
            clocks[event["tid"]] = event["ts"]
            if event["ph"] == "B":
                starts[event["tid"]].append(event)
            else:
                start = starts[event["tid"]].pop()
                around = [start, *starts[event["tid"]]]
                frames = [each for each in around if each.get("cat") != "request"]
                is_outermost_frame = len(frames) == 1 and frames[0] is start
                busy += event["ts"] - start["ts"] if is_outermost_frame else 0
    assert not any(starts.values())
    assert busy * 1000 == pytest.approx(analyzer.query("top", run)["total"], rel=1e-3)
    pauses = [event for event in trace["traceEvents"] if event.get("cat") == "gc"]
    assert len(pauses) == analyzer.query("gc", run)["pauses"]["count"] > 0


def test_flame_graph_widths_are_shares(run, tmp_path):
    svg = ElementTree.parse(export(run, tmp_path, "run.svg", "--metric", "alloc"))
    widths = Counter()
    for title, box, *_ in svg.iterfind("{*}g"):
        widths[title.text.rsplit(" (", 1)[0]] += float(box.get("width"))
    rows = top(run, "--metric", "alloc")
    share = rows["demo.OrderHandler.doPost"][1] / sum(self for self, _ in rows.values())
    assert widths["demo.OrderHandler.doPost"] == pytest.approx(1180 * share, abs=0.5)


def test_a_recording_is_read_while_it_grows(tmp_path):
    path = tmp_path / "run.pb.gz"
    with jvm.start(jdks.nearest(17), "Steady", tmp_path, f"file={path}") as running:
        running.wait_for("ready")
        waiting.until_begun(path)
        answers = [analyzer.query("top", path)]
        while answers[-1]["duration_ns"] < 2.5e9:
            answers.append(analyzer.query("top", path))
        running.finish()
    totals = [answer["total"] for answer in answers]
    assert totals == sorted(totals) and totals[-1] > 0
    notes = " ".join(note for answer in answers for note in answer["notes"])
    assert "cut off" not in notes and "damaged" not in notes
