"""Writes recordings whose every number is known, for the page's tests and benchmark."""

import gzip
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import schema

MILLISECOND = 1_000_000
SECOND = 1_000_000_000
START_NS = 1_700_000_000 * SECOND
VALUE_TYPES = (
    "cpu/nanoseconds wall/nanoseconds alloc_objects/count alloc_space/bytes "
    "inuse_objects/count inuse_space/bytes contentions/count delay/nanoseconds "
    "gc_pauses/count gc_pause/nanoseconds"
).split()
CPU, WALL, ALLOC = 1, 2, 3
YOUNG, FULL = 1, 2
JAVA = 1
CLOSED = 2


class Recording:
    """Add events, then call `write`. Stacks go from the root to the leaf."""

    def __init__(self, facts: Mapping[str, str], start_ns: int = START_NS) -> None:
        self._profile = schema.message("Profile")(format_version=1, time_nanos=start_ns)
        self._strings = {"": 0}
        self._locations: dict[str, int] = {}
        self._threads: dict[str, int] = {}
        for kind, unit in (each.split("/") for each in VALUE_TYPES):
            self._profile.sample_type.add(
                type=self._string(kind), unit=self._string(unit)
            )
        for key, value in facts.items():
            self._profile.fact.add(key=self._string(key), value=self._string(value))

    def _string(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def _location(self, name: str) -> int:
        if name not in self._locations:
            number = self._locations[name] = len(self._locations) + 1
            self._profile.function.add(id=number, name=self._string(name), kind=JAVA)
            self._profile.location.add(id=number).line.add(function_id=number, line=7)
        return self._locations[name]

    def _thread(self, name: str) -> int:
        if name not in self._threads:
            number = self._threads[name] = len(self._threads) + 1
            self._profile.thread.add(id=number, name=self._string(name), is_java=True)
        return self._threads[name]

    def events(
        self,
        kind: int,
        stack: Sequence[str],
        times_ms: Sequence[int],
        amount: int,
        labels: Mapping[str, str],
    ) -> None:
        """One event of `amount` nanoseconds or bytes at each time."""
        sample = self._profile.sample.add(
            kind=kind,
            location_id=[self._location(name) for name in reversed(stack)],
            value=[0] * len(VALUE_TYPES),
            thread_id=self._thread(labels["thread"]),
            event_time_ms=[b - a for a, b in zip([0, *times_ms], times_ms)],
            event_amount=[amount] * len(times_ms),
        )
        for key, value in labels.items():
            sample.label.add(key=self._string(key), str=self._string(value))

    def pause(self, start_ms: int, length_ms: int, kind: int, cause: str) -> None:
        pause: Any = self._profile.gc_pause.add(
            start_ns=start_ms * MILLISECOND,
            length_ns=length_ms * MILLISECOND,
            kind=kind,
            cause=self._string(cause),
            time_to_safepoint_ns=MILLISECOND // 10,
        )
        for name, before, after in (("young", 80, 5), ("old", 20, 25)):
            pause.generation.add(
                name=self._string(name),
                used_before_bytes=before * 10**6,
                used_after_bytes=after * 10**6,
                committed_bytes=100 * 10**6,
            )

    def write(self, path: Path, seconds: int) -> Path:
        self._profile.duration_nanos = seconds * SECOND
        self._profile.string_table[:] = [text.encode() for text in self._strings]
        self._profile.batch_end = CLOSED
        path.write_bytes(gzip.compress(self._profile.SerializeToString(), 1))
        return path
