"""Recordings of two builds of a program, with made-up fingerprints."""

import zlib
from pathlib import Path
from typing import Any

from . import synthetic

MEGABYTE = 10**6
SECONDS = 10
Methods = dict[str, Any] | None

OLD: Methods = {
    "a.A.main": (20, "big", "small", "each"),
    "a.A.big": (4, "new 1000"),
    "a.A.small": (7, "log", "new 10", "copy", "return"),
    "a.A.lambda$main$0": (22, "box"),
}
NEW: Methods = {
    "a.A.main": (22, "big", "small", "first", "each"),
    "a.A.big": (6, "new 1000"),
    "a.A.small": (9, "check", "log", "new 20", "return"),
    "a.A.lambda$main$0": (24, "print"),
    "a.A.lambda$main$1": (25, "box"),
}
OLD_RATES = {
    "a.A.main:20;a.A.big:4": 100,
    "a.A.main:21;a.A.small:8": 20,
    "a.A.main:21;a.A.small:9": 5,
    "a.A.main:22;a.A.lambda$main$0:22": 50,
}
NEW_RATES = {
    "a.A.main:22;a.A.big:6": 100,
    "a.A.main:23;a.A.small:11": 60,
    "a.A.main:24;a.A.lambda$main$0:24": 1,
    "a.A.main:25;a.A.lambda$main$1:25": 50,
}


class Build(synthetic.Recording):
    """`methods` has each method's first line and the text of its lines. Lines that
    start with the same word call the same things. Without it, the format is 1."""

    def __init__(self, methods: Methods = None, start: int = 0, **facts: Any) -> None:
        super().__init__(SECONDS, start, **facts)
        self.head.format_version = 2 if methods else 1
        self.methods = methods or {}

    def _location(self, frame: str) -> int:
        count = len(self.head.function)
        number = super()._location(frame)
        name = frame.partition(":")[0]
        if len(self.head.function) > count and name in self.methods:
            function = self.head.function[-1]
            function.start_line, *lines = self.methods[name]
            function.filename = self._string("A.java")
            function.fingerprint = zlib.crc32(" ".join(lines).encode())
            function.line_step.extend([0] + [1] * (len(lines) - 1))
            for line in lines:
                shape = zlib.crc32(line.split()[0].encode()) & 0x3F
                hashed = shape | zlib.crc32(line.encode()) & 0xFFC0
                function.line_hash += hashed.to_bytes(2, "little")
        return number

    def allocate(
        self, path: Path, rates: dict[str, int], class_: str = "byte[]"
    ) -> Path:
        """`rates` has the megabytes that each stack allocates in a second."""
        for stack, rate in rates.items():
            times = [t * 1000 // rate for t in range(rate * SECONDS)]
            self.series("alloc", times, stack, MEGABYTE, class_=class_)
        return self.write(path)


def write_pair(
    folder: Path, old_methods: Methods, new_methods: Methods
) -> tuple[Path, Path]:
    old = Build(old_methods, service="s", version="1", recording__id="one")
    new = Build(new_methods, SECONDS, service="s", version="2", recording__id="two")
    return (
        old.allocate(folder / "old.pb.gz", OLD_RATES),
        new.allocate(folder / "new.pb.gz", NEW_RATES),
    )
