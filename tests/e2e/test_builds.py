"""Comparing two builds, on recordings whose fingerprints and amounts are made up."""

import json

import pytest

from harness import analyzer
from harness.synthetic_builds import MEGABYTE, NEW, OLD, SECONDS, Build, write_pair

FLAGS = "--metric alloc --limit 0 --min 0".split()


def changes(*words):
    rows = analyzer.query("diff", *words, *FLAGS)["rows"]
    return {
        row["name"]: (
            row["before"] / MEGABYTE,
            row["after"] / MEGABYTE,
            row["code_changed"],
            row["before_name"],
        )
        for row in rows
    }


MATCHED = {
    "a.A.small:11": (20, 60, True, "a.A.small:8"),
    "a.A.small:9 (earlier)": (5, 0, True, "a.A.small:9"),
    "a.A.lambda$main$0:24": (0, 1, None, None),
    "a.A.big:6": (100, 100, False, "a.A.big:4"),
    "a.A.lambda$main$1:25": (50, 50, False, "a.A.lambda$main$0:22"),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


def test_moved_edited_removed_and_renumbered_code(folder):
    old, new = write_pair(folder, OLD, NEW)
    assert list(changes(old, new).items()) == list(MATCHED.items())
    assert changes(f"{folder}@version=1", "@version=2") == MATCHED
    assert changes(f"{folder}@..10s", "@10s..") == MATCHED
    lines = analyzer.run("diff", old, new, *FLAGS).stdout.splitlines()
    marked = {
        line.split("edited")[1].split()[0] for line in lines if " edited " in line
    }
    assert marked == {"a.A.small:11", "a.A.small:9"}


def test_a_selection_goes_by_the_later_names(folder):
    rows = changes(*write_pair(folder, OLD, NEW), "--root", "lambda$main$1")
    assert rows == {"a.A.lambda$main$1:25": MATCHED["a.A.lambda$main$1:25"]}


@pytest.mark.parametrize("new_methods", [None, NEW], ids=["neither", "one side"])
def test_without_fingerprints_it_compares_by_method_and_says_so(folder, new_methods):
    old, new = write_pair(folder, None, new_methods)
    assert changes(old, new) == {
        "a.A.small": (25, 60, None, "a.A.small"),
        "a.A.lambda$main$*": (50, 51, None, "a.A.lambda$main$*"),
        "a.A.big": (100, 100, None, "a.A.big"),
    }
    assert "compared by method" in analyzer.query("diff", old, new, *FLAGS)["notes"][-2]


def test_files_of_one_run_keep_their_lines(folder):
    first = Build(recording__id="one").allocate(folder / "0.pb.gz", {"a.A.b:1": 9})
    later = Build(None, SECONDS, recording__id="one")
    second = later.allocate(folder / "1.pb.gz", {"a.A.b:2": 9})
    for words in [first, second], [f"{folder}@..10s", "@10s.."]:
        assert changes(*words).keys() == {"a.A.b:1", "a.A.b:2"}
        assert "by method" not in analyzer.run("diff", *words, *FLAGS).stdout


def test_an_anonymous_class_is_matched_as_a_class_too(folder):
    paths = []
    for number in 1, 2:
        build = Build({f"a.A${number}.run": (number, "new")})
        rates = {f"a.A${number}.run:{number}": 9}
        paths.append(build.allocate(folder / f"{number}.pb.gz", rates, f"a.A${number}"))
    assert list(changes(*paths, "--by", "class")) == ["a.A$2"]


def test_neighbours_that_one_build_runs_in_turn_stay_apart(folder):
    methods = {
        "a.A.main": (1, "each", "each", "return"),
        "a.A.lambda$main$0": (1, "new 1"),
        "a.A.lambda$main$1": (2, "new 2"),
    }
    paths = [
        Build(methods).allocate(
            folder / f"{n}.pb.gz", {f"a.A.main:{n + 1};a.A.lambda$main${n}:{n + 1}": 9}
        )
        for n in (0, 1)
    ]
    assert changes(*paths) == {
        "a.A.lambda$main$0:1": (9, 0, None, "a.A.lambda$main$0:1"),
        "a.A.lambda$main$1:2": (0, 9, None, None),
    }


@pytest.mark.parametrize("samples, expected", [(1, None), (9, True)])
def test_a_changed_signature_is_told_from_a_rare_overload(folder, samples, expected):
    paths = []
    for number, signature in enumerate(["(I)V", "(IJ)V"]):
        build = Build({"a.A.put": (5 + number, "copy", f"new {number}")})
        stack = f"a.A.put:{5 + number}"
        build.series("alloc", range(samples), stack, MEGABYTE)
        build.head.function[0].signature = build._string(signature)
        paths.append(build.write(folder / f"{number}.pb.gz"))
    assert changes(*paths)["a.A.put:6"][2] is expected


@pytest.mark.parametrize("flags", [[], ["--signatures"]])
def test_history_follows_a_renumbered_lambda(folder, flags):
    write_pair(folder, OLD, NEW)
    for _ in "from the files", "from the cache":
        answer = analyzer.query(
            "history", folder, "-m", "alloc", "--step", "10s", *flags
        )
        series = {}
        for point in answer["points"]:
            series.setdefault(point["name"], []).append(point["value"] / MEGABYTE)
        assert series["a.A.lambda$main$1"] == [50, 50]
        assert series["a.A.lambda$main$0"] == [0, 1]
        assert answer["notes"] == []


def test_history_says_when_it_cannot_follow_one(folder):
    write_pair(folder, None, NEW)
    [note] = analyzer.query("history", folder, "-m", "alloc")["notes"]
    assert "goes by its number" in note


def comment(old, new):
    words = ["check", new, "--baseline", old, "--max", "alloc=+5%", "--markdown"]
    return analyzer.run(*words, exit_code=3).stdout


def test_a_comment_names_the_edited_line(folder):
    old, new = write_pair(folder, OLD, NEW)
    lines = comment(old, new).splitlines()
    assert lines[2].startswith("| fail | alloc=+5% |") and "Verdict: fail" in lines
    assert [line for line in lines if line.startswith("| a.A.small")] == [
        "| a.A.small:11 | A.java:11 | 20.0 MB/s | 60.0 MB/s | +40.0 MB/s "
        "| this line was edited |"
    ]
    assert not any("a.A.big" in line for line in lines)


@pytest.mark.parametrize(
    "name, cell",
    [
        ("a.A.@team", "`a.A.@team`"),
        ("a.A.run{lambda#1}", "`a.A.run{lambda#1}`"),
        ("www.example.com.A.b", "`www.example.com.A.b`"),
        ("a.A.see #1|`<b>", r"a.A.see `` #1\|`<b> ``"),
        ("a.A.[x](y)", r"a.A.\[x\](y)"),
    ],
)
def test_a_name_never_becomes_a_link_in_a_comment(folder, name, cell):
    old = Build(OLD).allocate(folder / "old.pb.gz", {name: 10})
    new = Build(NEW).allocate(folder / "new.pb.gz", {name: 100})
    lines = comment(old, new).splitlines()
    assert lines[0].endswith("| CHANGE | SITE |")
    assert any(line.startswith(f"| {cell} |") for line in lines)


def test_a_comment_finds_the_edited_caller_of_unchanged_code(folder):
    old = Build(OLD).allocate(folder / "old.pb.gz", {"a.A.main:20;a.A.big:4": 100})
    new = Build(NEW).allocate(folder / "new.pb.gz", {"a.A.main:22;a.A.big:6": 200})
    text = comment(old, new)
    assert "a.A.big:6 | A.java:6 " in text and "the method is unchanged" in text
    assert "| a.A.main | A.java:22 | 100 MB/s | 200 MB/s | +100 MB/s |" in text
    result = analyzer.run(
        "check", new, "--baseline", old, "--max", "alloc=+5%", "--json", exit_code=3
    )
    assert json.loads(result.stdout)["rows"][0]["code_changed"] is False


@pytest.mark.parametrize(
    "before, after, expected",
    [
        ("guava-31.1-jre", "guava-33.0.0-jre", ["guava", "31.1-jre", "33.0.0-jre"]),
        ("log4j-1.2-api-2.9", "log4j-1.2-api-2.20", ["log4j-1.2-api", "2.9", "2.20"]),
        ("akka_2.13-2.6.1", "akka_2.13-2.8.0", ["akka_2.13", "2.6.1", "2.8.0"]),
        ("json-20230227", "json-20240303", ["json", "20230227", "20240303"]),
        ("guava", "guava-33.0", ["guava", "unknown", "33.0"]),
        ("guava", "guava", None),
        ("h2-2.1", "h2-2.1", None),
        ("h2-2.1", "h3-2.2", None),
    ],
)
def test_versions_come_from_the_names_of_jars(folder, before, after, expected):
    paths = []
    for number, jar in enumerate([before, after]):
        build = Build(OLD)
        build.add("alloc", 1, "a.A.big:4", MEGABYTE)
        build.head.mapping[0].filename = build._string(f"/{number}/{jar}.jar")
        paths.append(build.write(folder / f"{number}.pb.gz"))
    libraries = analyzer.query("diff", *paths, *FLAGS)["libraries"]
    assert [list(row.values()) for row in libraries] == [expected] * bool(expected)
    text = analyzer.run("diff", *paths, *FLAGS).stdout
    assert not expected or "Changed version: {} from {} to {}".format(*expected) in text
