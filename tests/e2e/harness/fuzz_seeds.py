"""Seeds for each fuzzer: from the checkout, the unit tests, a JVM and the analyzer."""

import functools
import gzip
import io
import os
import random
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from . import jdks, jvm, paths

MAX_OF_A_KIND = 60
MAX_LOG_BYTES = 2500  # a larger log takes milliseconds under the sanitizers
RECORDINGS = sorted(paths.ROOT.glob("tests/recordings/**/*.pb.gz"))
CGROUP_FILES = [  # in the order of tests/unit/cgroup/folders.c
    b"0::/a\n4:cpu,cpuacct:/a\n3:memory:/a/b\n",
    b"1 2 0:3 / tree rw - cgroup2 cgroup2 rw\n"
    b"4 2 0:5 /a tr\\040ee rw shared:1 - cgroup cgroup rw,cpu,memory\n",
    b"50000 100000\n",
    b"nr_periods 9\nnr_throttled 4\nthrottled_usec 7\nthrottled_time 8\n",
    b"max\n",
    b"500\n",
    b"active_file 7\ninactive_file 8\ntotal_inactive_file 9\n",
]
CLASS_NAMES = [
    b"[[Ljava/lang/String;",
    b"La/B$$Lambda$12/0x0000000800c01234;",
    b"a/B$$Lambda.0x00007f12a8001234",
    b"jdk/proxy2/$Proxy17",
    b"jdk/internal/reflect/GeneratedMethodAccessor3",
    b"a/\xed\xa0\xbd\xed\xb8\x80\xc0\x80",
]


def some(seeds: Iterable[bytes]) -> list[bytes]:
    """The same choice each time, so that loading them leaves time to fuzz."""
    distinct = sorted(set(seeds))
    return random.Random(0).sample(distinct, min(len(distinct), MAX_OF_A_KIND))


def contents(files: Iterable[Path]) -> list[bytes]:
    """Unzipped, as a change to a gzip stream only ever breaks the stream."""
    stored = [file.read_bytes() for file in files if file.is_file()]
    return [gzip.decompress(it) if it.startswith(b"\x1f\x8b") else it for it in stored]


def samples(pattern: str) -> list[bytes]:
    folder = paths.from_environment("JVMPROF_SAMPLES")
    return contents(folder.glob(pattern)) if folder else []


def in_manual(pattern: str) -> list[bytes]:
    text = b"\n".join(contents(paths.ROOT.glob("docs/*.md")))
    return re.findall(pattern.encode(), text)


class Material:
    """Makes what seeds come from, once and only if it is needed, in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def of_unit_tests(self, group: str, target: str) -> list[bytes]:
        """What a group's tests hand to seed_offer, in tests/unit/seeds.h."""
        folder = self.folder / group
        if not folder.exists():
            folder.mkdir()
            env = {**os.environ, "JVMPROF_SEEDS": str(folder)}
            command = ["ctest", "--test-dir", str(paths.BUILD), "-R", f"unit.{group}"]
            subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
        return some(contents(folder.glob(f"{target}/*")))

    @functools.cached_property
    def runs(self) -> Path:
        """A folder with the files of a short run on each JDK."""
        for jdk in jdks.installed():
            flags = ["-Xmx32m", "-XX:+PerfDataSaveToFile", "-XX:PerfDataSaveFile=perf"]
            if jdk.version == 8:
                flags += ["-Xloggc:gc.log", "-XX:+PrintGCDetails"]
            else:
                flags += ["-Xlog:gc*,safepoint:file=gc.log"]
                flags += ["-XX:StartFlightRecording=filename=run.jfr,settings=profile"]
            folder = self.folder / "runs" / str(jdk)
            jvm.run(jdk, "GcChurn 1", folder, "file=run.pb.gz", flags)
        return self.folder / "runs"

    def of_runs(self, name: str) -> list[bytes]:
        return contents(self.runs.glob(f"*/{name}"))

    def exports(self, *formats: str) -> Iterator[bytes]:
        for recording in RECORDINGS:
            for name in formats:
                command = [str(paths.JVMPROF), "export", str(recording), "-f", name]
                yield subprocess.run(command, capture_output=True, check=True).stdout


def recordings(material: Material) -> list[bytes]:
    return [*contents(RECORDINGS), *material.of_runs("run.pb.gz")]


def profiles(material: Material) -> Iterator[bytes]:
    yield from recordings(material)
    yield from material.of_unit_tests("readers", "profile")
    yield from contents_of_exports(material, "pprof", "collapsed", "cpuprofile")


def contents_of_exports(material: Material, *formats: str) -> Iterator[bytes]:
    for export in material.exports(*formats):
        yield gzip.decompress(export) if export.startswith(b"\x1f\x8b") else export


def jfr_files(material: Material) -> Iterator[bytes]:
    yield from material.of_unit_tests("inputs", "jfr")
    yield from material.exports("jfr")
    yield from material.of_runs("run.jfr")
    yield from samples("jfr/*.jfr*")


def gc_logs(material: Material) -> Iterator[bytes]:
    planted = material.of_unit_tests("inputs", "gc_log")
    yield from (log[:MAX_LOG_BYTES] for log in planted)
    for log in material.of_runs("gc.log") + samples("gc-logs/*"):
        head, middle = log[:MAX_LOG_BYTES], log[len(log) // 2 :][:MAX_LOG_BYTES]
        yield from (head, head + b"\f" + middle, b"\f" + middle + b"\f" + middle)


def zipped(files: dict[str, bytes], method: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def any_files(material: Material) -> Iterator[bytes]:
    log = material.of_runs("gc.log")[-1][:MAX_LOG_BYTES]
    stored = [recording.read_bytes() for recording in RECORDINGS]
    jfr = list(material.exports("jfr"))
    yield from (*stored, *jfr, stored[0] + stored[1], gzip.compress(jfr[0]))
    yield from (log, gzip.compress(log), log.decode(errors="replace").encode("utf-16"))
    yield from recordings(material)
    yield from contents_of_exports(material, "collapsed", "cpuprofile", "speedscope")
    files = {"a/run.pb.gz": stored[0], "gc.log.1": log, "gc.log": b"", ".hidden": b"x"}
    yield from (zipped(files, zipfile.ZIP_STORED), zipped(files, zipfile.ZIP_DEFLATED))


def command_lines(material: Material) -> Iterator[bytes]:
    """The manual's examples, with each input replaced by the target's mark."""
    for line in in_manual(r"(?m)^ *(?:\$ )?jvmprof ([a-z]+ [^|>#\\\n]*)"):
        words = [it.strip("'") for it in re.findall(r"'[^']*'|\S+", line.decode())]
        is_input = r"^([^-@][^@]*\.(gz|jfr|log)|[^@]*/|/[^@]*)(?=@|$)"
        yield "\n".join(re.sub(is_input, "%", word) for word in words).encode()


def bytecode(material: Material) -> Iterator[bytes]:
    """Class files from their constant pool on, and the code of their methods."""
    yield from material.of_unit_tests("fingerprint", "bytecode")
    for file in some(contents(paths.CLASSES.rglob("*.class"))):
        yield file[9:10] + b"\1\2" + file[10:]
        for code in re.finditer(rb"(?s)\0\0..\0.\0.\0\0(..)", file):
            length = int.from_bytes(code[1], "big")
            yield b"\0\1\2" + file[code.end() : code.end() + length]


def own_process(*names: str) -> list[bytes]:
    return contents(Path("/proc/self", name) for name in names)


def processes(material: Material) -> Iterator[bytes]:
    command = b"java\0-cp\0a.jar\0@options\0-XX:+DisableAttachMechanism\0a.Main\0"
    for library in (b"libjvm.so", b"libjvmprof.so (deleted)", b"hsperfdata_a/1"):
        maps = b"1000-2000 r-xp 0 8:1 9 /a/libjvm.so\n3-4 r--s 0 8:1 9 /tmp/" + library
        yield b"\f".join([*own_process("stat", "status"), command, b"A=b\0", maps])


def libraries() -> list[bytes]:
    return contents(paths.BUILD.glob("tests/unit/native/*plugin*.so"))


def sources(material: Material) -> Iterator[bytes]:
    yield from material.of_unit_tests("source", "source")
    yield from contents(paths.ROOT.glob("api/**/*.java"))


MAKERS: dict[str, Callable[[Material], Iterable[bytes]]] = {
    "bytecode": bytecode,
    "cgroup": lambda _: [bytes([i]) + text for i, text in enumerate(CGROUP_FILES)],
    "command": command_lines,
    "elf": lambda _: libraries(),
    "file": any_files,
    "file_name": lambda _: [b"a-%p-%t%%.pb.gz", b"shop-20250101T000000Z-1-0001.pb.gz"],
    "gc_log": gc_logs,
    "hprof": lambda material: material.of_unit_tests("heap", "hprof"),
    "instruction": lambda _: [library[4096:8192] for library in libraries()],
    "jfr": jfr_files,
    "mapping": lambda _: own_process("maps")[0].splitlines(),
    "name": lambda _: [room + name for name in CLASS_NAMES for room in (b"\7", b"~")],
    "options": lambda _: in_manual(r"(?:`|\.so=)([a-z]+=[^`\s]+)"),
    "perf_data": lambda material: material.of_runs("perf"),
    "process": processes,
    "profile": profiles,
    "push": recordings,
    "question": lambda material: material.of_unit_tests("page", "question"),
    "selector": lambda _: [b"service=a*,version!=2,span=1h", b"host\0a\0since=2d"],
    "source": sources,
}
