"""Compiles and records random programs, before and after random edits with one planted
regression, and holds `diff` to what the edits were. Exits with 1 if a regression does
not lead, a line is matched wrongly, or more pairs have a false mark than chance
explains at the stated 5%."""

import argparse
import math
import shutil
import sys

from harness import analyzer, edits, jdks, paths

ROUNDS = 1500
FALSE_MARK_RATE = 0.05


def chance_of_at_least(count: int, trials: int) -> float:
    rate = FALSE_MARK_RATE
    return sum(
        math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k)
        for k in range(count, trials + 1)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    leading = marked = sites = mismatched = 0
    for seed in range(options.first_seed, options.first_seed + options.pairs):
        jdk = jdks.installed()[seed % len(jdks.installed())]
        folder = paths.BUILD / "check-edits" / str(seed)
        pair = edits.make_pair(seed, folder, jdk)
        runs = [build.record(jdk, ROUNDS) for build in (pair.before, pair.after)]
        flags = "--metric alloc --by site --per 1,1 --limit 0 --min 0".split()
        rows = analyzer.query("diff", *runs, *flags)["rows"]
        guilty_line = pair.after.sites[pair.guilty].line
        leads = pair.later_line(rows[0]) == guilty_line and rows[0]["significant"]
        false_marks = [
            row["name"]
            for row in rows
            if row["significant"] and pair.later_line(row) != guilty_line
        ]
        faults = pair.mismatches(rows)
        leading += leads
        marked += bool(false_marks)
        sites += len(pair.before.sites)
        mismatched += len(faults)
        if faults or false_marks or not leads:
            print(f"{folder}, {jdk}: {leads=}, {false_marks=}", *faults, sep="\n  ")
        else:
            shutil.rmtree(folder)
    print(f"The regression leads in {leading} of {options.pairs} pairs.")
    print(f"{mismatched} of {sites} lines are matched or marked as edited wrongly.")
    print(f"{marked} of {options.pairs} pairs have a * on a row that did not change.")
    is_chance = chance_of_at_least(marked, options.pairs) > 0.01
    sys.exit(0 if leading == options.pairs and not mismatched and is_chance else 1)


if __name__ == "__main__":
    main()
