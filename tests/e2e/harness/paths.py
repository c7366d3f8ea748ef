"""Where the build and the sample inputs are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("JVMPROF_BUILD", ROOT / "build")).resolve()
AGENT = BUILD / "libjvmprof.so"
API_JAR = BUILD / "jvmprof-api.jar"
JVMPROF = Path(os.environ.get("JVMPROF_COMMAND", BUILD / "jvmprof")).resolve()
APPS = BUILD / "java-test-apps"
CLASSES = APPS / "classes"


def from_environment(variable: str) -> Path | None:
    """The folder that a variable such as JVMPROF_SAMPLES names, if it is set."""
    value = os.environ.get(variable)
    return Path(value) if value else None
