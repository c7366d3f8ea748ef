"""The demo's requests, with the default options and wrk as the client."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jdks, pprof, traces, waiting
from harness.demo_service import CHECKOUT, QUICK_ENDPOINTS, SHIPPING, DemoService

pytestmark = pytest.mark.skipif(not shutil.which("wrk"), reason="needs wrk")

EVERY_ENDPOINT = [*QUICK_ENDPOINTS, SHIPPING, CHECKOUT]
WARM_UP_ROUNDS = 10
TAIL_MILLIS = 400  # well above what a busy machine adds by itself


def run(folder, tail, turns, rounds):
    properties = [f"tail={tail}", f"tailMillis={TAIL_MILLIS}", "truth=true"]
    with DemoService(jdks.nearest(17), folder, properties) as service:
        client = service.send(turns, WARM_UP_ROUNDS)
        # Requests are summed by the second, so the window starts where a batch ends.
        waiting.until_grown(service.recording)
        start_ms = pprof.read_open(service.recording).duration_ns // 1_000_000
        warm = f"{service.recording}@{start_ms}ms.."
        client.update(service.send(turns, rounds))
        server = service.finish()
    return SimpleNamespace(
        path=service.recording, warm=warm, client=client, server=server
    )


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    turns = EVERY_ENDPOINT + 3 * [CHECKOUT]
    return run(tmp_path_factory.mktemp("mixed"), "downstream", turns, 40)


def endpoints(path):
    return {row["name"]: row for row in analyzer.query("requests", path)["rows"]}


def test_counts_equal_the_clients(mixed):
    ours = {
        f"{name} {key}": row[key]
        for name, row in endpoints(mixed.path).items()
        for key in ("count", "errors")
    }
    assert ours == dict(mixed.client)
    assert len(ours) == 2 * len(EVERY_ENDPOINT)
    assert ours["GET /stock/{id} errors"] > 0


def test_bytes_equal_the_threads_counters(mixed):
    for name, row in endpoints(mixed.path).items():
        truth = mixed.server[f"{name} bytes"] / mixed.server[f"{name} count"]
        error = errors.percent(row["alloc_bytes_per_request"], truth)
        assert abs(error) <= 1, name


# The others take so little time that a busy machine, by stopping a thread between the
# agent's clock and the server's, moves their percentiles.
@pytest.mark.parametrize(
    "name, percentile", [(CHECKOUT, "p50"), (CHECKOUT, "p99"), (SHIPPING, "p50")]
)
def test_percentiles_equal_the_servers(mixed, name, percentile):
    ours = endpoints(mixed.path)[name][f"{percentile}_ns"]
    error = errors.percent(ours, mixed.server[f"{name} {percentile}"])
    assert abs(error) <= 5


def first_cause(window):
    rows = analyzer.query("requests", window, "--explain", CHECKOUT)["rows"]
    method = (rows[0]["name"] or "").split(":")[0]
    return rows[0]["cause"], method


def test_a_slow_downstream_call_comes_first(mixed):
    assert first_cause(mixed.warm) == ("io", "demo.PartnerClient.charge")


def test_a_lock_comes_first(tmp_path):
    window = run(tmp_path, "lock", [CHECKOUT], 350).warm
    assert first_cause(window) == ("lock", "demo.Audit.write")


def test_a_gc_pause_comes_first(tmp_path):
    window = run(tmp_path, "gc", [CHECKOUT], 350).warm
    assert first_cause(window) == ("gc", "")


def test_a_rare_costly_path_comes_first(tmp_path):
    cause, method = first_cause(run(tmp_path, "cpu", [CHECKOUT], 80).warm)
    assert method == "demo.Pricing.bestDiscount"
    assert cause in (
        "cpu",
        "runnable",
    )  # on a busy machine it waits longer than it runs


def test_the_jfr_export_reads_back_the_same(mixed, tmp_path):
    exported = tmp_path / "demo.jfr"
    analyzer.run("export", mixed.path, "-o", exported)
    assert endpoints(exported) == endpoints(mixed.path)
    for metric in "cpu", "wall", "alloc":
        flags = ["--metric", metric, "--by=request", "--slower-than=10ms"]
        back, ours = (analyzer.query("top", p, *flags) for p in (exported, mixed.path))
        assert back["total"] == ours["total"]
    command = [
        jdks.nearest(17).tool("jfr"),
        "print",
        "--events",
        "jvmprof.Req*",
        exported,
    ]
    assert f'name = "{CHECKOUT}"' in subprocess.check_output(command, text=True)


def test_the_pprof_export_has_the_request_as_a_label(mixed, tmp_path):
    analyzer.run("export", mixed.path, "-o", tmp_path / "plain.pb.gz", "--metric=wall")
    flags = ["-top", "-unit=ns", "-nodefraction=0", "-tagfocus=request=shipping"]
    printed = pprof.run(*flags, tmp_path / "plain.pb.gz").decode()
    ours = analyzer.query("top", mixed.path, "--metric=wall", "--request", SHIPPING)
    assert f"accounting for {ours['total']}ns," in printed


def test_the_trace_has_the_slowest_request_around_its_stacks(mixed, tmp_path):
    exported = tmp_path / "demo.trace.json"
    analyzer.run("export", mixed.path, "-o", exported, "--metric=wall")
    slices = traces.outermost_slices(exported)
    requests = [found for found in slices if found.category == "request"]
    longest = max(requests, key=lambda found: found.length_us)
    slowest = analyzer.query("requests", mixed.path, "--list")["rows"][0]
    assert longest.name == slowest["name"]
    assert longest.length_us == pytest.approx(slowest["duration_ns"] / 1e3, abs=0.01)
    assert longest.arguments == {key: slowest[key] for key in ("cpu_ns", "alloc_bytes")}
    assert longest.children
