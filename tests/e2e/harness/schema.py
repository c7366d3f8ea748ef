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
    return message_factory.GetMessages(files)


def message(name: str) -> Any:
    """The class of a message, such as "Profile"."""
    return _messages()[f"pprof.{name}"]


def decode(compressed: bytes) -> Any:
    """A gzipped Profile, with all its batches merged."""
    return message("Profile").FromString(gzip.decompress(compressed))
