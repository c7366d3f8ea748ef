"""musl is not supported, and its users are told so. No JVM for musl is at hand, so a
program that loads the agent as a JVM does is built against musl."""

import subprocess
from pathlib import Path

from harness import analyzer, jvm, paths

ADVICE = "runs on musl, as in Alpine Linux; the agent needs an image with glibc"

WAITER = """
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
void *rest(void *unused) { pause(); return unused; }
int main(int count, char **words) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, rest, NULL);
    puts(dlopen(words[1], RTLD_NOW) ? "ready" : dlerror());
    fflush(stdout);
    return getchar() != EOF;
}
"""


def test_the_agent_says_so_and_lets_the_program_start(newest_jdk, tmp_path):
    include = newest_jdk.home / "include"
    source = Path(__file__).with_name("foreign_jvm.c")
    words = ["musl-gcc", f"-I{include}", f"-I{include}/linux", source]
    subprocess.run([*words, "-o", tmp_path / "java"], check=True)
    with jvm.Running([tmp_path / "java", paths.AGENT], tmp_path) as running:
        run = running.finish()
    assert ADVICE in run.stderr
    assert run.report == {"result": 0}
    assert not list(tmp_path.glob("*.pb.gz"))


def test_record_and_ps_say_so_and_send_no_signal(tmp_path):
    """On Alpine the dynamic linker is a file, where Debian has a link."""
    (linker,) = Path("/lib").glob("ld-musl-*.so.1")
    copy = tmp_path / linker.name
    copy.write_bytes(linker.read_bytes())
    copy.chmod(0o755)
    for text, words in [
        ("int unused;", ["-shared", "-o", "libjvm.so"]),
        (WAITER, ["-o", "java"]),
    ]:
        command = ["musl-gcc", "-xc", "-", *words]
        subprocess.run(command, input=text, text=True, cwd=tmp_path, check=True)

    with jvm.Running([copy, "./java", "./libjvm.so"], tmp_path) as running:
        running.wait_for("ready")
        words = ["record", "--pid", running.pid, "-o", tmp_path / "run.pb.gz"]
        assert ADVICE in analyzer.run(*words, exit_code=1).stderr
        listing = analyzer.run("ps")
        assert ADVICE in listing.stdout + listing.stderr
        running.finish()


def test_a_jvm_on_glibc_that_has_loaded_musl_is_recorded(newest_jdk, tmp_path):
    library = tmp_path / "ld-musl-x86_64.so.1"
    command = ["cc", "-xc", "-", "-shared", "-o", library]
    subprocess.run(command, input="int unused;", text=True, check=True)
    java = ["env", f"LD_PRELOAD={library}", *jvm.command(newest_jdk, "Steady")]
    with jvm.Running(java, tmp_path) as running:
        running.wait_for("ready")
        assert library.name in Path(f"/proc/{running.pid}/maps").read_text()
        words = ["record", "--pid", running.pid, "-o", tmp_path / "run.pb.gz"]
        analyzer.run(*words, "--for", "1s")
        running.finish()
    assert (tmp_path / "run.pb.gz").stat().st_size > 0
