"""What the agent adds to loading very many classes in one class loader."""

import functools
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import measure
import profilers
import table
from harness import jdks, jvm, paths
from harness.jdks import Jdk
from table import Row

CLASSES = 50_000
PROGRAM = f"ManyClasses kept {CLASSES}"
ROUNDS = 15
TARGET = 1.3


def cpu_seconds(jdk: Jdk, folder: Path, mode: str) -> float:
    """Of the JVM's whole life. An attach comes once the classes are loaded."""
    flags = profilers.jvmprof() if mode == "launch" else []
    with jvm.start(jdk, PROGRAM, folder, flags=flags) as running:
        running.wait_for("ready")
        if mode == "attach":
            words = ["record", "--pid", str(running.pid), "--for", "1s"]
            output = ["-o", str(folder / profilers.OURS_FILE)]
            command = [str(paths.JVMPROF), *words, *output]
            subprocess.run(command, check=True, capture_output=True)
        running.send("")
        used = os.wait4(running.pid, 0)[2]
    return float(used.ru_utime + used.ru_stime)


def loading(version: int, folder: Path) -> Iterator[Row]:
    jdk = next(each for each in jdks.installed() if each.version == version)
    modes = ["none", "launch", "attach"]
    runs = {m: functools.partial(cpu_seconds, jdk, folder, m) for m in modes}
    cpu = measure.medians(measure.interleave(runs, ROUNDS), float)
    for mode, when in [("launch", "from launch"), ("attach", "attached afterwards")]:
        title = f"CPU to load {CLASSES:,} classes on JDK {version}, {when}"
        yield Row(title, "s", cpu[mode], "no profiler", cpu["none"], TARGET)


if __name__ == "__main__":
    table.main(
        __doc__,
        {str(j): functools.partial(loading, j.version) for j in jdks.installed()},
    )
