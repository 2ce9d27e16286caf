"""The limits on what a node is sent. After each refusal it still works."""

import contextlib
import json
import resource
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests
import websocket

from support.elements import reading, total
from support.program import json_lines, wait_for, wesp

MIB = 2 ** 20


@pytest.fixture(autouse=True)
def stays_within_its_caps(running):
    yield
    for node in running:
        node.get("/healthz")
        with open(f"/proc/{node.process.pid}/status") as status:
            assert int(status.read().split("VmHWM:")[1].split()[0]) < 1500 * 1024


@pytest.fixture
def dial(source):
    resource.prlimit(source.process.pid, resource.RLIMIT_CPU, (20, 20))
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(
            socket.create_connection(("127.0.0.1", urlsplit(source.url).port), timeout=20))


def subscribe(source, dial, path):
    return websocket.create_connection(source.url.replace("http", "ws") + path, socket=dial())


def test_body(source):
    assert source.post("/streams/in", reading(1, 1).ljust(32 * MIB)).json()["accepted"] == 1
    chunks = (b" " * MIB for _ in range(65))
    assert "limit of 64 MiB" in source.post("/streams/in", chunks, status=413).text


LONG = "a:" + "x" * 100000
MULTIPLIERS = {
    "values": lambda: '{"a:p": [' + "1," * 4 * MIB + "1]}",
    "a list": lambda: "<a:s> <a:p> (" + "1 " * 8 * MIB + ") .",
    "one long IRI": lambda: json.dumps({"@context": {"p": LONG}, "@graph": [
        {"@id": f"a:{n}", "@graph": {"p": 1}} for n in range(30000)]}),
}


@pytest.mark.parametrize("name", MULTIPLIERS)
def test_a_body_that_multiplies(name, start_node, caps, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", caps["env"]["ASAN_OPTIONS"])
    node = start_node()
    node.put("/streams/in")
    detail = node.post("/streams/in", MULTIPLIERS[name](), status=413).json()["detail"]
    assert ("expand to far more" if "IRI" in name else "limit of 1 GiB") in detail


def test_bodies_at_once(source, dial):
    uploads = [dial() for _ in range(9)]
    for upload in uploads:
        upload.sendall(b"POST /streams/in HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (61 * MIB))
        upload.sendall(bytes(60 * MIB))
    [refused] = select.select(uploads, [], [], 20)[0]
    assert b"limit of 512 MiB at once" in refused.recv(999)
    assert source.post("/streams/in", reading(1, 1)).json()["accepted"] == 1


def test_headers(source):
    source.get("/streams/in?_=" + "x" * 60000)
    assert "limit of 80 KiB" in source.get("/streams/in?_=" + "x" * 90000, status=413).text


def test_idempotency_key(source):
    source.post("/streams/in", reading(1, 1), headers={"Idempotency-Key": "k" * 255})
    assert "limit of 255 bytes" in source.post(
        "/streams/in", reading(1, 1), headers={"Idempotency-Key": "k" * 256}, status=400).text


def test_websocket_message(source, dial):
    client = subscribe(source, dial, "/streams/in/publish")
    client.send(reading(1, 1).ljust(MIB))
    assert json.loads(client.recv())["accepted"] == 1
    client.sock.sendall(b"\x81\xff" + (65 * MIB).to_bytes(8, "big") + b"maskdata")
    assert client.recv_frame().data[:2] == (1009).to_bytes(2, "big")


def test_websocket_message_of_a_reader(start_node):
    node = start_node("streams: {in: }\nusers: {anonymous: {read: all}}")
    url = node.url.replace("http", "ws") + "/streams/in/ws"
    with contextlib.closing(websocket.create_connection(url, timeout=20)) as client:
        client.sock.sendall(b"\x81\xff" + MIB.to_bytes(8, "big") + b"maskdata")
        assert client.recv_frame().data[:2] == (1009).to_bytes(2, "big")


def test_pings_whose_answers_are_not_read(source, dial):
    client = subscribe(source, dial, "/streams/in/ws")
    with pytest.raises(ConnectionError):
        for _ in range(1000):
            client.sock.sendall((b"\x89\xfdmask" + bytes(125)) * 1000)


def test_connections(source, dial):
    resource.prlimit(source.process.pid, resource.RLIMIT_NOFILE, (100, 100))
    source.get("/healthz")
    crowd = [dial() for _ in range(150)]
    assert crowd[-1].recv(1) == b""
    assert source.post("/streams/in", reading(1, 1)).json()["accepted"] == 1
    for connection in crowd:
        connection.close()


def test_a_refused_message_is_kept_in_part(source, dial):
    subscribe(source, dial, "/streams/in/ws").send("x" * 3 * MIB)
    [reject] = json_lines(wait_for(lambda: source.get("/streams/in/rejects").text))
    assert len(reject["@graph"][0]["urn:wesp:node:message"]) == 2 * MIB


def test_queries_of_a_user(start_node):
    node = start_node("streams: {in: }\nusers: {me: {token: secret, read: all}}")
    me = {"Authorization": "Bearer secret"}
    for number in range(100):
        node.put(f"/queries/q{number}", total(), headers=me)
    assert "may have 100 queries" in node.put("/queries/more", total(), headers=me, status=403).text


def test_sparql_requests_at_once(node, web):
    release = threading.Event()
    web.routes["/slow"] = lambda _: release.wait(20) and 500
    ask = f"ASK {{ SERVICE SILENT <{web.url}/slow> {{ ?s ?p ?o }} }}"
    with ThreadPoolExecutor(8) as pool:
        replies = [pool.submit(requests.get, node.url + "/sparql", {"query": ask}, timeout=60)
                   for _ in range(8)]
        wait_for(lambda: len(web.requests) == 8)
        refusal = node.get("/sparql", params={"query": "ASK {}"}, status=503)
        release.set()
    assert "limit of 8 queries" in refusal.text and all(reply.result().ok for reply in replies)


def test_slow_patterns_do_not_outlast_the_timeout(start_node):
    node = start_node("query_timeout: 300ms")
    resource.prlimit(node.process.pid, resource.RLIMIT_CPU, (20, 20))
    values = " ".join(f"'{'a' * 21}b{n}'" for n in range(300))
    reply = node.get("/sparql", status=422, params={
        "query": f"ASK {{ VALUES ?v {{ {values} }} FILTER REGEX(?v, '^(a+)+$') }}"})
    assert "limit of 0.3 s" in reply.text


def zigzag(axes):
    """One way round, it crosses itself the other way round 400 million times."""
    points = ",".join("%g %g" % (n % 2, n / 20000)[::axes] for n in range(20000))
    return f"'LINESTRING({points})'^^<http://www.opengis.net/ont/geosparql#wktLiteral>"


@pytest.mark.parametrize("call", ["regex", "intersection", "sfTouches"])
def test_one_call_does_not_outlast_the_timeout(call, start_node):
    node = start_node("query_timeout: 300ms")
    resource.prlimit(node.process.pid, resource.RLIMIT_CPU, (20, 20))
    expression = (f"REGEX('{'a' * 900000}', '[a-z]*[0-9]')" if call == "regex" else
                  f"<http://www.opengis.net/def/function/geosparql/{call}>"
                  f"({zigzag(1)}, {zigzag(-1)})")
    reply = node.post("/sparql", {"query": f"ASK {{ FILTER ({expression}) }}"}, status=422)
    assert "limit of 0.3 s" in reply.text


def test_remote_context(start_node, web):
    node = start_node("context_hosts: [127.0.0.1]\nstreams: {in: }")
    for size, status in [(2, 200), (9, 400)]:
        web.routes[f"/{size}"] = '{"@context": {}}'.ljust(size * MIB)
        reply = node.post("/streams/in", json.dumps({"@context": f"{web.url}/{size}", "a:p": 1}),
                          status=status)
    assert "limit of 8 MiB" in reply.text


def test_reply(node, web):
    def without_end(request):
        request.send_response(200)
        request.end_headers()
        with contextlib.suppress(ConnectionError):
            for _ in range(300):
                request.wfile.write(b" " * MIB)

    web.routes["/usual"] = '{"head": {"vars": []}, "results": {"bindings": [{}]}}'.ljust(32 * MIB)
    web.routes["/endless"] = without_end
    ask = "/sparql?query=ASK { SERVICE <%s/%s> {} }"
    assert node.get(ask % (web.url, "usual")).json()["boolean"]
    assert "limit of 256 MiB" in node.get(ask % (web.url, "endless"), status=503).text


def test_redirects(web):
    def hop(request):
        left = int(request.path.partition("?")[2])
        if not left:
            return '{"@context": {}}'
        request.send_response(302)
        request.send_header("Location", f"/hop?{left - 1}")
        request.end_headers()

    web.routes["/hop"] = hop
    for hops, status in [(10, 0), (11, 1)]:
        done = wesp("convert", "-", stdin=json.dumps({"@context": f"{web.url}/hop?{hops}"}),
                    status=status)
    assert "(10) redirects" in done.stderr


def test_a_slow_regular_expression_has_until_the_timeout(node):
    query = f"ASK {{ FILTER REGEX('{'a' * 60000},y,x', '[^,]*,x$') }}"
    assert node.post("/sparql", {"query": query}).json()["boolean"] is True
