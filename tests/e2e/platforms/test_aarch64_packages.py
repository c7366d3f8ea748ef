"""The packages for aarch64, made on x86-64. scripts/check-platforms runs this."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import analyzer
from harness.synthetic import Recording


def output(*words):
    return subprocess.check_output(words, text=True)


def package(pattern):
    (path,) = Path(os.environ["JVMPROF_PACKAGES"]).glob(pattern)
    return path


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("tar", "-xf", package("*.tar.gz"), "-C", folder, "--strip-components=1")
    return folder


def test_the_analyzer_needs_no_library_and_answers_as_on_x86_64(prefix, tmp_path):
    """qemu cannot follow the launcher's exec, so this starts what the launcher does."""
    recording = Recording(1)
    recording.add("cpu", 0, "app.Größe.main", 10**7)
    recording.write(tmp_path / "run.pb.gz")
    private = prefix / "lib/jvmprof"
    start = ["qemu-aarch64", "-L", tmp_path, private / "jvmprof", "--inhibit-cache"]
    start += ["--library-path", "$ORIGIN/runtime", private / "analyzer"]
    assert output(*start, "agent-path") == f"{private}/libjvmprof.so\n"
    answer = output(*start, "top", tmp_path / "run.pb.gz")
    assert "Größe" in answer
    assert answer == analyzer.run("top", tmp_path / "run.pb.gz").stdout


def test_every_program_is_for_aarch64_with_pages_of_64_kib(prefix):
    private = prefix / "lib/jvmprof"
    files = [prefix / "bin/jvmprof", *private.glob("*"), *private.glob("runtime/*")]
    for path in filter(Path.is_file, files):
        headers = output("readelf", "--file-header", "--segments", "--wide", path)
        assert "AArch64" in headers, path
        assert set(re.findall(r"LOAD .* (\w+)\n", headers)) == {"0x10000"}, path


def test_the_agent_needs_only_glibc_2_17(prefix):
    listing = output("nm", "-D", "-u", prefix / "lib/jvmprof/libjvmprof.so")
    assert set(re.findall(r" U \w+@?(.*)", listing)) == {"GLIBC_2.17"}
    dynamic = output("readelf", "-d", prefix / "lib/jvmprof/libjvmprof.so")
    assert (
        "ld-linux" not in dynamic
    ), "musl could not load it to say that it needs glibc"


def test_the_deb_names_its_processor_and_libraries():
    fields = output("dpkg-deb", "--field", package("*_arm64.deb"))
    assert "Architecture: arm64\n" in fields
    assert re.search(r"Depends: libc6 .*libcurl4.*libsqlite3-0", fields)
