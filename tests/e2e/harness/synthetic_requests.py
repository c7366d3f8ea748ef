"""A service whose every request is known, recorded as the agent would sample it."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .synthetic import MILLISECOND, SECOND, Recording

CPU_INTERVAL = 10 * MILLISECOND
WALL_INTERVAL = 50 * MILLISECOND
LOCK_INTERVAL = 10 * MILLISECOND
ALLOC_INTERVAL = 512 * 1024
SLOWEST_KEPT = 3
SERVER = "java.lang.Thread.run:1;org.eclipse.jetty.Server.handle:1"
STATES = {"cpu": "running", "gc": "running", "lock": "blocked", "io": "io"}


@dataclass
class Request:
    """Each step is a cause, a line of own code, and milliseconds."""

    name: str
    start: float
    steps: list[tuple[str, str, float]]
    alloc: int = 10_000
    error: bool = False
    trace_id: str = ""
    # How it leaves its thread for the steps of "io": "", "asynchronous" or "unmounted".
    leaves: str = ""

    def nanoseconds(self, cause: str | None = None) -> int:
        steps = (ms for each, _, ms in self.steps if cause in (None, each))
        return round(sum(steps) * MILLISECOND)

    @property
    def end(self) -> float:
        return self.start + self.nanoseconds() / SECOND


def bucket_of(nanoseconds: int) -> int:
    shift = max(0, nanoseconds.bit_length() - 6)
    return shift * 32 + (nanoseconds >> shift)


class Service(Recording):
    def __init__(self, seconds: int, seed: int = 1, **facts: object) -> None:
        facts = {
            "jvm__main": "com.acme.Shop",
            "requests": "on",
            "cpu__interval_ns": CPU_INTERVAL,
            "wall__interval_ns": WALL_INTERVAL,
            "lock__interval_ns": LOCK_INTERVAL,
            **facts,
        }
        super().__init__(seconds, 0, 1, **facts)
        self.head.format_version = 2
        self.random = random.Random(seed)
        self.requests: list[Request] = []

    def _picks(self, amount: float, interval: int) -> int:
        return int(amount / interval + self.random.random())

    def _sample(self, request: Request, number: int) -> bool:
        """Adds the request's samples, and returns whether it got any."""
        samples = []
        labels = {"thread": "worker", "request": request.name}
        time = request.start
        stack = SERVER
        for cause, line, ms in request.steps:
            stack, length = f"{SERVER};{line}", round(ms * MILLISECOND)
            if cause == "gc":
                self.pause(time, ms, "young", "G1 Evacuation Pause")
            time += length / SECOND
            for _ in range(self._picks(length, WALL_INTERVAL)):
                wall = {"state": STATES[cause], **labels}
                samples.append(self.add("wall", time, stack, WALL_INTERVAL, 1, **wall))
            for _ in range(self._picks(length * (cause == "cpu"), CPU_INTERVAL)):
                samples.append(self.add("cpu", time, stack, CPU_INTERVAL, 1, **labels))
            if cause == "lock" and self._picks(length, LOCK_INTERVAL):
                waited = max(length, LOCK_INTERVAL)
                samples.append(self.add("lock", time, stack, waited, 1, **labels))
        for _ in range(self._picks(request.alloc, ALLOC_INTERVAL)):
            samples.append(self.add("alloc", time, stack, 1024, 512, **labels))
        for sample in samples:
            sample.event_request.append(number)
        return bool(samples)

    def _keep(self, request: Request, number: int) -> None:
        records = self._batch(request.end).records.add(
            kind=self._string("request"),
            start=[round(request.start * SECOND)],
            length=[request.nanoseconds()],
            thread_id=[self._thread("worker")],
            id=[number],
        )
        records.label.add(key=self._string("request"), str=self._string(request.name))
        if request.error:
            records.label.add(key=self._string("error"), str=self._string("true"))
        column: Any = records.column.add
        column(name=self._string("cpu_ns"), number=[request.nanoseconds("cpu")])
        column(name=self._string("alloc_bytes"), number=[request.alloc])
        column(name=self._string("trace_id"), text=[request.trace_id.encode()])

    def _add_stats(self, second: int, name: str, requests: list[Request]) -> None:
        lengths = [request.nanoseconds() for request in requests]
        cpu = [request.nanoseconds("cpu") for request in requests]
        counts = Counter(map(bucket_of, lengths))
        buckets = sorted(counts)
        self._batch(second).request_stats.add(
            time_ns=(second + 1) * SECOND,
            length_ns=SECOND,
            name=self._string(name),
            count=len(requests),
            errors=sum(request.error for request in requests),
            latency_ns=sum(lengths),
            max_latency_ns=max(lengths),
            bucket=[b - a for a, b in zip([0, *buckets], buckets)],
            bucket_count=[counts[bucket] for bucket in buckets],
            cpu_ns=sum(cpu),
            async_count=sum(each.leaves == "asynchronous" for each in requests),
            unfollowed_ns=sum(r.nanoseconds("io") for r in requests if r.leaves),
            alloc_bytes=sum(request.alloc for request in requests),
            cpu_squares=sum(each**2 for each in cpu),
            alloc_squares=sum(request.alloc**2 for request in requests),
        )

    def write(self, path: Path) -> Path:
        groups: dict[tuple[int, str], list[Request]] = defaultdict(list)
        for request in self.requests:
            groups[min(int(request.end), self.seconds - 1), request.name].append(
                request
            )
        number = 0
        for (second, name), requests in groups.items():
            self._add_stats(second, name, requests)
            requests.sort(key=Request.nanoseconds, reverse=True)
            for rank, request in enumerate(requests):
                number += 1
                if self._sample(request, number) or rank < SLOWEST_KEPT:
                    self._keep(request, number)
        return super().write(path)
