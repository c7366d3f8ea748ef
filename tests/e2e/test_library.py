"""What the agent's library links, exports and calls, and where it refuses to run."""

import re
import subprocess
from pathlib import Path

from harness import jvm, paths

ALLOW_LIST = Path(__file__).with_name("handler_symbols.txt")
# glibc before 2.34 has the last three as libraries of their own.
GLIBC = {"libc", "libm", "libdl", "libpthread", "librt"}
LINKERS = {"ld-linux-x86-64", "ld-linux-aarch64"}


def symbols(*arguments):
    listing = subprocess.check_output(["nm", "--portability", *arguments], text=True)
    return {line.split()[0] for line in listing.splitlines() if " " in line}


def test_handler_code_calls_only_what_is_allowed():
    objects = (paths.BUILD / "tests/e2e/handler_objects.txt").read_text().split(";")
    outside = symbols("-u", *objects) - symbols("-g", "--defined-only", *objects)
    allowed = re.findall(r"^\w+$", ALLOW_LIST.read_text(), re.MULTILINE)
    # On aarch64, atomic operations are small functions of the compiler's.
    outside = {name for name in outside if not name.startswith("__aarch64_")}
    assert outside.difference(allowed) == set()
    assert "clock_gettime" in outside


def test_it_exports_only_its_entry_points():
    exported = symbols("--dynamic", "--defined-only", paths.AGENT)
    assert exported == {"Agent_OnLoad", "Agent_OnAttach"}


def test_it_needs_only_glibc_and_binds_at_load():
    dynamic = subprocess.check_output(["readelf", "-d", paths.AGENT], text=True)
    needed = set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", dynamic))
    assert "libc" in needed
    assert needed <= GLIBC | LINKERS
    assert "NOW" in dynamic


def test_it_needs_nothing_newer_than_glibc_2_17():
    """agent/old_glibc/ says what to do about a function that is listed here."""
    listing = subprocess.check_output(["nm", "-D", "-u", paths.AGENT], text=True)
    imports = re.findall(r" U (\w+)(?:@GLIBC_2\.(\d+))?", listing)
    assert len(imports) > 50
    assert [name for name, minor in imports if not minor or int(minor) > 17] == []
    dynamic = subprocess.check_output(["readelf", "-d", paths.AGENT], text=True)
    assert not re.search(r"RELR|RPATH|RUNPATH", dynamic)


def test_a_jvm_that_is_not_hotspot_gets_a_message(tmp_path):
    command = [paths.BUILD / "tests/e2e/foreign_jvm", paths.AGENT]
    with jvm.Running(command, tmp_path) as running:
        run = running.finish()
    assert "HotSpot" in run.stderr
    assert run.report == {"result": 0}, "the program must still start"
    assert not list(tmp_path.glob("*.pb.gz"))


def test_a_bad_option_stops_the_launch_and_names_the_nearest(jdk, tmp_path):
    run = jvm.run(jdk, "Steady 0", tmp_path, "aloc=1m", exit_code=1)
    assert "aloc" in run.stderr
    assert "alloc" in run.stderr
    assert "ready" not in run.stdout
