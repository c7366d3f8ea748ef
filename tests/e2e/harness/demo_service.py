"""Runs the demo service under the agent's default options, and loads it with wrk."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import jvm, paths, waiting
from .jdks import Jdk
from .pprof import Profile

CONNECTIONS = 4
CHECKOUT = "POST /checkout/{id}"
SHIPPING = "GET /shipping/{id}"
QUICK_ENDPOINTS = ["POST /orders", "GET /orders", "GET /orders/{id}", "GET /stock/{id}"]
MAX_LOAD_SECONDS = 300
SCRIPT = Path(__file__).with_name("demo_load.lua")


def phase_offset_ns(report: Mapping[str, int], phase: str, profile: Profile) -> int:
    """Where a phase of the demo's own load begins in its recording. That starts later
    than the uptime, by as long as the JVM takes to start."""
    return report["start"] + report[phase] - profile.start_ns


class DemoService:
    """Leaving a `with` block kills it if it still runs. `properties` are the demo's,
    as in "tail=gc"."""

    def __init__(self, jdk: Jdk, folder: Path, properties: Sequence[str]) -> None:
        self.folder = folder
        self.recording = folder / "recording.pb.gz"
        # With so much room, a short run has no GC pause but the planted ones.
        flags = ["-Xms512m", "-Xmn384m", *(f"-Ddemo.{each}" for each in properties)]
        program = f"-jar {paths.APPS / 'demo.jar'} serve"
        self.launch_time = time.monotonic()
        self.jvm = jvm.start(jdk, program, folder, f"file={self.recording}", flags)

    def __enter__(self) -> "DemoService":
        return self

    def __exit__(self, *exception: object) -> None:
        self.jvm.kill()

    def _start_wrk(
        self, seconds: int, count: int, pause_ms: int, turns: Sequence[str]
    ) -> jvm.Running:
        self.jvm.wait_for("@ port")
        waiting.until(lambda: self.jvm.output().endswith("\n"))
        port = jvm.parse_report(self.jvm.output())["port"]
        words = [
            *("wrk", f"-t{CONNECTIONS}", f"-c{CONNECTIONS}", f"-d{seconds}s"),
            *("--timeout=60s", f"--script={SCRIPT}", f"http://127.0.0.1:{port}", "--"),
            *(str(count), str(pause_ms), *turns),
        ]
        return jvm.Running(words, self.folder / "wrk")

    def send(self, turns: Sequence[str], rounds: int) -> Counter[str]:
        """Each connection calls these endpoints in turn, `rounds` times. Returns what
        wrk counted, under keys such as "GET /orders count" and "GET /orders errors"."""
        with self._start_wrk(MAX_LOAD_SECONDS, rounds * len(turns), 0, turns) as wrk:
            while wrk.output().count("finished") < CONNECTIONS:
                assert wrk.process.poll() is None, wrk.output() + wrk.output("stderr")
                time.sleep(waiting.POLL_SECONDS)
        counts: Counter[str] = Counter()
        for report in wrk.output().split("finished"):
            counts.update(jvm.parse_report(report))
        return counts

    def load_for(self, seconds: int, turns: Sequence[str], pause_ms: int) -> None:
        """Each connection pauses for `pause_ms` before each of its requests."""
        with self._start_wrk(seconds, -1, pause_ms, turns) as wrk:
            wrk.finish()

    def finish(self) -> dict[str, int]:
        """Ends the service, and returns what it measured of itself."""
        return self.jvm.finish().report

    def age_seconds(self) -> float:
        """A little more than the present offset in the recording."""
        return time.monotonic() - self.launch_time
