"""If an allocation fails, the analyzer answers as usual or says "out of memory".

Each command is run with a seeded sample of its allocations failing, one at a time.
JVMPROF_FAILED_ALLOCATIONS=100000 tries them all.
"""

import os
import random
import shutil
import subprocess

import pytest

from harness import analyzer, heap_dumps, jdks, paths
from harness import synthetic_builds as builds

LIBRARY = paths.BUILD / "tests" / "e2e" / "libfailing_allocation.so"
RECORDING = paths.ROOT / "tests" / "recordings" / "version-1.pb.gz"
SAMPLE_SIZE = int(os.environ.get("JVMPROF_FAILED_ALLOCATIONS", 40))
GC_LOG = """\
[0.010s][info][gc] Using G1
[0.500s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->3M(64M) 2.500ms
[0.900s][info][gc] GC(1) Pause Full (System.gc()) 30M->2M(64M) 9.000ms
"""
COMMANDS = [
    "summary run.pb.gz",
    "summary folder --json",
    "top run.pb.gz --metric alloc --by class,site --csv",
    "top run.pb.gz --metric live --growing --markdown",
    "top run.pb.gz@0s..1s --metric wall --state running --by pool --json",
    "tree run.pb.gz --metric wall",
    "callers java.lang.Thread.run run.pb.gz",
    "graph java.lang.Thread.run run.pb.gz",
    "source java.lang.Thread.run run.pb.gz@0s..1s @1s.. --src sources",
    "source java.lang.Thread.run run.pb.gz --src sources.zip --signatures",
    "threads run.pb.gz",
    "phases run.pb.gz",
    "gc run.pb.gz --json",
    "gc gc.log",
    "diff run.pb.gz@0s..1s run.pb.gz@1s.. --metric alloc",
    "check run.pb.gz --max cpu=1000s",
    "summary run.jfr",
    "top plain.pb.gz",
    "top run.collapsed",
    "top run.cpuprofile",
    "ls folder",
    "history folder --json",
    "history builds --metric alloc",
    "diff builds/old.pb.gz builds/new.pb.gz --metric alloc --root A.main",
    "diff run.pb.gz builds/new.pb.gz --metric alloc --tree",
    *(
        f"export run.pb.gz --format {name} -o -"
        for name in "pprof jfr collapsed cpuprofile speedscope svg trace".split()
    ),
]


@pytest.fixture(scope="module", autouse=True)
def own_allocator():
    if b"__asan_init" in paths.JVMPROF.read_bytes():
        pytest.skip("AddressSanitizer has an allocator of its own")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copy(RECORDING, folder / "run.pb.gz")
    shutil.copytree(RECORDING.parent, folder / "folder")
    (folder / "sources/java/lang").mkdir(parents=True)
    (folder / "sources/java/lang/Thread.java").write_text("@Generated\n" * 5000)
    shutil.make_archive(folder / "sources", "zip", folder / "sources")
    (folder / "builds").mkdir()
    builds.write_pair(folder / "builds", builds.OLD, builds.NEW)
    (folder / "gc.log").write_text(GC_LOG)
    for name in "run.jfr", "plain.pb.gz", "run.collapsed", "run.cpuprofile":
        kind = "pprof" if name == "plain.pb.gz" else name.removeprefix("run.")
        analyzer.run("export", RECORDING, "--format", kind, "-o", folder / name)
    return folder


def run(command, folder, failing_number):
    shutil.rmtree(folder / "cache", ignore_errors=True)
    return subprocess.run(
        [paths.JVMPROF, *command.split()],
        capture_output=True,
        cwd=folder,
        timeout=analyzer.TIME_LIMIT_SECONDS,
        env={
            "LD_PRELOAD": str(LIBRARY),
            "FAILING_ALLOCATION": str(failing_number),
            "XDG_CACHE_HOME": str(folder / "cache"),
        },
    )


def check(command, folder, sample_size):
    usual = run(command, folder, 0)
    assert usual.returncode == 0, usual.stderr
    # Loading the locale is left out. libc does not say why that failed, and without a
    # locale, characters outside ASCII are printed as escapes.
    start_up = int(run("--version", folder, 0).stderr)
    numbers = range(start_up + 1, int(usual.stderr.split()[-1]) + 1)
    faults, refusals = [], 0
    for number in sorted(random.Random(1).sample(numbers, len(numbers))[:sample_size]):
        result = run(command, folder, number)
        is_refused = result.returncode == 1 and b"out of memory" in result.stderr
        refusals += is_refused
        if not is_refused and (result.returncode, result.stdout) != (0, usual.stdout):
            faults.append((number, result.returncode, result.stderr[-200:]))
    assert faults == [], f"of {len(numbers)} allocations"
    assert refusals > 0


@pytest.mark.parametrize("command", COMMANDS)
def test_profiles(command, inputs):
    check(command, inputs, SAMPLE_SIZE)


def test_heap_dump(tmp_path):
    jdk = jdks.nearest(17)
    with heap_dumps.planted(jdk, tmp_path, list_nodes=100) as running:
        heap_dumps.jcmd(jdk, running, f"GC.heap_dump {tmp_path / 'small.hprof'}")
    check("heap small.hprof", tmp_path, SAMPLE_SIZE // 2)
