"""A smoke test of the page in Firefox; see web/tests/firefox.test.ts."""

import pytest

from harness import page, synthetic_tails

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")


def test_every_view_draws_in_firefox(tmp_path):
    tails = synthetic_tails.write(tmp_path / "tails.pb.gz")
    page.run_program("firefox.test", {"FOLDER": tmp_path, "TAILS": tails})
