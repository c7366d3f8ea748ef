"""The walker's check of itself, in copies of JDK 25 that claim another version."""

import shutil
import struct

import pytest

from harness import jdks, jvm, paths, pprof, stacks
from harness.recording import Recording

DIFFERS = "the walker's stacks differ from the JVM's own"


def claiming(version, folder, change=lambda code: code):
    """JDK 25, changed to tell agents that it has another version."""

    def store_of(number):  # mov dword [rsi], JVMTI_VERSION
        return b"\xc7\x06" + struct.pack("<I", 0x30000000 | number << 16)

    def patch(library):
        code = library.read_bytes()
        assert store_of(25) in code
        library.write_bytes(change(code.replace(store_of(25), store_of(version))))

    return jdks.with_changed_libjvm(jdks.exactly(25), folder / "jdk", patch)


def misplacing(field, other):
    """Makes the JVM's tables give the offset of `other` for `field`."""
    return lambda code: code.replace(field + b"\0", field.upper() + b"\0").replace(
        other + b"\0", field.ljust(len(other) + 1, b"\0")
    )


@pytest.fixture(scope="module")
def future_jdk(tmp_path_factory):
    return claiming(99, tmp_path_factory.mktemp("future"))


def assert_walks(path, thread):
    recording = Recording(path)
    samples = pprof.read(path).select("cpu", thread=thread)
    percent, examples = stacks.incomplete(samples, recording.java_methods)
    assert percent <= 1, examples
    assert recording.facts["walker"] == "vm"


def test_the_walker_stays_on_where_it_agrees(future_jdk, tmp_path):
    path, run = jvm.record(future_jdk, "Loops 200", tmp_path, "cpu=500us,walker=vm")
    assert "stack walker is off" not in run.stderr
    assert_walks(path, "megamorphic")


@pytest.mark.parametrize("flag", ["-Xint", "-XX:-TieredCompilation", "-Xcheck:jni"])
def test_the_check_passes_with_other_flags(future_jdk, tmp_path, flag):
    path, run = jvm.record(future_jdk, "-version", tmp_path, "walker=vm", [flag])
    assert "WARNING" not in run.stdout
    assert Recording(path).facts["walker"] == "vm", run.stderr


def test_the_check_passes_on_attach(future_jdk, tmp_path):
    path = tmp_path / "attached.pb.gz"
    with jvm.start(future_jdk, "Steady", tmp_path) as running:
        running.wait_for("ready")
        with jvm.attached(running, path, "walker=vm"):
            pass
    assert Recording(path).facts["walker"] == "vm"


def test_the_check_passes_in_a_second_copy(future_jdk, tmp_path):
    copy = shutil.copy(paths.AGENT, tmp_path)
    flags = [f"-agentpath:{copy}=file=second.pb.gz,walker=vm"]
    jvm.record(future_jdk, "-version", tmp_path, flags=flags)
    assert Recording(tmp_path / "second.pb.gz").facts["walker"] == "vm"


@pytest.mark.parametrize(
    "version, change",
    [
        (19, lambda code: code),  # which encodes scopes in another way
        (99, misplacing(b"_relocation_size", b"_mutable_data_size")),
        (99, misplacing(b"_frame_size", b"_header_size")),
    ],
    ids=["scopes", "inlined-methods", "frame-size"],
)
def test_the_walker_is_off_where_it_differs(tmp_path, version, change):
    jdk = claiming(version, tmp_path, change)
    path, run = jvm.record(jdk, "Steady 0.3", tmp_path, "cpu=1ms,walker=vm")
    assert DIFFERS in run.stderr
    recording = Recording(path)
    assert recording.facts["walker"] == "asgct"
    assert any(DIFFERS in warning for warning in recording.warnings)
    assert pprof.read(path).total("cpu", "java.lang.Thread.run") > 0


def test_the_walker_is_off_where_compiled_code_cannot_be_checked(future_jdk, tmp_path):
    flags = ["-XX:CompileCommand=exclude,jvmprof.*::*"]
    run = jvm.run(future_jdk, "-version", tmp_path, "", flags)
    assert "did not compile the walker's check" in run.stderr
