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
