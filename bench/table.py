"""The command line and the Markdown table that all benchmarks share."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One figure of ours beside a peer's. Lower is better."""

    name: str
    unit: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    target: float | None = None  # for ours / peer; without a peer, for ours

    def cells(self) -> list[str]:
        ours = self._quantity(self.ours)
        if self.peer is None:
            return [self.name, ours, "", "", self._verdict(self.ours)]
        peer = f"{self.peer_name} {self._quantity(self.peer)}"
        if self.peer <= 0:
            return [self.name, ours, peer, "", "lost in noise"]
        ratio = self.ours / self.peer
        return [self.name, ours, peer, f"{ratio:.2f}", self._verdict(ratio)]

    def _quantity(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{number} {self.unit}"

    def _verdict(self, value: float) -> str:
        if self.target is None:
            return ""
        return f"{self.target:g}, {'met' if value <= self.target else 'missed'}"


def main(
    description: str, groups: Mapping[str, Callable[[Path], Iterable[Row]]]
) -> None:
    """Prints the rows of the groups that the command line names, or of all. Each
    group is given an empty folder, which is removed afterwards."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("rows", nargs="*", help=f"any of: {', '.join(groups)}")
    chosen = parser.parse_args().rows or list(groups)
    if unknown := [name for name in chosen if name not in groups]:
        parser.error(f"no row {unknown[0]}; there are: {', '.join(groups)}")

    print("| figure | jvmprof | peer | ratio | target |\n|---|---|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory(prefix="jvmprof-bench-") as folder:
            for row in groups[name](Path(folder)):
                print("|", " | ".join(row.cells()), "|")
                sys.stdout.flush()
