"""The sizes that `jvmprof heap` gives, against what the JVM itself counted."""

import pytest
from harness import analyzer, heap_dumps, jdks

SHAPES = "testapps.HeapShapes"
HOLDERS = {
    "cache": f"{SHAPES}.cache",
    "left": f"{SHAPES}.left",
    "right": f"{SHAPES}.right",
    "shared": "Object[] shared by HeapShapes.left and HeapShapes.right",
    "ring": f"{SHAPES}.ring",
    "list": f"{SHAPES}.list",
    "plugin": f"{SHAPES}.plugin",
    "thread local": f'ThreadLocal {SHAPES}.BUFFER in thread "worker-ж"',
    "local": 'thread "stack-holder"',
}
# Class sharing keeps mirrors in the heap that a dump leaves out, and a collection may
# leave dead objects, which only the histogram counts.
EXACT = ["-Xshare:off", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0"]


def check_planted(dump, truth):
    answer = analyzer.query("heap", dump, "--limit", 0)
    retained = {row["name"]: row["retained_bytes"] for row in answer["rows"]}
    for structure, holder in HOLDERS.items():
        assert retained[holder] == pytest.approx(truth[structure], rel=0.02), holder
    assert answer["weakly_held_bytes"] == pytest.approx(truth["soft"], rel=0.02)
    backlog = sum(size for name, size in retained.items() if "Finalizer." in name)
    assert backlog == pytest.approx(truth["backlog"], rel=0.02)
    assert retained[f"{SHAPES}.references"] < 1000
    assert sum(retained.values()) == answer["reachable_bytes"]
    assert answer["complete"]
    return answer


def test_planted_structures_with_a_long_list(jdk, tmp_path):
    nodes = 10_000_000 if jdk == jdks.installed()[-1] else 1_000_000
    dump = tmp_path / "heap.hprof"
    flags = ["-XX:+UseSerialGC", "-Xmx1g", "-Xms1g", "-Xmn600m"]
    with heap_dumps.planted(jdk, tmp_path, nodes, flags) as running:
        heap_dumps.jcmd(jdk, running, f"GC.heap_dump -all {dump}")
        truth = running.finish().report
    rows = check_planted(dump, truth)["rows"]
    dump.unlink()

    # No link of the list, the ring or the map has a row of its own.
    large = {row["name"] for row in rows if row["retained_bytes"] > 1_000_000}
    assert {name for name in large if "Finalizer" not in name} == {
        *HOLDERS.values(),
        f"{SHAPES}.copies",
    }
    assert rows[0]["objects"] == nodes


def check_histogram(jdk, folder, flags):
    dump = folder / "heap.hprof"
    histogram = "GC.class_histogram"
    with heap_dumps.planted(jdk, folder, flags=EXACT + flags) as running:
        output = heap_dumps.jcmd(
            jdk, running, histogram, histogram, f"GC.heap_dump {dump}", histogram
        )
        check_planted(dump, running.finish().report)
    _, before, after = heap_dumps.histograms(output)
    rows = analyzer.query("heap", dump, "--view", "classes", "--limit", 0)["rows"]
    ours = {row["name"]: (row["objects"], row["shallow_bytes"]) for row in rows}

    # Cleaners may run between two collections, and generated classes are renamed.
    steady = {
        name: figures
        for name, figures in before.items()
        if after.get(name) == figures and "/" not in name
    }
    assert len(steady) > 200
    if jdk.version == 8:  # its dumps leave out the marker for deleted JNI handles
        count, size = steady["java.lang.Object"]
        steady["java.lang.Object"] = (count - 1, size - size // count)
    assert {name: ours.get(name) for name in steady} == steady
    total = sum(size for _, size in after.values())
    assert sum(size for _, size in ours.values()) == pytest.approx(total, rel=0.001)


def test_histogram_matches_jcmd(jdk, tmp_path):
    check_histogram(jdk, tmp_path, [])


@pytest.mark.parametrize(
    "version, flags",
    [
        (8, "-XX:-UseCompressedOops"),
        (17, "-XX:-UseCompressedOops"),
        (11, "-XX:ObjectAlignmentInBytes=32"),
        (21, "-XX:-UseCompressedClassPointers"),
        (25, "-XX:+UseCompactObjectHeaders"),
    ],
)
def test_histogram_follows_the_layout(version, flags, tmp_path):
    jdk = jdks.exactly(version)
    check_histogram(jdk, tmp_path, [flags])


@pytest.mark.parametrize("collector", ["G1", "ZGC", "Shenandoah"])
def test_collectors_that_dump_in_their_own_order(newest_jdk, collector, tmp_path):
    if collector not in newest_jdk.collectors:
        pytest.skip(f"{newest_jdk} has no {collector}")
    dump = tmp_path / "heap.hprof"
    flags = ["-Xmx512m", *jdks.COLLECTOR_FLAGS[collector]]
    with heap_dumps.planted(newest_jdk, tmp_path, flags=flags) as running:
        heap_dumps.jcmd(newest_jdk, running, f"GC.heap_dump -all {dump}")
        check_planted(dump, running.finish().report)


def test_dump_on_out_of_memory(jdk, tmp_path):
    dump = tmp_path / "heap.hprof"
    flags = ["-Xmx96m", "-XX:+UseSerialGC", "-XX:+HeapDumpOnOutOfMemoryError"]
    flags.append(f"-XX:HeapDumpPath={dump}")
    with heap_dumps.planted(jdk, tmp_path, flags=flags) as running:
        running.send("overflow")
        running.finish(exit_code=1)
    first = analyzer.query("heap", dump)["rows"][0]
    assert (first["name"], first["main_class"]) == (f"{SHAPES}.overflow", "long[]")
