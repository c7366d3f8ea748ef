"""Large made-up recordings, from tests/e2e/busy_service.c."""

import json
import subprocess
from pathlib import Path

from . import paths

PROGRAM = paths.BUILD / "tests/e2e/busy_service"


def write(
    path: Path, seconds: int, cores: int, first_second: int = 0, signposts: bool = True
) -> dict[str, int]:
    """Returns the number of events, and the totals of cpu, wall and alloc."""
    words = [PROGRAM, path, seconds, cores, first_second]
    words += [] if signposts else ["unmarked"]
    done = subprocess.run(list(map(str, words)), check=True, capture_output=True)
    truth: dict[str, int] = json.loads(done.stdout)
    return truth
