"""An hour of a service on 64 busy cores: the whole of it, windows, and its report.
With JVMPROF_OLD_BUILD set to a build folder, the whole is timed beside that build."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import measure
import table
from harness import busy_service, paths

HOUR = 3600
CORES = 64
FILES = 200
ROUNDS = 3


def run(*words: object, program: Path = paths.JVMPROF) -> measure.Usage:
    return measure.command([program, *words])


def seconds(*words: object) -> float:
    return sorted(run(*words).wall_seconds for _ in range(ROUNDS))[ROUNDS // 2]


def whole(command: str, path: Path, tenth: Path) -> Iterator[table.Row]:
    ours = run(command, path)
    name = f"{command} of the hour"
    if old := paths.from_environment("JVMPROF_OLD_BUILD"):
        before = run(command, path, program=old / "jvmprof")
        yield table.Row(
            name, "s", ours.wall_seconds, "old build", before.wall_seconds, 0.33
        )
        yield table.Row(
            "its memory", "MB", ours.peak_bytes / 1e6, "old", before.peak_bytes / 1e6
        )
    else:
        yield table.Row(name, "s", ours.wall_seconds)
    less = run(command, tenth).peak_bytes / 1e6
    yield table.Row("its memory", "MB", ours.peak_bytes / 1e6, "of a tenth", less)


def windows(path: Path, length: int) -> Iterator[table.Row]:
    everything = run("top", path).wall_seconds
    part = length // 100
    for place, window in (
        ("first", f"0s+{part}s"),
        ("middle", f"{length // 2}s+{part}s"),
        ("last", f"-{part}s.."),
    ):
        time = seconds("top", f"{path}@{window}")
        yield table.Row(f"top of the {place} 1%", "s", time, "whole", everything, 0.1)


def report(path: Path) -> Iterator[table.Row]:
    page = path.with_name("report.html")
    made = run("report", path, "-o", page)
    yield table.Row("report", "MB", page.stat().st_size / 1e6, target=50)
    yield table.Row("time to make it", "s", made.wall_seconds)


def hour(folder: Path) -> Iterator[table.Row]:
    path, tenth = folder / "hour.pb.gz", folder / "tenth.pb.gz"
    busy_service.write(path, HOUR, CORES)
    busy_service.write(tenth, HOUR // 10, CORES)
    yield from whole("top", path, tenth)
    yield from whole("summary", path, tenth)
    yield from windows(path, HOUR)
    yield from report(path)


def without_signposts(folder: Path) -> Iterator[table.Row]:
    path = folder / "old.pb.gz"
    busy_service.write(path, HOUR // 4, CORES, signposts=False)
    yield from windows(path, HOUR // 4)


def windows_of_files(files: Path) -> Iterator[table.Row]:
    cache = files.with_name("cache")
    os.environ["XDG_CACHE_HOME"] = str(cache)
    everything = run("top", files).wall_seconds
    part = f"{HOUR // 100}s"
    for name, words in (
        ("1% of the folder", [f"{files}@30m+{part}"]),
        (
            "the same by --since",
            [str(files), "--since=2026-01-01T00:30Z", "--span", part],
        ),
    ):
        shutil.rmtree(cache, ignore_errors=True)
        time = run("top", *words).wall_seconds
        yield table.Row(f"{name}, with no cache", "s", time, "whole", everything, 0.1)


def rotated(folder: Path) -> Iterator[table.Row]:
    files = folder / "files"
    files.mkdir()
    for start in range(0, HOUR, HOUR // FILES):
        busy_service.write(files / f"{start}.pb.gz", HOUR // FILES, CORES // 4, start)
    yield from windows_of_files(files)


if __name__ == "__main__":
    table.main(__doc__, {"hour": hour, "old": without_signposts, "folder": rotated})
