"""?order=time, and publishing over a WebSocket."""

import json
import random
from contextlib import closing
from itertools import islice

import pytest
import requests
import websocket

from support.elements import numbers_in, reading, stamp
from support.program import json_lines


def connect(node, path):
    return closing(node.socket(path))


def test_every_channel_gives_the_same_time_order(node):
    node.put("/streams/in", '{"lateness": "30s"}')
    chance = random.Random(1)
    numbers = sorted(range(100, 400), key=lambda n: n + chance.uniform(0, 25))
    with connect(node, f"/streams/in/ws?order=time&until={stamp(999)}") as client:
        for at in range(0, 300, 7):
            node.post("/streams/in", "".join(reading(n, n) for n in numbers[at:at + 7]))
        node.post(f"/streams/in?until={stamp(999)}", reading(0, 0))
        assert numbers_in(map(json.loads, iter(client.recv, ""))) == sorted(numbers)

    pages = [node.get("/streams/in/elements?order=time&limit=70")]
    while "next" in pages[-1].links:
        pages.append(node.http.get(pages[-1].links["next"]["url"]))
    assert numbers_in(json_lines("".join(page.text for page in pages))) == sorted(numbers)

    resumed = {"Last-Event-ID": str(numbers.index(200))}
    with node.get("/streams/in/sse?order=time", headers=resumed, stream=True, status=200) as reply:
        data = (json.loads(line[6:]) for line in reply.iter_lines(None) if line[:5] == b"data:")
        assert numbers_in(islice(data, 199)) == list(range(201, 400))


def test_a_publisher_gets_an_answer_to_each_message_in_order(source):
    with connect(source, "/streams/in/publish") as client:
        for message in [reading(1, 1), "{oops", reading(1, 1), reading(2, 2) + reading(3, 3)]:
            client.send(message)
        answers = [json.loads(client.recv()) for _ in range(4)]
    assert [answer.get("accepted") for answer in answers] == [1, None, 0, 2]
    assert answers[1]["status"] == 400 and numbers_in(source.elements("in")) == [1, 2, 3]


def test_a_subscriber_can_publish_and_is_sent_only_elements(source):
    with connect(source, "/streams/in/ws") as client:
        for message in ["{oops", reading(1, 1)]:
            client.send(message)
        assert numbers_in([json.loads(client.recv())]) == [1]
    assert "{oops" in source.get("/streams/in/rejects").text
    assert "/e1> {" in source.get("/streams/in/elements/0",
                                  headers={"Accept": "application/trig"}).text


@pytest.mark.parametrize("lateness", ["1s", "auto"])
def test_a_burst_of_messages_is_taken_as_one_request_each_would_be(lateness, start_node):
    chance, messages = random.Random(1), []
    for n in range(600):
        messages.append(chance.choices(
            [reading(n, n), reading(n, n) + reading(-n, n), reading(n, n - 50), "{oops",
             reading(n, 2 * 10 ** 9), reading(n, n - chance.randrange(3 + n // 4)),
             *messages[-3:][:1]], [40, 8, n > 400, 1, 1, 15, 4][:6 + bool(n)])[0])
    settings = {"lateness": lateness}
    node = start_node(json.dumps({"streams": {"burst": settings, "posted": settings}}))
    with connect(node, "/streams/burst/publish") as client:
        client.sock.sendall(b"".join(
            websocket.ABNF.create_frame(text, websocket.ABNF.OPCODE_TEXT).format()
            for text in messages))
        answers = [json.loads(client.recv()) for _ in messages]
    with requests.Session() as session:
        singly = [session.post(f"{node.url}/streams/posted", text, timeout=20).json()
                  for text in messages]
    untimed = {"detail": ""}  # it may say what the clock reads
    assert [answer | untimed for answer in answers] == [answer | untimed for answer in singly]
    assert all(any(answer.get(key) for answer in answers)
               for key in ("late", "duplicates", "status"))
    assert node.elements("burst") == node.elements("posted")
    assert (node.get("/streams/burst").json()["node:watermark"]
            == node.get("/streams/posted").json()["node:watermark"])
