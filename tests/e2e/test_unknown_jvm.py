"""A JVM that the agent's own walker does not understand, as any later JDK may be."""

import pytest

from harness import jdks, jvm, pprof

CALLS = ["accept", "read", "select", "sleep", "poll"]
STATES = ["sleeping", "running", "waiting", "parked", "blocked", "io"]
# Fields in the tables that libjvm exports. The agent is lost without either.
FIELDS = {"frames": b"_scopes_pcs_offset\0", "threads": b"_thread_state\0"}


@pytest.fixture(scope="module", params=FIELDS)
def unknown_jdk(request, newest_jdk, tmp_path_factory):
    """A JDK in which one field has been renamed."""
    field = FIELDS[request.param]

    def rename(library):
        library.write_bytes(library.read_bytes().replace(field, field.upper()))

    return jdks.with_changed_libjvm(newest_jdk, tmp_path_factory.mktemp("jdk"), rename)


def record(jdk, program, folder, options):
    path, run = jvm.record(jdk, program, folder, options, ["-Xcheck:jni"])
    assert "stack walker is off" in run.stderr
    assert "WARNING" not in run.stdout
    return pprof.read(path), run.report


def test_no_sleeping_thread_is_signalled(unknown_jdk, tmp_path):
    """The calls are so long that a sampler which stands for 200 ms is within 10%."""
    profile, report = record(unknown_jdk, "BlockingCalls 2500", tmp_path, "wall=20ms")
    assert report["short.eintr"] <= 1  # one that is on its way cannot be held back
    assert report["eintr"] == 0
    for call in CALLS:
        assert profile.total("wall", thread=call) >= 0.99 * 2.5e9, call
    polling = profile.total("wall", "testapps.NativeWork.countPollInterruptions")
    assert polling > 0.9 * 2.5e9


def test_wall_time_has_its_methods_and_states(unknown_jdk, tmp_path):
    profile, report = record(unknown_jdk, "Waits 750 0", tmp_path, "wall=5ms")
    for state in STATES:
        method = f"testapps.Waits.{state}"
        assert profile.total("wall", method) == pytest.approx(report[state], rel=0.1)
        assert profile.total("wall", method, state=state) > 0.9 * profile.total(
            "wall", method
        )
    assert profile.total("wall", thread="jvmprof wall") == 0


@pytest.mark.parametrize("unknown_jdk", ["frames"], indirect=True)
def test_waiting_for_a_static_initializer_is_not_running(unknown_jdk, tmp_path):
    profile, _ = record(unknown_jdk, "MonitorWaits", tmp_path, "wall=10ms")
    states = profile.group("wall", lambda s: s.labels["state"], thread="useSlowClass")
    assert states.most_common(1)[0][0] == "waiting"
