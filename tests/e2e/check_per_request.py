"""Loads the demo service with wrk, in pairs of runs at different paces. Against the
first run, `check --per request --max alloc=+5%` must pass the same code at the other
pace, and fail code that allocates 10% more. Exits with 1 if any verdict is wrong."""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import analyzer, jdks, paths
from harness.demo_service import CHECKOUT, QUICK_ENDPOINTS, DemoService

# A connection's pause before each request, in the baseline and in the later runs.
PAUSES_MS = [
    (2, 5),
    (5, 2),
    (4, 8),
    (8, 4),
    (1, 3),
    (3, 1),
    (10, 5),
    (5, 10),
    (2, 8),
    (8, 2),
]
TURNS = [*QUICK_ENDPOINTS, CHECKOUT]
WARM_UP_ROUNDS = 500
VERDICTS = {0: "pass", 3: "fail", 4: "inconclusive"}
COLUMNS = ["pair", "requests", "same code", "requests", "10% more bytes", "requests"]


def start(folder: Path, extra_percent: int) -> DemoService:
    return DemoService(jdks.nearest(17), folder, [f"extraAllocation={extra_percent}"])


def cold_runs(
    folder: Path, extra_percent: int, seconds: int, pauses: list[int]
) -> list[str]:
    """Each run is the whole life of a JVM."""
    inputs = []
    for number, pause_ms in enumerate(pauses, 1):
        with start(folder / str(number), extra_percent) as service:
            service.load_for(seconds, TURNS, pause_ms)
            service.finish()
        inputs.append(str(service.recording))
    return inputs


def warm_runs(
    folder: Path, extra_percent: int, seconds: int, pauses: list[int]
) -> list[str]:
    """Each run is a window in the recording of one warmed-up JVM."""
    inputs = []
    with start(folder, extra_percent) as service:
        service.send(TURNS, WARM_UP_ROUNDS)
        for pause_ms in pauses:
            begin = service.age_seconds()
            service.load_for(seconds, TURNS, pause_ms)
            inputs.append(f"{service.recording}@{begin:.3f}s+{seconds}s")
        service.finish()
    return inputs


def request_count(run: str) -> str:
    rows = analyzer.query("requests", run)["rows"]
    return f"{sum(row['count'] for row in rows):,.0f}"


def check(after: str, before: str) -> tuple[str, str]:
    """Returns the verdict, and the table's cell for it."""
    flags = ["--per", "request", "--max", "alloc=+5%", "--json"]
    result = analyzer.run("check", after, "--baseline", before, *flags, exit_code=None)
    if result.returncode not in VERDICTS:
        sys.exit(result.stderr)
    verdict = VERDICTS[result.returncode]
    (row,) = json.loads(result.stdout)["rows"]
    margin_percent = 100 * row["margin"] / row["baseline"]
    return verdict, f"{verdict}: {row['change_percent']:+.1f}% +- {margin_percent:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/check-per-request", description=__doc__
    )
    parser.add_argument("--pairs", type=int, default=len(PAUSES_MS))
    parser.add_argument("--seconds", type=int, default=10, help="of load in each run")
    parser.add_argument("--warm", action="store_true", help="warm the JVMs up first")
    options = parser.parse_args()
    folder = paths.JVMPROF.parent / "check-per-request"
    pauses = [PAUSES_MS[pair % len(PAUSES_MS)] for pair in range(options.pairs)]
    first, later = [pair[0] for pair in pauses], [pair[1] for pair in pauses]
    record = warm_runs if options.warm else cold_runs
    with ThreadPoolExecutor() as pool:
        series = [
            pool.submit(record, folder / "baseline", 0, options.seconds, first),
            pool.submit(record, folder / "same", 0, options.seconds, later),
            pool.submit(record, folder / "more", 10, options.seconds, later),
        ]
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    wrong_count = 0
    for pair, (baseline, same, more) in enumerate(
        zip(*(s.result() for s in series)), 1
    ):
        cells = [str(pair), request_count(baseline)]
        for run, wanted in (same, "pass"), (more, "fail"):
            verdict, cell = check(run, baseline)
            wrong_count += verdict != wanted
            cells += [cell, request_count(run)]
        print("|", " | ".join(cells), "|")
    print(f"\n{wrong_count} of {2 * options.pairs} verdicts are wrong.")
    sys.exit(1 if wrong_count else 0)


if __name__ == "__main__":
    main()
