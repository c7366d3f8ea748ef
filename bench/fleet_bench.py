"""How fast `history` is over a month of files, and how many bytes one JVM makes."""

import gzip
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import measure
import table
from harness import analyzer, jdks, jvm, paths, schema
from harness.pyroscope import Server

SECOND = 10**9
FILE_SECONDS = 600
FILE_COUNT = 4320
PLAIN_READS = 20
SOURCE_SECONDS = 10
SIZE_SECONDS = 60
ROUNDS = 7


def record_demo(folder: Path, seconds: int) -> Path:
    program = f"-jar {paths.APPS / 'demo.jar'} {seconds}"
    path, _ = jvm.record(jdks.nearest(17), program, folder, flags=["-Xmx2g"])
    return path


def make_month(source: Path, folder: Path) -> Path:
    """Each file lasts ten minutes and holds the source's samples. So it has a real
    program's methods, on which a warm history depends, but reads far faster than one of
    ten busy minutes. Only a first gzip member, with the start, differs. Returns one."""
    profile = schema.decode(source.read_bytes())
    start_ns = profile.time_nanos - FILE_COUNT * FILE_SECONDS * SECOND
    for field in ("time_nanos", "format_version"):
        profile.ClearField(field)
    profile.duration_nanos = FILE_SECONDS * SECOND
    body = gzip.compress(profile.SerializeToString())
    folder.mkdir()
    for number in range(FILE_COUNT):
        head = schema.message("Profile")(
            time_nanos=start_ns + number * FILE_SECONDS * SECOND, format_version=1
        )
        path = folder / f"demo-{number:04}.pb.gz"
        path.write_bytes(gzip.compress(head.SerializeToString()) + body)
    return path


def history(folder: Path) -> Iterator[table.Row]:
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    one = make_month(record_demo(folder, SOURCE_SECONDS), folder / "month")
    commands = {
        "self": ["history", one.parent],
        "total": ["history", one.parent, "--total"],
        "read": ["top", one],
    }
    tools = {
        name: partial(measure.command, [paths.JVMPROF, *words])
        for name, words in commands.items()
    }
    cold = tools["self"]()
    if "Note: Skipped" in cold.stdout:
        raise RuntimeError(cold.stdout)
    runs = measure.interleave(tools, ROUNDS)
    times = measure.medians(runs, lambda usage: usage.wall_seconds * 1000)
    files = f"{FILE_COUNT:,} copies of a {SOURCE_SECONDS} s recording"
    for name in ("self", "total"):
        yield table.Row(
            f"warm history of {files}, by {name}",
            "ms",
            times[name],
            f"{PLAIN_READS} x top of one",
            PLAIN_READS * times["read"],
            target=1,
        )
    yield table.Row(f"cold history of {files}", "s", cold.wall_seconds)
    cache_bytes = sum(path.stat().st_size for path in folder.glob("cache/*/*"))
    yield table.Row("cache per file", "kB", cache_bytes / FILE_COUNT / 1000)


def size(folder: Path) -> Iterator[table.Row]:
    path = record_demo(folder, SIZE_SECONDS)
    top = analyzer.query("top", path)
    seconds = top["duration_ns"] / SECOND
    with Server() as server:
        pushed = analyzer.query("push", path, "--url", server.url)
    yield table.Row("CPU of the demo", "cores", top["total"] / top["duration_ns"])
    for name, count in [
        ("recording", path.stat().st_size),
        ("push, on the wire", pushed["sent_bytes"]),
        ("push, uncompressed", pushed["uncompressed_bytes"]),
    ]:
        yield table.Row(name, "kB/s", count / seconds / 1000)
    yield table.Row("push", "requests/s", pushed["profiles"] / seconds)


if __name__ == "__main__":
    table.main(__doc__, {"history": history, "size": size})
