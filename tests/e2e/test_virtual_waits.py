"""The waits of virtual threads, against the program's own count."""

import pytest

from harness import analyzer, errors, jdks, jvm, pprof, waiting

PROGRAM = "testapps.VirtualWaits"
UNMOUNTED = "unmounted virtual threads"
STATES = {
    "sleep": "sleeping",
    "park": "parked",
    "accept": "io",
    "lock": "parked",
    "monitor": "blocked",
    "await": "waiting",
}
UNMOUNT_SINCE_24 = ("monitor", "await")
LOCKS = {"lock", "monitor"}


@pytest.fixture(scope="module", params=jdks.and_others(21, 25), ids="jdk{}".format)
def modern(request):
    return jdks.exactly(request.param)


@pytest.fixture(scope="module")
def jdk(modern):
    """For the fixture `figure`, which would else repeat its test for every JDK."""
    return modern


@pytest.fixture(scope="module")
def waits(modern, tmp_path_factory):
    ways = [w for w in STATES if modern.version >= 24 or w not in UNMOUNT_SINCE_24]
    program = f"VirtualWaits 5 60 {' '.join(ways)}"
    path, run = jvm.record(modern, program, tmp_path_factory.mktemp("waits"))
    return path, pprof.read(path), run.report, ways


def test_wall_time_is_under_the_threads_own_stack(waits, figure):
    _, profile, truth, ways = waits
    for way in ways:
        samples = profile.select("wall", f"{PROGRAM}.{way}", thread=UNMOUNTED)
        total = sum(sample.values["wall"] for sample in samples)
        figure("wall time of virtual threads", abs(100 * total / truth[way] - 100))
        assert total == pytest.approx(truth[way], rel=0.1), way
        states = profile.group("wall", lambda s: s.labels["state"], f"{PROGRAM}.{way}")
        del states["running"]  # waiting for a carrier, which depends on the load
        assert states[STATES[way]] > 0.9 * states.total(), way
    samples = profile.select("wall", thread=UNMOUNTED)
    assert errors.share([s for s in samples if s.is_complete], samples, "wall") > 99


def test_lock_time_is_on_its_line(waits):
    path, _, truth, ways = waits
    rows = analyzer.query("top", path, "--metric=lock", "--by=own")["rows"]
    times = {row["name"]: row["self"] for row in rows}
    for way in set(ways) & LOCKS:
        line = f"{PROGRAM}.{way}:{truth[f'line.{way}']}"
        assert times[line] == pytest.approx(truth[way], rel=0.1)


def test_a_window_takes_its_part_of_weighted_samples(waits):
    path, profile, _, ways = waits
    flags = ["--metric=wall", "--thread", UNMOUNTED]
    total = analyzer.query("top", path, *flags)["total"]
    assert total == profile.total("wall", thread=UNMOUNTED)
    late = analyzer.query("top", f"{path}@-3.5s..-1.5s", *flags)["total"]
    assert late == pytest.approx(60 * len(ways) * 2e9, rel=0.1)


def test_a_trace_says_that_it_leaves_them_out(waits, tmp_path):
    export = ["export", waits[0], "-o", tmp_path / "run.trace.json", "--metric"]
    for metric, is_said in {"wall": True, "cpu": False}.items():
        result = analyzer.run(*export, metric)
        assert ("leaves out" in result.stdout + result.stderr) == is_said


def test_unmounted_waits_are_not_pinning(waits):
    findings = analyzer.query("summary", waits[0])["findings"]
    kinds = {finding["kind"] for finding in findings}
    assert not {"pinned", "stuck_virtual_threads"} & kinds


def test_the_jdks_idle_unblocker_is_not_running(waits):
    profile, thread = waits[1], "VirtualThread-unblocker"
    running = profile.total("wall", thread=thread, state="running")
    assert running <= 0.5 * profile.total("wall", thread=thread)


def test_waits_for_a_monitor_that_never_end_are_a_finding(tmp_path):
    path = tmp_path / "stuck.pb.gz"
    program = "VirtualWaits input 10 stuck"
    with jvm.start(jdks.exactly(25), program, tmp_path) as running:
        running.wait_for("@ started")
        with jvm.attached(running, path):
            waiting.until_grown(path)  # it is empty at first
            waiting.until(lambda: pprof.read_open(path).duration_ns > 2e9)
    first = analyzer.query("summary", path)["findings"][0]
    assert first["kind"] == "stuck_virtual_threads"
    assert f"mostly at {PROGRAM}.stuck:" in first["evidence"]
    notes = analyzer.query("top", path, "--by=holder")["notes"]
    assert any("unmounted virtual threads" in note for note in notes)


def test_many_threads_from_before_an_attach_take_few_samples(tmp_path):
    threads, path = 100_000, tmp_path / "attached.pb.gz"
    program = f"VirtualWaits input {threads} forever"
    with jvm.start(jdks.exactly(25), program, tmp_path) as running:
        running.wait_for("@ started")
        with jvm.attached(running, path):
            waiting.until_grown(path)  # it is empty at first
            waiting.until(lambda: pprof.read_open(path).duration_ns > 2e9)
    answer = analyzer.query(
        "top", f"{path}@1s..1.5s", "-m", "wall", "--thread", UNMOUNTED
    )
    assert answer["total"] == pytest.approx(threads * 0.5e9, rel=0.1)
    assert answer["samples"] < 4000


def test_threads_of_a_scope_are_found_and_samples_carry_their_request(modern, tmp_path):
    options = f"trace={PROGRAM}.forked"
    path, run = jvm.record(modern, "VirtualWaits 3 40 scope", tmp_path, options)
    labels = {"thread": UNMOUNTED, "state": "sleeping", "request": f"{PROGRAM}.forked"}
    profile = pprof.read(path)
    total = profile.total("wall", f"{PROGRAM}.forked")
    assert total == pytest.approx(run.report["forked"], rel=0.1)
    sleeping = profile.total("wall", f"{PROGRAM}.forked", state="sleeping")
    assert profile.total("wall", **labels) > 0.99 * sleeping > 0


@pytest.mark.parametrize("collector", ["G1", "ZGC", "Shenandoah"])
def test_threads_that_switch_and_move_while_they_are_read(modern, collector, tmp_path):
    if collector not in modern.collectors:
        pytest.skip(f"this JDK has no {collector}")
    flags = [
        "-Xmx128m",
        "-XX:ReservedCodeCacheSize=3m",
        *jdks.COLLECTOR_FLAGS[collector],
    ]
    program = "VirtualWaits 1 50 yield collect await"
    path, _ = jvm.record(modern, program, tmp_path, "wall=1ms", flags)
    samples = pprof.read(path).select("wall", thread=UNMOUNTED)
    ends = {"jdk.internal.vm.Continuation.enter", "waiting to start"}
    assert (
        errors.share([s for s in samples if s.names[-1] in ends], samples, "wall") > 95
    )


def test_pinning_is_the_first_finding(modern, tmp_path):
    way = "pin" if modern.version < 24 else "initialize"
    flags = ["-Djdk.virtualThreadScheduler.parallelism=2"]
    path, run = jvm.record(modern, f"VirtualWaits 3 20 {way}", tmp_path, flags=flags)
    first = analyzer.query("summary", path)["findings"][0]
    assert first["kind"] == "pinned"
    assert f":{run.report[f'line.{way}']}." in first["evidence"]
    rows = analyzer.query("top", path, "--by=cause", "--thread", UNMOUNTED)["rows"]
    if modern.version < 26:
        assert rows[0]["name"] == "runnable"
        return
    # Those that wait for the initializer leave their carriers, so one stays free.
    leaves = pprof.read(path).group("wall", lambda s: s.names[0], thread=UNMOUNTED)
    assert leaves.most_common(1)[0][0] == "waiting for class initialization"


def test_threads_that_the_jdk_does_not_list_are_said_to_be_unseen(tmp_path):
    flags = ["-Djdk.trackAllThreads=false"]
    path, _ = jvm.record(
        jdks.exactly(21), "VirtualWaits 1 5 sleep", tmp_path, flags=flags
    )
    answer = analyzer.query("top", path, "--metric=wall", "--thread", UNMOUNTED)
    assert any("jdk.trackAllThreads" in note for note in answer["notes"])
