"""Runs a test program in a JVM, with or without the agent, under a time limit."""

import contextlib
import signal
import subprocess
import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import paths, waiting
from .jdks import Jdk

TIME_LIMIT_SECONDS = 120.0
SAMPLER_THREADS = ("jvmprof wall", "jvmprof virtual")


def agent_flag(options: str = "") -> str:
    return f"-agentpath:{paths.AGENT}" + (f"={options}" if options else "")


def command(
    jdk: Jdk, program: str, agent: str | None = None, flags: Sequence[str] = ()
) -> list[str]:
    """The command line for `program`: a class in testapps and its arguments, as in
    "Steady 2", or what java takes, as in "-jar x.jar". `agent` is the agent's
    options; None runs without it."""
    words = program.split()
    if not words[0].startswith("-") and "." not in words[0]:
        words[0] = f"testapps.{words[0]}"
    return [
        jdk.tool("java"),
        *([] if agent is None else [agent_flag(agent)]),
        f"-Djava.library.path={paths.APPS}",
        *(["--enable-native-access=ALL-UNNAMED"] if jdk.version >= 22 else []),
        *("-cp", f"{paths.CLASSES}:{paths.API_JAR}"),
        *flags,
        *words,
    ]


def parse_report(output: str) -> dict[str, int]:
    """What a program printed through Report.put."""
    lines = [line for line in output.splitlines() if line.startswith("@ ")]
    pairs = [line[2:].rsplit(" ", 1) for line in lines]
    return {key: int(value) for key, value in pairs}


@dataclass(frozen=True)
class Finished:
    folder: Path
    pid: int
    exit_code: int
    stdout: str
    stderr: str

    @property
    def report(self) -> dict[str, int]:
        return parse_report(self.stdout)


class Running:
    """A process that works in `folder` and leaves its output there. Leaving a `with`
    block kills it if it still runs."""

    def __init__(
        self, words: Sequence[str], folder: Path, env: Mapping[str, str] | None = None
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        with open(folder / "stdout", "wb") as out, open(folder / "stderr", "wb") as err:
            self.process = subprocess.Popen(
                words,
                cwd=folder,
                env=env,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
            )
        self.pid = self.process.pid

    def __enter__(self) -> "Running":
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def output(self, stream: str = "stdout") -> str:
        return (self.folder / stream).read_text(errors="replace")

    def wait_for(self, text: str, stream: str = "stdout") -> None:
        """Returns once the process has printed `text`."""
        deadline = time.monotonic() + TIME_LIMIT_SECONDS
        while True:
            over = self.process.poll() is not None or time.monotonic() > deadline
            if text in self.output(stream):
                return
            if over:
                raise AssertionError(f"never printed {text!r}\n{self._describe()}")
            time.sleep(waiting.POLL_SECONDS)

    def wait_for_cpu(self, seconds: float) -> None:
        """Returns once the process has used that much more CPU time."""
        clock = ~self.pid << 3 | 2  # the kernel's id for a process's CPU clock
        end = time.clock_gettime(clock) + seconds
        waiting.until(lambda: time.clock_gettime(clock) > end)

    def thread_names(self) -> list[str]:
        """Sorted, as the kernel has them."""
        names = []
        for path in Path(f"/proc/{self.pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # it ended
                names.append((path / "comm").read_text().strip())
        return sorted(names)

    def _sleeps(self) -> dict[str, str] | None:
        """How often each thread has gone to sleep, or None if one is awake. The agent's
        threads that wake at every interval are left out."""
        sleeps = {}
        for path in Path(f"/proc/{self.pid}/task").iterdir():
            try:
                lines = (path / "status").read_text().splitlines()
            except (FileNotFoundError, ProcessLookupError):  # it ended
                return None
            status = {
                key: text.strip() for key, text in (n.split(":", 1) for n in lines)
            }
            if status["Name"] not in SAMPLER_THREADS:
                if not status["State"].startswith("S"):
                    return None
                sleeps[path.name] = status["voluntary_ctxt_switches"]
        return sleeps

    def wait_until_idle(self) -> None:
        """Returns once all threads have slept at the same moment. One that only waits
        for a processor does not sleep."""

        def is_idle() -> bool:
            first = self._sleeps()
            return first is not None and first == self._sleeps()

        waiting.until(is_idle)

    def wait_for_agent_to_stop(self) -> None:
        waiting.until(lambda: "jvmprof" not in " ".join(self.thread_names()))

    def send(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def finish(
        self, exit_code: int | None = 0, time_limit: float = TIME_LIMIT_SECONDS
    ) -> Finished:
        """Closes its input and waits for it to end with `exit_code` (None: any)."""
        try:
            self.process.communicate(timeout=time_limit)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"hung for {time_limit} s\n{self._describe()}")
        code = self.process.returncode
        if exit_code is not None and code != exit_code:
            raise AssertionError(f"exit code {code}\n{self._describe()}")
        return Finished(
            self.folder, self.pid, code, self.output(), self.output("stderr")
        )

    def _describe(self) -> str:
        tails = [self.output(stream)[-3000:] for stream in ("stdout", "stderr")]
        return "\n".join([f"in {self.folder}: {self.process.args!r}", *tails])


def start(
    jdk: Jdk,
    program: str,
    folder: Path,
    agent: str | None = None,
    flags: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
) -> Running:
    return Running(command(jdk, program, agent, flags), folder, env)


def run(
    jdk: Jdk,
    program: str,
    folder: Path,
    agent: str | None = None,
    flags: Sequence[str] = (),
    exit_code: int | None = 0,
) -> Finished:
    with start(jdk, program, folder, agent, flags) as running:
        return running.finish(exit_code)


def record(
    jdk: Jdk, program: str, folder: Path, options: str = "", flags: Sequence[str] = ()
) -> tuple[Path, Finished]:
    """Runs `program` under the agent. Returns the recording, and the run."""
    path = folder / "recording.pb.gz"
    agent = f"file={path},{options}".rstrip(",")
    return path, run(jdk, program, folder, agent, flags)


@contextlib.contextmanager
def attached(running: Running, path: Path, options: str = "") -> Iterator[None]:
    """Records a running JVM into `path` for as long as the block lasts."""
    words = [str(paths.JVMPROF), "record", "--pid", str(running.pid), "-o", str(path)]
    words += ["--agent", options] if options else []
    with Running(words, path.with_name(f"{path.name}.command")) as recorder:
        recorder.wait_for("Recording", "stderr")
        yield
        recorder.process.send_signal(signal.SIGINT)
        recorder.finish()
    running.wait_for_agent_to_stop()


def java_agent_jar(class_name: str, folder: Path) -> Path:
    """For -javaagent. The class is on the class path, and may retransform others."""
    jar = folder / "other.jar"
    manifest = f"Premain-Class: {class_name}\nCan-Retransform-Classes: true\n"
    manifest += "Can-Redefine-Classes: true\n"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", manifest)
    return jar
