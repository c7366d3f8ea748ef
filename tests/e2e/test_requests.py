"""The requests of each framework, against the client's counts and the server's meters.
Every JVM here verifies all its classes, the changed ones of the JDK too."""

import gzip
import http.client
import math
import socket
from collections import Counter

import pytest

from harness import jdks, jvm, paths, servers
from harness.requests import Requests

FILE = "recording.pb.gz"
AGENT = f"file={FILE},cpu=2ms,wall=10ms"
VERIFY = ["-Xverify:all"]
ORDERS = 40
ORDER = "POST /orders/{id}"
COMPUTE = "servers.Endpoints.compute"
ASYNC_WAIT_NS = 20e6
UUID = "123e4567-e89b-12d3-a456-426614174000"

# What the client sends, the status that it gets, and the request's name.
OTHERS = [
    (f"/users/{UUID}?token={servers.SECRET}", 200, "POST /users/{id}"),
    (f"/users/0123456789abcdef;id={servers.SECRET}", 200, "POST /users/{id}"),
    (f"/users/{servers.SECRET}@example.com", 200, "POST /users/{id}"),
    (f"/users/{servers.SECRET}%40example.com", 200, "POST /users/{id}"),
    ("/users/01ARZ3NDEKTSV4RRFFQ69G5FAV", 200, "POST /users/{id}"),
    (f"/users/Zk3xQ9vLmP2aT7wYb8Nc.{servers.SECRET}", 200, "POST /users/{id}"),
    ("/@me/Base64Utf8Encoder-3.7.1.js", 200, "POST /@me/Base64Utf8Encoder-3.7.1.js"),
    ("/v2/cafe", 200, "POST /v2/cafe"),
    ("/missing", 404, "POST /missing"),
    ("/unavailable", 503, "POST /unavailable"),
    ("/later", 200, "POST /later"),
    ("/later/unavailable", 503, "POST /later/unavailable"),
]
# A handler that loses its core until the later reply is sent was not asynchronous, so
# there are several waves of those.
MIX = OTHERS * 3 + [("/later", 200, "POST /later")] * 3 * servers.CLIENTS


def on(version, site):
    """A case that is about this JDK's own classes, and is skipped without it."""
    jdk = jdks.nearest(version)
    reason = f"JDK {version} is not in JVMPROF_JDKS"
    skip = pytest.mark.skipif(jdk.version != version, reason=reason)
    name = f"jdk{version}-{site}".replace(" ", "-")
    return pytest.param(jdk, site, id=name, marks=skip)


def near(version, site):
    """A case that any JDK will do for. It is named after the one that runs it."""
    return on(jdks.nearest(version).version, site)


def own_figures(run, key):
    return [value for name, value in run.report.items() if name.startswith(f"{key}.")]


def assert_like_the_servers_own(endpoint, run):
    latencies = sorted(own_figures(run, "latency"))
    for percent in (25, 50):
        truth = latencies[math.ceil(len(latencies) * percent / 100) - 1]
        assert endpoint.percentile_ns(percent) == pytest.approx(truth, rel=0.05)
    assert endpoint.alloc_bytes > sum(own_figures(run, "allocated"))
    assert endpoint.cpu_ns > 0.95 * sum(own_figures(run, "cpu"))


def assert_each_like_the_servers_own(requests, name, run):
    """Medians, as the first requests also load the framework's classes."""
    kept = [each for each in requests.kept.values() if each.name == name]
    assert len(kept) > ORDERS * 0.9, "they are long enough to be sampled"
    allocated = sorted(each.alloc_bytes for each in kept)[len(kept) // 2]
    truth = sorted(own_figures(run, "allocated"))[ORDERS // 2]
    assert allocated == pytest.approx(truth, rel=0.01)
    assert {each.trace_id for each in kept} == {servers.TRACE_ID}


def assert_samples_know(requests, name):
    inside = [event for event in requests.events if COMPUTE in event.methods]
    assert {event.kind for event in inside} >= {"cpu", "wall", "alloc"}
    assert {event.labels.get("request") for event in inside} == {name}
    assert {requests.kept[event.request].name for event in inside} == {name}


def assert_discreet(path, requests):
    content = gzip.decompress(path.read_bytes())
    assert servers.SECRET.encode() not in content
    assert servers.SPAN_ID.encode() not in content
    assert not [text for text in requests.warnings if "missing" in text]


@pytest.mark.parametrize(
    "on_jdk, site",
    [
        near(8, "JettySite"),
        near(11, "TomcatSite"),
        on(8, "JdkSite"),
        near(25, "JdkSite"),
        near(17, "NettySite"),
    ],
)
def test_http(on_jdk, site, tmp_path):
    with servers.start(on_jdk, site, tmp_path, AGENT, VERIFY) as running:
        statuses = servers.send(running, [target for target, _, _ in MIX])
        assert statuses == [status for _, status, _ in MIX]
        assert set(servers.send(running, ["/throw"] * 3)) < {500, servers.CLOSED}
        orders = [f"/orders/{number}" for number in range(ORDERS)]
        assert servers.send(running, orders) == [200] * ORDERS
        servers.settle(running)
        run = running.finish()
    requests = Requests(tmp_path / FILE)
    counts = Counter(name for _, _, name in MIX)
    errors = Counter(name for _, status, name in MIX if status >= 500)
    expected = {name: (count, errors[name]) for name, count in counts.items()}
    assert requests.counts == {**expected, ORDER: (ORDERS, 0), "POST /throw": (3, 3)}

    assert_like_the_servers_own(requests.endpoints[ORDER], run)
    assert_each_like_the_servers_own(requests, ORDER, run)
    assert_samples_know(requests, ORDER)
    assert_discreet(tmp_path / FILE, requests)
    later = requests.endpoints["POST /later"]
    assert later.latency_ns >= later.count * ASYNC_WAIT_NS
    assert later.async_count > 0 and 0 < later.unfollowed_ns < later.latency_ns
    assert requests.endpoints[ORDER].async_count == 0


def test_spring_names_requests_by_their_routes(tmp_path):
    """More paths than there is room for names, and none of them is in the file."""
    agent = f"{AGENT},memlimit=8m"
    with servers.start(jdks.nearest(8), "SpringSite", tmp_path, agent) as running:
        customers = [f"/customers/name{number}" for number in range(100)]
        assert set(servers.send(running, customers)) == {200}
        servers.send(running, [f"{path}/orders" for path in customers[:ORDERS]])
        servers.settle(running)
        run = running.finish()
    requests = Requests(tmp_path / FILE)
    name = "POST /customers/{name}/orders"
    assert requests.counts == {"POST /customers/{name}": (100, 0), name: (ORDERS, 0)}
    assert_each_like_the_servers_own(requests, name, run)
    assert_samples_know(requests, name)


def test_grpc(tmp_path):
    answers = {
        "/later": "OK",
        "/missing": "NOT_FOUND",
        "/later-unavailable": "UNAVAILABLE",
        "/unavailable": "UNAVAILABLE",
        "/throw": "UNKNOWN",
        "/unheard-of": "UNIMPLEMENTED",
    }
    with servers.start(
        jdks.nearest(17), "GrpcSite", tmp_path, AGENT, VERIFY
    ) as running:
        heard = Counter(servers.call(running, [*answers] * 2))
        assert heard == {f"{method} {status}": 2 for method, status in answers.items()}
        assert servers.call(running, ["/orders"] * ORDERS) == ["/orders OK"] * ORDERS
        servers.settle(running)
        run = running.finish()
    requests = Requests(tmp_path / FILE)
    name = "shop.Site/orders"
    expected = {
        f"shop.Site{method}": (2, 0 if status in ("OK", "NOT_FOUND") else 2)
        for method, status in answers.items()
    }
    assert requests.counts == {**expected, name: (ORDERS, 0)}
    assert requests.endpoints[name].latency_ns > sum(own_figures(run, "latency"))
    assert_each_like_the_servers_own(requests, name, run)
    assert_samples_know(requests, name)
    assert_discreet(tmp_path / FILE, requests)
    assert requests.endpoints["shop.Site/later"].latency_ns >= 2 * ASYNC_WAIT_NS


def test_netty_pipelining_and_interim_responses(newest_jdk, tmp_path):
    heads = [
        "GET /unavailable HTTP/1.1",
        f"GET http://user:{servers.SECRET}@localhost/proxied/7 HTTP/1.1",
        "BREW /coffee HTTP/1.1",
        "PUT /later HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1",
    ]
    with servers.start(newest_jdk, "NettySite", tmp_path, AGENT) as running:
        address = (servers.HOST, servers.port_of(running))
        with socket.create_connection(address, jvm.TIME_LIMIT_SECONDS) as connection:
            connection.sendall("".join(f"{h}\r\n\r\n" for h in heads).encode() + b".")
            lines = (line for line in connection.makefile() if line.startswith("HTTP"))
            statuses = [next(lines).split()[1] for _ in range(5)]
        assert statuses == ["503", "200", "200", "100", "200"]
        servers.settle(running)
        running.finish()
    requests = Requests(tmp_path / FILE)
    assert requests.counts == {
        "GET /unavailable": (1, 1),
        "GET /proxied/{id}": (1, 0),
        "OTHER /coffee": (1, 0),
        "PUT /later": (1, 0),
    }
    assert requests.endpoints["PUT /later"].latency_ns >= ASYNC_WAIT_NS
    assert_discreet(tmp_path / FILE, requests)


@pytest.mark.parametrize(
    "on_jdk, site", [on(21, "JdkSite virtual"), on(25, "TomcatSite virtual")]
)
def test_servers_on_virtual_threads(on_jdk, site, tmp_path):
    with servers.start(on_jdk, site, tmp_path, AGENT, VERIFY) as running:
        assert servers.send(running, ["/orders/1"] * ORDERS) == [200] * ORDERS
        servers.settle(running)
        running.finish()
    requests = Requests(tmp_path / FILE)
    assert requests.counts == {ORDER: (ORDERS, 0)}
    assert_samples_know(requests, ORDER)
    allocated = sorted(each.alloc_bytes for each in requests.kept.values())
    assert allocated[len(allocated) // 2] == pytest.approx(1000 * 4016, rel=0.01)


@pytest.mark.parametrize("on_jdk, site", [near(8, "JettySite"), near(21, "JdkSite")])
def test_attach_end_and_attach_again(on_jdk, site, tmp_path):
    with servers.start(on_jdk, site, tmp_path / "jvm") as running:
        for round_ in (1, 2):
            assert servers.send(running, ["/unrecorded", "/later"]) == [200, 200]
            servers.settle(running)
            with jvm.attached(running, tmp_path / f"{round_}.pb.gz"):
                servers.send(running, [f"/round-{round_}", "/later"] * 5)
                servers.settle(running)
            requests = Requests(tmp_path / f"{round_}.pb.gz")
            expected = {f"POST /round-{round_}": (5, 0), "POST /later": (5, 0)}
            assert requests.counts == expected
        running.finish()


@pytest.mark.parametrize("version", [11, 25])
def test_a_later_attach_changes_only_a_class_that_lost_its_hooks(version, tmp_path):
    chain = "com.sun.net.httpserver.Filter$Chain"
    jar = jvm.java_agent_jar("servers.RetransformOnRequest", tmp_path)
    log = tmp_path / "changes.log"
    flags = [f"-javaagent:{jar}={chain}", f"-Xlog:redefine+class+load:file={log}"]
    folder = tmp_path / "jvm"

    def classes_changed_by_recording(running):
        before = log.read_text().count("redefined name=")
        path = tmp_path / f"{len(list(tmp_path.glob('*.pb.gz')))}.pb.gz"
        with jvm.attached(running, path):
            servers.send(running, ["/now", "/later"])
            servers.settle(running)
        assert Requests(path).counts == {"POST /now": (1, 0), "POST /later": (1, 0)}
        return log.read_text().count("redefined name=") - before

    with servers.start(
        jdks.nearest(version), "JdkSite", folder, None, flags
    ) as running:
        servers.send(running, ["/unrecorded"])
        assert classes_changed_by_recording(running) == 3
        assert classes_changed_by_recording(running) == 0
        (folder / "retransform").touch()
        running.wait_for("retransformed", "stderr")
        assert classes_changed_by_recording(running) == 1
        running.finish()


def test_a_netty_connection_that_outlives_a_recording(newest_jdk, tmp_path):
    """The first recording sees a request begin, and nothing sees its response."""
    with servers.start(newest_jdk, "NettySite", tmp_path / "jvm") as running:
        connection = http.client.HTTPConnection(
            servers.HOST, servers.port_of(running), timeout=jvm.TIME_LIMIT_SECONDS
        )
        with jvm.attached(running, tmp_path / "1.pb.gz"):
            connection.request("POST", "/first", headers={"Content-Length": "1"})
            servers.settle(running)
        connection.send(b".")
        connection.getresponse().read()
        with jvm.attached(running, tmp_path / "2.pb.gz"):
            for path in ("/unavailable", "/last"):
                connection.request("GET", path)
                connection.getresponse().read()
            servers.settle(running)
        connection.close()
        running.finish()
    counts = Requests(tmp_path / "2.pb.gz").counts
    assert counts == {"GET /unavailable": (1, 1), "GET /last": (1, 0)}


def test_a_client_cannot_crowd_out_real_paths(newest_jdk, tmp_path):
    agent = f"file={FILE},memlimit=4m"
    with servers.start(newest_jdk, "JdkSite", tmp_path, agent) as running:
        servers.send(running, [f"/missing-{number}x" for number in range(100)])
        servers.send(running, ["/real", f"/{'long' * 500}"])
        servers.settle(running)
        running.finish()
    counts = Requests(tmp_path / FILE).counts
    assert sum(count for count, _ in counts.values()) == 102
    assert counts["[other requests]"][0] > 80
    assert counts["POST /real"] == counts[f"POST /{'long' * 500}"[:160]] == (1, 0)


def test_a_redeployed_application_is_unloaded_under_traffic(newest_jdk, tmp_path):
    """A concurrent collector keeps whatever a weak reference was asked for."""
    class_path = (paths.APPS / "servers" / "javax.classpath").read_text().strip()
    flags = ["-XX:+UseG1GC", "-XX:+ExplicitGCInvokesConcurrent", "-cp", class_path]
    path, run = jvm.record(newest_jdk, "servers.Redeploy", tmp_path, "", flags)
    assert run.report["unloaded"] == 1
    assert "GET /page" in Requests(path).counts
