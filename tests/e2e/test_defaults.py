"""Accuracy with no option set, as users have it. The other tests sample more often."""

import contextlib
from types import SimpleNamespace

import pytest

from harness import errors, jdks, jvm, pprof, process_cpu

PROGRAMS = {
    "cpu": "Loops 0 5",
    "wall": "Waits 1600 0",
    "alloc": "AllocSites random 2500",
}
WORKLOADS = ["strings", "copies", "megamorphic", "exceptions"]
STATES = ["sleeping", "running", "waiting", "parked", "blocked", "io"]
SITES = ["site24B", "site1kB", "site100kB", "site500kB", "site8MB"]


@pytest.fixture(scope="module", autouse=True)
def only_one_jdk(jdk, pytestconfig):
    if jdk != jdks.nearest(17) and not pytestconfig.getoption("figures"):
        pytest.skip("scripts/accuracy runs this on every JDK")


@pytest.fixture(scope="module")
def runs(jdk, tmp_path_factory):
    """Runs the programs side by side, to save time."""
    folder = tmp_path_factory.mktemp("defaults")
    with contextlib.ExitStack() as stack:
        running = {
            name: stack.enter_context(
                jvm.start(jdk, program, folder / name, "", ["-Xmx256m"])
            )
            for name, program in PROGRAMS.items()
        }
        truths = {name: each.finish().report for name, each in running.items()}
    paths = {name: next((folder / name).glob("*.pb.gz")) for name in PROGRAMS}
    return {
        name: SimpleNamespace(path=path, profile=pprof.read(path), truth=truths[name])
        for name, path in paths.items()
    }


def method_errors(run, kind, program, methods, **labels):
    return {
        name: errors.percent(
            run.profile.total(kind, f"testapps.{program}.{name}", **labels),
            run.truth[name],
        )
        for name in methods
    }


def test_cpu_of_the_process(runs, figure):
    run = runs["cpu"]
    error = process_cpu.error(run.path, run.profile, run.truth)
    figure("Defaults: CPU of the process", error)
    assert abs(error) <= 5


def test_cpu_per_method(runs, figure):
    error = method_errors(runs["cpu"], "cpu", "Workloads", WORKLOADS, thread="mixed")
    figure("Defaults: CPU per method", errors.worst(error))
    assert errors.worst(error) <= 5, error


def test_wall_time_per_method(runs, figure):
    error = method_errors(runs["wall"], "wall", "Waits", STATES)
    figure("Defaults: wall time per method", errors.worst(error))
    assert errors.worst(error) <= 10, error


def test_bytes_per_site(runs, figure):
    error = method_errors(runs["alloc"], "alloc_space", "AllocSites", SITES)
    figure("Defaults: allocation per site", errors.worst(error))
    assert errors.worst(error) <= 10, error


def test_lock_time_per_method(jdk, tmp_path, figure):
    """It runs alone, as the program's own count includes any wait for a processor."""
    path, finished = jvm.record(jdk, "Locks 3", tmp_path)
    run = SimpleNamespace(profile=pprof.read(path), truth=finished.report)
    error = method_errors(run, "delay", "Locks", ["enterMonitor", "takeLock"])
    figure("Defaults: lock time per method", errors.worst(error))
    assert errors.worst(error) <= 10, error
