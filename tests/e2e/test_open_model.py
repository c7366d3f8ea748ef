"""Sample types, labels and gauges that this release has never heard of."""

import gzip
import shutil

import pytest

from harness import analyzer, paths, pprof, schema
from harness.synthetic import MILLISECOND, Recording

TENANTS = {"acme": 30, "globex": 20, None: 5}


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    """A Go-style profile: a label of text, one with two values, and a number."""
    profile = schema.message("Profile")()
    words = ["", "cpu", "nanoseconds", "main.work", "tenant", "acme", "globex"]
    words += ["role", "reader", "writer", "size", "bytes"]
    profile.string_table.extend(word.encode() for word in words)
    profile.sample_type.add(type=1, unit=2)
    profile.function.add(id=1, name=3)
    profile.location.add(id=1).line.add(function_id=1)
    for tenant, ms in TENANTS.items():
        sample = profile.sample.add(location_id=[1], value=[ms * MILLISECOND])
        if tenant:
            sample.label.add(key=words.index("tenant"), str=words.index(tenant))
            sample.label.add(key=words.index("role"), str=words.index("reader"))
        if tenant == "acme":
            sample.label.add(key=words.index("role"), str=words.index("writer"))
            sample.label.add(key=words.index("size"), num=4096, num_unit=11)
    path = tmp_path_factory.mktemp("foreign") / "cpu.pb.gz"
    path.write_bytes(gzip.compress(profile.SerializeToString()))
    return path


def milliseconds_by(key, *arguments):
    rows = analyzer.query("top", *arguments, "--by", f"label:{key}")["rows"]
    return {row["name"]: row["self"] / MILLISECOND for row in rows}


def test_groups_by_any_label(foreign):
    expected = {"acme": 30, "globex": 20, "[unknown]": 5}
    assert milliseconds_by("tenant", foreign) == expected
    assert milliseconds_by("size", foreign) == {"4096": 30, "[unknown]": 25}


@pytest.mark.parametrize(
    "labels, expected_ms",
    [
        (["tenant=acme"], 30),
        (["tenant=acme", "tenant=globex"], 50),
        (["tenant=globex", "role=reader"], 20),
        (["role=writer"], 30),
        (["size=4096"], 30),
        (["tenant="], 5),
    ],
)
def test_selects_by_a_samples_labels(foreign, labels, expected_ms):
    flags = [f"--label={label}" for label in labels]
    assert analyzer.query("top", foreign, *flags)["total"] == expected_ms * MILLISECOND


def test_a_label_that_nothing_has_is_named(foreign):
    misspelt = analyzer.run("top", foreign, "--label", "tenant=acne", exit_code=1)
    assert "did you mean acme" in misspelt.stderr
    unknown = analyzer.run("top", foreign, "--label", "zone=eu", exit_code=1)
    assert "no recording and no sample has the label 'zone'" in unknown.stderr


def test_grouping_by_a_key_that_no_sample_has_lists_the_keys(foreign):
    def notes(key):
        return analyzer.query("top", foreign, "--by", f"label:{key}")["notes"]

    assert notes("tenant") == []
    (note,) = notes("zone")
    assert note.endswith("no label 'zone'; the input has: tenant, role, size.")


@pytest.mark.parametrize("key", ["span", "since", "service", "version", "host"])
def test_a_label_may_share_its_key_with_a_flag(tmp_path, key):
    profile = schema.message("Profile")(time_nanos=10**18, duration_nanos=10**9)
    words = ["", "cpu", "nanoseconds", key, "cart", "login"]
    profile.string_table.extend(word.encode() for word in words)
    profile.sample_type.add(type=1, unit=2)
    profile.sample.add(value=[30]).label.add(key=3, str=4)
    profile.sample.add(value=[20]).label.add(key=3, str=5)
    path = tmp_path / "cpu.pb.gz"
    path.write_bytes(gzip.compress(profile.SerializeToString()))
    assert analyzer.query("top", path, "--label", f"{key}=cart")["total"] == 30


def test_a_metric_that_only_some_recordings_have_is_noted(tmp_path):
    for name, facts in {"old": {}, "new": {"exceptions__counted": 1}}.items():
        recording = Recording(1, recording__id=name, cpu__interval_ns=1, **facts)
        recording.add("cpu", 0.5, "a.B.c", MILLISECOND)
        recording.write(tmp_path / f"{name}.pb.gz")

    def is_noted(path, metric):
        notes = analyzer.query("top", path, "--metric", metric)["notes"]
        return any("recorded in only 1 of the 2 recordings" in note for note in notes)

    assert is_noted(tmp_path, "exceptions")
    assert not is_noted(tmp_path, "cpu")
    assert not is_noted(tmp_path / "new.pb.gz", "exceptions")


@pytest.mark.parametrize("old_start", [0, 10], ids=["side by side", "afterwards"])
def test_a_rate_is_of_the_recordings_that_have_the_metric(old_start, tmp_path):
    Recording(10, old_start, recording__id="old").write(tmp_path / "old.pb.gz")
    new = Recording(10, recording__id="new", alloc__interval_bytes=1)
    new.add("alloc", 5, "a.B.c", 10**8)
    new.write(tmp_path / "new.pb.gz")
    assert "(10.0 MB/s)" in analyzer.run("top", tmp_path, "--metric=alloc").stdout
    diff = analyzer.query("diff", tmp_path, tmp_path / "new.pb.gz", "--metric=alloc")
    assert diff["before"]["per_s"] == diff["after"]["per_s"] == 10**7


def test_a_sample_with_too_many_labels_keeps_its_thread(tmp_path):
    profile = schema.message("Profile")()
    words = ["", "cpu", "nanoseconds", "thread", "main", *map(str, range(70))]
    profile.string_table.extend(word.encode() for word in words)
    profile.sample_type.add(type=1, unit=2)
    sample = profile.sample.add(value=[5])
    for key in [*range(5, len(words)), 3]:
        sample.label.add(key=key, str=4)
    path = tmp_path / "cpu.pb.gz"
    path.write_bytes(gzip.compress(profile.SerializeToString()))
    answer = analyzer.query("top", path, "--by", "thread")
    assert [row["name"] for row in answer["rows"]] == ["main"]
    assert "A sample keeps only its first 64 labels." in answer["notes"]


def test_gauges_count_towards_the_limit_on_events(tmp_path):
    path = Recording(1).write(tmp_path / "run.pb.gz")
    batch = schema.message("Profile")(batch_end=1)
    gauges = batch.gauges.add()
    for _ in range(10_000):
        gauges.level.add()
    whole = gzip.decompress(path.read_bytes()) + batch.SerializeToString() * 300
    path.write_bytes(gzip.compress(whole))
    assert any("past a limit" in note for note in analyzer.query("top", path)["notes"])


def test_diff_compares_two_values_of_a_label(foreign):
    sides = f"{foreign}@tenant=globex", f"{foreign}@tenant=acme"
    (row,) = analyzer.query("diff", *sides, "--by", "method")["rows"]
    assert (row["before"], row["after"]) == (20 * MILLISECOND, 30 * MILLISECOND)


def test_export_writes_the_labels_again(foreign, tmp_path):
    exported = tmp_path / "out.pb.gz"
    analyzer.run("export", foreign, "-o", exported)
    assert pprof.read(exported).total("cpu", tenant="acme") == 30 * MILLISECOND
    assert milliseconds_by("tenant", exported) == milliseconds_by("tenant", foreign)
    raw = schema.decode(exported.read_bytes())
    numbers = [
        (label.num, raw.string_table[label.num_unit])
        for sample in raw.sample
        for label in sample.label
        if label.num
    ]
    assert numbers == [(4096, b"bytes")]


def test_a_recordings_label_and_a_samples_select_together(tmp_path):
    for zone, ms in {"eu": 10, "us": 1000}.items():
        recording = Recording(1, label__zone=zone, recording__id=zone)
        recording.add("cpu", 0.5, "a.B.c", ms * MILLISECOND, tenant="acme")
        recording.add("cpu", 0.5, "a.B.c", 2 * ms * MILLISECOND, tenant="globex")
        recording.write(tmp_path / f"{zone}.pb.gz")
    flags = ["--label", "zone=eu", "--label", "tenant=globex"]
    assert analyzer.query("top", tmp_path, *flags)["total"] == 20 * MILLISECOND


def test_columns_are_found_by_name_and_unknown_kinds_are_skipped(tmp_path):
    recording = Recording(1)
    cpu = recording.add("cpu", 0.2, "a.B.c", 7 * MILLISECOND)
    other = recording.add("cpu", 0.4, "a.B.d", 1)
    other.kind = 99
    types = list(recording.head.sample_type)[::-1]
    del recording.head.sample_type[:]
    recording.head.sample_type.add(type=types[0].unit, unit=types[0].unit)
    recording.head.sample_type.extend(types)
    for sample in (cpu, other):
        sample.value[:] = [5, *sample.value[::-1]]
        del sample.event_amount[:], sample.event_count[:]
    answer = analyzer.query("top", recording.write(tmp_path / "run.pb.gz"))
    assert answer["total"] == 7 * MILLISECOND
    assert not any("damaged" in note for note in answer["notes"])


def test_a_folder_of_every_format_version_reads_as_one(tmp_path):
    recordings = sorted((paths.ROOT / "tests" / "recordings").glob("*.pb.gz"))
    for path in recordings:
        shutil.copy(path, tmp_path)
    whole = analyzer.query("summary", tmp_path)
    each = [analyzer.query("summary", path) for path in recordings]
    assert len(each) > 1
    for key in ["gc_pauses", "process_cpu_ns", "agent_cpu_ns"]:
        assert whole[key] == pytest.approx(
            sum(part[key] for part in each), abs=0.6, rel=1e-9
        )


def test_help_and_completion_list_every_metric(foreign):
    names = [row["name"] for row in analyzer.query("summary", foreign)["metrics"]]
    assert ", ".join(names[1:]) in analyzer.run("top", "--help").stdout
    assert " ".join(names) in (paths.ROOT / "packaging/completion.bash").read_text()
