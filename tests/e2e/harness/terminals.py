"""What a command wrote to a pseudo-terminal."""

import contextlib
import os


def read_and_close(reader: int, writer: int) -> bytes:
    """One read may give only the first line. The end shows as an error."""
    os.close(writer)
    text = b""
    with contextlib.suppress(OSError):
        while piece := os.read(reader, 4096):
            text += piece
    os.close(reader)
    return text
