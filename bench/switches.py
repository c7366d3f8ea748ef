"""Starts and stops jvmprof and its peers in a running JVM, with the same events."""

import fcntl
import itertools
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import profilers
from harness import paths

NONE, OURS, PEER, JFR = "none", "jvmprof", "async-profiler", "JFR"
EMPTY = "empty-agent"
ATTACH_ARGUMENTS = 3
ATTACH_SECONDS = 60

file_numbers = itertools.count()


@dataclass(frozen=True)
class Tool:
    title: str
    kind: str
    options: str = ""
    library: Path = paths.AGENT

    @property
    def is_profiler(self) -> bool:
        return self.kind != NONE

    def can_follow(self, other: "Tool") -> bool:
        """Whether one JVM can run both in turn. An agent leaves its hooks behind."""
        is_same_agent = (self.kind, self.library) == (other.kind, other.library)
        return is_same_agent or NONE in (self.kind, other.kind)


def tool(text: str) -> Tool:
    """Parses none, empty-agent, JFR, async-profiler[:OPTIONS] or
    jvmprof[@BUILD][:OPTIONS]."""
    head, _, options = text.partition(":")
    kind, _, build = head.partition("@")
    if kind == OURS:
        library = Path(build or paths.BUILD).resolve() / paths.AGENT.name
        return Tool(text, kind, options, library)
    if head == PEER:
        options = options or profilers.ASYNC_PROFILER_ALL_EVENTS
        return Tool(text, kind, options, profilers.async_profiler_library())
    if text == EMPTY:
        return Tool(text, kind, library=paths.BUILD / "tests/e2e/libempty_agent.so")
    if text in (NONE, JFR):
        return Tool(text, kind)
    raise ValueError(text)


def attach(pid: int, command: str, *arguments: object) -> None:
    """One request of HotSpot's attach protocol. jcmd would start a JVM for each."""
    padding = [""] * (ATTACH_ARGUMENTS - len(arguments))
    words = ["1", command, *map(str, arguments), *padding]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(ATTACH_SECONDS)
        connection.connect(f"/tmp/.java_pid{pid}")
        connection.sendall("".join(f"{word}\0" for word in words).encode())
        answer = connection.makefile().read()
    lines = answer.splitlines()
    if lines[0] != "0" or (command == "load" and lines[-1].split()[-1] != "0"):
        raise RuntimeError(f"the JVM refused {words}: {answer}")


class Switch:
    """One recording by one tool."""

    def __init__(self, tool: Tool, folder: Path) -> None:
        self.tool = tool
        self.file = folder / f"recording-{next(file_numbers)}"
        self.owner: IO[str] | None = None

    def _agent_options(self) -> str:
        common = profilers.ASYNC_PROFILER_START + "," if self.tool.kind == PEER else ""
        return f"{common}file={self.file},{self.tool.options}".rstrip(",")

    def launch_flags(self) -> list[str]:
        if self.tool.kind in (OURS, PEER, EMPTY):
            return [f"-agentpath:{self.tool.library}={self._agent_options()}"]
        return profilers.jfr() if self.tool.kind == JFR else []

    def start(self, pid: int) -> None:
        if self.tool.kind == OURS:
            self.owner = open(self.file.with_suffix(".lock"), "w")
            fcntl.flock(self.owner, fcntl.LOCK_EX)
            options = f"{self._agent_options()},owner={self.owner.name}"
            attach(pid, "load", self.tool.library, "true", options)
        elif self.tool.kind in (PEER, EMPTY):
            attach(pid, "load", self.tool.library, "true", self._agent_options())
        elif self.tool.kind == JFR:
            attach(pid, "jcmd", "JFR.start name=bench settings=profile")

    def stop(self, pid: int) -> None:
        if self.owner:
            self.owner.close()  # the agent notices within 0.1 s
        elif self.tool.kind == PEER:
            attach(pid, "load", self.tool.library, "true", "stop,quiet")
        elif self.tool.kind == JFR:
            attach(pid, "jcmd", f"JFR.stop name=bench filename={self.file}")
        if self.tool.kind not in (NONE, EMPTY) and self.file.stat().st_size == 0:
            raise RuntimeError(f"{self.tool.title} recorded nothing")
