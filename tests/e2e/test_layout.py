"""Includes point one way: from a folder only to those that come before it in LAYERS."""

import re
from pathlib import PurePosixPath

from harness import paths

SHARED = ["base", "profile"]
LAYERS = {
    "jfr": ["base", "jfr"],
    "profile": SHARED,
    "base": ["base"],
    "agent": SHARED
    + [
        f"agent/{name}"
        for name in "arch core native hotspot options threads footprint".split()
        + ["requests", "samplers", "output", "writer"]
    ]
    + ["agent"],
    "analyzer": SHARED
    + [f"analyzer/engine/{name}" for name in ["model", "select", "stats", "reports"]]
    + ["jfr"]
    + [
        f"analyzer/{name}"
        for name in "input sources render jvm heap formats fleet push open".split()
        + ["serve", "cli"]
    ]
    + ["analyzer"],
}


def includes():
    """Pairs of a source file and a header of ours that it includes."""
    for top in LAYERS:
        for path in sorted((paths.ROOT / top).rglob("*.[ch]")):
            for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
                yield PurePosixPath(path.relative_to(paths.ROOT)), PurePosixPath(header)


def layer(path, layers):
    """The position of the path's folder; a folder that is not listed is an error."""
    for position, folder in enumerate(layers):
        is_top = folder in ("agent", "analyzer")
        if path.parent == PurePosixPath(folder) or (
            not is_top and path.is_relative_to(folder)
        ):
            return position
    raise AssertionError(f"{path} is in none of {layers}")


def test_a_folder_includes_only_from_those_before_it():
    pairs = list(includes())
    upwards = [
        f"{source} includes {header}"
        for source, header in pairs
        for layers in [LAYERS[source.parts[0]]]
        if layer(header, layers) > layer(source, layers)
    ]
    assert len(pairs) > 1000
    assert upwards == []


def test_no_two_modules_include_each_other():
    uses = {(one.with_suffix(""), other.with_suffix("")) for one, other in includes()}
    mutual = [f"{a} and {b}" for a, b in sorted(uses) if a < b and (b, a) in uses]
    assert mutual == []


def test_handler_code_includes_nothing_that_may_allocate():
    safe = {"base", "profile", "arch", "handler", "options"}
    unsafe = [
        f"{source} includes {header}"
        for source, header in includes()
        if source.parts[0] == "agent"
        and {"handler", "arch"} & set(source.parts)
        and not safe & set(header.parts)
    ]
    assert unsafe == []
