"""`jvmprof top` beside `go tool pprof -top` at 1 million events, and alone at 10."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path

import measure
import table
from harness import paths, pprof, schema, synthetic

MILLION = 10**6
EVENTS_PER_SECOND = 1000
STACKS = 30_000
METHODS = 4000
THREADS = 8
ROUNDS = 3


def stacks(chance: random.Random) -> Iterator[str]:
    """Paths of 30 to 90 frames that share their roots, as a server's do."""
    known = [[f"app.Server.step{depth}:{depth + 1}" for depth in range(25)]]
    for _ in range(STACKS):
        parent = chance.choice(known)
        frames = parent[: chance.randint(min(25, len(parent)), min(75, len(parent)))]
        for _ in range(chance.randint(5, 15) + max(0, 45 - len(frames))):
            method = int(METHODS * chance.random() ** 2)
            frames.append(
                f"lib.Class{method // 10}.call{method}:{chance.randint(1, 3)}"
            )
        known.append(frames)
        yield ";".join(frames)


def write_recording(path: Path, events: int) -> Path:
    """CPU samples alone, nearly each in a Sample of its own: the costliest kind."""
    chance = random.Random(1)
    recording = synthetic.Recording(2)
    encoded = []
    for stack in stacks(chance):
        thread = f"worker-{chance.randrange(THREADS)}"
        sample = recording.add("cpu", 1, stack, 10**7, thread=thread)
        sample.event_time_ms[0] = chance.randrange(1000)
        del sample.event_amount[:], sample.event_count[:]
        encoded.append(schema.message("Profile")(sample=[sample]).SerializeToString())
    seconds = events // EVENTS_PER_SECOND
    with gzip.open(path, "wb", compresslevel=3) as out:
        out.write(recording.batches()[0])
        for second in range(seconds):
            ending = schema.message("Profile")(
                base_time_ms=second * 1000,
                duration_nanos=(second + 1) * synthetic.SECOND,
                batch_end=synthetic.CLOSED if second + 1 == seconds else synthetic.MORE,
            )
            out.write(b"".join(chance.sample(encoded, EVENTS_PER_SECOND)))
            out.write(ending.SerializeToString())
    return path


def beside_pprof(folder: Path) -> Iterator[table.Row]:
    path = write_recording(folder / "million.pb.gz", MILLION)
    peer = "go tool pprof"
    runs = measure.interleave(
        {
            "ours": lambda: measure.command([paths.JVMPROF, "top", path]),
            peer: lambda: measure.command([pprof.program(), "-top", path]),
        },
        rounds=1,  # pprof takes minutes
    )
    time = measure.medians(runs, lambda usage: usage.wall_seconds)
    memory = measure.medians(runs, lambda usage: usage.peak_bytes / MILLION)
    yield table.Row("top, 1M events: time", "s", time["ours"], peer, time[peer], 0.1)
    yield table.Row(
        "top, 1M events: memory", "MB", memory["ours"], peer, memory[peer], 0.25
    )


def scaling(folder: Path) -> Iterator[table.Row]:
    small = write_recording(folder / "small.pb.gz", MILLION)
    large = write_recording(folder / "large.pb.gz", 10 * MILLION)
    runs = measure.interleave(
        {
            "small": lambda: measure.command([paths.JVMPROF, "top", small]),
            "large": lambda: measure.command([paths.JVMPROF, "top", large]),
        },
        ROUNDS,
    )
    time = measure.medians(runs, lambda usage: usage.cpu_seconds * 1000)
    memory = measure.medians(runs, lambda usage: usage.peak_bytes / MILLION)
    for name, unit, figure in ("time", "ns", time), ("memory", "B", memory):
        row = f"top, 10M events: {name} per event"
        yield table.Row(row, unit, figure["large"] / 10, "at 1M", figure["small"], 1)


if __name__ == "__main__":
    table.main(__doc__, {"pprof": beside_pprof, "scaling": scaling})
