"""Compares a profile's figures with the truth."""

from collections.abc import Mapping, Sequence

from .pprof import Sample


def percent(measured: float, truth: float) -> float:
    """The signed error."""
    return 100 * (measured - truth) / truth


def percent_outside(measured: float, least: float, most: float) -> float:
    """The signed error, where the truth is only known to lie between two bounds."""
    return percent(measured, min(max(measured, least), most))


def worst(errors: Mapping[str, float]) -> float:
    return max(abs(error) for error in errors.values())


def share(part: Sequence[Sample], whole: Sequence[Sample], kind: str) -> float:
    """In percent, by the weight of a sample type."""
    return 100 * sum(s.values[kind] for s in part) / sum(s.values[kind] for s in whole)
