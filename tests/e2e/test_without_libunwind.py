"""The agent is one file, and records in an image that has no libunwind. It has native
frames there if it was built with JVMPROF_LIBUNWIND, and otherwise says so once."""

import re
import shutil
import subprocess

import pytest

from harness import jvm, paths, pprof


def test_it_records(newest_jdk, tmp_path):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("hiding a library needs a mount namespace")
    listing = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    libraries = re.findall(r"=> (\S*/libunwind\S*)", listing)
    assert libraries
    hide = "".join(f"mount --bind /dev/null {path}; " for path in libraries)
    agent = shutil.copy(paths.AGENT, tmp_path)
    flags = [f"-agentpath:{agent}=file=run.pb.gz,cpu=1ms", "-Xmn8m"]
    java = jvm.command(newest_jdk, "Steady 1", flags=flags)

    command = ["unshare", "--mount", "sh", "-ec", f'{hide}exec "$@"', "sh", *java]
    with jvm.Running(command, tmp_path) as running:
        running.process.wait(60)
        run = running.finish()

    cache = (paths.BUILD / "CMakeCache.txt").read_text()
    has_its_own = bool(re.search(r"^JVMPROF_LIBUNWIND:\w+=.", cache, re.MULTILINE))
    assert run.stderr.count("native frames are off") == (0 if has_its_own else 1)
    profile = pprof.read(tmp_path / "run.pb.gz")
    assert profile.total("cpu", "testapps.Steady.compute") > 0
    assert profile.total("wall", "testapps.Steady.rest") > 0
    assert profile.total("alloc_space") > 0
    assert profile.total("gc_pauses") > 0
    assert (profile.total("cpu", "start_thread") > 0) == has_its_own
