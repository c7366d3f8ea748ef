"""What the analyzer says when its output or its memory gives out."""

import os
import resource
import subprocess

import pytest
from harness import analyzer, paths


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "stacks.txt"
    path.write_text("".join(f"main;f{number} 1\n" for number in range(2000)))
    return path


def run_into(output, *words, **options):
    command = [paths.JVMPROF, *words]
    return subprocess.run(command, stdout=output, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("ignores_sigpipe", [False, True])
@pytest.mark.parametrize("command", ["top -n 0", "top --csv", "export -f collapsed"])
def test_a_closed_pipe_ends_quietly(stacks, command, ignores_sigpipe):
    reader, writer = os.pipe()
    os.close(reader)
    words = [*command.split(), stacks]
    result = run_into(writer, *words, restore_signals=not ignores_sigpipe)
    os.close(writer)
    assert (result.stderr, result.returncode) == (b"", 0 if ignores_sigpipe else -13)


def test_a_full_disk_is_named(stacks):
    with open("/dev/full", "wb") as full:
        result = run_into(full, "export", stacks, "-f", "collapsed")
    assert result.returncode == 1 and b"No space left" in result.stderr


def test_out_of_memory_names_the_file_and_gives_advice(stacks, tmp_path):
    large = tmp_path / "large.txt"
    large.write_text("a;b 1\n" * 4_000_000)

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    message = analyzer.run("top", stacks, large, exit_code=1, preexec_fn=limit).stderr
    assert f"{large}: out of memory" in message and "ulimit" in message
