"""The JDKs to test on: the homes in JVMPROF_JDKS, or else that of the default javac."""

import functools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

COLLECTOR_FLAGS = {
    "Serial": ["-XX:+UseSerialGC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "CMS": ["-XX:+UseConcMarkSweepGC"],
    "G1": ["-XX:+UseG1GC"],
    "ZGC": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
    "Shenandoah": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseShenandoahGC"],
}


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: int

    def __str__(self) -> str:
        return f"jdk{self.version}"

    def tool(self, name: str) -> str:
        """The path of java, javac, jfr, jcmd and so on."""
        return str(self.home / "bin" / name)

    @functools.cached_property
    def collectors(self) -> list[str]:
        """The keys of COLLECTOR_FLAGS that this build of the JDK has."""
        return [name for name, flags in COLLECTOR_FLAGS.items() if self._accepts(flags)]

    def _accepts(self, flags: list[str]) -> bool:
        command = [self.tool("java"), "-Xmx64m", *flags, "-version"]
        return subprocess.run(command, capture_output=True).returncode == 0


def _describe(home: Path) -> Jdk:
    result = subprocess.run(
        [home / "bin/java", "-Xinternalversion"], capture_output=True, text=True
    )
    match = re.search(r"\((?:1\.)?(\d+)[^()]*\), built", result.stdout)
    if not match:
        raise RuntimeError(f"{home} is not the home of a JDK: {result}")
    return Jdk(home, int(match[1]))


def _default_home() -> Path:
    javac = shutil.which("javac")
    if not javac:
        raise RuntimeError("no javac on PATH, and JVMPROF_JDKS is not set")
    return Path(javac).resolve().parents[1]


@functools.cache
def installed() -> list[Jdk]:
    """Every JDK, oldest first."""
    homes = [Path(h) for h in os.environ.get("JVMPROF_JDKS", "").split(":") if h]
    return sorted(map(_describe, homes or [_default_home()]), key=lambda j: j.version)


def nearest(version: int) -> Jdk:
    """The JDK of this version, or else the closest one."""
    return min(installed(), key=lambda jdk: abs(jdk.version - version))
