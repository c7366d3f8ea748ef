"""Times `jvmprof heap` on dumps of 5 and 50 million objects, and beside VisualVM's heap
library (Debian's visualvm). The dumps take 3 GB. If JVMPROF_HEAP_DUMPS names a folder,
they are kept there and used again."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import measure
import table
from harness import jdks, jvm, paths

SMALL = 5_000_000
LARGE = 50_000_000
PEER_SECONDS = 150
PEER_JAR = (
    "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
)


def dump_of(objects: int, scratch: Path) -> Path:
    folder = paths.from_environment("JVMPROF_HEAP_DUMPS") or scratch
    path = folder.resolve() / f"orders-{objects}.hprof"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.hprof")
        partial.unlink(missing_ok=True)
        flags = ["-XX:+UseSerialGC", "-Xms4g", "-Xmx4g", "-Xmn2g"]
        program = f"BigHeap {objects} {partial}"
        measure.command(jvm.command(jdks.nearest(17), program, flags=flags))
        partial.rename(path)
    return path


def analyze(dump: Path, rounds: int) -> measure.Usage:
    """The run of median length."""
    command = [paths.JVMPROF, "heap", dump, "--json"]
    runs = [measure.command(command) for _ in range(rounds)]
    return sorted(runs, key=lambda run: run.wall_seconds)[rounds // 2]


def objects_in(run: measure.Usage) -> int:
    return int(json.loads(run.stdout)["objects"])


def scale(folder: Path) -> Iterator[table.Row]:
    small = analyze(dump_of(SMALL, folder), rounds=5)
    large = analyze(dump_of(LARGE, folder), rounds=3)
    yield table.Row("heap: time, 50 million objects", "s", large.wall_seconds)
    yield table.Row(
        "heap: peak memory per object, 50 million objects",
        "bytes",
        large.peak_bytes / objects_in(large),
        target=64,
    )
    yield table.Row(
        "heap: time per object, 50 million objects",
        "ns",
        large.wall_seconds * 1e9 / objects_in(large),
        "5 million objects",
        small.wall_seconds * 1e9 / objects_in(small),
        target=1.25,
    )


def visualvm(folder: Path) -> Iterator[table.Row]:
    dump = dump_of(SMALL, folder)
    jdk = jdks.nearest(17)
    source = Path(__file__).with_name("VisualVmHeap.java")
    measure.command([jdk.tool("javac"), "-cp", PEER_JAR, "-d", folder, source])
    # The library keeps an index beside the dump, and a second run must not find it.
    link = folder / "peer.hprof"
    link.symlink_to(dump)
    java = [jdk.tool("java"), "-Xmx4g", "-cp", f"{PEER_JAR}:{folder}"]

    name = "VisualVM"
    start = time.perf_counter()
    try:
        measure.command(["timeout", PEER_SECONDS, *java, "VisualVmHeap", link])
    except RuntimeError:
        if time.perf_counter() - start < PEER_SECONDS:
            raise
        name = "VisualVM, stopped unfinished at"
    peer = time.perf_counter() - start
    ours = analyze(dump, rounds=3).wall_seconds
    yield table.Row("heap: time, 5 million objects", "s", ours, name, peer, target=0.2)


if __name__ == "__main__":
    table.main(__doc__, {"scale": scale, "visualvm": visualvm})
