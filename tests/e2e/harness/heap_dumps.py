"""Dumps the HeapShapes program with jcmd, and reads the JVM's own figures."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import jvm
from .jdks import Jdk

PRIMITIVES = dict(
    zip("ZCFDBSIJ", "boolean char float double byte short int long".split())
)
HISTOGRAM_ROW = re.compile(r"^ *\d+: +(\d+) +(\d+) +(\S+)", re.MULTILINE)


@contextmanager
def planted(
    jdk: Jdk,
    folder: Path,
    list_nodes: int = 100_000,
    flags: Sequence[str] = (),
    agent: str | None = None,
) -> Iterator[jvm.Running]:
    """Runs HeapShapes until the block ends."""
    with jvm.start(jdk, f"HeapShapes {list_nodes}", folder, agent, flags) as running:
        running.wait_for("ready")
        yield running


def jcmd(jdk: Jdk, running: jvm.Running, *commands: str) -> str:
    """Runs the commands through one attach, and returns what they printed."""
    script = running.folder / "commands"
    script.write_text("".join(f"{command}\n" for command in commands))
    words = [jdk.tool("jcmd"), "-J-Xshare:auto", "-J-XX:TieredStopAtLevel=1"]
    return subprocess.run(
        [*words, str(running.pid), "-f", str(script)],
        capture_output=True,
        check=True,
        text=True,
        timeout=jvm.TIME_LIMIT_SECONDS,
    ).stdout


def _source_name(name: str) -> str:
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    if dimensions:
        element = PRIMITIVES.get(element) or element[1:-1]
    # A dump has the collector's filler arrays as int[].
    element = re.sub(r"jdk\.internal\.vm\.FillerElement", "int", element)
    return element + "[]" * dimensions


def histograms(output: str) -> list[dict[str, tuple[int, int]]]:
    """Objects and bytes by class, for each GC.class_histogram in jcmd's output."""
    tables = []
    for text in output.split("#instances")[1:]:
        objects: Counter[str] = Counter()
        sizes: Counter[str] = Counter()
        for count, size, name in HISTOGRAM_ROW.findall(text):
            objects[_source_name(name)] += int(count)
            sizes[_source_name(name)] += int(size)
        tables.append({name: (objects[name], sizes[name]) for name in objects})
    return tables
