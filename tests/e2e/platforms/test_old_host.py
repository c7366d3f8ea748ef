"""The .tar.gz on a host that has glibc 2.17, a JDK from conda-forge and nothing else,
not even a shell, and only the system calls of Linux 3.10.
scripts/check-platforms runs this, as root."""

import os
import re
import shutil
import signal
import subprocess
import time
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import jvm, paths, pprof, waiting
from harness.pyroscope import Server
from harness.synthetic import SECOND, START_NS, Recording

JVMPROF = "/opt/jvm prof/bin/jvmprof"
STEADY = ["-Xmn8m", "-cp", "/classes", "testapps.Steady"]
COMPUTE = "testapps.Steady.compute"

ENVIRONMENT = ["HOME=/tmp", "TMPDIR=/tmp", "app.mode=test"]
ENTER = f"""
mount --rbind /proc "$1/proc"
mount --rbind /dev "$1/dev"
mount --bind -o ro "$2" "$1/jdk"
root=$1 old_kernel=$3 chroot=$(command -v chroot)
shift 3
exec env -i {" ".join(ENVIRONMENT)} "$old_kernel" "$chroot" "$root" "$@"
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    for folder in ["proc", "dev", "tmp", "etc", "jdk", "opt/jvm prof"]:
        (root / folder).mkdir(parents=True)
    shutil.copytree(os.environ["JVMPROF_OLD_LIB64"], root / "lib64", symlinks=True)
    assert (root / "lib64/libc.so.6").resolve().name == "libc-2.17.so"
    shutil.copytree(paths.CLASSES, root / "classes")
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (root / "etc/passwd").write_text("operator:x:0:0::/tmp:\n")
    (tarball,) = Path(os.environ["JVMPROF_PACKAGES"]).glob("*.tar.gz")
    unpack = ["tar", "-xzf", tarball, "--strip-components=1"]
    subprocess.run(unpack, cwd=root / "opt/jvm prof", check=True)
    return root


def host_with(jdk, root, folder):
    """A JDK from conda-forge takes libz and libstdc++ from its environment."""
    prefix = next(
        p for p in [jdk.home, *jdk.home.parents] if (p / "conda-meta").exists()
    )

    def start(name, *words):
        enter = ["unshare", "--mount", "--ipc", "sh", "-ec", ENTER, "sh", root, prefix]
        enter.append(paths.BUILD / "tests/e2e/old_kernel")
        return jvm.Running([*enter, *map(str, words)], folder / name)

    def run(*words, exit_code=0):
        with start("command", JVMPROF, *words) as running:
            return running.finish(exit_code)

    java = Path("/jdk", jdk.home.relative_to(prefix), "bin/java")
    return SimpleNamespace(start=start, run=run, java=java)


@pytest.fixture
def host(newest_jdk, root, tmp_path):
    return host_with(newest_jdk, root, tmp_path)


def test_a_launch_records_everything(jdk, root, tmp_path):
    host = host_with(jdk, root, tmp_path)
    options = ["-o", "/tmp/run.pb.gz", "--agent", "cpu=1ms,nativemem=4k"]
    run = host.run("record", *options, "--", host.java, *STEADY, 2)
    assert "are off" not in run.stderr and "is off" not in run.stderr

    profile = pprof.read(root / "tmp/run.pb.gz")
    cpu = profile.total("cpu", thread="steady")
    assert cpu == pytest.approx(run.report["cpu"], rel=0.1)
    assert profile.total("wall", "testapps.Steady.rest") > 0
    assert profile.total("alloc_space", "testapps.Steady.allocate") > 0
    assert profile.total("gc_pauses") > 0
    assert profile.total("cpu", "start_thread") > 0, "native frames need no libunwind"
    assert "Steady.compute" in host.run("top", "/tmp/run.pb.gz", "--total").stdout


def test_an_attach(jdk, root, tmp_path):
    host = host_with(jdk, root, tmp_path)
    with host.start("java", host.java, *STEADY) as java:
        java.wait_for("ready")
        assert re.search(rf"\b{java.pid} .*operator", host.run("ps").stdout)
        words = ["record", "--pid", java.pid, "-o", "/tmp/attached.pb.gz"]
        with host.start("record", JVMPROF, *words, "--agent=cpu=1ms") as record:
            record.wait_for("Recording", "stderr")
            java.wait_for_cpu(0.3)
            record.process.send_signal(signal.SIGINT)
            record.finish()
        java.finish()
    assert pprof.read(root / "tmp/attached.pb.gz").total("cpu", COMPUTE) > 0


def test_a_launched_jvm_gets_the_environment_and_the_hosts_libraries(host):
    words = ["record", "-o", "/tmp/run.pb.gz", "--", host.java, *STEADY]
    with host.start("record", JVMPROF, *words) as record:
        record.wait_for("ready")
        assert record.thread_names() == ["jvmprof"]
        child = Path(f"/proc/{record.pid}/task/{record.pid}/children").read_text()
        environment = Path(f"/proc/{int(child)}/environ").read_text()
        maps = Path(f"/proc/{int(child)}/maps").read_text()
        record.finish()
    assert sorted(environment.split("\0")[:-1]) == ENVIRONMENT
    assert "libc-2.17.so" in maps and "/runtime/" not in maps


def test_the_page_records(host, root):
    with host.start("java", host.java, *STEADY) as java:
        java.wait_for("ready")
        with host.start("serve", JVMPROF, "serve", "--pid", java.pid) as serve:
            serve.wait_for("/\n")
            address = serve.output().strip()
            origin = {"Origin": re.match(r"http://[^/]+", address)[0]}
            request = urllib.request.Request(f"{address}record?for=1h", b"", origin)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(request, timeout=60).close()
            waiting.until(lambda: "jvmprof" in " ".join(java.thread_names()))
            serve.process.send_signal(signal.SIGINT)
            serve.finish()
        java.finish()


def test_utf16_and_wide_characters(host, root):
    (root / "tmp/stacks.txt").write_text("main;größe𝛑 30\n", encoding="utf-16")
    assert "größe𝛑" in host.run("top", "/tmp/stacks.txt").stdout


def test_push_finds_a_name_and_red_hats_certificates(host, root, tmp_path):
    start = int(time.time()) - 100 - START_NS // SECOND
    facts = {"service": "shop", "host": "h", "pid": 7, "recording.id": "a"}
    recording = Recording(1, start, **facts)
    recording.add("cpu", 0, "app.Main.main", 10**7)
    (root / "tmp/spool").mkdir()
    recording.write(root / "tmp/spool/a.pb.gz")
    pem = tmp_path / "server.pem"
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
        "-subj /CN=test -addext subjectAltName=DNS:pyroscope.test".split()
        + ["-keyout", pem, "-out", pem],
        check=True,
        capture_output=True,
    )
    with (root / "etc/hosts").open("a") as hosts:
        hosts.write("127.0.0.1 pyroscope.test\n")

    with Server(pem=pem) as server:
        url = server.url.replace("127.0.0.1", "pyroscope.test")
        words = ["push", "--url", url, "/tmp/spool"]
        assert "certificate" in host.run(*words, exit_code=1).stderr
        (root / "etc/pki/tls/certs").mkdir(parents=True)
        shutil.copy(pem, root / "etc/pki/tls/certs/ca-bundle.crt")
        host.run(*words)
        assert sum(server.amounts().values()) == 10**7
    assert "app.Main.main" in host.run("history", "/tmp/spool").stdout
