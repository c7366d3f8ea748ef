"""Faults of disk, clock and JVM: the program lives, the loss is told, work resumes."""

import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from harness import analyzer, jdks, jvm, paths, pprof, steady, waiting
from harness.recording import Recording

FILE = "recording.pb.gz"
UNSHARE = ["unshare", "--map-root-user", "--mount"]
INJECTING = {
    **os.environ,
    "LD_PRELOAD": f"{paths.BUILD}/tests/e2e/libfault_injection.so",
}
JDK = jdks.nearest(17)


def assert_whole(path, run):
    steady.assert_whole_life([pprof.read(path)], run)


def assert_told(recordings, text):
    assert any(text in line for path in recordings for line in Recording(path).warnings)


def files(folder):
    return sorted(folder.glob("*.pb.gz"))


@pytest.mark.skipif(
    subprocess.run([*UNSHARE, "true"]).returncode != 0, reason="needs to mount a tmpfs"
)
def test_a_full_disk(tmp_path):
    script = 'mkdir disk && mount -t tmpfs -o size=1m none disk && exec "$@"'
    java = jvm.command(JDK, "Steady", f"file=disk/{FILE},cpu=1ms,alloc=16k")
    with jvm.Running([*UNSHARE, "sh", "-c", script, "sh", *java], tmp_path) as running:
        running.wait_for("ready")
        disk = Path(f"/proc/{running.pid}/cwd/disk")
        waiting.until_grown(disk / FILE)
        with pytest.raises(OSError):
            (disk / "filler").write_bytes(bytes(2 << 20))
        running.wait_for("No space left", "stderr")
        assert pprof.read_open(disk / FILE).total("cpu") > 0
        (disk / "filler").unlink()
        running.wait_for("resumed", "stderr")
        with open(disk / FILE, "rb") as file:
            run = running.finish()
            (tmp_path / FILE).write_bytes(file.read())
    assert_whole(tmp_path / FILE, run)
    assert_told([tmp_path / FILE], "No space left")


def test_a_disk_that_is_full_from_the_start(tmp_path):
    run = jvm.run(JDK, "Steady 0.2", tmp_path, "file=/dev/full")
    assert "No space left" in run.stderr and "is lost" in run.stderr


@pytest.mark.parametrize("option", [f"file=out/{FILE}", "dir=out"])
def test_a_removed_folder(option, tmp_path):
    folder = tmp_path / "out"
    with jvm.start(JDK, "Steady", tmp_path, option) as running:
        running.wait_for("ready")
        waiting.until(lambda: files(folder))
        waiting.until_grown(files(folder)[0])
        shutil.rmtree(folder)
        waiting.until(lambda: files(folder))
        for _ in range(2):  # the first batch may have only the totals of what was lost
            waiting.until_grown(files(folder)[0])
        assert "was removed" in running.finish().stderr
    (path,) = files(folder)
    assert pprof.read(path).total("cpu", "testapps.Steady.compute") > 0
    assert_told([path], "was removed")


def assert_rotation_resumes(running, folder, cause, clear):
    running.wait_for(cause, "stderr")
    before = len(files(folder))
    clear()
    waiting.until(lambda: len(files(folder)) > before + 2)
    run = running.finish()
    profiles = [pprof.read(path) for path in files(folder)]
    later = profiles[before:]
    assert sum(each.total("cpu", "[write failed]") for each in later) > 0
    assert sum(each.total("cpu", "testapps.Steady.compute") for each in later) > 0
    steady.assert_whole_life(profiles, run)
    assert_told(files(folder), cause)


def test_a_read_only_folder(tmp_path):
    folder = tmp_path / "out"
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    java = jvm.command(JDK, "Steady", "dir=out,rotate=1s")
    with jvm.Running([*as_a_user, *java], tmp_path) as running:
        running.wait_for("ready")
        folder.chmod(0o555)
        assert_rotation_resumes(
            running, folder, "Permission denied", lambda: folder.chmod(0o755)
        )


def test_no_descriptors(tmp_path):
    with jvm.start(JDK, "Steady", tmp_path, "dir=out,rotate=1s") as running:
        running.wait_for("ready")
        # By now the program has loaded its classes.
        waiting.until(lambda: len(files(tmp_path / "out")) > 1)
        limit = resource.prlimit(running.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(running.pid, resource.RLIMIT_NOFILE, (3, limit[1]))
        assert_rotation_resumes(
            running,
            tmp_path / "out",
            "Too many open files",
            lambda: resource.prlimit(running.pid, resource.RLIMIT_NOFILE, limit),
        )


def test_a_file_size_limit(tmp_path):
    with jvm.start(JDK, "Steady", tmp_path, f"file={FILE}") as running:
        running.wait_for("ready")
        waiting.until_grown(tmp_path / FILE)
        limit = resource.prlimit(running.pid, resource.RLIMIT_FSIZE)
        size = waiting.size(tmp_path / FILE)
        resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (size + 100, limit[1]))
        running.wait_for("File too large", "stderr")
        assert pprof.read_open(tmp_path / FILE).duration_ns > 0
        resource.prlimit(running.pid, resource.RLIMIT_FSIZE, limit)
        assert_whole(tmp_path / FILE, running.finish())


def test_totals_outlast_a_full_backlog(tmp_path):
    path = tmp_path / FILE
    options = f"file={FILE},memlimit=4m,cpu=1ms,alloc=1k"
    with jvm.start(JDK, "Hostile 100 distinct", tmp_path, options) as running:
        waiting.until_begun(path)
        begun_ns = time.monotonic_ns()
        waiting.until_grown(path)
        limit = resource.prlimit(running.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (1000, limit[1]))
        running.wait_for("lose their stacks", "stderr")
        time.sleep(1)
        resource.prlimit(running.pid, resource.RLIMIT_FSIZE, limit)
        running.wait_for("resumed", "stderr")
        seen_ns = time.monotonic_ns() - begun_ns
        running.process.terminate()
        running.finish(exit_code=None)
    profile = pprof.read(path)
    assert profile.total("cpu", "[write failed]") > 0
    assert seen_ns <= profile.total("wall", thread="main") <= profile.duration_ns
    assert_told([path], "lose their stacks")


def test_a_stalled_write_holds_up_nothing(tmp_path):
    flags = ["-Xmn8m", "-verbose:gc"]
    with jvm.start(
        JDK, "Steady", tmp_path, f"file={FILE}", flags, INJECTING
    ) as running:
        running.wait_for("ready")
        (tmp_path / "stall").touch()
        time.sleep(2)
        size = waiting.size(tmp_path / FILE)
        pauses = running.output().count("Pause")
        waiting.until(lambda: running.output().count("Pause") > pauses + 3)
        assert waiting.size(tmp_path / FILE) == size
        (tmp_path / "stall").unlink()
        assert_whole(tmp_path / FILE, running.finish())


def test_the_jvm_exits_during_a_stalled_write(tmp_path):
    with jvm.start(JDK, "Steady", tmp_path, f"file={FILE}", env=INJECTING) as running:
        running.wait_for("ready")
        waiting.until_grown(tmp_path / FILE)
        (tmp_path / "stall").touch()
        assert "jvmprof:" in running.finish(time_limit=30).stderr
    assert pprof.read(tmp_path / FILE).duration_ns > 0


def test_jumps_of_the_system_clock(tmp_path):
    folder = tmp_path / "out"
    options = "dir=out,rotate=1s,keep=1h"
    started = time.time()
    with jvm.start(JDK, "Steady", tmp_path, options, env=INJECTING) as running:
        running.wait_for("ready")
        for jump in ["ahead", "behind"]:
            count = len(files(folder))
            (tmp_path / jump).touch()
            waiting.until(lambda: len(files(folder)) > count + 1)
            (tmp_path / jump).unlink()
        run = running.finish()
    ended = time.time()
    profiles = [pprof.read(path) for path in files(folder)]
    assert all(started < profile.start_ns / 1e9 < ended for profile in profiles)
    steady.assert_whole_life(profiles, run)


def test_a_refused_thread_leaves_nothing_running(jdk, tmp_path):
    (tmp_path / "refuse").touch()
    flags = [f"-agentpath:{paths.BUILD}/tests/e2e/librefusing_agent.so"]
    with jvm.start(jdk, "Steady", tmp_path, "file=first.pb.gz", flags) as running:
        running.wait_for("ready")
        running.wait_for("refused the agent's thread", "stderr")
        running.wait_for_agent_to_stop()
        (tmp_path / "refuse").unlink()
        analyzer.run("record", "--pid", running.pid, "--for=1s", "-o", tmp_path / FILE)
        running.finish()
    assert pprof.read(tmp_path / FILE).total("cpu", "testapps.Steady.compute") > 0
