"""The JDKs to test on: the homes in JVMPROF_JDKS, or else that of the default javac."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

USUAL_VERSIONS = (8, 11, 17, 21, 25)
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
    """The JDK of this version, or else the closest one: for a test that any JDK will
    do for. A case that is named after a version must use `exactly`."""
    return min(installed(), key=lambda jdk: abs(jdk.version - version))


def exactly(version: int) -> Jdk:
    """The JDK of this version. Without it, the calling test is skipped."""
    jdk = nearest(version)
    if jdk.version != version:
        pytest.skip(f"JDK {version} is not in JVMPROF_JDKS")
    return jdk


class OtherVersion(int):
    """That of an installed JDK which is none of USUAL_VERSIONS."""


def and_others(*versions: int) -> list[int]:
    """For a test that is too slow to repeat on all of USUAL_VERSIONS: these, and any
    later one that is installed beside the usual ones."""
    others = {jdk.version for jdk in installed()} - set(USUAL_VERSIONS)
    return sorted([*versions, *(OtherVersion(v) for v in others if v > min(versions))])


def with_changed_libjvm(jdk: Jdk, home: Path, change: Callable[[Path], object]) -> Jdk:
    """A JDK in `home` with a copy of libjvm.so, on which `change` is called. The other
    files are links, but for the two from which a JDK finds its home."""

    def link_or_copy(source: str, target: str) -> None:
        name = Path(source).name
        if name in ("libjvm.so", "java", "libjli.so"):
            shutil.copy(source, target)
        else:
            os.symlink(source, target)
        if name == "libjvm.so":
            change(Path(target))

    for part in ("bin", "lib", "jre", "conf"):
        if (jdk.home / part).is_dir():
            shutil.copytree(
                jdk.home / part,
                home / part,
                copy_function=link_or_copy,
                ignore_dangling_symlinks=True,
            )
    return Jdk(home, jdk.version)
