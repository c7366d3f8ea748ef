"""Judges the stacks of a profile."""

from collections import Counter
from collections.abc import Sequence

from . import errors
from .pprof import Sample

# What the JVM calls at the bottom of a thread: to run it, and to end it.
THREAD_ROOTS = {"java.lang.Thread.run", "java.lang.Thread.exit"}


def java_frames(sample: Sample, java_methods: set[str]) -> list[str]:
    return [name for name in sample.names if name in java_methods]


def reaches_root(sample: Sample, java_methods: set[str]) -> bool:
    """Whether its oldest Java frame is a thread's first method. A stack with no Java
    frames does not, whatever native frames it has."""
    frames = java_frames(sample, java_methods)
    return bool(frames) and frames[-1] in THREAD_ROOTS


def incomplete(
    samples: Sequence[Sample], java_methods: set[str]
) -> tuple[float, list[tuple[str, int]]]:
    """The share of CPU, in percent, whose stack has a frame in brackets or does not
    reach down to its thread's first method; and the commonest such stacks."""
    broken = [
        sample
        for sample in samples
        if not sample.is_complete or not reaches_root(sample, java_methods)
    ]
    examples: Counter[str] = Counter()
    for sample in broken:
        ends = [*sample.names[:2], "...", *sample.names[2:][-2:]]
        examples[" < ".join(ends)] += sample.values["cpu"]
    return errors.share(broken, samples, "cpu"), examples.most_common(5)
