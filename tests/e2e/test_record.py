"""jvmprof record, ps and agent-path, on JVMs of the same user and namespace."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import analyzer, jdks, jvm, paths, pprof, waiting
from harness.recording import Recording

COMPUTE = "testapps.Steady.compute"
CYCLES = 100


@pytest.fixture
def steady(newest_jdk, tmp_path):
    with jvm.start(newest_jdk, "Steady", tmp_path / "jvm") as running:
        running.wait_for("ready")
        yield running


def record(pid, path, *flags, exit_code=0):
    flags = flags if "--for" in flags else ("--for", "50ms", "--quiet", *flags)
    return analyzer.run("record", "--pid", pid, "-o", path, *flags, exit_code=exit_code)


def start_record(folder, *words):
    return jvm.Running([paths.JVMPROF, "record", *map(str, words)], folder)


def wait_for_a_sample(path):
    """A batch may end before the program has computed for one interval."""
    waiting.until_begun(path)
    waiting.until(lambda: pprof.read_open(path).total("cpu", COMPUTE) > 0)


def resources(running):
    """What a finished recording must give back."""
    proc = Path(f"/proc/{running.pid}")
    return {
        "threads": running.thread_names(),
        "timers": (proc / "timers").read_text().count("ID:"),
        "descriptors": len(os.listdir(proc / "fd")),
    }


def resident_kb(pid):
    return int(
        re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    )


def test_attach_records_and_leaves_the_jvm_running(jdk, tmp_path):
    path = tmp_path / "100%p, sure.pb.gz" if jdk.version == 11 else tmp_path / "a.pb.gz"
    # No waiting for "ready": the JVM is still starting.
    with jvm.start(jdk, "Steady", tmp_path) as running:
        record(running.pid, path)
        running.wait_for("ready")
        result = record(running.pid, path, "--for", "1s", "--agent", "cpu=4ms")
        assert "thread dump" not in running.finish().stdout
    assert COMPUTE.split(".", 1)[1] in result.stdout
    profile = pprof.read(path)
    assert profile.duration_ns >= 1e9
    assert profile.total("cpu", COMPUTE, thread="steady") > 0
    assert profile.total("alloc_space", "testapps.Steady.allocate") > 0
    assert profile.total("wall", thread="main") == pytest.approx(
        profile.duration_ns, abs=100e6  # an interval at each end
    )
    recording = Recording(path)
    assert recording.facts["recording.attached"] == "true"
    assert recording.facts["cpu.interval_ns"] == "4000000"
    assert any("attach" in warning for warning in recording.warnings)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=str)
def test_the_recording_ends_with_the_command(steady, number, tmp_path):
    path = tmp_path / "a.pb.gz"
    with start_record(tmp_path, "--pid", steady.pid, "-o", path) as command:
        command.wait_for("Recording", "stderr")
        second = record(steady.pid, tmp_path / "b.pb.gz", exit_code=1)
        assert "already" in second.stderr and not (tmp_path / "b.pb.gz").exists()
        assert "choose another" in record(steady.pid, path, exit_code=1).stderr
        waiting.until_grown(path)
        open_files = [p.resolve() for p in Path(f"/proc/{command.pid}/fd").iterdir()]
        command.process.send_signal(number)
        run = command.finish(0 if number == signal.SIGINT else -number)
    waiting.until(lambda: not waiting.is_being_written(path))
    steady.wait_for_agent_to_stop()
    assert pprof.read(path).total("cpu", COMPUTE) > 0
    (scratch,) = [p.parent for p in open_files if p.name == "owner"]
    if number == signal.SIGINT:
        assert "Steady.compute" in run.stdout and not scratch.exists()
    else:
        shutil.rmtree(scratch)
    record(steady.pid, path)


def test_the_command_ends_with_the_jvm(steady, tmp_path):
    with start_record(tmp_path, "--pid", steady.pid) as command:
        command.wait_for("Recording", "stderr")
        (path,) = tmp_path.glob("jvmprof-*.pb.gz")
        waiting.until_grown(path)
        steady.finish()
        assert "Steady.compute" in command.finish().stdout


def test_a_bad_option_fails_only_the_attach(steady, tmp_path):
    path = tmp_path / "a.pb.gz"
    path.write_text("precious")
    result = record(steady.pid, path, "--agent", "cup=1ms", exit_code=1)
    assert "'cup'" in result.stderr and "'cpu'" in result.stderr
    assert path.read_text() == "precious"
    off = record(steady.pid, tmp_path / "b", "-a", "-cprof_enabled=0", exit_code=1)
    assert "nothing was recorded" in off.stderr
    record(steady.pid, path)
    steady.finish()


def test_attach_cycles_leak_nothing(tmp_path):
    # With a fixed heap and no compiler, the JVM's own memory and threads are steady.
    flags = ["-Xint", "-XX:+UseSerialGC", "-Xms16m", "-Xmx16m", "-XX:+AlwaysPreTouch"]
    quick = ("--for", "10ms", "--quiet", "--agent", "cpu=1ms")
    path = tmp_path / "a.pb.gz"
    with jvm.start(jdks.nearest(17), "Steady", tmp_path, flags=flags) as running:
        running.wait_for("ready")
        # The first attach leaves the JVM's listener and libunwind's pipe open.
        record(running.pid, path, *quick)
        running.wait_for_agent_to_stop()
        before = resources(running)
        assert before["timers"] == 0
        sizes = []
        for _ in range(CYCLES):
            record(running.pid, path, *quick)
            sizes.append(resident_kb(running.pid))
        waiting.until(lambda: running.thread_names() == before["threads"])
        assert resources(running) == before
        # The first cycles fill the allocator's arenas and the caches of native frames.
        # One step of about 700 kB can come in any cycle; a leak comes in each.
        steps = [later - earlier for earlier, later in zip(sizes[20:], sizes[21:])]
        assert sum(steps) - max(steps) < 512, sizes
        running.finish()


def test_a_process_that_is_no_jvm_is_not_signalled(tmp_path):
    """It even has libjvm loaded, and a handler for SIGQUIT."""
    library = next(jdks.installed()[-1].home.glob("**/server/libjvm.so"))
    script = (
        "import ctypes, signal, sys\n"
        "signal.signal(signal.SIGQUIT, lambda *_: sys.exit(3))\n"
        "sys.argv[1:] and ctypes.CDLL(sys.argv[1])\n"
        "print('ready', flush=True)\n"
        "sys.stdin.read()"
    )
    for words, cause in [([], "is not a JVM"), ([str(library)], "does not listen")]:
        with jvm.Running([sys.executable, "-c", script, *words], tmp_path) as other:
            other.wait_for("ready")
            assert cause in record(other.pid, tmp_path / "a", exit_code=1).stderr
            other.finish()
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize(
    "flags",
    [
        ["-XX:+DisableAttachMechanism"],
        ["-XX:+DisableAttachMechanism", "-XX:-UsePerfData"],
        ["-XX:VMOptionsFile=options", "-XX:-UsePerfData"],
    ],
    ids=["counters", "command line", "options file"],
)
def test_a_jvm_that_cannot_attach_is_not_signalled(newest_jdk, flags, tmp_path):
    (tmp_path / "options").write_text("-XX:+DisableAttachMechanism\n")
    with jvm.start(newest_jdk, "Steady", tmp_path, flags=flags) as running:
        running.wait_for("ready")
        result = record(running.pid, tmp_path / "a", exit_code=1)
        assert "DisableAttachMechanism" in result.stderr
        assert "thread dump" not in running.finish().stdout


@pytest.mark.parametrize("flag", ["-Xrs", "-XX:-UsePerfData"])
def test_flags_that_allow_attach(flag, tmp_path):
    with jvm.start(jdks.installed()[0], "Steady", tmp_path, flags=[flag]) as running:
        running.wait_for("ready")
        record(running.pid, tmp_path / "a")
        assert "thread dump" not in running.finish().stdout
    assert pprof.read(tmp_path / "a").duration_ns > 0


def test_launch_passes_on_signals_and_the_exit_code(newest_jdk, tmp_path):
    words = ["-o", "a.pb.gz", "--", *jvm.command(newest_jdk, "Steady")]
    with start_record(tmp_path, *words) as command:
        command.wait_for("ready")
        wait_for_a_sample(tmp_path / "a.pb.gz")
        command.process.send_signal(signal.SIGTERM)
        command.process.wait(jvm.TIME_LIMIT_SECONDS)
        assert "Steady.compute" in command.finish(128 + signal.SIGTERM).stdout


def test_launch_reaches_the_jvms_under_a_script(newest_jdk, tmp_path):
    script = ["sh", "-c", '"$@"; "$@"; exit 7', "sh"]
    java = jvm.command(newest_jdk, "Steady 0.2")
    folder = tmp_path / "two words"
    analyzer.run("record", "-o", f"{folder}/", "--", *script, *java, exit_code=7)
    assert [pprof.read(path).duration_ns > 0 for path in folder.iterdir()] == [True] * 2


def test_launch_without_a_recording_says_so(tmp_path):
    for program, cause in [
        ("true", "nothing was recorded"),
        ("./absent", "cannot run"),
    ]:
        result = analyzer.run("record", "--", program, exit_code=1, cwd=tmp_path)
        assert cause in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words",
    ["", "--pid 0", "java", "--for 0 -- true", "-a file=x -- true", "--pid 0 -- true"],
)
def test_usage_errors(words, tmp_path):
    analyzer.run("record", *words.split(), exit_code=2, cwd=tmp_path)


def test_ps_lists_the_jvm(steady, newest_jdk):
    rows = {row["pid"]: row for row in analyzer.query("ps")["rows"]}
    assert os.getpid() not in rows
    row = rows[steady.pid]
    assert row["command"] == "testapps.Steady" and row["attachable"]
    assert row["version"].removeprefix("1.").startswith(str(newest_jdk.version))


def test_the_agent_is_found_in_any_prefix(tmp_path):
    assert analyzer.run("agent-path").stdout == f"{paths.AGENT}\n"
    (tmp_path / "bin").mkdir()
    (tmp_path / "link").symlink_to(shutil.copy(paths.JVMPROF, tmp_path / "bin"))
    command = [tmp_path / "link", "agent-path"]
    assert b"cannot find" in subprocess.run(command, capture_output=True).stderr
    (tmp_path / "lib/jvmprof").mkdir(parents=True)
    installed = shutil.copy(paths.AGENT, tmp_path / "lib/jvmprof")
    assert subprocess.check_output(command, text=True) == f"{installed}\n"
