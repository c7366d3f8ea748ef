"""Native frames, and where frames come from."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from harness import analyzer, errors, jdks, jvm, paths, pprof

NATIVE = "testapps.NativeWork"


def build_id(library):
    notes = subprocess.check_output(["readelf", "-n", library], text=True)
    return re.search(r"Build ID: (\w+)", notes)[1]


def record(jdk, folder, options):
    """The second library is another build of the first, and takes its address."""
    first, second = folder / "first.so", folder / "second.so"
    shutil.copy(paths.APPS / "libplugin.so", first)
    identity = bytes.fromhex(build_id(first))
    second.write_bytes(first.read_bytes().replace(identity, identity[::-1]))
    program = f"NativeWork {first} {second}"
    path, _ = jvm.record(jdk, program, folder, f"cpu=250us,{options}")
    return SimpleNamespace(path=path, profile=pprof.read(path))


@pytest.fixture(scope="module")
def native(jdk, tmp_path_factory):
    walker = "vm" if jdk.version in (11, 21) else "asgct"
    return record(jdk, tmp_path_factory.mktemp("native"), f"walker={walker}")


def percent_under(profile, method, matches):
    samples = profile.select("cpu", f"{NATIVE}.{method}")
    return errors.share(list(filter(matches, samples)), samples, "cpu")


def frame_named(profile, name):
    sample = profile.select("cpu", name)[0]
    return sample.frames[sample.names.index(name)]


def test_jni_frames_lie_on_top_of_their_java_caller(native):
    top = ["native_leaf", "native_middle", "Java_testapps_NativeWork_compute"]
    expected = [*top, f"{NATIVE}.compute"]
    assert (
        percent_under(native.profile, "compute", lambda s: s.names[:4] == expected) > 90
    )


def test_java_called_from_c_keeps_its_java_callers(native):
    def reaches_main(sample):
        return {f"{NATIVE}.callBack", f"{NATIVE}.main"} <= set(sample.names)

    assert percent_under(native.profile, "calledBack", reaches_main) >= 99


def test_libc_frames_are_unwound(native):
    def from_libc(sample):
        caller = "Java_testapps_NativeWork_churnMalloc"
        return "libc.so" in sample.frames[0].mapping and caller in sample.names

    assert percent_under(native.profile, "churnMalloc", from_libc) > 70


def test_a_library_is_not_mistaken_for_an_unloaded_one(native):
    def in_library(name):
        return lambda sample: any(f.mapping.endswith(name) for f in sample.frames)

    assert percent_under(native.profile, "useFirst", in_library("first.so")) > 50
    assert percent_under(native.profile, "useSecond", in_library("second.so")) > 50
    assert percent_under(native.profile, "useSecond", in_library("first.so")) == 0
    assert percent_under(native.profile, "useFirst", in_library("second.so")) == 0
    assert native.profile.total("cpu", "plugin_compute") > 0


def test_a_native_frame_has_its_library_and_build_id(native):
    library = paths.APPS / "libnativework.so"
    frame = frame_named(native.profile, "native_leaf")
    assert frame.mapping == str(library.resolve())
    assert frame.build_id == build_id(library)


def test_a_java_frame_has_its_class_folder_or_module(native, jdk):
    own = frame_named(native.profile, f"{NATIVE}.main")
    assert own.mapping.rstrip("/").endswith("java-test-apps/classes")
    platform = {
        frame.mapping
        for sample in native.profile.samples
        for frame in sample.frames
        if frame.name.startswith("java.lang.Object.")
    }
    assert len(platform) == 1
    assert platform.pop().endswith("rt.jar" if jdk.version == 8 else "java.base")


def test_names_are_demangled(native):
    top = analyzer.query("top", native.path, "--limit=0")
    names = [row["name"] for row in top["rows"]]
    assert any(name.startswith("JavaCalls::call") for name in names) or any(
        name.startswith("CompileBroker::") for name in names
    )
    assert not [name for name in names if name.startswith("_Z")]
    assert b"CompileBroker::" in pprof.run("-top", "-nodefraction=0", native.path)


def test_native_off_leaves_java_frames(tmp_path):
    profile = record(jdks.nearest(17), tmp_path, "native=off").profile
    assert profile.total("cpu", "native_middle") == 0
    assert profile.total("cpu", f"{NATIVE}.compute") > 0


def generated_stack(jdk, folder, argument):
    # Or the JVM gives the handle other code after 127 calls, and no stack is the usual.
    flags = ["-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1"]
    path, _ = jvm.record(jdk, f"GeneratedCode {argument}", folder, "cpu=1ms", flags)
    stacks = pprof.read(path).group(
        "cpu",
        lambda sample: tuple(
            sample.names[sample.names.index("testapps.Workloads.strings") :]
        ),
        under="testapps.Workloads.strings",
    )
    ((usual, _),) = stacks.most_common(1)
    return usual


def test_generated_classes_have_the_same_names_in_every_run(jdk, tmp_path):
    first = generated_stack(jdk, tmp_path / "first", "")
    second = generated_stack(jdk, tmp_path / "second", "shifted")
    assert first == second
    for kind in ("$$Lambda", "$Proxy", "LambdaForm$"):
        assert any(kind in name for name in first), first


def test_a_stack_goes_on_through_an_upcall(jdk, tmp_path):
    if jdk.version < 22:
        pytest.skip("the foreign function API came with JDK 22")
    source = paths.ROOT / "java-test-apps/java22/testapps/Upcalls.java"
    path, _ = jvm.record(jdk, str(source), tmp_path, "cpu=500us")
    samples = pprof.read(path).select("cpu", "testapps.Upcalls.compare")
    whole = [s for s in samples if "testapps.Upcalls.sort" in s.names]
    assert errors.share(whole, samples, "cpu") >= 99
