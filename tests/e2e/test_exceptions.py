"""Exceptions by class and line, against the program's own count."""

import pytest

from harness import analyzer, jdks, jvm, pprof

PROGRAM = "testapps.Exceptions"
SECONDS = 9


@pytest.fixture(scope="module")
def storm(jdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("storm")
    # A busy machine stretches GC pauses into the first finding, so keep them few.
    path, run = jvm.record(jdk, f"Exceptions {SECONDS}", folder, flags=["-Xmn256m"])
    return path, pprof.read(path), run.report


def by_leaf(profile, class_name):
    return profile.group(
        "exceptions", lambda s: (s.frames[0].name, s.frames[0].line), class_=class_name
    )


def test_rare_ones_are_counted_exactly_at_the_line_that_made_them(storm):
    _, profile, truth = storm
    assert by_leaf(profile, "java.lang.IllegalStateException") == {
        (f"{PROGRAM}$Order.<init>", truth["line.<init>"]): truth["few"]
    }
    assert by_leaf(profile, "java.lang.ArithmeticException") == {
        (f"{PROGRAM}.makeFew", truth["line.makeFew"]): truth["few"]
    }


def test_a_storm_is_weighed_from_few_samples(storm):
    path, profile, truth = storm
    parsed = profile.total("exceptions", f"{PROGRAM}.parse")
    refused = by_leaf(profile, f"{PROGRAM}$Refused")
    assert list(refused) == [(f"{PROGRAM}.refuse", truth["line.refuse"])]
    total = truth["parse"] + truth["refuse"]
    assert parsed + refused.total() == pytest.approx(total, rel=0.01)
    assert parsed == pytest.approx(truth["parse"], rel=0.1)
    answer = analyzer.query("top", path, "--metric=exceptions")
    assert answer["samples"] < min(total / 10, 300 * SECONDS)
    assert any("without a stack trace" in note for note in answer["notes"])


def test_a_storm_is_the_first_finding(storm):
    path, _, truth = storm
    first = analyzer.first_finding(path)
    assert first["kind"] == "exceptions"
    assert "NumberFormatException" in first["evidence"]
    assert f"{PROGRAM}.parse:{truth['line.parse']}" in first["evidence"]


@pytest.mark.parametrize("name", ["out.pb.gz", "out.collapsed"])
def test_they_can_be_exported(storm, name, tmp_path):
    path, profile, _ = storm
    exported = tmp_path / name
    analyzer.run("export", path, "--metric=exceptions", "-o", exported)
    if name.endswith(".pb.gz"):
        total = pprof.read(exported).total("exceptions")
    else:
        lines = exported.read_text().splitlines()
        total = sum(int(line.rsplit(" ", 1)[1]) for line in lines)
    assert total == profile.total("exceptions")


def test_a_storm_without_stack_traces_is_found_by_its_cpu_time(tmp_path):
    path, _ = jvm.record(
        jdks.nearest(17), "Exceptions 1 stackless", tmp_path, "cpu=2ms"
    )
    first = analyzer.first_finding(path)
    assert first["kind"] == "exceptions"
    assert "does not count" in first["title"]
    assert f"{PROGRAM}.throwStackless:" in first["evidence"]


def test_off_is_not_none(tmp_path):
    path, _ = jvm.record(jdks.nearest(17), "Exceptions 0.1", tmp_path, "exceptions=off")
    answer = analyzer.query("top", path, "--metric=exceptions")
    assert answer["samples"] == 0
    words = ["export", path, "--metric=exceptions", "-o", tmp_path / "out.jfr"]
    assert "cannot hold" in analyzer.run(*words, exit_code=1).stderr
    assert any("not recorded" in note for note in answer["notes"])
