"""A test program's real call graph, from its bytecode."""

import functools
import re
import subprocess

from . import jdks, paths

METHOD = re.compile(r"  \S.*?([\w$.]+)\(.*;$")
CALL = re.compile(r"// (?:Interface)?Method (?:(\S+)\.)?\"?([\w$<>]+)\"?:")


@functools.cache
def callees(outer_class: str) -> dict[str, set[str]]:
    """For each method of a class in testapps and of its nested classes, the names that
    it invokes. They have no class, as a virtual call has several."""
    files = sorted((paths.CLASSES / "testapps").glob(f"{outer_class}[.$]*"))
    javap = [jdks.installed()[-1].tool("javap"), "-c", "-p", *map(str, files)]
    graph: dict[str, set[str]] = {}
    for line in subprocess.check_output(javap, text=True).splitlines():
        if header := re.search(r"^\w.*?class (\S+)", line):
            owner = header[1]
        elif line == "  static {};":
            calls = graph.setdefault(f"{owner}.<clinit>", set())
        elif method := METHOD.match(line):
            name = "<init>" if method[1] == owner else method[1]
            calls = graph.setdefault(f"{owner}.{name}", set())
        elif call := CALL.search(line):
            calls.add(call[2])
    return graph
