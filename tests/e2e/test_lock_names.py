"""A wait for a lock has the right line and name, and only real waits are recorded."""

import pytest

from harness import jdks, jvm, paths, pprof
from harness.recording import Recording

MODES = {
    "interpreted": ["-Xint"],
    "c1": ["-Xbatch", "-XX:TieredStopAtLevel=1"],
    "c2": ["-Xbatch", "-XX:-TieredCompilation"],
}
# By thread: the method that waits, and the name of its lock.
WAITS = {
    "inBlock": ("inBlock", "java.lang.Object"),
    "inlined": ("inBlock", "java.lang.Object"),
    "onArray": ("onArray", "int[]"),
    "inMethod": ("inMethod", "testapps.MonitorWaits"),
    "inStaticMethod": ("inStaticMethod", "testapps.MonitorWaits.class"),
}
ENDS = sorted({jdks.installed()[0], jdks.installed()[-1]}, key=lambda jdk: jdk.version)


def leaf(sample):
    return sample.frames[0].name, sample.frames[0].line


def largest(totals):
    return totals.most_common(1)[0][0]


@pytest.fixture(scope="module", params=ENDS, ids=str)
def end_jdk(request):
    """The oldest JDK and the newest."""
    return request.param


@pytest.fixture(scope="module", params=MODES)
def waits(request, end_jdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    flags = MODES[request.param]
    path, run = jvm.record(end_jdk, "MonitorWaits", folder, "wall=10ms", flags)
    return pprof.read(path), run.report


def test_a_wait_is_on_the_line_that_takes_the_monitor(waits):
    profile, lines = waits
    for thread, (method, _) in WAITS.items():
        place = (f"testapps.MonitorWaits.{method}", lines[method])
        assert largest(profile.group("delay", leaf, thread=thread)) == place
        blocked = profile.group("wall", leaf, thread=thread, state="blocked")
        assert largest(blocked) == place


def test_a_lock_is_named_as_in_the_source(waits):
    profile, _ = waits
    for thread, (_, lock) in WAITS.items():
        locks = profile.group("delay", lambda s: s.labels["class"], thread=thread)
        assert largest(locks) == lock


def test_waiting_for_a_static_initializer_is_not_running(waits):
    profile, _ = waits
    places = profile.group(
        "wall", lambda s: (s.labels["state"], *s.names[:2]), thread="useSlowClass"
    )
    assert largest(places) == (
        "waiting",
        "waiting for class initialization",
        "testapps.MonitorWaits.useSlowClass",
    )


def test_the_lock_of_a_class_that_is_being_linked(end_jdk, tmp_path):
    path, _ = jvm.record(end_jdk, "SlowLinking", tmp_path)
    profile = pprof.read(path)
    locks = profile.group("delay", lambda s: s.labels["class"], thread="waiter")
    assert largest(locks) == "[class initialization]"


def test_waking_a_virtual_thread_is_no_contention(newest_jdk, tmp_path):
    if newest_jdk.version < 24:
        pytest.skip("a virtual thread leaves its carrier in Object.wait from JDK 24 on")
    path, run = jvm.record(newest_jdk, "VirtualMonitors", tmp_path)
    profile = pprof.read(path)
    assert profile.total("delay", "testapps.VirtualMonitors.waitUntilOver") < 0.2e9
    shared = profile.group("delay", leaf, class_="testapps.VirtualMonitors$Shared")
    place = ("testapps.VirtualMonitors.enterThenWait", run.report["line"])
    assert list(shared) == [place]
    assert 0.99 * run.report["held"] <= shared[place] <= 1.01 * run.report["contended"]


def record_beside_park_owner(jdk, folder, mode):
    """The other agent comes first, so that it sees which function is the JVM's own."""
    other = f"-agentpath:{paths.APPS}/libparkowner.so"
    flags = [other, jvm.agent_flag("file=recording.pb.gz")]
    run = jvm.run(jdk, f"ParkOwner {mode}", folder, flags=flags)
    assert run.report["calls"] > 0  # the other agent keeps working
    return folder / "recording.pb.gz", run


@pytest.mark.parametrize("mode", ["replace", "wrap"])
def test_lock_waits_survive_another_agents_hook(mode, newest_jdk, tmp_path):
    path, run = record_beside_park_owner(newest_jdk, tmp_path, mode)
    delay = pprof.read(path).total("delay", thread="waiter")
    assert 0.99 * run.report["held"] <= delay <= 1.01 * run.report["waited"]
    assert any("Unsafe.park for a moment" in w for w in Recording(path).warnings)


def test_an_agent_that_insists_on_its_hook_gets_a_warning(newest_jdk, tmp_path):
    path, run = record_beside_park_owner(newest_jdk, tmp_path, "insist")
    assert "has taken over Unsafe.park" in run.stderr
    assert any("has taken over Unsafe.park" in w for w in Recording(path).warnings)
