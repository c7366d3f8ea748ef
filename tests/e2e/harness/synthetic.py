"""Writes recordings whose every number is known, with Google's protobuf library."""

import gzip
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import schema

MILLISECOND = 10**6
SECOND = 10**9
START_NS = 1_750_000_000 * SECOND  # 2025-06-15T15:06:40Z

TYPES = {
    "cpu": "nanoseconds",
    "wall": "nanoseconds",
    "alloc_objects": "count",
    "alloc_space": "bytes",
    "inuse_objects": "count",
    "inuse_space": "bytes",
    "contentions": "count",
    "delay": "nanoseconds",
    "gc_pauses": "count",
    "gc_pause": "nanoseconds",
}
# A SampleKind, and the types of its count and of its value.
KINDS = {
    "cpu": (1, None, "cpu"),
    "wall": (2, None, "wall"),
    "alloc": (3, "alloc_objects", "alloc_space"),
    "lock": (4, "contentions", "delay"),
    "live": (5, "inuse_objects", "inuse_space"),  # as a closed file repeats it
}
NATIVE_IN_USE = 8
PAUSE_KINDS = {"young": 1, "full": 2, "cycle": 3}
JAVA, NATIVE, MARKER = 1, 2, 4
MORE, CLOSED = 1, 2


class Recording:
    """A stack is "root;caller;leaf", and a frame "a.B.c:12". Times are in seconds."""

    def __init__(
        self, seconds: int, start: int = 0, batch_seconds: int = 1, **facts: object
    ) -> None:
        self.seconds = seconds
        self._batch_seconds = batch_seconds
        self._batches: dict[int, Any] = defaultdict(schema.message("Profile"))
        self._ids: dict[str, dict[object, int]] = defaultdict(dict)
        self.head = self._batches[0]
        self.head.format_version = 1
        self.head.time_nanos = START_NS + start * SECOND
        self._string("")
        for name, unit in TYPES.items():
            self.head.sample_type.add(type=self._string(name), unit=self._string(unit))
        self.head.default_sample_type = self._string("cpu")
        facts.setdefault("gc", "on")
        for key, value in facts.items():
            key = key.replace("__", ".")
            self.head.fact.add(key=self._string(key), value=self._string(str(value)))

    def _id(self, table: str, key: object) -> tuple[int, bool]:
        ids = self._ids[table]
        is_new = key not in ids
        return ids.setdefault(key, len(ids) + 1), is_new

    def _string(self, text: str) -> int:
        number, is_new = self._id("string", text)
        if is_new:
            self.head.string_table.append(text.encode(errors="surrogateescape"))
        return number - 1

    def _location(self, frame: str) -> int:
        number, is_new = self._id("location", frame)
        if is_new:
            name, _, line = frame.partition(":")
            kind = MARKER if name[0] == "[" else JAVA if "." in name else NATIVE
            binary = f"/lib/{name.split('.')[0]}.jar" if kind == JAVA else "/lib/c.so"
            self.head.mapping.add(
                id=number, filename=self._string(binary), has_functions=True
            )
            self.head.function.add(id=number, name=self._string(name), kind=kind)
            location = self.head.location.add(id=number, mapping_id=number)
            location.line.add(function_id=number, line=int(line or 0))
        return number

    def _locations(self, stack: str) -> list[int]:
        return [self._location(frame) for frame in reversed(stack.split(";"))]

    def _thread(self, name: str) -> int:
        number, is_new = self._id("thread", name)
        if is_new:
            is_java = not name.startswith("GC")
            self.head.thread.add(id=number, name=self._string(name), is_java=is_java)
        return number

    def _batch(self, time: float) -> Any:
        return self._batches[min(int(time), self.seconds - 1) // self._batch_seconds]

    def add(
        self,
        kind: str,
        time: float,
        stack: str,
        amount: int,
        count: int = 1,
        **labels: str,
    ) -> Any:
        """Adds one event, and returns its Sample. `class` is spelled class_."""
        number, count_type, value_type = KINDS[kind]
        labels = {"thread": "main", **labels}
        values = {count_type: count, value_type: count * amount}
        sample = self._batch(time).sample.add(
            kind=number,
            thread_id=self._thread(labels["thread"]),
            location_id=self._locations(stack),
            value=[values.get(name, 0) for name in TYPES],
            event_time_ms=[round(time * 1000)],
            event_amount=[amount],
            event_count=[count],
        )
        for key, value in labels.items():
            sample.label.add(key=self._string(key.rstrip("_")), str=self._string(value))
        return sample

    def series(
        self, kind: str, times_ms: Sequence[int], stack: str, amount: int, **labels: str
    ) -> None:
        """Adds an event at each time, all in one Sample."""
        sample = self.add(kind, times_ms[-1] / 1000, stack, amount, 1, **labels)
        sample.value[:] = [value * len(times_ms) for value in sample.value]
        sample.event_time_ms[:] = [b - a for a, b in zip([0, *times_ms], times_ms)]
        sample.event_amount[:] = [amount] * len(times_ms)
        del sample.event_count[:]

    def pause(
        self, time: float, ms: float, kind: str, cause: str, **mb: tuple[int, int]
    ) -> None:
        """`mb` has each generation's megabytes in use, before and after."""
        pause = self._batch(time).gc_pause.add(
            start_ns=round(time * SECOND),
            length_ns=round(ms * MILLISECOND),
            kind=PAUSE_KINDS[kind],
            cause=self._string(cause),
            time_to_safepoint_ns=70_000,
        )
        for name, (before, after) in mb.items():
            pause.generation.add(
                name=self._string(name),
                used_before_bytes=before * 10**6,
                used_after_bytes=after * 10**6,
                committed_bytes=500 * 10**6,
            )

    def snapshot(
        self, time: float, megabytes: dict[str, int], class_name: str = ""
    ) -> None:
        """What each stack holds, in objects that are 2 s old."""
        sites = {(stack, class_name): size for stack, size in megabytes.items()}
        self._snapshot(time, sites)

    def native_snapshot(self, time: float, sites: dict[tuple[str, str], int]) -> None:
        """The megabytes that each stack has from "malloc" or from "mmap"."""
        self._snapshot(time, sites).kind = NATIVE_IN_USE

    def _snapshot(self, time: float, megabytes: dict[tuple[str, str], int]) -> Any:
        snapshot = self._batch(time).live_snapshot.add()
        snapshot.time_ns = round(time * SECOND)
        for (stack, class_name), size in megabytes.items():
            number, is_new = self._id("site", (stack, class_name))
            if is_new:
                self.head.live_site.add(
                    id=number,
                    location_id=self._locations(stack),
                    class_name=self._string(class_name),
                )
            snapshot.site_id.append(number)
            snapshot.objects.append(size * 1000)
            snapshot.bytes.append(size * 10**6)
            snapshot.samples.append(size * 2)
            snapshot.mean_age_ms.append(2000)
        return snapshot

    def os_thread_id(self, name: str) -> int:
        """Gives the thread an id of the system, by which records can name it."""
        number = self._thread(name)
        self.head.thread[number - 1].os_thread_id = 1000 + number
        return 1000 + number

    def record(
        self,
        kind: str,
        time: float,
        ms: float,
        thread: str,
        stack: str,
        numbers: dict[str, int] | None = None,
        **labels: str,
    ) -> None:
        """Adds a timed record of profile/record_kinds.c, with its number columns."""
        self.head.format_version = 2
        records = self._batch(time).records.add(
            kind=self._string(kind),
            start=[round(time * SECOND)],
            length=[round(ms * MILLISECOND)],
            thread_id=[self._thread(thread)],
            location_id=self._locations(stack),
        )
        for name, number in (numbers or {}).items():
            records.column.add(name=self._string(name), number=[number])
        for key, value in labels.items():
            records.label.add(
                key=self._string(key.rstrip("_")), str=self._string(value)
            )

    def lose(self, time: float, reason: str, count: int) -> None:
        gauges = self._batch(time).gauges.add()
        gauges.time_ns = round(time * SECOND)
        gauges.loss.add(reason=self._string(reason), count=count)

    def gauges(
        self, time: int, levels: dict[str, int], amounts: dict[str, int]
    ) -> None:
        """Of the second that ends at `time`. Named gauges need format version 2."""
        self.head.format_version = 2
        gauges = self._batch(time).gauges.add(time_ns=time * SECOND, length_ns=SECOND)
        for name, value in levels.items():
            gauges.level.add(name=self._string(name), value=value)
        for name, value in amounts.items():
            gauges.amount.add(name=self._string(name), value=value)

    def batches(self) -> list[bytes]:
        encoded = []
        for number in range(self.seconds // self._batch_seconds):
            batch, end = self._batches[number], (number + 1) * self._batch_seconds
            batch.duration_nanos = end * SECOND
            batch.batch_end = CLOSED if end == self.seconds else MORE
            encoded.append(batch.SerializeToString())
        return encoded

    def write(self, path: Path) -> Path:
        path.write_bytes(gzip.compress(b"".join(self.batches())))
        return path
