"""What `serve` and `report` refuse."""

import http.client
import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import analyzer, page

pytestmark = pytest.mark.skipif(not page.is_built(), reason="JVMPROF_WEB is off")

LOOPBACK_IN_PROC = "0100007F"
LISTENING = "0A"


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "stacks.txt"
    path.write_text("main;parse 30\n")
    return path


def status_of(address, path, method="GET", **headers):
    url = urlsplit(address)
    connection = http.client.HTTPConnection(url.netloc, timeout=60)
    names = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, url.path + path, headers=names)
    status = connection.getresponse().status
    connection.close()
    return status


def test_it_listens_on_loopback_alone(tmp_path, stacks):
    with page.served(tmp_path, stacks) as address:
        port = f"{urlsplit(address).port:04X}"
        sockets = [line.split() for line in open("/proc/net/tcp")]
        assert [
            each[1]
            for each in sockets
            if each[1].endswith(port) and each[3] == LISTENING
        ] == [f"{LOOPBACK_IN_PROC}:{port}"]
        taken = analyzer.run("serve", stacks, "--port", int(port, 16), exit_code=1)
        assert "Address already in use" in taken.stderr


def test_the_host_must_be_loopback(tmp_path, stacks):
    with page.served(tmp_path, stacks) as address:
        for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:80"):
            assert status_of(address, "about", Host=host) == 200, host
        for host in (
            "a.test",
            "localhost.a.test",
            "127.0.0.1.a.test",
            "localhost:1@a",
            "",
        ):
            assert status_of(address, "about", Host=host) == 403, host


def test_it_serves_no_files(tmp_path, stacks):
    with page.served(tmp_path, stacks) as address:
        for path in ("stacks.txt", "../stacks.txt", "%2e%2e/stdout", "download"):
            assert status_of(address, path) == 404, path
        own = address.rstrip("/")
        assert status_of(address, "record?for=1s", "POST", Origin=own) == 404


def test_other_sites_get_only_the_empty_page(tmp_path, stacks):
    with page.served(tmp_path, stacks) as address:
        assert status_of(address, "", Sec_Fetch_Site="cross-site") == 200
        for site in ("cross-site", "same-site"):
            assert status_of(address, "about", Sec_Fetch_Site=site) == 403
        assert status_of(address, "about", Origin="http://a.test") == 403


def test_only_the_page_may_record(tmp_path):
    with page.served(tmp_path, "--pid", os.getpid()) as address:
        own = f"http://{urlsplit(address).netloc}"
        for origin in ("http://a.test", "null", "http://127.0.0.1:1", ""):
            assert status_of(address, "record?for=1s", "POST", Origin=origin) == 403
        assert status_of(address, "record?for=1s", "POST") == 403
        assert status_of(address, "record?for=1s") == 404
        assert status_of(f"{own}/", "record?for=1s", "POST", Origin=own) == 404
        assert status_of(address, "stop", "POST", Origin=own) == 200
        (folder,) = tmp_path.glob("jvmprof-*")
        assert not list(folder.iterdir())
    assert not folder.exists()


def test_an_empty_folder_is_served_but_a_mistake_is_not(tmp_path):
    folder = tmp_path / "empty"
    folder.mkdir()
    with page.served(tmp_path, folder) as address:
        assert status_of(address, "status") == status_of(address, "about") == 200
    refusal = analyzer.run("serve", folder, "--since", "soon", exit_code=2)
    assert "'soon' is no time" in refusal.stderr


def test_a_report_keeps_its_input(stacks):
    refusal = analyzer.run("report", stacks, "-o", stacks, exit_code=1)
    assert "it is an input" in refusal.stderr
    assert stacks.read_text() == "main;parse 30\n"


@pytest.mark.parametrize(
    "words, exit_code, message",
    [
        (["serve"], 2, "name a recording or a folder, or give --pid"),
        (["serve", "--pid", "0"], 2, "--pid needs a process id"),
        (["serve", "--pid", "2147483647"], 1, "there is no process 2147483647"),
        (["serve", "x", "--port", "65536"], 2, "--port takes a number up to 65535"),
        (["serve", "missing"], 1, "No such file"),
        (["report", "-o", "out.html"], 2, "name a recording"),
        (["report", "missing", "-o", "out.html"], 1, "No such file"),
    ],
)
def test_a_bad_command_line_is_explained(tmp_path, words, exit_code, message):
    assert message in analyzer.run(*words, exit_code=exit_code, cwd=tmp_path).stderr
    assert not Path(tmp_path, "out.html").exists()
