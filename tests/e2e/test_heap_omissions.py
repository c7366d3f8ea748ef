"""Dumps of 32-bit JVMs, and what a JVM leaves out of a dump."""

import struct

import pytest
from harness import analyzer

OBJECT, INT, LONG = 2, 10, 11


class Dump:
    """Writes HPROF. A text's id is its number, and an object's its address."""

    def __init__(self, id_size):
        self.id_size = id_size
        self.data = b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", id_size, 0)
        self.texts = 0

    def ids(self, *numbers):
        return b"".join(number.to_bytes(self.id_size, "big") for number in numbers)

    def record(self, tag, body, missing=0):
        self.data += struct.pack(">BII", tag, 0, len(body) + missing) + body

    def heap(self, tag, address, body, missing=0):
        self.record(0x1C, bytes([tag]) + self.ids(address) + bytes(4) + body, missing)

    def text(self, text):
        self.texts += 1
        self.record(1, self.ids(self.texts) + text.encode())
        return self.ids(self.texts)

    def add_class(self, address, name, **fields):
        serial = struct.pack(">I", address)
        self.record(2, serial + self.ids(address) + bytes(4) + self.text(name))
        listed = b"".join(self.text(key) + bytes([fields[key]]) for key in fields)
        counts = struct.pack(">IHHH", 0, 0, 0, len(fields))
        self.heap(0x20, address, self.ids(0) * 6 + counts + listed)

    def add_instance(self, address, class_address, values):
        size = struct.pack(">I", len(values))
        self.heap(0x21, address, self.ids(class_address) + size + values)

    def add_array(self, address, element_type, length, element_size):
        """Its elements must follow."""
        header = struct.pack(">IB", length, element_type)
        self.heap(0x23, address, header, length * element_size)

    def write(self, path):
        self.record(0x2C, b"")
        with open(path, "ab") as file:
            file.write(self.data)
        return path


def test_a_32_bit_jvm_has_small_headers(tmp_path):
    dump = Dump(4)
    dump.add_class(8, "Point", x=INT, next=OBJECT)
    dump.add_instance(1000, 8, bytes(8))
    for address, element_type, size in (1016, INT, 4), (1032, LONG, 8):
        dump.add_array(address, element_type, 1, size)
        dump.data += bytes(size)
    path = dump.write(tmp_path / "dump")
    answer = analyzer.query("heap", path, "--view", "classes")
    sizes = {row["name"]: row["shallow_bytes"] for row in answer["rows"]}
    assert (sizes["Point"], sizes["int[]"], sizes["long[]"]) == (16, 16, 24)
    assert "assume" not in " ".join(answer["notes"])
    assert len(analyzer.query("heap", path, "--view", "classes", "-n", 1)["rows"]) == 1


@pytest.mark.parametrize("is_root", [False, True])
def test_missing_locals_of_virtual_threads_are_noted(tmp_path, is_root):
    dump = Dump(8)
    dump.add_class(8, "java/lang/VirtualThread", cont=OBJECT, carrierThread=OBJECT)
    dump.add_class(16, "jdk/internal/vm/Continuation", tail=OBJECT)
    dump.add_class(24, "jdk/internal/vm/StackChunk")
    dump.add_instance(800, 24, b"")
    parked, running, ended = (1000, 800, 0), (2000, 800, 800), (3000, 0, 0)
    for address, tail, carrier in parked, running, ended:
        dump.add_instance(address, 8, dump.ids(address + 80, carrier))
        dump.add_instance(address + 80, 16, dump.ids(tail))
    if is_root:
        dump.heap(0x08, 1000, bytes(4))
    notes = " ".join(analyzer.query("heap", dump.write(tmp_path / "dump"))["notes"])
    assert ("of 1 parked virtual thread," in notes) == ("JDK 21" in notes) != is_root


def test_an_array_that_the_jvm_cut_is_noted(tmp_path):
    length = (2**32 - 1 - 18) // 8  # as in HotSpot's heapDumper.cpp
    dump = Dump(8)
    dump.add_class(8, "Next")
    dump.add_array(1000, LONG, length, 8)
    path = tmp_path / "dump"
    with open(path, "wb") as file:
        file.write(dump.data)
        file.truncate(len(dump.data) + 8 * length)  # a hole, which takes no room
    dump.data = b""
    dump.add_instance(1000 + 6 * 10**9, 8, b"")
    notes = " ".join(analyzer.query("heap", dump.write(path))["notes"])
    path.unlink()
    assert "cut a long[] to 536,870,909 elements" in notes and "6.00 GB" in notes
