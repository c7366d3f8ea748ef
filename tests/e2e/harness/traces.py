"""Reads a trace export as a viewer does, and checks that its slices nest."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Slice:
    name: str
    category: str
    start_us: float
    arguments: dict[str, Any]
    length_us: float = 0
    children: list["Slice"] = field(default_factory=list)


def outermost_slices(path: Path) -> list[Slice]:
    """Those of all threads, and the ones that have a row of their own."""
    outermost: list[Slice] = []
    stacks: dict[object, list[Slice]] = defaultdict(list)
    clocks: dict[object, float] = defaultdict(float)
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["ph"] not in "BEbe":
            continue
        row = (event["tid"], event.get("id"))
        assert event["ts"] >= clocks[row], event
        clocks[row] = event["ts"]
        stack = stacks[row]
        if event["ph"] in "Bb":
            new = Slice(event["name"], event["cat"], event["ts"], event.get("args", {}))
            (stack[-1].children if stack else outermost).append(new)
            stack.append(new)
        else:
            ended = stack.pop()
            ended.length_us = event["ts"] - ended.start_us
    assert not any(stacks.values())
    return outermost
