"""Runs each libFuzzer target from its seeds, one at a time, and prints a Markdown
table. Each target's log, the inputs that it has found, and any that made it fail stay
in build-fuzz/runs/NAME. A later run goes on from the found inputs."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import fuzz_seeds, paths

BUILD = paths.ROOT / "build-fuzz"
HANG_SECONDS = 30
MAX_INPUT_BYTES = 1 << 20


def last_number(pattern: str, log: str) -> str:
    numbers = re.findall(pattern, log)
    return f"{int(numbers[-1]):,}" if numbers else "unknown"


def fault_in(log: str, exit_code: int) -> str:
    if exit_code == 0:
        return "none"
    summary = re.search(r"^SUMMARY: \w+: (.*)", log, re.MULTILINE)
    cause = summary[1] if summary else f"exit code {exit_code}"
    return cause.replace(f"{BUILD}/../", "").replace(f"{paths.ROOT}/", "")


def run(name: str, seeds: list[bytes], seconds: int) -> list[str]:
    """Returns the cells of the target's row."""
    folder = BUILD / "runs" / name
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    for part in ("found", "seeds"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "seeds" / str(number)).write_bytes(seed)
    words = [
        BUILD / "fuzz" / f"{name}_fuzz",
        f"-max_total_time={seconds}",
        f"-timeout={HANG_SECONDS}",
        f"-artifact_prefix={folder}/",
        *("-print_final_stats=1", "-print_funcs=0", "-close_fd_mask=3"),
        "-entropic_scale_per_exec_time=1",  # small seeds get more of the time
        *(folder / "found", folder / "seeds"),
    ]
    with tempfile.TemporaryDirectory() as empty, open(folder / "log", "wb") as out:
        exit_code = subprocess.run(
            [str(word) for word in words],
            cwd=empty,
            env={**os.environ, "XDG_CACHE_HOME": f"{empty}/.cache"},
            stdin=subprocess.DEVNULL,
            stderr=out,
        ).returncode
    log = (folder / "log").read_text(errors="replace")
    return [
        name,
        str(len(seeds)),
        last_number(r"number_of_executed_units: (\d+)", log),
        last_number(r"INITED cov: (\d+)", log),
        last_number(r" cov: (\d+)", log),
        fault_in(log, exit_code),
    ]


def main() -> int:
    sources = paths.ROOT.glob("tests/unit/*/*_fuzz.c")
    names = sorted(source.name.removesuffix("_fuzz.c") for source in sources)
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each; default: 60")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in names]:
        parser.error(f"no target {unknown[0]}; there are: {', '.join(names)}")
    if arguments.seconds < 1:
        parser.error("--seconds must be at least 1")
    if unseeded := [name for name in names if name not in fuzz_seeds.MAKERS]:
        sys.exit(f"{unseeded[0]} has no seeds: add them to {fuzz_seeds.__file__}")

    print("| target | seeds | runs | edges at the start | at the end | fault |")
    print("|---|---|---|---|---|---|")
    has_fault = False
    built = [name for name in names if (BUILD / "fuzz" / f"{name}_fuzz").exists()]
    with tempfile.TemporaryDirectory(prefix="jvmprof-fuzz-") as scratch:
        material = fuzz_seeds.Material(Path(scratch))
        for name in arguments.names or built:
            made = fuzz_seeds.MAKERS[name](material)
            seeds = sorted({seed[:MAX_INPUT_BYTES] for seed in made})
            cells = run(name, seeds, arguments.seconds)
            print("|", " | ".join(cells), "|", flush=True)
            has_fault |= cells[-1] != "none"
    return int(has_fault)


if __name__ == "__main__":
    sys.exit(main())
