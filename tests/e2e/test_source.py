"""`source`, the quotes of `summary` and `diff`, and where sources are looked for."""

import base64
import os
import re
import subprocess
import zipfile
import zlib

import pytest

from harness import analyzer, jvm, page
from harness.synthetic import MILLISECOND, Recording

CART = """\
package com.acme;

/** Not total(). */
class Cart {
  long total(int tax) {
    long sum = add(tax); // } café
    if (sum > 0) {
      items.forEach(item ->
          note(item));
    }
    return total(sum);
  }

  long other() {
    return 1;
  }
}
"""
LINES = CART.splitlines()
PATH = "com/acme/Cart.java"
TOTAL = "com.acme.Cart.total"
TICK = 10 * MILLISECOND


def cart(folder, file="Cart.java", jar="/lib/none.jar", **facts):
    """Line 6 takes 1 s in each half. Line 11 takes 2 s in the second, recursively."""
    recording = Recording(10, **facts)
    recording.series("cpu", range(0, 10_000, 50), f"{TOTAL}:6;a.B.add:3", TICK)
    recording.series("cpu", range(5000, 10_000, 25), f"{TOTAL}:11;{TOTAL}:11", TICK)
    recording.series("cpu", range(0, 500, 10), "com.acme.Cart.lambda$total$0:9", TICK)
    recording.series("alloc", range(0, 10_000, 100), f"{TOTAL}:6", 1000)
    recording.add("lock", 3, f"{TOTAL}:8", 70 * MILLISECOND)
    for function in recording.head.function:
        function.filename = recording._string(file)
    for mapping in recording.head.mapping:
        mapping.filename = recording._string(str(jar))
    return recording.write(folder / "cart.pb.gz")


def put(path, content=CART):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def put_jar(path, name=PATH):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, CART)
    return path


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def column(answer, key):
    return {row["line"]: row[key] for row in answer["rows"] if row[key]}


def texts(*words):
    return column(analyzer.query("source", "Cart.total", *words), "text")


WHOLE_METHOD = {line: LINES[line - 1] for line in range(5, 13)}


def test_each_line_has_its_text_and_costs(tmp_path):
    put(tmp_path / "src" / PATH)
    words = ["source", "Cart.total", cart(tmp_path), "--src", tmp_path / "src"]
    answer = analyzer.query(*words)
    assert column(answer, "text") == WHOLE_METHOD
    assert column(answer, "cpu_ns") == {6: 2e9, 9: 5e8, 11: 2e9}
    assert column(answer, "self_cpu_ns") == {9: 5e8, 11: 2e9}
    assert column(answer, "alloc_bytes") == {6: 100_000}
    assert column(answer, "lock_ns") == {8: 70 * MILLISECOND}
    assert {row["wall_ns"] for row in answer["rows"]} == {None}
    assert answer["total"]["cpu_ns"] == 4.5e9 and answer["source_fits"]
    near = analyzer.query(*words, "--context", "0")
    assert [row["line"] for row in near["rows"]] == [6, 8, 9, 11]


def test_a_window_and_a_comparison_of_two(tmp_path):
    path = cart(tmp_path)
    late = analyzer.query("source", "Cart.total", f"{path}@5s..")
    assert column(late, "cpu_ns") == {6: 1e9, 11: 2e9}
    change = analyzer.query("source", "Cart.total", f"{path}@..5s", "@5s..")
    assert column(change, "cpu_ns_change") == {9: -1e8, 11: 4e8}
    assert set(column(change, "cpu_ns_significant")) == {9, 11}


def test_without_a_source_the_costs_stay_and_the_places_are_named(tmp_path):
    (tmp_path / "empty").mkdir()
    words = ["source", "Cart.total", cart(tmp_path), "--src", tmp_path / "empty"]
    answer = analyzer.query(*words)
    assert column(answer, "cpu_ns") == {6: 2e9, 9: 5e8, 11: 2e9}
    assert column(answer, "text") == {} and answer["file"] is None
    for place in (PATH, str(tmp_path / "empty"), "none.jar", "current folder"):
        assert place in answer["notes"][0]


@pytest.mark.parametrize(
    "place",
    [
        f"src/main/java/{PATH}",
        f"services/cart/src/test/java/{PATH}",
        "app/src/main/kotlin/Cart.java",
    ],
)
def test_a_project_under_the_current_folder(tmp_path, place):
    put(tmp_path / "here/aaa/src/main/java/org/other/Cart.java", "package org.other;")
    put(tmp_path / "here" / place)
    assert texts(cart(tmp_path)) == WHOLE_METHOD


@pytest.mark.parametrize(
    "jar, sources",
    [
        ("m2/cart-1.0.jar", "m2/cart-1.0-sources.jar"),
        ("files-2.1/1.0/ab/cart-1.0.jar", "files-2.1/1.0/cd/cart-1.0-sources.jar"),
    ],
)
def test_a_jar_of_sources_beside_the_jar(tmp_path, jar, sources):
    put_jar(tmp_path / sources)
    assert texts(cart(tmp_path, jar=tmp_path / jar)) == WHOLE_METHOD


def test_an_input_without_file_names_and_a_jar_as_src(tmp_path):
    jar = put_jar(tmp_path / "all.jar")
    assert texts(cart(tmp_path, file=""), "--src", jar) == WHOLE_METHOD


def test_the_jdk_of_the_recorded_version_is_preferred(tmp_path, monkeypatch):
    recording = Recording(1, jvm__version="99.0.2", jvm__home=tmp_path / "old")
    recording.add("cpu", 0, "java.util.Cart.total:6", TICK)
    for name, version in (("old", "99.0.1"), ("same", "99.0.2")):
        put(tmp_path / name / "release", f'JAVA_VERSION="{version}"\n')
        put_jar(tmp_path / name / "lib/src.zip", "java.base/java/util/Cart.java")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "same"))
    answer = analyzer.query("source", "total", recording.write(tmp_path / "a.pb.gz"))
    assert answer["file"].startswith(f"{tmp_path}/same/lib/src.zip!/")


@pytest.mark.parametrize(
    "content",
    [
        CART.replace("\n", "\r\n").encode(),
        CART.replace("\n", "\r").encode(),
        CART.rstrip().encode("utf-8-sig"),
        CART.encode("utf-16"),
        CART.encode("latin-1"),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "latin-1"],
)
def test_files_as_editors_save_them(tmp_path, content):
    put(tmp_path / "here/src/main/java" / PATH, content)
    assert texts(cart(tmp_path)) == WHOLE_METHOD


def test_tabs_line_up_and_source_stays_text(tmp_path):
    hostile = "\t\tlong sum = add(tax); // \x1b[2J <img src=x> | `\n"
    text = CART.replace("  ", "\t").splitlines(keepends=True)
    text[5], text[6] = hostile, "=cmd(); {\n"
    put(tmp_path / "here/src/main/java" / PATH, "".join(text))
    words = ["source", "Cart.total", cart(tmp_path)]
    shown = analyzer.run(*words).stdout
    assert "\x1b" not in shown and "\t" not in shown
    assert "6          long sum" in shown
    assert ",'=cmd(); {" in analyzer.run(*words, "--csv").stdout
    assert r"\<img src=x\> \| \`" in analyzer.run(*words, "--markdown").stdout


@pytest.mark.parametrize(
    "text",
    ["// one\n// two\n// three\n" + CART, CART[: CART.index("    return t")]],
    ids=["moved", "short"],
)
def test_a_source_that_does_not_fit_is_flagged_and_not_quoted(tmp_path, text):
    put(tmp_path / "stale" / PATH, text)
    stale = [cart(tmp_path), "--src", tmp_path / "stale"]
    answer = analyzer.query("source", "Cart.total", *stale)
    assert answer["source_fits"] is False and "does not fit" in answer["notes"][0]
    assert "source" not in analyzer.query("summary", *stale)["allocation"][0]
    put(tmp_path / "fresh" / PATH)
    assert texts(*stale, "--src", tmp_path / "fresh") == WHOLE_METHOD


def test_summary_and_diff_quote_the_first_line(tmp_path):
    put(tmp_path / "here/src/main/java" / PATH)
    path = cart(tmp_path)
    summary = analyzer.query("summary", path)
    assert summary["allocation"][0]["source"] == LINES[5].strip()
    assert "source" not in summary["cpu"][0]  # a method, and no line
    rows = analyzer.query("diff", f"{path}@..5s", "@5s..", "--by", "line")["rows"]
    assert [row["source"] for row in rows[:2]] == ["return total(sum);", None]


@pytest.mark.parametrize(
    "file", ["../../../secret/Cart.java", "{}/secret/Cart.java", "Cart.java", "key"]
)
def test_no_name_or_link_leads_out_of_the_places(tmp_path, file):
    secret = put(tmp_path / "secret/Cart.java")
    package = put(tmp_path / "src/com/acme/key").parent
    (package / "Cart.java").symlink_to(secret)
    (package / "more").symlink_to(secret.parent)
    (tmp_path / "here/src").mkdir()
    (tmp_path / "here/src/main").symlink_to(secret.parent)
    (tmp_path / "a-sources.jar").symlink_to(put_jar(tmp_path / "secret/b.jar"))
    path = cart(tmp_path, file.format(tmp_path), tmp_path / "a.jar")
    assert texts(path, "--src", tmp_path / "src") == {}


def test_pipes_and_oversized_files_are_not_read(tmp_path):
    put(tmp_path / "big" / PATH, CART + " " * 4_000_000)
    (tmp_path / "src").mkdir()
    for pipe in ("a-sources.jar", "src/Cart.java"):
        os.mkfifo(tmp_path / pipe)
    words = ["source", "Cart.total", cart(tmp_path, jar=tmp_path / "a.jar"), "--src"]
    answer = analyzer.query(*words, tmp_path / "src", "--src", tmp_path / "big")
    assert answer["file"] is None and "more than 4 MB" in answer["notes"][0]
    for wrong in ("a-sources.jar", "missing", "cart.pb.gz"):
        assert wrong in analyzer.run(*words, tmp_path / wrong, exit_code=1).stderr


@pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")
def test_a_report_holds_source_only_if_asked(tmp_path):
    put(tmp_path / "here/src/main/java" / PATH)

    def model(*flags):
        html = analyzer.run("report", cart(tmp_path), *flags).stdout
        part = re.search(r'id="part-model">([^<]*)', html)[1]
        return zlib.decompress(base64.b64decode(part))

    assert b"long sum" not in model()
    assert CART.encode() in model("--src", "src")


def test_filters_take_either_spelling_of_a_name(tmp_path, monkeypatch):
    recording = Recording(1)
    recording.add("cpu", 0, "my_ns$ok_QMARK_.invokeStatic:3;a.Cart$.$plus$plus:5", TICK)
    path = recording.write(tmp_path / "names.pb.gz")

    def names(*flags):
        rows = analyzer.query("top", path, "--total", *flags)["rows"]
        return {row["name"] for row in rows}

    assert names() == {"my-ns/ok?", "a.Cart.++"}
    assert names("--by", "class") == {"my-ns", "a.Cart"}
    for root in ("Cart.++", "a.Cart$.$plus$plus", "$plus$plus"):
        assert names("--root", root) == {"a.Cart.++"}
    for scope in ("my_ns", "my-ns", "my_ns$ok_QMARK_", "ok?"):
        assert names("--hide", scope) == {"a.Cart.++"}
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for method in ("Cart.++", "$plus$plus"):
        assert "a.Cart.++" in analyzer.run("history", path, "--method", method).stdout


APP = """\
public class App {
  static Object sink;
  static void fill(int count) {
    sink = new byte[count];
    sink = new long[SIZE];
  }
  static void fill(String[] texts, long count) {
    Runnable task = () ->
        sink = new char[500];
    task.run();
  }
  public static void main(String[] arguments) {
    for (int i = 0; i < 100000; i++) {
      fill(1000);
      fill(arguments, i);
    }
  }
}
"""


def record_app(jdk, folder, text):
    subprocess.run([jdk.tool("javac"), put(folder / "App.java", text)], check=True)
    return jvm.record(jdk, f"-cp {folder} App", folder, "alloc=64k")[0]


def test_overloads_and_two_builds_of_a_real_program(newest_jdk, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    old = record_app(newest_jdk, tmp_path / "old", APP.replace("SIZE", "125"))
    moved = "// moved\n" + APP.replace("SIZE", "500")
    new = record_app(newest_jdk, tmp_path / "new", moved)

    words = ["top", new, "--metric", "alloc", "--by", "method", "--total"]
    rows = analyzer.query(*words, "--signatures")["rows"]
    totals = {row["name"]: row["total"] for row in rows}
    assert totals["App.fill(int)"] == pytest.approx(100_000 * 5032, rel=0.1)
    assert totals["App.fill(String[], long)"] == pytest.approx(1.03e8, rel=0.2)
    assert "App.fill" in {row["name"] for row in analyzer.query(*words)["rows"]}

    folders = [old, new, "--metric", "alloc", "--total"]
    for flags, expected in [
        (["--method", "App.fill"], {"App.fill"}),
        (["--method", "fill(int)"], {"App.fill(int)"}),
        (
            ["--method", "App.fill", "--signatures"],
            {"App.fill(int)", "App.fill(String[], long)"},
        ),
    ]:
        charted = analyzer.query("history", *folders, *flags)["functions"]
        assert {row["name"] for row in charted} == expected

    both = ["--src", tmp_path / "old", "--src", tmp_path / "new"]
    one = analyzer.query("source", "fill(String[],long)", new, *both)
    assert [row["line"] for row in one["rows"]] == [8, 9, 10, 11, 12]
    assert column(one, "alloc_bytes")[10] == pytest.approx(1.016e8, rel=0.2)
    stale = analyzer.query("source", "App.fill", new, *both[:2])
    assert stale["source_fits"] is False

    change = analyzer.query("source", "fill(int)", old, new, *both)
    assert change["file"] == str(tmp_path / "new/App.java")
    assert column(change, "before_line").items() >= {5: 4, 6: 5}.items()
    assert column(change, "code_changed") == {6: True}
    assert column(change, "alloc_bytes_before")[6] == pytest.approx(1.016e8, rel=0.2)
    assert column(change, "alloc_bytes")[6] == pytest.approx(4.016e8, rel=0.1)
