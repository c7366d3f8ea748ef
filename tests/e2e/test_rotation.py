"""Continuous recording into a folder, and Cloud Profiler's flags."""

import contextlib

import pytest

from harness import analyzer, jdks, jvm, pprof, steady, waiting
from harness.recording import Recording


def test_no_sample_is_lost_or_doubled_between_files(tmp_path):
    options = "dir=out,rotate=1s,cpu=1ms,service=shop,version=1.2,label=env:test"
    flags = ["-XX:+UseSerialGC", "-Xmn8m", "-verbose:gc"]
    run = jvm.run(jdks.nearest(17), "Steady 5", tmp_path, options, flags)
    files = sorted((tmp_path / "out").iterdir())
    assert len(files) >= 4
    profiles = [pprof.read(path) for path in files]
    for earlier, later in zip(profiles, profiles[1:]):
        assert earlier.start_ns + earlier.duration_ns == later.start_ns
    # A slow start or end of the JVM may fill a file of its own.
    working = [
        number
        for number, profile in enumerate(profiles)
        if profile.total("cpu", "testapps.Steady.compute", thread="steady") > 0
    ]
    assert len(working) >= 4 and working == [*range(working[0], working[-1] + 1)]

    def total(kind, **labels):
        return sum(profile.total(kind, **labels) for profile in profiles)

    assert total("gc_pauses") == run.stdout.count("Pause ") > 10
    assert total("cpu", thread="steady") == pytest.approx(run.report["cpu"], rel=0.05)
    steady.assert_whole_life(profiles, run)
    assert analyzer.query("top", tmp_path / "out")["total"] == total("cpu")
    facts = [Recording(path).facts for path in files]
    assert [int(each["recording.sequence"]) for each in facts] == [*range(len(files))]
    assert {(f["service"], f["version"], f["label.env"]) for f in facts} == {
        ("shop", "1.2", "test")
    }


def test_jvms_share_a_folder_and_delete_only_their_own(newest_jdk, tmp_path):
    folder = tmp_path / "out"
    jvm.run(newest_jdk, "Steady 0", tmp_path / "first", f"file={folder}/kept.pb.gz")
    (folder / "notes.txt").write_text("mine")
    with contextlib.ExitStack() as stack:
        jvms = []
        for name, more in [("slow", "rotate=1h"), ("quick", "rotate=1s,keep=2")]:
            agent = f"dir={folder},{more}"
            running = jvm.start(newest_jdk, "Steady", tmp_path / name, agent)
            jvms.append(stack.enter_context(running))
            running.wait_for("ready")
        slow, quick = jvms
        waiting.until(lambda: list(folder.glob(f"*-{quick.pid}-00000[3-9].pb.gz")))
        for running in reversed(jvms):
            assert running.finish().stderr == ""
    assert len(list(folder.glob(f"*-{quick.pid}-*"))) == 2
    (path,) = folder.glob(f"*-{slow.pid}-*")
    assert pprof.read(path).duration_ns > 2e9
    assert (folder / "kept.pb.gz").exists() and (folder / "notes.txt").exists()


def test_a_file_that_another_jvm_is_writing_is_left_alone(newest_jdk, tmp_path):
    path = tmp_path / "app.pb.gz"
    with jvm.start(newest_jdk, "Steady", tmp_path / "a", f"file={path}") as first:
        first.wait_for("ready")
        second = jvm.run(newest_jdk, "Steady 0", tmp_path / "b", f"file={path}")
        first.finish()
    assert "app-2.pb.gz" in second.stderr
    assert Recording(path).facts["pid"] == str(first.pid)
    assert Recording(tmp_path / "app-2.pb.gz").facts["pid"] == str(second.pid)


def test_cloud_profiler_flags(newest_jdk, tmp_path):
    flags = (
        "-cprof_service=shop,-cprof_service_version=2,-cprof_project_id=p,-logtostderr,"
        "-cprof_cpu_sampling_period_msec=5,-cprof_profile_filename=out/"
    )
    run = jvm.run(newest_jdk, "Steady 0", tmp_path, flags)
    (line,) = run.stderr.splitlines()
    assert "-cprof_project_id, -logtostderr" in line
    (path,) = (tmp_path / "out").iterdir()
    facts = Recording(path).facts
    assert (facts["service"], facts["version"]) == ("shop", "2")
    assert facts["cpu.interval_ns"] == "5000000"

    jvm.run(newest_jdk, "Steady 0", tmp_path / "off", "-cprof_enabled=false")
    assert not list((tmp_path / "off").glob("*.pb.gz"))
