"""Runs `jvmprof serve`, and the browser programs that the build made of web/tests."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from . import jvm, paths

TIME_LIMIT_SECONDS = 600


def is_built() -> bool:
    return b"JVMPROF_WEB:BOOL=ON" in (paths.BUILD / "CMakeCache.txt").read_bytes()


@contextmanager
def served(folder: Path, *words: object) -> Iterator[str]:
    """Gives the page's address. The server must end cleanly on Ctrl-C."""
    command = [str(paths.JVMPROF), "serve", *map(str, words)]
    env = {**os.environ, "TMPDIR": str(folder), "XDG_CACHE_HOME": str(folder)}
    with jvm.Running(command, folder, env) as server:
        server.wait_for("/\n")
        yield server.output().strip()
        server.process.send_signal(signal.SIGINT)
        server.finish()


def run_program(name: str, settings: Mapping[str, object]) -> str:
    """Runs web/tests/NAME.ts with these variables, and returns what it printed."""
    env = {
        **os.environ,
        "NODE_PATH": str(paths.ROOT / "web/node_modules"),
        "JVMPROF": str(paths.JVMPROF),
        **{key: str(value) for key, value in settings.items()},
    }
    result = subprocess.run(
        ["node", paths.BUILD / "web/tests" / f"{name}.cjs"],
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=TIME_LIMIT_SECONDS,
    )
    if result.returncode != 0:
        raise AssertionError(result.stdout)
    return result.stdout
