"""Collapsed stacks and pprof files as other tools write them, and our own exports."""

import random

import pytest
from harness import analyzer, schema
from harness.synthetic import SECOND, Recording

MS = SECOND // 1000


def write(path, *lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def selves(path, *flags):
    rows = analyzer.query("top", path, "--limit", 0, *flags)["rows"]
    return {row["name"]: row["self"] for row in rows if row["self"]}


def notes(answer):
    return " ".join(answer["notes"])


def plain_pprof(path, types, samples, period=None):
    """`types` are "name/unit", and `samples` maps a function's name to its values."""
    strings = [""]

    def index(text):
        if text not in strings:
            strings.append(text)
        return strings.index(text)

    profile = schema.message("Profile")()
    for name, unit in (each.split("/") for each in types.split()):
        profile.sample_type.add(type=index(name), unit=index(unit))
    if period:
        name, unit, profile.period = period
        profile.period_type.type, profile.period_type.unit = index(name), index(unit)
    for number, (name, values) in enumerate(samples.items(), 1):
        profile.function.add(id=number, name=index(name))
        profile.location.add(id=number).line.add(function_id=number)
        profile.sample.add(location_id=[number], value=values)
    profile.string_table.extend(text.encode() for text in strings)
    path.write_bytes(profile.SerializeToString())
    return path


@pytest.mark.parametrize(
    "first, second, samples, is_significant",
    [
        (51, 49, 100, False),
        (6000, 4000, 10_000, True),
        (510 * MS, 490 * MS, 100, False),
        (810 * MS, 190 * MS, 100, True),
        (51 << 19, 49 << 19, 100, False),
        (510_123_457, 490_000_001, None, False),
        (563 * MS, 440 * MS, None, False),
        (99 * MS, 1 * MS, 100, True),
        (510_008, 490_016, None, False),
        (510.5, 400.25, None, False),
    ],
)
def test_weights_are_not_samples(tmp_path, first, second, samples, is_significant):
    before = write(tmp_path / "before", f"m;a {first}", f"m;b {second}")
    after = write(tmp_path / "after", f"m;a {second}", f"m;b {first}")
    top = analyzer.query("top", before)
    assert (top["total"], top["samples"]) == (first + second, samples)
    assert (top["margin"] is None) == (samples is None) == ("not known" in notes(top))
    rows = analyzer.query("diff", before, after)["rows"]
    assert [row["significant"] for row in rows] == [is_significant] * 2


def test_an_unknown_error_is_said_in_words_and_passes_no_check(tmp_path):
    path = write(tmp_path / "stacks", "m;a 510123457", "m;b 490000001")
    for command in ["top", path], ["summary", path], ["diff", path, path]:
        text = analyzer.run(*command).stdout
        assert "an unknown number of samples" in text and "inf%" not in text
    check = ["check", path, "--baseline", path, "--max", "cpu=+10%", "--per", "1"]
    text = analyzer.run(*check, exit_code=4).stdout
    assert "cannot be judged" in text and "inf%" not in text


def noisy_recording(path, seed):
    chance = random.Random(seed)
    recording = Recording(10)
    for _ in range(400):
        time, stack = chance.uniform(1, 9), f"a.B.m{chance.randrange(8)}:1"
        wait_ns = min(int(MS * chance.lognormvariate(0, 2)) + 1, SECOND)
        recording.add("cpu", time, stack, 10 * MS)
        recording.add("alloc", time, stack, chance.randrange(5000, 9000), 97)
        recording.add("lock", time, stack, wait_ns, 3)
    return recording.write(path)


@pytest.mark.parametrize("metric", ["cpu", "alloc", "lock", "alloc-objects"])
def test_our_exports_keep_their_error_or_say_that_it_is_unknown(tmp_path, metric):
    path = noisy_recording(tmp_path / "run.pb.gz", 1)
    flag = f"--metric={metric}"
    truth = analyzer.query("top", path, flag)
    for flags in [], [flag]:
        analyzer.run("export", path, "-o", tmp_path / "plain.pb.gz", *flags)
        top = analyzer.query("top", tmp_path / "plain.pb.gz", flag)
        assert (top["total"], top["samples"]) == (truth["total"], 400)
        assert top["margin"] == pytest.approx(truth["margin"], rel=0.06)
    analyzer.run("export", path, "-o", tmp_path / "out.collapsed", flag)
    top = analyzer.query("top", tmp_path / "out.collapsed")
    assert top["total"] == truth["total"]
    assert top["samples"] == (400 if metric == "cpu" else None)


def test_two_counts_a_line(tmp_path):
    path = write(tmp_path / "diff", "m;a 100 40", "m;b 50 90", "m;Worker 2 7 0")
    assert selves(path) == selves(path, "--metric", "after") == {"b": 90, "a": 40}
    assert selves(path, "--metric", "before") == {"a": 100, "b": 50, "Worker 2": 7}
    assert "two counts" in notes(analyzer.query("top", path))
    assert selves(write(path, "m;Worker 2 7", "m;a 1")) == {"Worker 2": 7, "a": 1}


def test_fractions_are_kept(tmp_path):
    whole = write(tmp_path / "whole", "m;a 2")
    path = write(tmp_path / "parts", "m;a 0.4", "m;b 1.6", "m;c 2.5e-05", "m;d 5.")
    values = {"a": 0.4, "b": 1.6, "c": 0.000025, "d": 5}
    assert selves(path) == pytest.approx(values)
    rows = analyzer.query("top", path, "--limit", 0)["rows"]
    assert [row["name"] for row in rows] == list("dbacm")
    for paths in (whole, path), (path, whole):
        assert analyzer.query("top", *paths)["total"] == pytest.approx(9.000025)
    exported = analyzer.run("export", path, "-f", "collapsed").stdout
    assert exported == "m;a 0.4\nm;b 1.6\nm;c 0.000025\nm;d 5\n"


@pytest.mark.parametrize(
    "frame, name",
    [
        ("com/acme/Cart.total:10_[j]", "com.acme.Cart.total"),
        ("com/acme/Cart.total:4294967295", "com.acme.Cart.total"),
        ("com/acme/Cart.total:-1", "com.acme.Cart.total"),
        ("com.acme.Cart.total@7_[0]", "com.acme.Cart.total"),
        ("com/acme/Cart.total(Ljava/util/List|[I)J_[i]", "com.acme.Cart.total"),
        ("com/acme/Cart.total(La/B;La/C;)La/D;", "com.acme.Cart.total"),
        ("com.acme.Cart.total(java.util.List, int[])", "com.acme.Cart.total"),
        ("com.acme.Cart.total(Cart.java:10)", "com.acme.Cart.total"),
        ("app//com.acme.Cart.total(Cart.java:10)", "com.acme.Cart.total"),
        ("java.base@21/java.lang.Thread.run(Thread.java:9)", "java.lang.Thread.run"),
        ("com/acme/Cart.adds up_[j]", "com.acme.Cart.adds up"),
        ("com/acme/Cart:.total_[j]", "com.acme.Cart.total"),
        ("Lcom/acme/Cart:::total", "com.acme.Cart.total"),
        ("a/Cart$$Lambda$14/0x0000000800c03000.run", "a.Cart$$Lambda.run"),
        ("a/Cart$$Lambda.0x00007f8177090218.run_[j]", "a.Cart$$Lambda.run"),
        ("total (shop/cart.py:10)", "total (shop/cart.py)"),
        ("/usr/lib/libc.so.6.read", "read"),
        ("/usr/lib/libc.so.6", None),
        ("net/http.(*conn).serve", None),
        ("net/http.Serve", None),
        ("example.com/acme/Shop.Total", None),
        ("G1CollectedHeap::collect", None),
        ("std::function<void (int)>::operator()", None),
        ("kworker/0:1", None),
        ("read@plt", None),
    ],
)
def test_the_forms_of_a_frame(tmp_path, frame, name):
    path = write(tmp_path / "stacks", f"main;{frame} 3", f"main;{frame};leaf 2")
    assert selves(path) == {name or frame: 3, "leaf": 2}
    assert len(analyzer.query("top", path)["rows"]) == 3


def test_lines_signatures_and_threads_are_kept(tmp_path):
    path = write(tmp_path / "stacks", "[tid=7];a/B.c:10 5", "[main tid=1];a/B.c:12 6")
    assert selves(path, "--by", "line") == {"a.B.c:10": 5, "a.B.c:12": 6}
    assert selves(path, "--by", "thread") == {"tid=7": 5, "main": 6}
    write(path, "m;a/B.c(Ljava/lang/String|[I)V 5", "m;a.B.c(Map.Entry, long) 6")
    expected = {"a.B.c(String, int[])": 5, "a.B.c(Map.Entry, long)": 6}
    assert selves(path, "--signatures") == expected


def test_pyroscopes_java_names(tmp_path):
    samples = {"com/acme/Cart.total": [30 * MS], "libjvm.so.Thread::run": [10 * MS]}
    path = plain_pprof(tmp_path / "cpu", "cpu/nanoseconds", samples)
    assert selves(path, "--by", "package") == {
        "com.acme": 30 * MS,
        "libjvm.so": 10 * MS,
    }
    assert analyzer.query("top", path)["samples"] == 4


@pytest.mark.parametrize(
    "types, metric",
    [
        ("alloc_samples/count alloc_size/bytes", "alloc"),
        ("alloc_sample_objects/count alloc_sample_bytes/bytes", "alloc"),
        ("lock_count/count lock_time/nanoseconds", "lock"),
        ("contentions/count delay/nanoseconds", "lock"),
        ("malloc_objects/count malloc_bytes/bytes", "native-alloc"),
        ("cpu-samples/count cpu-time/nanoseconds", "cpu"),
    ],
)
def test_well_known_types_are_our_metrics(tmp_path, types, metric):
    path = plain_pprof(tmp_path / "profile", types, {"f": [3, 4096]})
    count, value = (each.split("/")[0] for each in types.split())
    assert analyzer.query("top", path)["metric"] == metric
    assert selves(path, "-m", metric) == selves(path, "-m", value) == {"f": 4096}
    assert selves(path, "-m", count) == {"f": 3}


def test_any_type_can_be_chosen(tmp_path):
    types = "goroutine/count cpu/nanoseconds io/milliseconds"
    path = plain_pprof(tmp_path / "profile", types, {"f": [3, 7, 5]})
    assert "also has goroutine, io" in notes(analyzer.query("top", path))
    top = analyzer.query("top", path, "--metric", "io")
    assert (top["metric"], top["unit"], top["total"]) == ("io", "nanoseconds", 5 * MS)
    recording = noisy_recording(tmp_path / "run.pb.gz", 1)
    assert analyzer.query("top", path, recording, "-m", "goroutine")["total"] == 3
    refusal = analyzer.run("top", path, "--metric", "oi", exit_code=2).stderr
    assert "goroutine, cpu, io" in refusal
    analyzer.run("top", recording, "--metric", "io", exit_code=2)


def test_a_heap_profiles_samples_follow_from_its_period(tmp_path):
    samples = {"small": [32_768, 4 << 19], "large": [1, 100 << 19]}
    types, period = "inuse_objects/count inuse_space/bytes", ("space", "bytes", 1 << 19)
    path = plain_pprof(tmp_path / "heap", types, samples, period)
    assert analyzer.query("top", path)["samples"] == 5


def test_functions_without_ids_go_by_their_position(tmp_path):
    path = plain_pprof(tmp_path / "cpu", "cpu/nanoseconds", {"f": [3], "g": [4]})
    profile = schema.message("Profile").FromString(path.read_bytes())
    for function in profile.function:
        function.id = 0
    path.write_bytes(profile.SerializeToString())
    assert selves(path) == {"f": 3, "g": 4}
