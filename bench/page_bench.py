"""The page: a drag over 1 million events, and a served recording that grows."""

import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import table
from harness import busy_service, growing, page
from harness.synthetic import MILLISECOND, Recording

SECONDS = 600
TARGET_MS = 200
STACKS = 20_000
THREADS = 32
METHODS = 4000
SERVER_FRAMES = 20
EVENTS = {"cpu": 600_000, "wall": 100_000, "alloc": 300_000}
AMOUNTS = {"cpu": 10 * MILLISECOND, "wall": 50 * MILLISECOND, "alloc": 500_000}
HEAP = {"young": (80, 5), "old": (20, 25)}
BUSY_SECONDS = 600
BUSY_CORES = 64
REFRESHES = 9


def stacks_of(chance: random.Random) -> list[list[str]]:
    """They share a server's frames, and each other one branches off an earlier one."""
    stacks = [[f"org.eclipse.jetty.Layer{i}.handle" for i in range(SERVER_FRAMES)]]
    while len(stacks) < STACKS:
        calls = (chance.randrange(METHODS) for _ in range(chance.randint(1, 5)))
        names = [f"com.acme.part{i % 40}.Class{i // 8}.method{i % 8}" for i in calls]
        stacks.append(chance.choice(stacks) + names)
    return stacks


def large_recording(path: Path) -> Path:
    chance = random.Random(1)
    recording = Recording(SECONDS, jvm__main="com.acme.Main")
    for number, frames in enumerate(stacks_of(chance)):
        stack = ";".join(f"{frame}:7" for frame in frames)
        labels: dict[str, dict[str, str]] = {
            "cpu": {},
            "wall": {"state": chance.choice(["running", "parked", "io"])},
            "alloc": {"class": f"com.acme.Item{number % 300}", "tlab": "inside"},
        }
        thread = f"worker-{number % THREADS}"
        for kind, count in EVENTS.items():
            times = sorted(chance.sample(range(50, SECONDS * 1000), count // STACKS))
            recording.series(
                kind, times, stack, AMOUNTS[kind], thread=thread, **labels[kind]
            )
    for second in range(SECONDS):
        length_ms = chance.randint(2, 40)
        recording.pause(second, length_ms, "young", "Allocation Failure", **HEAP)
    return recording.write(path)


def selection(folder: Path) -> Iterator[table.Row]:
    settings = {"FOLDER": folder, "INPUT": large_recording(folder / "large.pb.gz")}
    for line in page.run_program("selection.bench", settings).splitlines():
        form, view, milliseconds = line.split()
        name = f"new selection in `{form}`: {view}"
        yield table.Row(name, "ms", float(milliseconds), target=TARGET_MS)


def refresh_seconds(address: str, status_before: object) -> float:
    """The length of the call in which the server took in the change."""
    while True:
        start = time.perf_counter()
        if growing.ask(address, "status") != status_before:
            return time.perf_counter() - start
        time.sleep(0.05)


def refresh(folder: Path) -> Iterator[table.Row]:
    path = folder / "busy.pb.gz"
    busy_service.write(path, BUSY_SECONDS + REFRESHES + 1, BUSY_CORES)
    file = growing.Growing(path, path.read_bytes())
    file.grow_to(BUSY_SECONDS + 1)
    start = time.perf_counter()
    with page.served(folder, path) as address:
        first = time.perf_counter() - start
        lengths = []
        for added in range(1, REFRESHES + 1):
            status = growing.ask(address, "status")
            file.grow_to(BUSY_SECONDS + 1 + added)
            lengths.append(refresh_seconds(address, status))
    median = statistics.median(lengths)
    yield table.Row(f"`serve` first reads {BUSY_SECONDS} s", "ms", first * 1000)
    yield table.Row("it takes in one more second", "ms", median * 1000)
    yield table.Row("as a share of the first read", "%", 100 * median / first, target=2)


if __name__ == "__main__":
    table.main(__doc__, {"selection": selection, "refresh": refresh})
