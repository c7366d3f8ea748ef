"""The page's Requests view; see web/tests/requests.test.ts."""

import pytest

from harness import page, synthetic_tails
from harness.synthetic_requests import Service

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")


def test_the_requests_view(tmp_path):
    without = Service(2, requests="off")
    without.series("cpu", range(0, 2000, 100), synthetic_tails.WORK, 10**7)
    settings = {
        "FOLDER": tmp_path,
        "TAILS": synthetic_tails.write(tmp_path / "tails.pb.gz"),
        "WITHOUT_REQUESTS": without.write(tmp_path / "without.pb.gz"),
    }
    page.run_program("requests.test", settings)
