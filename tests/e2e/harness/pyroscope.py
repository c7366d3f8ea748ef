"""A stand-in for Pyroscope's push endpoint on loopback. It applies the checks and the
default limits of pkg/validation and pkg/distributor, and injects faults."""

import gzip
import re
import socket
import ssl
import struct
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from google.protobuf.empty_pb2 import Empty

from . import schema

PATH = "/push.v1.PusherService/Push"
BURST_BYTES = 2 << 20
MOST_SAMPLES = 16_000
MOST_FRAMES = 1000
MOST_LABELS = 30
LONGEST_LABEL_NAME, LONGEST_LABEL_VALUE = 1024, 2048
OLDEST_SECONDS, NEWEST_SECONDS = 3600, 600
TIME_LIMIT_SECONDS = 60


class Refusal(Exception):
    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Stored:
    id: str
    labels: dict[str, str]
    time_ns: int
    duration_ns: int
    amounts: Counter[tuple[str, tuple[str, ...]]]  # by profile type and stack


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise Refusal(reason)


def _fields(message: bytes, number: int) -> list[bytes]:
    """By number, so that a fault in our own .proto would show."""
    fields = Empty.FromString(message).UnknownFields()
    return [field.data for field in fields if field.field_number == number]


def _read_labels(series: bytes) -> dict[str, str]:
    pairs = [
        (_fields(pair, 1)[0].decode(), b"".join(_fields(pair, 2)).decode())
        for pair in _fields(series, 1)
    ]
    labels = dict(pairs)
    _require(len(labels) == len(pairs), "duplicate label name")
    _require(len(labels) <= MOST_LABELS, "too many labels")
    _require(re.fullmatch(r"[a-zA-Z_:][\w:]*", labels.get("__name__", "")), "no name")
    _require(labels.get("service_name"), "service name is not provided")
    for name, value in pairs:
        _require(re.fullmatch(r"[a-zA-Z_]\w*", name, re.ASCII), "invalid label name")
        _require(len(name) <= LONGEST_LABEL_NAME, "label name too long")
        _require(len(value.encode()) <= LONGEST_LABEL_VALUE, "label value too long")
    return labels


def _read_amounts(profile: Any, name: str) -> Counter[tuple[str, tuple[str, ...]]]:
    text = [entry.decode() for entry in profile.string_table]
    _require(text[0] == "", "string 0 is not empty")
    functions = {each.id: text[each.name] for each in profile.function}
    frames = {each.id: functions[each.line[0].function_id] for each in profile.location}
    _require(0 not in functions and 0 not in frames, "an id is 0")
    period = f"{text[profile.period_type.type]}:{text[profile.period_type.unit]}"
    types = [
        f"{name}:{text[each.type]}:{text[each.unit]}:{period}"
        for each in profile.sample_type
    ]
    _require(all("-" not in each for each in types), "sample type contains -")
    amounts: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for sample in profile.sample:
        _require(not sample.label, "a sample's label would make a series")
        stack = tuple(frames[each] for each in sample.location_id[-MOST_FRAMES:])
        for profile_type, value in zip(types, sample.value, strict=True):
            amounts[profile_type, stack] += value
    return amounts


def validate(body: bytes) -> Stored:
    (series,) = _fields(body, 1)
    (sample,) = _fields(series, 2)
    labels = _read_labels(series)
    raw = gzip.decompress(_fields(sample, 1)[0])
    if len(raw) > BURST_BYTES:
        raise Refusal("push rate limit exceeded", 429)
    profile = schema.message("Profile").FromString(raw)
    age = time.time() - profile.time_nanos / 1e9
    _require(-NEWEST_SECONDS < age < OLDEST_SECONDS, "outside of ingestion window")
    _require(len(profile.sample) <= MOST_SAMPLES, "too many samples")
    return Stored(
        str(uuid.UUID(_fields(sample, 2)[0].decode())),
        labels,
        profile.time_nanos,
        profile.duration_nanos,
        _read_amounts(profile, labels["__name__"]),
    )


class _Handler(BaseHTTPRequestHandler):
    server: "Server"
    protocol_version = "HTTP/1.1"
    timeout = TIME_LIMIT_SECONDS

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.close_connection = True
        self.server.attempts.append((time.monotonic(), dict(self.headers)))
        steps = next(self.server.faults, "store").split()
        try:
            if self.path != self.server.prefix + PATH:
                raise Refusal("page not found", 404)
            if self.headers["Content-Type"] != "application/proto":
                raise Refusal("unsupported media type", 415)
            for step in steps:
                self._take(step, body)
        except Refusal as refusal:
            self._reply(refusal.status, str(refusal))
        except (ValueError, LookupError) as fault:
            self._reply(400, repr(fault))
        else:
            if steps[-1] == "store":
                self._reply(200, "")

    def _take(self, step: str, body: bytes) -> None:
        if step == "store":
            self.server.stored.append(validate(body))
        elif step == "hang":
            self.server.is_hanging.set()
            self.rfile.read(1)
        elif step == "reset":
            at_once = struct.pack("ii", 1, 0)
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
            self.connection.close()
        else:
            raise Refusal("injected \x1b[2J", int(step))

    def _reply(self, status: int, message: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(message.encode())))
        if status == 503:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(message.encode())

    def log_message(self, format: str, *values: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    """`faults` says what becomes of each request in turn: a status, "reset", "hang"
    (until the client gives up) or "store", which may be followed by one of the others.
    After the last, all are stored."""

    def __init__(
        self, faults: Iterable[str] = (), prefix: str = "", pem: Path | None = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.faults = iter(faults)
        self.prefix = prefix
        self.stored: list[Stored] = []
        self.attempts: list[tuple[float, dict[str, str]]] = []  # time and headers
        self.is_hanging = threading.Event()
        self.url = f"{'https' if pem else 'http'}://127.0.0.1:{self.server_port}"
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        schema.message("Profile")  # made before any request can be timed
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def amounts(self) -> Counter[tuple[str, tuple[str, ...]]]:
        """All that was stored. Like Pyroscope, this counts a repeat again."""
        amounts: Counter[tuple[str, tuple[str, ...]]] = Counter()
        for each in self.stored:
            amounts.update(each.amounts)
        return +amounts
