"""As root, record safely reaches a JVM of another user in other namespaces."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import analyzer, jdks, jvm, paths, pprof

UNSHARE = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
USER = "54321"

# Makes a private /tmp, puts the JDK and classes in any user's reach, hides the build.
SET_UP = """set -e
exec 3<"$1" 4<"$2"
mount -t tmpfs -o "$4" none /tmp
mount -t tmpfs none /var/tmp
mkdir /var/tmp/jdk /var/tmp/classes
mount --no-canonicalize --bind /proc/self/fd/3 /var/tmp/jdk
mount --no-canonicalize --bind /proc/self/fd/4 /var/tmp/classes
if [ -d "$3" ]; then mount -t tmpfs none "$3"; fi
cd /
exec setpriv --reuid "$5" --regid "$5" --clear-groups \\
  /var/tmp/jdk/bin/java -cp /var/tmp/classes testapps.Steady 3<&- 4<&-
"""

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or subprocess.run([*UNSHARE, "true"]).returncode != 0,
    reason="needs root, and the right to make namespaces",
)


def start(jdk, folder, user=USER, tmp_options="rw"):
    words = [jdk.home, paths.CLASSES, paths.BUILD, tmp_options, user]
    return jvm.Running([*UNSHARE, "sh", "-c", SET_UP, "sh", *words], folder)


def jvm_pid(container):
    container.wait_for("ready")
    return int(Path(f"/proc/{container.pid}/task/{container.pid}/children").read_text())


def record(pid, path, exit_code=0):
    words = ["--pid", pid, "-o", path, "--for", "400ms", "--quiet", "--agent=cpu=1ms"]
    return analyzer.run("record", *words, exit_code=exit_code)


@pytest.mark.parametrize(
    "version, user, tmp_options",
    [(8, USER, "rw"), (17, "0", "noexec"), (25, USER, "rw")],
)
def test_again_and_again_with_one_copy(version, user, tmp_options, tmp_path):
    with start(jdks.exactly(version), tmp_path, user, tmp_options) as container:
        pid = jvm_pid(container)
        (row,) = [row for row in analyzer.query("ps")["rows"] if row["pid"] == pid]
        assert (row["inner_pid"], row["command"]) == (1, "testapps.Steady")
        for path in [tmp_path / "a.pb.gz", tmp_path / "b.pb.gz"]:
            record(pid, path)
            assert pprof.read(path).total("cpu", "testapps.Steady.compute") > 0
            assert path.stat().st_uid == 0
        maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
        assert len({line.split()[4] for line in maps if "libjvmprof" in line}) == 1
        assert not list(Path(f"/proc/{pid}/root/tmp").glob("jvmprof-*"))
        assert "thread dump" not in container.finish().stdout


@pytest.mark.parametrize("user", [USER, "0"])
def test_links_in_its_tmp_are_not_followed(user, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    with start(jdks.nearest(17), tmp_path, user) as container:
        pid = jvm_pid(container)
        tmp = Path(f"/proc/{pid}/root/tmp")
        for name in [".attach_pid1", ".java_pid1"]:
            (tmp / name).symlink_to(outside / "file")
            os.lchown(tmp / name, int(user), int(user))
            assert name in record(pid, tmp_path / "a", exit_code=1).stderr
            (tmp / name).unlink()
        record(pid, tmp_path / "a")
        (copy,) = tmp.glob(".jvmprof-*")
        assert "thread dump" not in container.finish().stdout
    with start(jdks.nearest(17), tmp_path, user) as container:
        pid = jvm_pid(container)
        Path(f"/proc/{pid}/root/tmp/{copy.name}").symlink_to(outside)
        record(pid, tmp_path / "a")
    assert not list(outside.iterdir())
