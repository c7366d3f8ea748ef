"""The page: from the end of a drag over 1 million events to the painted view."""

import random
from collections.abc import Iterator
from pathlib import Path

import table
from harness import page
from harness.planted import ALLOC, CPU, MILLISECOND, WALL, YOUNG, Recording

SECONDS = 600
TARGET_MS = 200
STACKS = 20_000
THREADS = 32
METHODS = 4000
SERVER_FRAMES = 20
EVENTS = {CPU: 600_000, WALL: 100_000, ALLOC: 300_000}
AMOUNTS = {CPU: 10 * MILLISECOND, WALL: 50 * MILLISECOND, ALLOC: 500_000}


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
    recording = Recording({"jvm.main": "com.acme.Main"})
    for number, stack in enumerate(stacks_of(chance)):
        thread = {"thread": f"worker-{number % THREADS}"}
        labels = {
            CPU: thread,
            WALL: {**thread, "state": chance.choice(["running", "parked", "io"])},
            ALLOC: {
                **thread,
                "class": f"com.acme.Item{number % 300}",
                "tlab": "inside",
            },
        }
        for kind, count in EVENTS.items():
            times = sorted(chance.sample(range(50, SECONDS * 1000), count // STACKS))
            recording.events(kind, stack, times, AMOUNTS[kind], labels[kind])
    for second in range(SECONDS):
        recording.pause(
            second * 1000, chance.randint(2, 40), YOUNG, "Allocation Failure"
        )
    return recording.write(path, SECONDS)


def selection(folder: Path) -> Iterator[table.Row]:
    settings = {"FOLDER": folder, "INPUT": large_recording(folder / "large.pb.gz")}
    for line in page.run_program("selection.bench", settings).splitlines():
        form, view, milliseconds = line.split()
        name = f"new selection in `{form}`: {view}"
        yield table.Row(name, "ms", float(milliseconds), target=TARGET_MS)


if __name__ == "__main__":
    table.main(__doc__, {"selection": selection})
