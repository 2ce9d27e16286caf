"""WebSocket, SSE and HTTP pull, read by other people's clients and by `wesp sub`."""

import json
from contextlib import closing
from itertools import islice

import pytest
import websocket
from pyld import jsonld

from support.elements import EX, XSD, numbers_in, reading, stamp
from support.program import json_lines, wait_for, wesp


@pytest.fixture
def filled(source):
    source.post("/streams/in", "".join(reading(n, n) for n in range(5)))
    return source


def connect(node, parameters=""):
    return closing(node.socket(f"/streams/in/ws?{parameters}"))


@pytest.mark.parametrize("place, first", [
    ("", 5), ("from=now", 5), ("from=start", 0), ("from=3", 3), (f"from={stamp(1.5)}", 2)])
def test_a_websocket_gets_one_element_a_frame(place, first, filled):
    with connect(filled, place) as client:
        filled.post("/streams/in", reading(5, 5) + reading(6, 6))
        frames = [client.recv() for _ in range(first, 7)]
    assert all(isinstance(frame, str) for frame in frames)
    assert numbers_in(map(json.loads, frames)) == list(range(first, 7))


def test_until_ends_a_subscription(filled):
    with connect(filled, f"from=start&until={stamp(2)}") as client:
        assert numbers_in(map(json.loads, iter(client.recv, ""))) == [0, 1, 2]


def test_events_resume_from_the_last_id(filled):
    with filled.get("/streams/in/sse?from=start", headers={"Last-Event-ID": "2"}, stream=True,
                    status=200) as reply:
        lines = list(islice((line for line in reply.iter_lines(None) if line[:1].isalpha()), 4))
    assert reply.headers["X-Accel-Buffering"] == "no"
    assert reply.headers["Connection"] == "close"

    assert lines[::2] == [b"id: 3", b"id: 4"]
    assert numbers_in(json.loads(line.removeprefix(b"data: ")) for line in lines[1::2]) == [3, 4]


def test_pages_link_to_the_next(filled):
    pages = [filled.get("/streams/in/elements?limit=2")]
    while "next" in pages[-1].links:
        pages.append(filled.http.get(pages[-1].links["next"]["url"]))
    assert [numbers_in(json_lines(page.text)) for page in pages] == [[0, 1], [2, 3], [4]]


def test_another_processor_reads_an_element_as_it_was_sent(source):
    sent = json.loads(reading(1, 1, {"@value": "1.50", "@type": XSD + "decimal"}))
    sent["prov:generatedAtTime"] = {"@value": stamp(1), "@type": XSD + "dateTime"}
    sent["prov:wasAttributedTo"] = {"@id": EX + "me", "name": {"@value": "é", "@language": "fr"}}
    source.post("/streams/in", json.dumps(sent))
    options = {"algorithm": "URDNA2015", "format": "application/n-quads"}
    assert jsonld.normalize(source.elements("in")[0], options) == jsonld.normalize(sent, options)


def test_a_stalled_subscriber_loses_nothing(source):
    with connect(source) as client:
        for n in range(40):
            source.post("/streams/in", reading(n, n, "x" * 500000))
        client.sock.settimeout(60)
        frames = [client.recv_frame().data for _ in range(40)]
    assert numbers_in(map(json.loads, frames)) == list(range(40))


@pytest.mark.parametrize("via", ["ws", "sse", "http"])
def test_sub_goes_on_from_where_it_stopped(via, filled, background):
    sub = background("sub", f"{filled.url}/streams/in", "--via", via, "--from", 3, "--count", 4)
    wait_for(lambda: sub.output().count("\n") == 2)
    filled.restart()
    filled.post("/streams/in", reading(5, 5) + reading(6, 6))
    assert numbers_in(json_lines(sub.finish())) == [3, 4, 5, 6]


def test_sub_says_what_is_wrong_with_a_url(filled):
    assert "catalog" in wesp("sub", filled.url + "/", status=1).stderr
    assert "nearest known is 'in'" in wesp("sub", filled.url + "/streams/inn", status=1).stderr


def test_web_pages_cannot_use_a_loopback_node(start_node):
    node = start_node("origins: [https://friend.example]\nstreams: {in: }")
    node.post("/streams/in", reading(1, 1), headers={"Origin": "https://foe.example"}, status=403)
    node.get("/streams/in/elements", headers={"Host": "foe.example"}, status=403)
    reply = node.post("/streams/in", reading(1, 1), headers={"Origin": "https://friend.example"})
    assert reply.headers["Access-Control-Allow-Origin"] == "https://friend.example"
    with pytest.raises(websocket.WebSocketBadStatusException):
        websocket.create_connection(node.url.replace("http", "ws") + "/streams/in/ws",
                                    origin="https://foe.example")
