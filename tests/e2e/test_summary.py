"""What the summary puts first, what it sets apart, and how threads are selected."""

import pytest

from harness import analyzer, jvm
from harness.synthetic import MILLISECOND, SECOND, Recording

COMPILER = "C2 CompilerThread"
PARK = "jdk.internal.misc.Unsafe.park"


def names(rows):
    return [row["name"] for row in rows]


def busy(seconds, jit_seconds=(), start=0, **facts):
    """One core of the application's, and one of the JIT's in `jit_seconds`."""
    recording = Recording(seconds, start, agent__version="1", cpu__count=1, **facts)
    for second in range(seconds):
        times = range(second * 1000 + 5, (second + 1) * 1000, 10)
        recording.series("cpu", times, "shop.Api.serve:3", 10 * MILLISECOND)
        if second in jit_seconds:
            recording.series("cpu", times, "compile", 10 * MILLISECOND, thread=COMPILER)
    return recording


def test_the_jvms_threads_have_a_line_apart(tmp_path):
    path = busy(4, range(4)).write(tmp_path / "run.pb.gz")
    summary = analyzer.query("summary", path)
    assert names(summary["cpu_own_code"]) == ["shop.Api.serve:3"]
    assert summary["jvm_threads_cpu_percent"] == 50
    assert "JIT compiler 50.0%" in analyzer.run("summary", path).stdout


def test_idle_loops_do_not_lead_the_waiting(tmp_path):
    recording = Recording(10)
    take = "java.util.concurrent.LinkedBlockingQueue.take"
    lock = "java.util.concurrent.locks.ReentrantLock.lock"
    for thread, stack, state, seconds in [
        ("worker", f"shop.Worker.run:1;{take};{PARK}", "parked", 7),
        ("worker", "shop.Worker.retry:2;java.lang.Thread.sleep", "sleeping", 3),
        ("timer", "shop.Timer.run:3;java.lang.Thread.sleep", "sleeping", 6),
        ("timer", "shop.Timer.run:4;shop.Timer.tick:7", "running", 4),
        ("client", "shop.Db.query:4;java.net.Socket.read", "io", 10),
        ("stuck", f"shop.Cache.get:5;{lock};{PARK}", "parked", 9),
    ]:
        recording.add("wall", 10, stack, seconds * SECOND, thread=thread, state=state)
    path = recording.write(tmp_path / "run.pb.gz")
    summary = analyzer.query("summary", path, "--limit", 0)
    expected = ["shop.Db.query:4", "shop.Cache.get:5", "shop.Worker.retry:2"]
    assert names(summary["waiting"]) == expected
    assert summary["idle_ns"] == 13 * SECOND


def test_a_thread_stuck_behind_a_static_initializer_is_not_idle(tmp_path):
    recording = Recording(10)
    stack = "shop.Prices.<clinit>:8;waiting for class initialization"
    recording.add("wall", 10, stack, 10 * SECOND, thread="stuck", state="waiting")
    summary = analyzer.query("summary", recording.write(tmp_path / "run.pb.gz"))
    assert names(summary["waiting"]) == ["shop.Prices.<clinit>:8"]
    assert summary["idle_ns"] == 0


def test_a_loss_is_said_only_if_it_could_change_the_answer(tmp_path):
    recording = busy(3)
    recording.lose(1, "after sampling", 2)
    recording.lose(3, "GC pause not recorded", 4)
    path = recording.write(tmp_path / "run.pb.gz")
    early = analyzer.query("top", f"{path}@..2s")
    assert (early["notes"], early["losses"]) == ([], {"after sampling": 2})
    (note,) = analyzer.query("top", path)["notes"]
    assert "GC pause not recorded (4)" in note


def test_percentages_under_own_are_of_own_code(tmp_path):
    path = busy(4, range(4)).write(tmp_path / "run.pb.gz")
    (row,) = analyzer.query("top", path, "--own", "shop")["rows"]
    assert row["self_percent"] == 100
    assert "50.0% of the whole" in analyzer.run("top", path, "--own", "shop").stdout


@pytest.mark.parametrize(
    "flags, expected",
    [
        (["--thread", "qtp*"], "qtp1234567-1 qtp7654321-2"),
        (["--thread", "qtp*-*"], "qtp1234567-1 qtp7654321-2"),
        (["--thread", "qtp1234567-*"], "qtp1234567-1"),
        (["--thread", "io-*"], "io-1"),  # a pool's name, which io-boss does not have
        (["--not-thread", "qtp*"], "io-1 io-boss"),
        (["--thread", "i*", "--not-thread", "io-1"], "io-boss"),
    ],
)
def test_threads_are_selected_by_stars_and_left_out(tmp_path, flags, expected):
    recording = Recording(1)
    for thread in "qtp1234567-1", "qtp7654321-2", "io-1", "io-boss":
        recording.add("cpu", 0.5, "a.B.c:1", MILLISECOND, thread=thread)
    path = recording.write(tmp_path / "run.pb.gz")
    rows = analyzer.query("top", path, "--by", "thread", *flags)["rows"]
    assert sorted(names(rows)) == expected.split()


@pytest.mark.parametrize(
    "other, are_replicas", [("/new/shop-1.10.jar", True), ("booter77.jar", False)]
)
def test_different_programs_are_not_replicas(tmp_path, other, are_replicas):
    for pid, main in enumerate(["shop-1.9.jar", other], 1):
        recording = busy(4, jvm__main=main, pid=pid, recording__id=pid)
        recording.write(tmp_path / f"{pid}.pb.gz")
    top = analyzer.query("top", tmp_path)
    (note,) = top["notes"]
    assert top["duration_ns"] == (8 if are_replicas else 4) * SECOND
    assert ("per replica" if are_replicas else "booter77.jar (pid 2)") in note


def test_no_findings_says_what_was_not_seen(tmp_path):
    text = analyzer.run("summary", busy(4).write(tmp_path / "run.pb.gz")).stdout
    (line,) = [line for line in text.splitlines() if line.startswith("No findings.")]
    assert "lock waits" in line and "safepoints" in line and "CPU" not in line


@pytest.mark.parametrize(
    "cause", ["Heap Dump Initiated GC", "Heap Inspection Initiated GC"]
)
def test_a_collection_that_a_tool_asked_for_is_no_finding(tmp_path, cause):
    recording = busy(4)
    recording.pause(2, 50, "full", cause)
    path = recording.write(tmp_path / "run.pb.gz")
    assert analyzer.query("summary", path)["findings"] == []


def test_findings_are_ranked_by_their_cost(tmp_path):
    recording = busy(10)
    recording.pause(2, 10, "full", "System.gc()")
    recording.pause(4, 300, "full", "Allocation Failure")
    recording.add("lock", 9, "shop.Api.serve:3", 10 * MILLISECOND, 200)
    path = recording.write(tmp_path / "run.pb.gz")
    findings = analyzer.query("summary", path)["findings"]
    assert [(each["kind"], each["cost_ns"] / MILLISECOND) for each in findings] == [
        ("contended_lock", 2000),
        ("full_gc", 300),
        ("explicit_gc", 10),
    ]


def test_a_late_burst_of_compilation_does_not_prolong_the_warm_up(tmp_path):
    path = busy(30, [0, 1, 2, 25]).write(tmp_path / "run.pb.gz")
    summary = analyzer.query("summary", path)
    assert summary["steady_ns"] == pytest.approx(3 * SECOND, abs=10 * MILLISECOND)
    assert summary["findings"] == []
    shares = [row["jit_percent"] for row in analyzer.query("phases", path)["warm_up"]]
    assert shares[:2] == pytest.approx([100 * 3 / 7, 0])


def test_check_finds_the_warm_up_by_itself(tmp_path):
    path = busy(12, range(6)).write(tmp_path / "run.pb.gz")
    check = ["check", "--max", "cpu=1.2s/s"]
    analyzer.run(*check, path, exit_code=3)
    analyzer.run(*check, path, "--warmup", "auto")
    cold = analyzer.run(*check, f"{path}@..6s", "--warmup", "auto", exit_code=1)
    assert "not steady" in cold.stderr


def test_a_jvm_that_should_be_warm_and_is_not_is_a_finding(tmp_path):
    recording = busy(12, range(12))
    define = "shop.Rules.compile:9;java.lang.ClassLoader.defineClass1"
    recording.add("cpu", 8, define, SECOND)
    path = recording.write(tmp_path / "run.pb.gz")
    assert analyzer.query("summary", path)["findings"] == []
    (finding,) = analyzer.query("summary", f"{path}@6s..")["findings"]
    assert finding["kind"] == "warming_up"
    assert "shop.Rules.compile:9" in finding["title"]


def test_a_program_that_keeps_the_jit_busy_is_a_finding(newest_jdk, tmp_path):
    """The finding needs 0.1 cores, so the JIT gets most of what the JVM is given."""
    flags = ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=500"]
    path, _ = jvm.record(newest_jdk, "NeverWarm 11", tmp_path, flags=flags)
    findings = analyzer.query("summary", f"{path}@6s..")["findings"]
    assert "warming_up" in [finding["kind"] for finding in findings]
    cold = analyzer.run(
        "check", path, "--max", "cpu=4s/s", "--warmup", "auto", exit_code=1
    )
    assert "not steady" in cold.stderr


def test_the_counts_of_warm_up_are_the_jvms_own(jdk, tmp_path):
    path, run = jvm.record(jdk, "WarmingUp", tmp_path, flags=["-Xbatch"])
    summary = analyzer.query("summary", path)
    assert summary["loaded_classes"] >= run.report["classes"] > 0
    assert summary["loaded_classes"] <= run.report["classes since launch"] + 50
    assert summary["compilations"] > 0
    assert summary["deoptimizations"] > 0


def test_the_agents_classes_are_not_own_code(tmp_path):
    recording = Recording(10)
    hook = "jvmprof.requests.Member.call:63;java.net.Socket.read"
    for thread, caller in ("a", "shop.Api.serve:3"), ("b", "org.apache.Chain.run:1"):
        stack = f"{caller};{hook}"
        recording.add("wall", 10, stack, 9 * SECOND, thread=thread, state="io")
    summary = analyzer.query("summary", recording.write(tmp_path / "run.pb.gz"))
    assert names(summary["waiting"]) == ["shop.Api.serve:3"]


def test_one_pause_and_no_allocation_are_said_in_words(tmp_path):
    recording = busy(4)
    recording.pause(1, 5, "young", "Allocation Failure")
    recording.add("alloc", 3, "shop.Api.serve:3", 1024)
    path = recording.write(tmp_path / "run.pb.gz")
    lines = analyzer.run("summary", f"{path}@..2s").stdout.splitlines()
    assert any(" 1 pause," in line for line in lines)
    (allocation,) = [line for line in lines if line.startswith("Alloc")]
    assert "no sample fell in this selection" in allocation


def test_a_jsp_is_own_code(tmp_path):
    page = "org.apache.jsp.cart_jsp._jspService:9"
    recording = Recording(1)
    recording.add("cpu", 0.5, f"{page};org.apache.jasper.Writer.flush:2", MILLISECOND)
    summary = analyzer.query("summary", recording.write(tmp_path / "run.pb.gz"))
    assert names(summary["cpu_own_code"]) == [page]
