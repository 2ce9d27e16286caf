"""A node whose clocks the test moves, with libfaketime."""

import json
import socket
from datetime import datetime, timezone
from itertools import islice
from urllib.parse import urlsplit

import pytest

from support.elements import numbers_in, reading, stamp, total, totals_in
from support.program import wait_for

HOUR = 3600


def watermark(node):
    return node.get("/streams/in").json().get("node:watermark", "")


def test_windows_follow_a_machine_that_has_slept(start_with_clock):
    node, shift = start_with_clock("streams: {in: {lateness: 0s, max_skew: 2s}, out: {query: q}}",
                                   {"q": total("RANGE PT1S STEP PT1S")})
    node.post("/streams/in", reading(1, 0, 1, start=datetime.now(timezone.utc)))
    node.elements("out", 1)
    shift(HOUR)
    later = stamp(HOUR, datetime.now(timezone.utc))
    wait_for(lambda: watermark(node) > later)  # with no element to tell it
    node.post("/streams/in", "<a:o> <http://example.org/sensor> 0 ; <http://example.org/value> 2 .")
    [(_, first), (close, second)] = totals_in(node.elements("out", 2))
    assert (first, second) == (1, 2) and close > later and close.endswith(".000Z")


def test_a_clock_that_is_set_back_loses_and_repeats_nothing(start_with_clock):
    node, shift = start_with_clock("streams: {in: {lateness: 0s}, out: {query: q}}",
                                   {"q": total("RANGE PT1S STEP PT1S")})
    node.post("/streams/in", reading(1, 0, 1, start=datetime.now(timezone.utc)))
    node.elements("out", 1)
    before = watermark(node)
    shift(-HOUR)
    node.post("/streams/in", "<a:o> <http://example.org/sensor> 0 ; <http://example.org/value> 2 .")
    behind = reading(3, -HOUR, 100, start=datetime.now(timezone.utc))
    assert node.post("/streams/in", behind).json()["late"] == 1 and watermark(node) >= before
    shift(0)
    assert [value for _, value in totals_in(node.elements("out", 2))] == [1, 2]
    assert len(node.elements("in")) == 3


def test_a_silent_event_stream_has_heartbeats(start_with_clock):
    node, shift = start_with_clock("streams: {in: }", steady_too=True)
    with node.get("/streams/in/sse", stream=True) as reply:
        lines = filter(None, reply.iter_lines(None))
        assert next(lines) == b": heartbeat"
        shift(16)
        assert list(islice(lines, 1)) == [b": heartbeat"]
    assert reply.headers["X-Accel-Buffering"] == "no"


@pytest.mark.parametrize("sent, seconds", [(b"", 76), (b"POST /streams/in HTTP/1.1\r\n", 31)])
def test_a_client_that_falls_silent_is_dropped(sent, seconds, start_with_clock):
    node, shift = start_with_clock("streams: {in: }", steady_too=True)
    with socket.create_connection(("127.0.0.1", urlsplit(node.url).port), timeout=10) as client:
        client.sendall(sent)
        node.get("/healthz", headers={"Connection": "close"})  # by when it has been read
        shift(seconds)
        assert client.recv(1) == b""


@pytest.mark.parametrize("scheme", ["ws", "mqtt"])
def test_a_server_that_never_answers_is_tried_again(scheme, start_with_clock, web):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(8)  # less than the deadline, which only the shift can bring
        url = f"{scheme}://127.0.0.1:{server.getsockname()[1]}/t"
        web.routes["/"] = json.dumps({"dcat:accessURL": url})
        source = web.url + "/" if scheme == "ws" else url
        node, shift = start_with_clock(f"streams: {{in: {{from: '{source}'}}}}", steady_too=True)
        with server.accept()[0] as link:
            assert link.recv(999)
            shift(11)
            server.accept()[0].close()
    assert node.metric("origin_up", "in") == 0


def test_an_element_from_the_future_holds_up_no_other(broker, start_node):
    node = start_node(f"streams: {{in: {{from: '{broker.url}/t'}}, out: {{query: q}}}}",
                      {"q": total()})
    wait_for(lambda: "connected" in node.log())
    for line in [reading(1, 1, 1), reading(2, HOUR, 10, start=datetime.now(timezone.utc)),
                 reading(3, 5, 100), reading(4, 20)]:
        broker.publish("t", line)
    assert numbers_in(node.elements("in", 3)) == [1, 3, 4]
    assert totals_in(node.elements("out", 1)) == [(stamp(10), 101)]
    assert "in the future" in node.get("/streams/in/rejects").text
