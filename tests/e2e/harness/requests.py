"""The requests in a recording, decoded with Google's protobuf library."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .recording import Recording

BUCKETS_PER_DOUBLING = 32
SAMPLE_KINDS = {1: "cpu", 2: "wall", 3: "alloc", 4: "lock"}


def bucket_start_ns(bucket: int) -> int:
    doubling, step = divmod(bucket, BUCKETS_PER_DOUBLING)
    return step if doubling == 0 else (BUCKETS_PER_DOUBLING + step) << (doubling - 1)


@dataclass
class Endpoint:
    """The sums of one name's RequestStats."""

    count: int = 0
    errors: int = 0
    latency_ns: int = 0
    cpu_ns: int = 0
    alloc_bytes: int = 0
    async_count: int = 0
    unfollowed_ns: int = 0
    buckets: Counter[int] = field(default_factory=Counter)

    def add(self, stats: Any) -> None:
        for name in vars(self).keys() - {"buckets"}:
            setattr(self, name, getattr(self, name) + getattr(stats, name))
        numbers = itertools.accumulate(stats.bucket)
        self.buckets.update(dict(zip(numbers, stats.bucket_count, strict=True)))

    def percentile_ns(self, percent: float) -> float:
        """The middle of the bucket that holds it."""
        rank = math.ceil(self.count * percent / 100)
        bucket = sorted(self.buckets.elements())[rank - 1]
        return (bucket_start_ns(bucket) + bucket_start_ns(bucket + 1)) / 2


@dataclass(frozen=True)
class Kept:
    """One request that has a record."""

    name: str
    is_error: bool
    start_ns: int
    length_ns: int
    cpu_ns: int
    alloc_bytes: int
    trace_id: str


@dataclass(frozen=True)
class Event:
    kind: str
    value: float
    request: int  # its id, or 0
    labels: dict[str, str]
    methods: set[str]


class Requests:
    """`endpoints` by name, `kept` by id, and the `events` of all samples, over the
    files of one recording."""

    def __init__(self, *paths: Path) -> None:
        self.endpoints: dict[str, Endpoint] = defaultdict(Endpoint)
        self.kept: dict[int, Kept] = {}
        self.events: list[Event] = []
        self.warnings: list[str] = []
        for recording in map(Recording, paths):
            for stats in recording.raw.request_stats:
                self.endpoints[recording.text[stats.name]].add(stats)
            for records in recording.raw.records:
                if recording.text[records.kind] == "request":
                    self._keep(recording.text, records)
            self.events += _events(recording)
            self.warnings += recording.warnings

    @property
    def counts(self) -> dict[str, tuple[int, int]]:
        """Each name's count and errors."""
        return {name: (e.count, e.errors) for name, e in self.endpoints.items()}

    def total(self, kind: str, under: str = "", **labels: str) -> float:
        return sum(
            event.value
            for event in self.events
            if event.kind == kind
            and labels.items() <= event.labels.items()
            and (not under or under in event.methods)
        )

    def _keep(self, text: list[str], records: Any) -> None:
        labels = {text[label.key]: text[label.str] for label in records.label}
        columns = {text[column.name]: column for column in records.column}
        cpu, alloc = columns["cpu_ns"], columns["alloc_bytes"]
        starts = list(itertools.accumulate(records.start))
        for i, number in enumerate(itertools.accumulate(records.id)):
            assert number not in self.kept, "a request has two records"
            self.kept[number] = Kept(
                labels["request"],
                labels.get("error") == "true",
                starts[i] * records.time_unit_ns,
                records.length[i] * records.time_unit_ns,
                cpu.number[i] * cpu.number_unit,
                alloc.number[i] * alloc.number_unit,
                columns["trace_id"].text[i].decode() if "trace_id" in columns else "",
            )


def _events(recording: Recording) -> Iterator[Event]:
    raw, text = recording.raw, recording.text
    functions = {function.id: text[function.name] for function in raw.function}
    names = {place.id: functions[place.line[0].function_id] for place in raw.location}
    for sample in raw.sample:
        count = len(sample.event_time_ms)
        labels = {text[label.key]: text[label.str] for label in sample.label}
        methods = {names[place] for place in sample.location_id}
        ids = list(itertools.accumulate(sample.event_request)) or [0] * count
        for i in range(count if sample.kind in SAMPLE_KINDS else 0):
            value = max(sample.value) / count
            if sample.event_amount:
                things = sample.event_count[i] if sample.event_count else 1
                value = sample.event_amount[i] * max(things, 1)
            yield Event(SAMPLE_KINDS[sample.kind], value, ids[i], labels, methods)
