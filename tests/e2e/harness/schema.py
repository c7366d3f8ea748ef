"""Decodes profile/profile.proto with Google's protobuf library."""

import functools
import gzip
import subprocess
from typing import Any

from google.protobuf import descriptor_pb2, message_factory

from . import paths


@functools.cache
def _messages() -> Any:
    descriptors = subprocess.check_output(
        ["protoc-c", "--descriptor_set_out=/dev/stdout", "profile.proto"],
        cwd=paths.ROOT / "profile",
    )
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptors).file
    # Merging keeps only the last batch's Gauges. Read as a list, they are all there.
    series = files[0].message_type.add(name="GaugeSeries")
    profile = next(each for each in files[0].message_type if each.name == "Profile")
    series.field.extend(field for field in profile.field if field.name == "gauges")
    series.field[0].label = descriptor_pb2.FieldDescriptorProto.LABEL_REPEATED
    return message_factory.GetMessages(files)


def message(name: str) -> Any:
    """The class of a message, such as "Profile"."""
    return _messages()[f"pprof.{name}"]


def decode(compressed: bytes, name: str = "Profile") -> Any:
    """A gzipped Profile, with all its batches merged."""
    return message(name).FromString(gzip.decompress(compressed))
