"""Requests from trace= and from the API, and what changing bytecode leaves alone."""

import shutil
import subprocess
import zipfile
from collections import Counter

import pytest

from harness import errors, jdks, jvm, paths, pprof, waiting
from harness.recording import Recording
from harness.requests import Requests

JOBS = "testapps.Jobs"
# The calls of each method in one round of testapps.Traced.
CALLS = {
    "overloaded": 2,
    "recursive": 1,
    "failing": 1,
    "outer": 1,
    "inner": 1,
    "applyAsInt": 1,
    "Named.compareTo": 1,
}
TRACES = ",".join(f"trace={JOBS}.{method}" for method in CALLS)
ROUNDS = 20_000  # enough for the compilers
OFTEN = "cpu=4ms,wall=4ms,alloc=64k"


def expected_counts(rounds):
    return {
        f"{JOBS}.{method}": (calls * rounds, rounds if method == "failing" else 0)
        for method, calls in CALLS.items()
    }


def run_traced(jdk, folder, agent, rounds, flags=()):
    with jvm.start(jdk, "Traced", folder, agent, flags) as running:
        running.send(str(rounds))
        return running.finish()


def test_each_call_is_a_request_and_behaves_as_before(jdk, tmp_path):
    flags = ["-Xverify:all", "-Xcheck:jni", "-XX:-OmitStackTraceInFastThrow"]
    run = run_traced(jdk, tmp_path, f"file=a.pb.gz,{TRACES}", ROUNDS, flags)
    assert run.stdout == run_traced(jdk, tmp_path / "plain", None, 1).stdout
    requests = Requests(tmp_path / "a.pb.gz")
    assert requests.counts == expected_counts(ROUNDS + 1)
    for method, arrays in [("inner", 1), ("outer", 2), ("recursive", 0)]:
        endpoint = requests.endpoints[f"{JOBS}.{method}"]
        per_call = endpoint.alloc_bytes / endpoint.count
        assert per_call == pytest.approx(arrays * 100_000, rel=0.001, abs=1)
    assert not [text for text in requests.warnings if "trace=" in text]


def test_a_full_stack_does_not_leave_a_request_open(jdk, tmp_path):
    with jvm.start(
        jdk, "Traced", tmp_path, f"file=a.pb.gz,{TRACES}", ["-Xss256k"]
    ) as running:
        for _ in range(30):  # the compilers change the frames' sizes meanwhile
            running.send("overflow")
        running.send("100")
        running.finish()
    endpoints = Requests(tmp_path / "a.pb.gz").endpoints
    assert endpoints[f"{JOBS}.outer"].count == 101
    assert endpoints[f"{JOBS}.inner"].alloc_bytes > 101 * 100_000


def test_another_agent_changes_the_same_class(tmp_path):
    jar = jvm.java_agent_jar("testapps.OtherAgent", tmp_path)
    agent = f"file=a.pb.gz,{TRACES}"
    flags = [f"-javaagent:{jar}", "-Xverify:all"]
    with jvm.start(jdks.nearest(17), "Traced", tmp_path, agent, flags) as running:
        for round_ in range(1, 4):
            running.wait_for(f"retransformed {2 * round_}", "stderr")
            running.send("500")
        run = running.finish()
    assert "replaced" in run.stdout and "original" not in run.stdout
    assert Requests(tmp_path / "a.pb.gz").counts == expected_counts(1501)


def test_each_attach_traces_only_its_own_methods(newest_jdk, tmp_path):
    with jvm.start(newest_jdk, "Traced", tmp_path / "jvm") as running:
        running.wait_for("ready")
        methods = ["Named.compareTo", "recursive", "Named.compareTo"]
        for round_, method in enumerate(methods, 1):
            path = tmp_path / f"{round_}.pb.gz"
            with jvm.attached(running, path, f"trace={JOBS}.{method}"):
                running.send("7")
                running.wait_for(f"round {round_}")
            assert Requests(path).counts == {f"{JOBS}.{method}": (7, 0)}
        running.finish()


@pytest.mark.parametrize("version", [8, 17, 25])
def test_a_running_method_of_a_changed_class_keeps_its_name(version, tmp_path):
    path = tmp_path / "a.pb.gz"
    with jvm.start(jdks.nearest(version), "Traced", tmp_path / "jvm") as running:
        running.wait_for("ready")
        with jvm.attached(running, path, "trace=testapps.Traced.callAll,cpu=4ms"):
            running.send("3000")
            running.wait_for("round 1")
        running.finish()
    assert Requests(path).counts == {"testapps.Traced.callAll": (3000, 0)}
    samples = pprof.read(path).select("cpu", request="testapps.Traced.callAll")
    assert (
        Counter(s.names[-1] for s in samples).most_common()[0][0]
        == "testapps.Traced.main"
    )


def test_a_name_that_matches_nothing_is_said(newest_jdk, tmp_path):
    names = [f"{JOBS}.absent", "Jobs.outer", "java.lang.String.length"]
    agent = "file=a.pb.gz," + ",".join(f"trace={name}" for name in names)
    run = run_traced(newest_jdk, tmp_path, agent, 1)
    requests = Requests(tmp_path / "a.pb.gz")
    assert requests.counts == {}
    for name in names:
        assert run.stderr.count(f"trace={name} ") == 1
        assert any(f"trace={name} " in text for text in requests.warnings)


def test_a_class_that_cannot_be_changed_is_named(newest_jdk, tmp_path):
    """Its method has no room for one more instruction. javac gives it the newest
    version, which is also that of the class that can be changed."""
    source = f"""
        class Full {{ static int run(int i) {{ {'i++;' * 21844} return i; }} }}
        public class Program {{
          static int run() {{ return Full.run(0); }}
          public static void main(String[] args) {{ System.out.println(run()); }}
        }}"""
    (tmp_path / "Program.java").write_text(source)
    subprocess.run([newest_jdk.tool("javac"), "Program.java"], cwd=tmp_path, check=True)
    options = "trace=Full.run,trace=Program.run"
    path, run = jvm.record(newest_jdk, "-cp . Program", tmp_path, options)
    assert run.stdout == "21844\n"
    requests = Requests(path)
    assert requests.counts == {"Program.run": (1, 0)}
    assert any("class Full could not be changed" in text for text in requests.warnings)


@pytest.mark.parametrize(
    "program, options", [("Steady 0", ""), ("ApiCalls labels", "requests=off")]
)
def test_no_java_code_is_loaded_unless_needed(newest_jdk, program, options, tmp_path):
    path, run = jvm.record(newest_jdk, program, tmp_path, options, ["-verbose:class"])
    assert "testapps." in run.stdout and "JvmprofHooks" not in run.stdout
    assert Requests(path).counts == {}
    assert Recording(path).facts["requests"] == ("off" if options else "on")


def test_the_api_does_nothing_without_the_agent(tmp_path):
    run = jvm.run(jdks.nearest(8), "ApiCalls labels", tmp_path)
    assert run.stdout + run.stderr == ""
    assert zipfile.ZipFile(paths.API_JAR).read("jvmprof/Profiler.class")[7] == 52


def test_samples_get_labels(jdk, tmp_path):
    """Each part is so long that a sampler which stands for 200 ms still sees it."""
    path, _ = jvm.record(jdk, "ApiCalls labels 250", tmp_path, OFTEN)
    requests = Requests(path)
    assert requests.counts == {"report": (1, 1)}
    [number] = requests.kept

    def labels_under(method):
        under = [
            e for e in requests.events if f"testapps.ApiCalls.{method}" in e.methods
        ]
        assert {event.kind for event in under} >= {"cpu", "wall", "alloc"}
        keys = ("tenant", "app.thread", "thread")
        return {(e.request, *map(e.labels.get, keys)) for e in under}

    assert labels_under("underOuterLabel") == {(number, "outer", None, "main")}
    assert labels_under("underInnerLabel") == {
        (number, "inner", "never closed", "main")
    }
    assert labels_under("afterwards") == {(0, None, None, "main")}
    waits = pprof.read(path).select("delay", tenant="outer")
    assert waits and {wait.labels["request"] for wait in waits} <= {"draft", "report"}


def test_samples_get_the_final_name(newest_jdk, tmp_path):
    """A batch that is written before the renaming has to use the first name."""
    path, _ = jvm.record(newest_jdk, "ApiCalls labels 20", tmp_path, OFTEN)
    inside = [event for event in Requests(path).events if event.request]
    assert {event.kind for event in inside} >= {"cpu", "alloc", "lock"}
    names = {event.labels["request"] for event in inside}
    assert names == {"report"} or len(Recording(path).gauges) > 1


def test_names_are_bounded(newest_jdk, tmp_path):
    path, _ = jvm.record(newest_jdk, "ApiCalls names", tmp_path, "memlimit=256m")
    requests = Requests(path)
    assert len(requests.counts) == 1000
    assert requests.counts["[other requests]"] == (4001, 0)
    assert "0_" + "\N{GRINNING FACE}" * 79 in requests.counts
    assert "10_" + "\N{GRINNING FACE}" * 78 in requests.counts
    assert any("combinations of labels" in text for text in requests.warnings)


@pytest.mark.parametrize("version", jdks.and_others(21, 25), ids="jdk{}".format)
def test_a_request_follows_its_virtual_thread(version, tmp_path):
    jdk = jdks.exactly(version)
    flags = ["-Xverify:all", "-Xint"]
    path, _ = jvm.record(jdk, "ApiCalls virtual", tmp_path, "cpu=1ms", flags)
    requests = Requests(path)
    assert requests.counts == {"virtual": (50, 0)}
    allocated = sorted(each.alloc_bytes for each in requests.kept.values())
    assert allocated[len(allocated) // 2] == pytest.approx(1_000_000, rel=0.01)
    inside = requests.total("cpu", "testapps.ApiCalls.inRequest")
    assert (
        requests.total("cpu", "testapps.ApiCalls.work", request="virtual") > inside / 2
    )
    assert requests.endpoints["virtual"].cpu_ns == pytest.approx(inside, rel=0.1)
    assert requests.total("cpu", "testapps.ApiCalls.bystander", request="virtual") == 0


def test_wall_time_is_not_charged_to_the_request_before(newest_jdk, tmp_path):
    """The requests are shorter than the interval, and take a quarter of the time.
    The standard error is 1.3%, or 1.8% if the sampler once stands for 200 ms."""
    path, _ = jvm.record(newest_jdk, "ApiCalls pooled 2.5", tmp_path, "wall=16ms")
    requests = Requests(path)
    exact = requests.endpoints["short"].latency_ns
    assert requests.total("wall", request="short") == pytest.approx(exact, rel=0.1)
    assert {event.request for event in requests.events} <= {0, *requests.kept}


def test_a_flood_is_counted_exactly_over_rotated_files(newest_jdk, tmp_path):
    agent = "dir=out,rotate=1s,memlimit=4m"
    run = jvm.run(newest_jdk, "ApiCalls flood 2.5", tmp_path, agent)
    files = sorted((tmp_path / "out").glob("*.pb.gz"))
    assert len(files) > 1
    requests = Requests(*files)
    assert requests.counts == {"flood": (run.report["requests"], 0)}
    assert sum(requests.endpoints["flood"].buckets.values()) == run.report["requests"]
    assert sum(path.stat().st_size for path in files) < 50_000


def test_counts_survive_a_stalled_output(newest_jdk, tmp_path):
    folder = tmp_path / "out"
    agent = f"dir=out,{TRACES}"
    with jvm.start(newest_jdk, "Traced", tmp_path, agent) as running:
        running.wait_for("ready")
        waiting.until(lambda: list(folder.glob("*.pb.gz")))
        [first] = folder.glob("*.pb.gz")
        waiting.until_grown(first)
        with open(first, "rb") as removed:
            shutil.rmtree(folder)
            folder.touch()
            running.wait_for("Not a directory", "stderr")
            (tmp_path / "first.pb.gz").write_bytes(removed.read())
        running.send("1000")
        running.wait_for("round 1")
        folder.unlink()
        waiting.until(lambda: list(folder.glob("*.pb.gz")))
        running.finish()
    requests = Requests(tmp_path / "first.pb.gz", *folder.glob("*.pb.gz"))
    assert requests.counts == expected_counts(1001)


def test_percentiles_match_the_programs_own_timing(newest_jdk, tmp_path):
    path, run = jvm.record(newest_jdk, "ApiCalls timed", tmp_path)
    endpoint = Requests(path).endpoints["timed"]
    for percent in (50, 90, 99):
        truth = [run.report[f"{side}.p{percent}"] for side in ("inside", "outside")]
        assert abs(errors.percent_outside(endpoint.percentile_ns(percent), *truth)) <= 5
    assert endpoint.alloc_bytes == pytest.approx(run.report["allocated"], rel=0.01)
    assert endpoint.cpu_ns == pytest.approx(run.report["cpu"], rel=0.05)
