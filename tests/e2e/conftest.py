"""Fixtures that every end-to-end test can ask for."""

import os
import signal

import pytest

from harness import jdks

RUNS_REPEATS = os.environ.get("JVMPROF_REPEATS") == "1"
collect_ignore = ["platforms"]  # scripts/check-platforms names these itself


@pytest.fixture(scope="module", params=jdks.installed(), ids=str)
def jdk(request):
    """Each JDK in turn. A module-scoped fixture that uses it is made once per JDK."""
    return request.param


@pytest.fixture(scope="session")
def newest_jdk():
    """One JDK, for a test that does not depend on the version."""
    return jdks.installed()[-1]


@pytest.fixture
def figure(jdk, record_property):
    """Notes a measured error, in percent, for the table of --figures."""
    return lambda name, percent: record_property(name, (jdk.version, abs(percent)))


def pytest_configure():
    """Under nohup or in a background job they are ignored, which a JVM inherits."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in signal.SIGHUP, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)


def pytest_addoption(parser):
    parser.addoption(
        "--figures",
        action="store_true",
        help="run the tests that measure an error, and print it",
    )


def is_repeat(item):
    """Whether it repeats a test on a JDK between the oldest and the newest."""
    values = item.callspec.params.values() if hasattr(item, "callspec") else []
    used = [value for value in values if isinstance(value, jdks.Jdk)]
    used += [jdks.nearest(v) for v in values if isinstance(v, jdks.OtherVersion)]
    return any(jdk in jdks.installed()[1:-1] for jdk in used)


def pytest_collection_modifyitems(config, items):
    if config.getoption("figures"):
        items[:] = [item for item in items if "figure" in item.fixturenames]
    elif not config.getoption("keyword"):
        items[:] = [item for item in items if is_repeat(item) == RUNS_REPEATS]


def pytest_sessionfinish(session, exitstatus):
    if RUNS_REPEATS and exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("figures"):
        return
    worst = {}
    for outcome in ("passed", "failed", "skipped"):
        for report in terminalreporter.stats.get(outcome, []):
            for name, (version, percent) in report.user_properties:
                row = worst.setdefault(name, {})
                row[version] = max(percent, row.get(version, 0))

    versions = [jdk.version for jdk in jdks.installed()]
    rows = [["worst case", *(f"JDK {version}" for version in versions)]]
    rows.append(["---"] * len(rows[0]))
    for name, row in sorted(worst.items()):
        rows.append([name, *(f"{row[v]:.2f}%" if v in row else "" for v in versions)])
    for row in rows:
        terminalreporter.write_line(f"| {' | '.join(row)} |")
