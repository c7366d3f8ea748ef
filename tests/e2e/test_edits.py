"""Programs that are really edited, compiled and recorded. The truth is the edits."""

import json
import zipfile

import pytest

from harness import analyzer, edits, jdks, jvm, waiting
from harness.recording import Recording

SEED = 3  # the regression is a larger array
ROUNDS = 600  # some 45 samples for each site
FLAGS = "--metric alloc --per 1,1 --limit 0 --min 0".split()

# Each method has instructions whose form depends on what comes before them.
SHAPES = """
public class App {{
  static volatile Object sink;
  static void unused() {{ {constants} }}
  static void dense(int n) {{
    sink = "text";
    switch (n % 4) {{
      case 0: sink = new byte[3000]; return;
      case 1: sink = new long[400]; break;
      case 2: sink = new int[800]; break;
      default: n += 1000;
    }}
  }}
  static synchronized long sparse(int n) {{
    sink = App.class;
    try {{
      switch (n % 2 * 500) {{
        case 0: sink = new byte[3000]; return 123456789012L;
        case 500: sink = new long[400];
      }}
    }} finally {{
      sink = 1.5f;
    }}
    return n;
  }}
  static void constant() {{ sink = "{text}"; sink = new byte[3000]; }}
  static void jump(int n) {{
    {jump}
    sink = new byte[3000];
  }}
  static void wrapped() {{
    sink = new Object[] {{new byte[3000],{wrap} String.valueOf(sink == null)}};
  }}
  public static void main(String[] arguments) {{
    for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {{
      dense(i); sparse(i); constant(); jump(i); wrapped();
    }}
  }}
}}
"""


@pytest.fixture(scope="session")
def pair(tmp_path_factory, newest_jdk):
    return edits.make_pair(SEED, tmp_path_factory.mktemp("pair"), newest_jdk)


@pytest.fixture(scope="module")
def runs(pair, jdk):
    """The later run has hooks in some methods, which are no edit."""
    hooks = "trace=App.m0,trace=App.m1,trace=App.m2,trace=App.leafm3"
    return pair.before.record(jdk, ROUNDS), pair.after.record(jdk, ROUNDS, hooks)


def test_the_regression_leads_and_every_line_is_matched(pair, runs):
    assert analyzer.query("requests", runs[1])["count"] == 4 * ROUNDS
    answer = analyzer.query("diff", *runs, *FLAGS, "--by", "site")
    rows = answer["rows"]
    assert pair.later_line(rows[0]) == pair.after.sites[pair.guilty].line
    assert rows[0]["significant"] and rows[0]["line_changed"]
    assert pair.mismatches(rows) == []
    names = [(row["before_name"] or row["name"], row["name"]) for row in rows]
    renamed = [old.split(":")[0] != new.split(":")[0] for old, new in names]
    assert any(renamed), "the seed must renumber something"
    assert not any(r["code_changed"] for r in rows if not r["name"].startswith("App"))
    assert answer["libraries"] == []
    assert not any("by method" in note for note in answer["notes"])


def test_check_and_the_call_tree_match_too(pair, runs):
    words = ["check", runs[1], "--baseline", runs[0], "--per", "1,1", "--json"]
    result = analyzer.run(*words, "--max", "alloc=-20%", exit_code=3)
    [row] = json.loads(result.stdout)["rows"]
    assert row["site"].endswith(f":{pair.after.sites[pair.guilty].line}")
    assert row["before_name"].endswith(f":{pair.before.sites[pair.guilty].line}")
    assert row["code_changed"]

    words = "--metric alloc --tree --limit 0".split()
    rows = analyzer.query("diff", *runs, *words)["rows"]
    for row in rows:
        rows += row["children"]
        if row["name"].startswith("App") and row["before_samples"] > 30:
            assert row["after_samples"] > 0, row["name"]


@pytest.fixture(scope="module")
def shapes(tmp_path_factory, newest_jdk):
    """Two builds in two versions of a jar. The second has 300 more constants."""
    folder = tmp_path_factory.mktemp("shapes")
    texts = {
        "1.0": SHAPES.format(
            constants="", text="a$1", jump="if (n > 1) { n++; } n++;", wrap=""
        ),
        "1.1-rc.2": SHAPES.format(
            constants="".join(f'sink = "{i}";' for i in range(300)),
            text="a$2",
            jump="if (n > 1) { n++; n++; }",
            wrap="\n",
        ),
    }
    paths = []
    for (version, text), jdk in zip(texts.items(), [jdks.nearest(8), newest_jdk]):
        edits.compile_app(text, folder / version, newest_jdk)
        jar = folder / f"shapes-{version}.jar"
        with zipfile.ZipFile(jar, "w") as archive:
            archive.write(folder / version / "App.class", "App.class")
        hooks = "trace=App.dense,trace=App.sparse" if paths else ""
        flags = ["-cp", str(jar), "-XX:TLABSize=2k", "-XX:-ResizeTLAB"]
        options = f"alloc=32k,{hooks}"
        words = "-Xmx256m App 2000"
        paths.append(jvm.record(jdk, words, folder / version, options, flags)[0])
    return paths


def test_only_an_edit_changes_a_fingerprint(shapes):
    rows = analyzer.query("diff", *shapes, *FLAGS, "--by", "method")["rows"]
    changed = {row["name"]: row["code_changed"] for row in rows}
    names = "dense", "sparse", "wrapped", "constant", "jump"
    assert [changed[f"App.{name}"] for name in names] == [False] * 3 + [True] * 2


def test_changed_versions_are_named(shapes):
    answer = analyzer.query("diff", *shapes, "-m", "alloc", "--by", "binary")
    versions = [Recording(path).facts["jvm.version"] for path in shapes]
    expected = [("JDK", *versions)] * (versions[0] != versions[1])
    expected.append(("shapes", "1.0", "1.1-rc.2"))
    assert [tuple(row.values()) for row in answer["libraries"]] == expected
    [row] = [row for row in answer["rows"] if row["name"].startswith("shapes")]
    assert row["name"] == "shapes-1.1-rc.2.jar" and row["before_samples"] > 0


# Each step runs until a line comes. An argument redefines Patched between them.
REDEFINED = """
import java.lang.instrument.*;
import java.nio.file.*;
public class App {
  static volatile Object sink;
  static Instrumentation tool;
  public static void premain(String options, Instrumentation given) { tool = given; }
  public static void main(String[] arguments) throws Exception {
    System.out.println("ready");
    while (System.in.available() == 0) { Patched.first(); Thread.sleep(1); }
    System.in.read();
    for (String path : arguments) {
      byte[] bytes = Files.readAllBytes(Paths.get(path));
      tool.redefineClasses(new ClassDefinition(Patched.class, bytes));
    }
    while (System.in.available() == 0) { Patched.second(); Thread.sleep(1); }
    while (System.in.read() >= 0) {}
  }
}
class Patched {
  static void second() { App.sink = BODY; Big.allocate(); }
  static void first() { App.sink = "first"; Big.allocate(); }
}
class Big {
  static void allocate() { App.sink = new byte[1 << 20]; }
  static void unused() { CONSTANTS }
}
""".replace(
    "CONSTANTS", "".join(f'App.sink = "{i}";' for i in range(5000))
)


@pytest.fixture(scope="module")
def patches(tmp_path_factory, newest_jdk):
    folder = tmp_path_factory.mktemp("patches")
    for name, body in [("old", '"old"'), ("new", '"new".concat(String.valueOf(1e9))')]:
        edits.compile_app(REDEFINED.replace("BODY", body), folder / name, newest_jdk)
    return folder


def is_in_next_batch(path, method):
    waiting.until_grown(path)
    return (
        method
        in analyzer.run(
            "tree", path, "-m", "alloc", "--min", "0", exit_code=None
        ).stdout
    )


def run_both_steps(running, path):
    for method in "Patched.first", "Patched.second":
        waiting.until(lambda: is_in_next_batch(path, method))
        running.send("")


def code_of_patched(path):
    recording = Recording(path)
    return {
        recording.text[f.name]: (f.fingerprint, f.line_hash)
        for f in recording.raw.function
        if recording.text[f.name].startswith(("Patched.", "Big.allocate"))
    }


@pytest.fixture(scope="module")
def launched(patches, newest_jdk):
    path = patches / "launched.pb.gz"
    words = f"-Xmx64m -cp {patches / 'new'} App"
    with jvm.start(newest_jdk, words, patches, f"file={path}") as running:
        run_both_steps(running, path)
        running.finish()
    return code_of_patched(path)


def test_an_attached_agent_fingerprints_a_redefined_class(
    jdk, patches, launched, tmp_path
):
    path = tmp_path / "attached.pb.gz"
    jar = jvm.java_agent_jar("App", tmp_path)
    patch = patches / "new/Patched.class"
    words = f"-Xmx64m -javaagent:{jar} -cp {patches / 'old'} App {patch}"
    with jvm.start(jdk, words, tmp_path) as running:
        running.wait_for("ready")
        with jvm.attached(running, path):
            run_both_steps(running, path)
        running.finish()
    assert launched["Patched.first"][0] and launched["Patched.second"][0]
    assert code_of_patched(path) == launched


def test_a_huge_constant_pool_is_not_read(launched):
    assert launched["Big.allocate"] == (0, b"")
