"""Fixtures that every end-to-end test can ask for."""

import pytest

from harness import jdks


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


def pytest_addoption(parser):
    parser.addoption(
        "--figures",
        action="store_true",
        help="run the tests that measure an error, and print it",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("figures"):
        items[:] = [item for item in items if "figure" in item.fixturenames]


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
