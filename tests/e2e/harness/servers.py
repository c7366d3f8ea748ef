"""Starts the servers of java-test-apps/servers, and is their client on loopback."""

import http.client
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import jvm, paths, waiting
from .jdks import Jdk

HOST = "127.0.0.1"
CLIENTS = 8
TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"
SPAN_ID = "00f067aa0ba902b7"
TRACEPARENT = f"00-{TRACE_ID}-{SPAN_ID}-01"
SECRET = "hunter2"
CLOSED = 0  # in place of a status


def start(
    jdk: Jdk,
    site: str,
    folder: Path,
    agent: str | None = None,
    flags: Sequence[str] = (),
) -> jvm.Running:
    """`site` is the arguments of servers.Main. Returns once it listens."""
    name = "jakarta" if site.startswith("Tomcat") else "javax"
    class_path = (paths.APPS / "servers" / f"{name}.classpath").read_text().strip()
    flags = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp", class_path, *flags]
    running = jvm.start(jdk, f"servers.Main {site}", folder, agent, flags)
    try:
        running.wait_for("ready")
    except AssertionError:
        running.kill()
        raise
    return running


def port_of(running: jvm.Running) -> int:
    return jvm.parse_report(running.output())["port"]


def send(
    running: jvm.Running, targets: Sequence[str], method: str = "POST"
) -> list[int]:
    """Sends each with a trace id and some secrets, and returns the statuses."""
    port = port_of(running)
    headers = {"traceparent": TRACEPARENT, "Cookie": f"password={SECRET}"}

    def send_one(target: str) -> int:
        connection = http.client.HTTPConnection(
            HOST, port, timeout=jvm.TIME_LIMIT_SECONDS
        )
        try:
            connection.request(method, target, SECRET.encode(), headers)
            response = connection.getresponse()
            response.read()
            return response.status
        except ConnectionError:
            return CLOSED
        finally:
            connection.close()

    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(send_one, targets))


def call(running: jvm.Running, methods: Sequence[str]) -> list[str]:
    """Has GrpcSite call these, as in "/orders", and returns "METHOD STATUS" for
    each, in the order of their ends."""

    def answers() -> list[str]:
        lines = running.output().split("\n")[:-1]
        return [line.split(" ", 1)[1] for line in lines if line.startswith("called ")]

    before = len(answers())
    for method in methods:
        running.send(f"{method} {TRACEPARENT}")
    waiting.until(lambda: len(answers()) == before + len(methods))
    return answers()[before:]


def settle(running: jvm.Running) -> None:
    """A client can have its response before the handler has returned, which ends the
    request. Returns once the server is idle."""
    running.wait_until_idle()
