"""Runs build/jvmprof."""

import json
import subprocess
from typing import Any

from . import paths

TIME_LIMIT_SECONDS = 120


def run(
    *words: object, exit_code: int | None = 0, **options: Any
) -> "subprocess.CompletedProcess[str]":
    """Runs it and checks its exit code (None: any). `options` go to subprocess.run."""
    result = subprocess.run(
        [str(paths.JVMPROF), *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        timeout=TIME_LIMIT_SECONDS,
        **options,
    )
    if exit_code is not None and result.returncode != exit_code:
        raise AssertionError(
            f"exit code {result.returncode} from {result.args}\n{result.stderr}"
        )
    return result


def query(*words: object) -> Any:
    """Runs it with --json, and returns what it printed, parsed."""
    return json.loads(run(*words, "--json").stdout)


def first_finding(path: object) -> Any:
    """Of the summary. A busy machine truly starves any test, so that does not count."""
    findings = query("summary", path)["findings"]
    return next(f for f in findings if f["kind"] not in ("cpu_starved", "throttled"))
