"""POST: what is stored, what is dropped and what is refused."""

import json
import socket
import sqlite3
from contextlib import closing
from datetime import datetime, timezone

import pytest

from support.elements import EX, numbers_in, reading, stamp
from support.program import wait_for, wesp


def test_a_receipt_means_that_it_is_on_disk(source):
    receipt = source.post("/streams/in", reading(1, 5) + reading(2, 6)).json()
    assert receipt == {"accepted": 2, "duplicates": 0, "late": 0, "missed": 0, "next": 2}
    source.restart()
    assert numbers_in(source.elements("in")) == [1, 2]


def test_repeats_are_dropped_across_restarts(source):
    blank = reading(1, 1).replace(EX + "o1", "_:x")
    source.post("/streams/in", blank)
    source.restart()
    others = [reading(1, 2), reading(1, 1, 5)]
    receipt = source.post("/streams/in", blank.replace("_:x", "_:y") + "".join(others * 2)).json()
    assert (receipt["accepted"], receipt["duplicates"]) == (2, 3)


def test_a_plain_graph_gets_a_name_and_a_time_and_is_never_a_repeat(source):
    before = stamp(-1, datetime.now(timezone.utc))
    for _ in range(2):
        source.post("/streams/in", "<a:s> <a:p> 1 .", headers={"Content-Type": "text/turtle"})
    first, second = source.elements("in")
    assert second["@id"] == f"{source.url}/streams/in/elements/1"
    assert first["prov:generatedAtTime"] >= before
    assert source.get("/streams/in/elements/1").json() == second


def test_a_retried_request_is_taken_once(source):
    def send():
        return source.post("/streams/in", "<a:s> <a:p> 1 .",
                           headers={"Idempotency-Key": "k"}).json()

    first = send()
    source.restart()
    assert send() == first and len(source.elements("in")) == 1


@pytest.mark.parametrize("body, status, message", [
    ('{"@id": nope}', 400, "expected a value"),
    (reading(2, 2)[:50], 400, "the input ends"),
    ("[" * 200, 413, "nested"),
    (reading(2, 2).replace("T00", "T25"), 400, "not a possible time"),
    (reading(2, 3600, start=datetime.now(timezone.utc)), 400, "in the future"),
    (reading(2, 2, "x" * 2 ** 24), 413, "16 MiB"),
    (json.dumps({"@context": "http://127.0.0.1:1/c", "a": 1}), 400, "context_hosts"),
    (json.dumps({"@context": "file:///dev/null", "a": 1}), 400, "context_hosts"),
], ids=range(8))
def test_a_bad_request_stores_nothing(body, status, message, source):
    reply = source.post("/streams/in", reading(1, 1) + body, status=status)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert message in reply.json()["detail"] and reply.json()["line"] == 2
    assert source.post("/streams/in", reading(1, 1)).json()["next"] == 1
    assert source.metric("rejected_total", "in") == 1


def exchange(node, request, replies=1):
    host, port = node.url.removeprefix("http://").split(":")
    with socket.create_connection((host, port), timeout=20) as connection:
        connection.sendall(request.encode())
        text = b""
        while text.count(b"}\n") < replies:
            text += connection.recv(65536) or pytest.fail(text.decode())
    return text.decode()


def test_an_oversized_body_is_refused_before_it_is_sent(source):
    head = "POST /streams/in HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"
    assert "limit of 64 MiB" in exchange(source, head)


def test_pipelined_chunked_and_expectant_requests(source):
    one, two = reading(1, 1), reading(2, 2)
    text = exchange(source, (
        f"POST /streams/in HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {len(one)}\r\n\r\n"
        f"{one}POST /streams/in HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        f"{len(two):x}\r\n{two}\r\n0\r\n\r\n"), 2)
    assert text.startswith("HTTP/1.1 100") and numbers_in(source.elements("in")) == [1, 2]


@pytest.mark.parametrize("method, path, body, status, message", [
    ("POST", "/streams/inn", "{}", 404, "the nearest known is 'in'"),
    ("POST", "/streams/in?untill=now", "", 400, "the nearest known is 'until'"),
    ("POST", "/streams/in?until=2999-01-01T00:00:00Z", "", 400, "in the future"),
    ("PUT", "/streams/x", '{"retian": "1d"}', 400, "the nearest known is 'retain'"),
    ("PUT", "/streams/x", '{"from": "file:///etc/hostname"}', 400, "URL"),
    ("PUT", "/streams/a%2Fb", "", 400, "cannot be a name"),
    ("PATCH", "/streams/in", "", 405, "takes GET"),
])
def test_mistaken_requests(method, path, body, status, message, source):
    assert message in source.request(method, path, body, status).json()["detail"]


def test_retention_by_age_tells_a_reader_and_still_knows_repeats(node):
    node.put("/streams/in", '{"retain": "1s"}')
    node.post("/streams/in", reading(1, 1))
    wait_for(lambda: not node.elements("in"))
    assert "retention" in node.get("/streams/in/elements?from=0", status=410).text
    node.restart()
    assert node.post("/streams/in", reading(1, 1)).json()["duplicates"] == 1


def test_retention_by_size_keeps_the_newest(node):
    node.put("/streams/in", '{"max_size": "2kB"}')
    for n in range(20):
        node.post("/streams/in", reading(n, n))
    wait_for(lambda: node.metric("log_bytes", "in") <= 2000)
    kept = numbers_in(node.elements("in"))
    assert 0 < len(kept) < 20 and kept == list(range(20 - len(kept), 20))


def test_auto_lateness_outlasts_a_restart_and_goes_with_its_stream(node):
    def late_after_a_leap(name):
        node.post(f"/streams/{name}", reading(3, 300))
        return node.post(f"/streams/{name}", reading(4, 270)).json()["late"]

    def habits():
        with closing(sqlite3.connect(node.folder / "wesp-data/wesp.db")) as database:
            return database.execute("SELECT name FROM counters WHERE name LIKE '%/%'").fetchall()

    for name, second in [("unruly", 40), ("orderly", 101)]:
        node.put(f"/streams/{name}")
        node.post(f"/streams/{name}", reading(1, 100))
        node.post(f"/streams/{name}", reading(2, second))
    node.restart()
    assert (late_after_a_leap("unruly"), late_after_a_leap("orderly")) == (0, 1)
    node.delete("/streams/unruly")
    wait_for(lambda: len(habits()) == 2)


def test_the_store_is_for_one_node_and_one_format(source):
    command = ["serve", "--listen", "127.0.0.1:0", "--data", source.folder / "wesp-data"]
    assert "another node is using" in wesp(*command, status=1).stderr
    source.kill()
    with sqlite3.connect(source.folder / "wesp-data/wesp.db") as database:
        database.execute("PRAGMA user_version = 99")
    assert "format 99" in wesp(*command, status=1).stderr


def test_pub_checks_a_file_before_it_sends_any(node, write):
    url = f"{node.url}/streams/in"
    good = "".join(reading(n, n) for n in range(12000))
    assert "--create" in wesp("pub", url, write("s.jsonl", good), status=1).stderr
    assert "line 12001" in wesp("pub", url, write("s.jsonl", good + "{"), "--create",
                                status=1).stderr
    assert node.elements("in") == []
    assert "12000 accepted" in wesp("pub", url, stdin=good).stderr
