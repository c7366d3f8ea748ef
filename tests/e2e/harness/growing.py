"""Replays the growth of a recording, and asks a server what it has read."""

import struct
import urllib.request
import zlib
from pathlib import Path
from urllib.parse import urlencode

from . import waiting

FLUSH = b"\0\0\xff\xff"
BATCH_ENDS = (b"\xf8\x07\x01", b"\xf8\x07\x02")
GZIP = 16 + zlib.MAX_WBITS


def appended(batches: list[bytes]) -> bytes:
    """Compresses batches as the agent does."""
    deflater = zlib.compressobj(wbits=GZIP)
    parts = (deflater.compress(b) + deflater.flush(zlib.Z_SYNC_FLUSH) for b in batches)
    return b"".join(parts) + deflater.flush()


class Growing:
    """A file that goes through the states that the agent gave a whole recording."""

    def __init__(self, path: Path, whole: bytes) -> None:
        self.path = path
        self._whole = whole
        self._size = 0
        self._endings: list[tuple[int, bytes]] = []
        inflater, start, crc, length = zlib.decompressobj(GZIP), 0, 0, 0
        while (found := whole.find(FLUSH, start)) >= 0:
            end = found + len(FLUSH)
            content = inflater.decompress(whole[start:end])
            start, crc, length = end, zlib.crc32(content, crc), length + len(content)
            if content.endswith(BATCH_ENDS):
                ending = struct.pack("<HII", 3, crc, length % 2**32)
                self._endings.append((end, ending))
        path.write_bytes(b"")

    def grow_to(self, batches: int, overtaken: bool = False) -> None:
        """If `overtaken`, it is as a reader sees it when the next write comes first."""
        end, ending = self._endings[batches - 1]
        ending = self._whole[end : end + len(ending)] if overtaken else ending
        with self.path.open("r+b") as file:
            file.seek(self._size)
            file.write(self._whole[self._size : end] + ending)
        self._size = end


def ask(address: str, route: str, **parameters: object) -> tuple[list[float], str]:
    """An answer's numbers and its texts."""
    url = f"{address}{route}?{urlencode(parameters, doseq=True)}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=waiting.TIME_LIMIT_SECONDS) as response:
        body = response.read()
    count = int(struct.unpack_from("<d", body)[0])
    numbers = struct.unpack_from(f"<{count}d", body, 8)
    return list(numbers), body[8 * (count + 1) :].decode()


def until_refreshed(address: str, status_before: object) -> None:
    """The server looks at its files only when it is asked for its status."""
    waiting.until(lambda: ask(address, "status") != status_before)
