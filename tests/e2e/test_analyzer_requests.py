"""The analyzer's answers about requests, on services whose every request is known."""

import math

import pytest

from harness import analyzer, paths
from harness.synthetic import MILLISECOND, Recording
from harness.synthetic_requests import Request, Service

BROWSE, ORDER = "GET /items/{id}", "POST /orders"
WORK, AUDIT = "com.acme.Shop.work:10", "com.acme.Audit.write:41"
SECONDS = 10
VERSION_1 = paths.ROOT / "tests" / "recordings" / "version-1.pb.gz"


def shop(tail=(), rates=(300, 100), order_bytes=200_000, seed=1, **facts):
    """One order in 50 takes the steps of `tail` as well."""
    service = Service(SECONDS, seed, **facts)
    draw = service.random.uniform
    for name, rate, size in zip((BROWSE, ORDER), rates, (20_000, order_bytes)):
        for index in range(rate * SECONDS):
            is_slow = name == ORDER and index % 50 == 7 and tail
            steps = [("cpu", WORK, draw(1, 3)), *(tail if is_slow else ())]
            alloc = round(size * draw(0.8, 1.2))
            start = index / rate * (SECONDS - 0.5) / SECONDS
            trace_id = f"{index:032x}" if is_slow else ""
            error = name == ORDER and index % 100 == 0
            service.requests.append(Request(name, start, steps, alloc, error, trace_id))
    return service


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    service = shop([("lock", AUDIT, 150), ("cpu", "com.acme.Shop.retry:5", 30)])
    return service, service.write(tmp_path_factory.mktemp("shop") / "run.pb.gz")


def named(answer, key="rows"):
    return {row["name"]: row for row in answer[key]}


def evidence(summary, kind):
    (finding,) = [each for each in summary["findings"] if each["kind"] == kind]
    return finding["evidence"]


def test_the_table_has_each_endpoints_exact_figures(locked):
    service, path = locked
    rows = named(analyzer.query("requests", path))
    assert list(rows) == [BROWSE, ORDER]
    for name, row in rows.items():
        requests = [request for request in service.requests if request.name == name]
        lengths = sorted(request.nanoseconds() for request in requests)
        assert row["count"] == len(requests)
        assert row["errors"] == sum(request.error for request in requests)
        assert row["max_ns"] == lengths[-1]
        for percent in (50, 90, 99):
            true = lengths[math.ceil(len(lengths) * percent / 100) - 1]
            assert row[f"p{percent}_ns"] == pytest.approx(true, rel=0.02)
        cpu = sum(request.nanoseconds("cpu") for request in requests)
        assert row["cpu_ns_per_request"] == round(cpu / len(requests))
        alloc = sum(request.alloc for request in requests)
        assert row["alloc_bytes_per_request"] == round(alloc / len(requests))


def test_neighbouring_windows_add_up_and_say_what_is_estimated(locked):
    service, path = locked
    first, second = (
        analyzer.query("requests", f"{path}@{w}") for w in ("..2.5s", "2.5s..")
    )
    assert first["count"] + second["count"] == pytest.approx(
        len(service.requests), abs=1
    )
    assert any("is estimated" in note for note in first["notes"])
    whole_seconds = analyzer.query("requests", f"{path}@2s..5s")
    assert whole_seconds["count"] == sum(2 <= r.end < 5 for r in service.requests)
    assert whole_seconds["notes"] == []


@pytest.mark.parametrize(
    "window, longest_ms",
    [("1.9s..4s", 20), ("1.1s..4s", 200), ("1.5s..1.95s", 5), ("..1.25s", 5)],
)
def test_the_longest_request_is_one_of_the_window(tmp_path, window, longest_ms):
    service = Service(5)
    lengths = [(0.5, 5), (1.1, 200), (1.6, 5), (2.5, 20), (3.5, 5)]
    service.requests = [Request(ORDER, at, [("io", AUDIT, ms)]) for at, ms in lengths]
    path = service.write(tmp_path / "run.pb.gz")
    (row,) = analyzer.query("requests", f"{path}@{window}")["rows"]
    assert row["max_ns"] == longest_ms * 1_000_000
    assert row["p99_ns"] <= row["max_ns"]


@pytest.mark.parametrize(
    "cause, line", [("lock", AUDIT), ("io", AUDIT), ("cpu", AUDIT), ("gc", None)]
)
def test_explain_puts_the_planted_cause_first(tmp_path, cause, line):
    tail = [(cause, AUDIT, 120), ("cpu", "com.acme.Shop.retry:5", 20)]
    path = shop(tail).write(tmp_path / "run.pb.gz")
    answer = analyzer.query("requests", path, "--explain", "/orders", "--limit=0")
    first = answer["rows"][0]
    assert (first["cause"], first["name"]) == (cause, line)
    assert first["extra_ns"] == pytest.approx(120 * MILLISECOND, rel=0.1)
    assert answer["extra_ns"] == pytest.approx(140 * MILLISECOND, rel=0.02)
    parts = sum(row["extra_ns"] for row in answer["rows"])
    assert parts == pytest.approx(answer["extra_ns"], rel=1e-6)


@pytest.mark.parametrize(
    "flag",
    ["--not-thread=worker", "--root=Shop.retry", "--own=com.acme.Shop", "--cause=io"],
)
def test_no_filter_of_samples_moves_the_time_of_a_request(locked, flag):
    path = locked[1]
    for words in (["--explain", ORDER], ["--list"]):
        answer = analyzer.query("requests", path, *words, flag)
        assert answer["rows"] == analyzer.query("requests", path, *words)["rows"]
        assert any("narrowed only by the window" in note for note in answer["notes"])
    planted = "150 ms for a lock at Audit.write:41"
    assert planted in evidence(analyzer.query("summary", path, flag), "slow_requests")


def test_own_chooses_the_line_of_a_cause(locked):
    words = ["requests", locked[1], "--explain", ORDER, "--own=org.eclipse"]
    first = analyzer.query(*words)["rows"][0]
    assert (first["cause"], first["name"]) == (
        "lock",
        "org.eclipse.jetty.Server.handle:1",
    )


@pytest.mark.parametrize(
    "waits_ms, text",
    [
        ((150,), "150 ms for a lock at Audit.write:41"),
        ((110, 40), "150 ms for a lock (110 ms of it at Audit.write:41)"),
        ((60, 50, 40), "150 ms for a lock"),
    ],
)
def test_a_line_is_given_only_its_own_part_of_a_cause(tmp_path, waits_ms, text):
    lines = [f"com.acme.Audit.write:{line}" for line in (41, 52, 63)]
    steps = [("lock", line, ms) for line, ms in zip(lines, waits_ms)]
    service = Service(2)
    service.requests = [Request(ORDER, 0.5, steps)]
    path = service.write(tmp_path / "run.pb.gz")
    (row,) = analyzer.query("requests", path, "--list")["rows"]
    assert row["description"] == text


@pytest.mark.parametrize("flag", ["--request=/orders", "--slower-than=1ms"])
def test_a_selection_of_requests_hides_no_leak(tmp_path, flag):
    service = shop(rates=(10, 10))
    for second in range(SECONDS):
        service.snapshot(second + 0.5, {AUDIT: 10 + 10 * second})
        service.native_snapshot(second + 0.5, {(WORK, "malloc"): 20 + 20 * second})
    path = service.write(tmp_path / "run.pb.gz")
    summary = analyzer.query("summary", path, flag)
    for kind, sizes in [("live", "10.0 MB to 100 MB"), ("native", "20.0 MB to 200 MB")]:
        text = evidence(summary, f"{kind}_growth")
        assert sizes in text and "not narrowed by request" in text
    notes = " ".join(analyzer.query("top", path, "--growing", flag)["notes"])
    assert "live samples have no request" in notes and "Nothing grew" not in notes


def test_gc_does_not_claim_to_be_of_the_slow_requests(tmp_path):
    path = shop([("gc", WORK, 120)]).write(tmp_path / "run.pb.gz")
    assert analyzer.query("gc", path, "--slower-than=p99") == analyzer.query("gc", path)


def test_explain_does_not_invent_time_that_no_sample_saw(tmp_path):
    service = shop([("io", AUDIT, 400)])
    path = service.write(tmp_path / "run.pb.gz")
    for batch in service._batches.values():
        # As if the requests had waited on another thread for most of their time.
        walls = [sample for sample in batch.sample if sample.kind == 2]
        for sample in walls[1:]:
            batch.sample.remove(sample)
    answer = analyzer.query(
        "requests", Recording.write(service, path), "--explain", ORDER
    )
    assert answer["rows"][0]["cause"] == "unknown"
    assert any("no wall sample met" in note for note in answer["notes"])


@pytest.mark.parametrize("flags", [[], ["--slower-than=50ms"]])
@pytest.mark.parametrize("window", ["1.5s..", "1.85s..", "1.5s..8.5s"])
def test_explain_takes_only_its_own_requests_of_a_cut_second(tmp_path, window, flags):
    service = Service(10)
    quick, slow = [("cpu", WORK, 2)], [("lock", AUDIT, 100)]
    service.requests = [Request(ORDER, index / 50, quick) for index in range(490)]
    service.requests += [Request(ORDER, at + 0.8, slow) for at in range(1, 8)]
    # They are far slower, and end in the window's first second, before it starts.
    service.requests += [Request(ORDER, 0.1, [("io", WORK, 1000)]) for _ in range(9)]
    path = f"{service.write(tmp_path / 'run.pb.gz')}@{window}"
    answer = analyzer.query("requests", path, "--explain", ORDER, *flags)
    first = answer["rows"][0]
    assert (first["cause"], first["name"]) == ("lock", AUDIT)
    assert "unknown" not in [row["cause"] for row in answer["rows"]]
    assert answer["slow_count"] == 7
    assert first["extra_ns"] == pytest.approx(100 * MILLISECOND, rel=0.02)
    assert analyzer.query("requests", path, "--slower-than=50ms")["count"] == 7


def test_explain_leaves_out_unsampled_requests_from_before_the_window(tmp_path):
    service = Service(10)
    quick, slow = [("cpu", WORK, 1)], [("lock", AUDIT, 10)]
    service.requests = [Request(ORDER, index / 50, quick) for index in range(490)]
    service.requests += [Request(ORDER, at + 0.7, slow) for at in range(1, 9)]
    # Most of these get no sample, and so no record that says when they ended.
    service.requests += [Request(ORDER, 1.1, [("io", WORK, 15)]) for _ in range(40)]
    path = f"{service.write(tmp_path / 'run.pb.gz')}@1.5s.."
    answer = analyzer.query("requests", path, "--explain", ORDER)
    assert answer["slow_count"] == 8
    assert (answer["rows"][0]["cause"], answer["rows"][0]["name"]) == ("lock", AUDIT)


def test_explain_makes_up_no_tail_after_the_last_request(tmp_path):
    service = Service(5)
    service.requests = [Request(ORDER, 1.1, [("io", WORK, 5)]) for _ in range(200)]
    path = f"{service.write(tmp_path / 'run.pb.gz')}@1.5s.."
    answer = analyzer.query("requests", path, "--explain", ORDER)
    assert answer["rows"] == []
    assert "nothing to explain" in answer["notes"][0]


def test_wall_samples_do_not_lengthen_a_wait_that_was_timed(tmp_path):
    service = Service(10)
    steps = [("io", "com.acme.Bank.charge:7", 4), ("lock", AUDIT, 140)]
    service.requests = [Request(ORDER, second + 0.1, steps) for second in range(10)]
    rows = analyzer.query("requests", service.write(tmp_path / "run.pb.gz"), "--list")
    descriptions = {row["description"].split(" at ")[0] for row in rows["rows"]}
    assert descriptions == {"140 ms for a lock"}


def test_list_shows_the_slowest_and_what_they_did(locked):
    service, path = locked
    rows = analyzer.query("requests", path, "--list", "-n", "3")["rows"]
    slowest = sorted(service.requests, key=Request.nanoseconds, reverse=True)
    for row, request in zip(rows, slowest[:3], strict=True):
        assert row["duration_ns"] == request.nanoseconds()
        assert row["trace_id"] == request.trace_id
        assert (row["name"], row["cause"], row["own_code"]) == (ORDER, "lock", AUDIT)
        assert row["description"].startswith("150 ms for a lock at Audit.write:41")


def test_summary_lists_endpoints_and_finds_the_tail(locked, tmp_path):
    answer = analyzer.query("summary", locked[1])
    assert list(named(answer, "requests")) == [BROWSE, ORDER]
    (finding,) = [f for f in answer["findings"] if f["kind"] == "slow_requests"]
    assert ORDER in finding["title"]
    assert "for a lock at Audit.write:41" in finding["evidence"]
    healthy = analyzer.query("summary", shop().write(tmp_path / "healthy.pb.gz"))
    assert "slow_requests" not in [finding["kind"] for finding in healthy["findings"]]


@pytest.mark.parametrize("flag", ["100ms", "p99.6"])
def test_slower_than_keeps_only_what_ran_for_slow_requests(locked, flag):
    answer = analyzer.query("top", locked[1], "-m", "lock", "--slower-than", flag)
    assert answer["total"] == 20 * 150 * MILLISECOND
    methods = named(analyzer.query("top", locked[1], "--slower-than", flag))
    assert methods["com.acme.Shop.retry"]["self"] == 20 * 30 * MILLISECOND
    assert methods.get("com.acme.Shop.work", {"self": 0})["self"] <= 200 * MILLISECOND
    assert analyzer.query("requests", locked[1], "--slower-than", flag)["count"] == 20


def test_request_selects_and_groups_in_every_command(locked, tmp_path):
    path = locked[1]
    by_request = named(analyzer.query("top", path, "--by", "request"))
    for name in (ORDER, "/orders", "post /orders"):
        total = analyzer.query("top", path, "--request", name)["total"]
        assert total == by_request[ORDER]["self"]
    for words in (["tree"], ["threads"], ["callers", "Shop.work"]):
        assert analyzer.query(*words, path, "--request", ORDER)["total"] == total
    tree = named(analyzer.query("tree", path, "--by", "request,line"))
    assert tree[ORDER]["total"] == total
    assert tree[ORDER]["children"][0]["name"] == "java.lang.Thread.run:1"
    analyzer.run("export", path, "--request", ORDER, "-o", tmp_path / "out.pb.gz")
    assert (
        analyzer.query("top", tmp_path / "out.pb.gz", "--request", ORDER)["total"]
        == total
    )
    misspelt = analyzer.run("top", path, "--request", "POST /order5", exit_code=1)
    assert f"did you mean {ORDER}" in misspelt.stderr


def test_top_per_request_divides_each_endpoint_by_its_own_count(locked):
    whole = named(analyzer.query("top", locked[1], "--by", "request"))
    answer = analyzer.query("top", locked[1], "--by", "request", "--per", "request")
    assert answer["total"] == sum(row["self"] for row in whole.values()) / 4000
    for name, count in ((BROWSE, 3000), (ORDER, 1000)):
        assert named(answer)[name]["self"] == pytest.approx(whole[name]["self"] / count)


@pytest.mark.parametrize(
    "change, part, bytes_per_second",
    [
        ({"rates": (600, 200)}, "traffic", 26e6),
        ({"rates": (200, 200)}, "mix", 18e6),
        ({"order_bytes": 300_000}, "cost", 10e6),
    ],
)
def test_diff_tells_traffic_mix_and_cost_apart(
    tmp_path, change, part, bytes_per_second
):
    before = shop().write(tmp_path / "before.pb.gz")
    after = shop(seed=2, **change).write(tmp_path / "after.pb.gz")
    parts = named(analyzer.query("diff", before, after, "-m", "alloc"), "parts")
    assert set(parts) == {"traffic", "mix", "cost"}
    for name, row in parts.items():
        expected = bytes_per_second if name == part else 0
        assert row["change"] == pytest.approx(expected, abs=0.03 * bytes_per_second)


def verdict(after, before, *flags):
    words = ["check", after, "--baseline", before, *flags, "--json"]
    return analyzer.run(*words, exit_code=None).returncode


def test_check_judges_cost_whatever_the_pace_and_the_mix(tmp_path):
    before = shop().write(tmp_path / "before.pb.gz")
    rule = ["--per", "request", "--max", "alloc=+5%"]
    for seed, rates in enumerate([(30, 10), (100, 300), (500, 50)]):
        same = shop(rates=rates, seed=seed).write(tmp_path / "same.pb.gz")
        assert verdict(same, before, *rule) == 0
        costlier = shop(rates=rates, seed=seed, order_bytes=250_000)
        assert verdict(costlier.write(tmp_path / "more.pb.gz"), before, *rule) == 3


@pytest.mark.parametrize("rates, says_so", [((30, 10), False), ((100, 300), True)])
def test_check_says_when_the_baseline_has_another_mix(tmp_path, rates, says_so):
    before = shop().write(tmp_path / "before.pb.gz")
    after = shop(rates=rates, seed=2).write(tmp_path / "after.pb.gz")
    flags = ["--baseline", before, "--per", "request", "--max", "alloc=+5%"]
    notes = analyzer.query("check", after, *flags)["notes"]
    assert any("mix of requests differs" in note for note in notes) == says_so


def test_check_is_not_misled_by_the_first_requests_of_a_jvm(tmp_path):
    recordings = []
    for rates in [(300, 100), (30, 10)]:
        service = shop(rates=rates, recording__attached="false")
        for second in range(3):  # they load classes
            service.requests[second * rates[0]].alloc = 30_000_000
        recordings.append(service.write(tmp_path / f"{rates[0]}.pb.gz"))
    flags = ["--baseline", recordings[0], "--per", "request", "--max", "alloc=+5%"]
    answer = analyzer.query("check", recordings[1], *flags)
    assert answer["verdict"] == "pass"
    assert any("first second" in note for note in answer["notes"])


def test_check_cannot_judge_requests_that_ran_only_while_classes_load(tmp_path):
    warm, cold = shop(), shop(recording__attached="false")
    cold.requests = [request for request in cold.requests if request.end < 1]
    for request in cold.requests:
        request.alloc *= 3
    before, after = warm.write(tmp_path / "a.pb.gz"), cold.write(tmp_path / "b.pb.gz")
    assert verdict(after, before, "--per", "request", "--max", "alloc=+5%") == 4
    assert verdict(before, after, "--per", "request", "--max", "alloc=+5%") != 3


@pytest.mark.parametrize("leaves", ["unmounted", "asynchronous"])
def test_check_trusts_the_counters_unless_work_was_handed_on(tmp_path, leaves):
    recordings = []
    for seed in (1, 2):
        service = shop(seed=seed)
        for request in service.requests:
            request.steps.append(("io", AUDIT, 10))
            request.leaves = leaves
        recordings.append(service.write(tmp_path / f"{seed}.pb.gz"))
    flags = ["--baseline", recordings[0], "--per", "request", "--max", "alloc=+50%"]
    notes = analyzer.query("check", recordings[1], *flags)["notes"]
    says_so = any("threads that were not followed" in note for note in notes)
    assert says_so == (leaves == "asynchronous")


def test_a_note_says_that_names_ran_out(tmp_path):
    service = shop()
    for request in service.requests:
        request.name = "[other requests]" if request.name == BROWSE else request.name
    notes = analyzer.query("requests", service.write(tmp_path / "run.pb.gz"))["notes"]
    assert any("75% of these requests are in [other requests]" in n for n in notes)


def test_the_rate_is_that_of_the_load(tmp_path):
    service = shop()
    service.requests = [r for r in service.requests if 2 <= r.end < 6]
    text = analyzer.run("requests", service.write(tmp_path / "run.pb.gz")).stdout
    assert f"({len(service.requests) / 4:.0f}/s during 2s..6s)" in text


def test_a_metric_that_one_side_never_recorded_has_no_change(locked):
    answer = analyzer.query("diff", VERSION_1, locked[1], "--metric", "live")
    assert answer["before"]["total"] > 0 and answer["after"]["total"] is None
    assert answer["change"] is None and not answer["significant"]
    assert all(row["after"] is None for row in answer["rows"]) and answer["rows"]


def test_check_has_rules_for_latency_and_errors(locked, tmp_path):
    healthy, slow = shop().write(tmp_path / "healthy.pb.gz"), locked[1]
    orders = ["--request", ORDER, "--max"]
    assert verdict(slow, healthy, *orders, "latency-p99=+50%") == 3
    assert verdict(slow, healthy, *orders, "latency-p50=+50%") == 0
    assert verdict(slow, healthy, *orders, "p99=200ms") == 0
    assert verdict(slow, healthy, *orders, "latency-max=100ms") == 3
    assert verdict(slow, healthy, *orders, "errors=0.5%") == 3
    assert verdict(slow, healthy, *orders, "errors=2%") == 0
    text = analyzer.run("check", slow, *orders, "latency-p99=50ms", exit_code=3).stdout
    assert "for a lock at Audit.write:41" in text


def test_an_inconclusive_check_says_what_would_decide_it(tmp_path):
    before = shop().write(tmp_path / "before.pb.gz")
    after = shop(seed=2).write(tmp_path / "after.pb.gz")
    flags = ["--baseline", before, "--max", "alloc=+5%"]
    text = analyzer.run("check", after, *flags, exit_code=4).stdout
    assert "would decide it" in text or "too close to the limit" in text
    assert "--per request" in text


def test_per_takes_counts_by_name_in_any_order(locked):
    path = locked[1]
    for counts in ("before=100,after=200", "after=200,before=100", "100,200"):
        answer = analyzer.query("diff", path, path, "--per", counts)
        assert answer["change"] == pytest.approx(-answer["before"]["total"] / 200)
        assert verdict(path, path, "--per", counts, "--max", "cpu=-40%") == 0
    analyzer.run("diff", path, path, "--per", "before=100", exit_code=2)


def test_an_input_without_requests_says_why_and_never_passes(tmp_path):
    off = Service(1, requests="off").write(tmp_path / "off.pb.gz")
    for path, reason in ((off, "requests=off"), (VERSION_1, "did not follow requests")):
        answer = analyzer.query("requests", path)
        assert answer["count"] is None and reason in answer["notes"][0]
        for flag in ("--per=request", "--slower-than=p99", "--request=/orders"):
            assert reason in analyzer.run("top", path, flag, exit_code=1).stderr
        assert verdict(path, path, "--per", "request", "--max", "alloc=+5%") == 4
        assert verdict(path, path, "--max", "latency-p99=1s") == 4
