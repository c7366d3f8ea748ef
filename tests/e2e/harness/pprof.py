"""Reads a recording through `go tool pprof`, which shares no code with this project."""

import functools
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from . import schema

TIME_LIMIT_SECONDS = 120
LARGEST_OPEN_FILE_BYTES = 16 << 20

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Frame:
    name: str
    file: str
    line: int
    mapping: str
    build_id: str


@dataclass(frozen=True)
class Sample:
    frames: list[Frame]  # leaf first
    values: dict[str, int]  # by sample type
    labels: dict[str, str]

    @functools.cached_property
    def names(self) -> list[str]:
        return [frame.name for frame in self.frames]

    @property
    def is_complete(self) -> bool:
        """Whether no frame stands for a failure or a cut."""
        return not any(n.startswith("[") and n.endswith("]") for n in self.names)


@dataclass(frozen=True)
class Profile:
    samples: list[Sample]
    sample_types: dict[str, str]  # type -> unit
    start_ns: int
    duration_ns: int

    def select(self, kind: str, under: str = "", **labels: str) -> list[Sample]:
        """The samples with a value of this type, a frame `under` and these labels.
        The label `class` is spelled class_."""
        wanted = {key.rstrip("_"): value for key, value in labels.items()}.items()
        return [
            sample
            for sample in self.samples
            if sample.values[kind]
            and wanted <= sample.labels.items()
            and (not under or under in sample.names)
        ]

    def total(self, kind: str, under: str = "", **labels: str) -> int:
        return sum(s.values[kind] for s in self.select(kind, under, **labels))

    def group(
        self, kind: str, key: Callable[[Sample], Key], under: str = "", **labels: str
    ) -> Counter[Key]:
        totals: Counter[Key] = Counter()
        for sample in self.select(kind, under, **labels):
            totals[key(sample)] += sample.values[kind]
        return totals


@functools.cache
def program() -> str:
    """The pprof executable itself, without the start-up cost of the go command."""
    return subprocess.check_output(["go", "tool", "-n", "pprof"], text=True).strip()


def run(*words: object) -> bytes:
    """What pprof prints for these arguments. It must succeed."""
    command = [program(), *map(str, words)]
    result = subprocess.run(command, capture_output=True, timeout=TIME_LIMIT_SECONDS)
    if result.returncode != 0:
        raise AssertionError(f"{command}: {result.stderr.decode(errors='replace')}")
    return result.stdout


def _frames(raw: Any, text: list[str]) -> dict[int, list[Frame]]:
    functions = {f.id: (text[f.name], text[f.filename]) for f in raw.function}
    mappings = {m.id: (text[m.filename], text[m.build_id]) for m in raw.mapping}
    mappings[0] = ("", "")
    return {
        location.id: [
            Frame(
                *functions[line.function_id], line.line, *mappings[location.mapping_id]
            )
            for line in location.line
        ]
        for location in raw.location
    }


def read(path: Path) -> Profile:
    """Has pprof validate the file and write what it understood, and decodes that."""
    raw = schema.decode(run("-symbolize=none", "-proto", path))
    text = [entry.decode() for entry in raw.string_table]
    types = {text[each.type]: text[each.unit] for each in raw.sample_type}
    frames = _frames(raw, text)
    samples = [
        Sample(
            [frame for location in sample.location_id for frame in frames[location]],
            dict(zip(types, sample.value)),
            {text[label.key]: text[label.str] for label in sample.label},
        )
        for sample in raw.sample
    ]
    return Profile(samples, types, raw.time_nanos, raw.duration_nanos)


def read_open(path: Path) -> Profile:
    """For a file that is being written. pprof reads in pieces, and a batch could land
    between two, so it gets a copy that one system call took."""
    with open(path, "rb", buffering=0) as file, tempfile.NamedTemporaryFile() as copy:
        copy.write(file.read(LARGEST_OPEN_FILE_BYTES))
        copy.flush()
        return read(Path(copy.name))
