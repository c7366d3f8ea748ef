"""The parts of a recording that pprof skips, decoded with Google's protobuf library."""

from collections import Counter
from pathlib import Path
from typing import Any

from . import schema

FUNCTION_KIND_JAVA = 1
PAUSE_KINDS = ["unknown", "young", "full", "cycle"]


class Recording:
    """A closed recording. `raw` is the Profile message, `text` its strings, and
    `gauges` the Gauges of each batch."""

    def __init__(self, path: Path) -> None:
        self.raw: Any = schema.decode(path.read_bytes())
        self.gauges: Any = self.raw.gauges
        self.text: list[str] = [entry.decode() for entry in self.raw.string_table]

    @property
    def facts(self) -> dict[str, str]:
        return {self.text[fact.key]: self.text[fact.value] for fact in self.raw.fact}

    @property
    def warnings(self) -> list[str]:
        return [self.text[warning] for warning in self.raw.warning]

    @property
    def java_methods(self) -> set[str]:
        functions = self.raw.function
        return {self.text[f.name] for f in functions if f.kind == FUNCTION_KIND_JAVA}

    @property
    def losses(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for loss in (loss for second in self.gauges for loss in second.loss):
            totals[self.text[loss.reason]] += loss.count
        return totals

    @property
    def peak_agent_bytes(self) -> int:
        return max(self.series("agent.memory_bytes"))

    @property
    def agent_cpu_ns(self) -> list[int]:
        """What the agent says that it cost, in each second."""
        parts = self.series("agent.sampler_ns"), self.series("agent.thread_ns")
        return [sampler + threads for sampler, threads in zip(*parts)]

    def series(self, name: str) -> list[int]:
        """The values of the gauge with this name, one for each batch that knows it."""
        gauges = (g for second in self.gauges for g in [*second.level, *second.amount])
        return [gauge.value for gauge in gauges if self.text[gauge.name] == name]

    @property
    def event_count(self) -> int:
        return sum(len(sample.event_time_ms) for sample in self.raw.sample)
