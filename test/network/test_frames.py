"""WebSocket frames as RFC 6455 allows them and as it does not, sent by another implementation."""

import json
import socket
from contextlib import closing

import pytest
from websocket import ABNF

from support.elements import numbers_in, reading

TEXT, MORE, BINARY = ABNF.OPCODE_TEXT, ABNF.OPCODE_CONT, ABNF.OPCODE_BINARY
PING, PONG, CLOSE = ABNF.OPCODE_PING, ABNF.OPCODE_PONG, ABNF.OPCODE_CLOSE


def frame(opcode, data=b"", final=1, reserved=0, masked=1):
    return ABNF(final, reserved, 0, 0, opcode, masked, data).format()


@pytest.fixture
def client(source):
    with closing(source.socket("/streams/in/publish")) as link:
        link.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield link


@pytest.mark.parametrize("step", [1, 7, 1 << 20])
def test_a_message_may_be_in_fragments_around_a_ping(step, source, client):
    text = reading(1, 1, "é").replace("\\u00e9", "é").encode()
    middle = text.index("é".encode()) + 1
    sent = (frame(TEXT, text[:middle], final=0) + frame(PING, b"there?") + frame(PONG)
            + frame(MORE, final=0) + frame(MORE, text[middle:]))
    for at in range(0, len(sent), step):
        client.sock.sendall(sent[at:at + step])
    client.sock.sendall(frame(BINARY, reading(2, 2, "x" * 300_000).encode()))
    pong = client.recv_frame()
    assert (pong.opcode, pong.data) == (PONG, b"there?")
    assert [json.loads(client.recv())["next"] for _ in range(2)] == [1, 2]
    stored = source.get("/streams/in/elements").content.decode()
    assert "é" in stored and "x" * 300_000 in stored and numbers_in(source.elements("in")) == [1, 2]


ENDINGS = {
    "a close": (frame(CLOSE, b"\x0f\xa0bye"), 4000),
    "no mask": (frame(TEXT, b"x", masked=0), 1002),
    "a reserved bit": (frame(TEXT, b"x", reserved=1), 1002),
    "an unknown opcode": (b"\x83\x80mask", 1002),
    "an unknown control": (b"\x8b\x80mask", 1002),
    "more of nothing": (frame(MORE, b"x"), 1002),
    "a message in another": (frame(TEXT, b"x", final=0) + frame(TEXT, b"x"), 1002),
    "a ping in parts": (frame(PING, final=0), 1002),
    "a long ping": (frame(PING, b"x" * 126), 1002),
    "half a close code": (frame(CLOSE, b"\x03"), 1002),
    "a close code that is not for sending": (frame(CLOSE, b"\x03\xed"), 1002),
    "Latin-1": (frame(TEXT, b"\xe9"), 1007),
    "a size that would wrap": (frame(TEXT, b"x", final=0) + b"\x80\xff" + b"\xff" * 12, 1009),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_what_ends_a_connection_is_answered_with_a_code(name, source, client):
    sent, code = ENDINGS[name]
    client.sock.sendall(sent + frame(TEXT, reading(1, 1).encode()))
    answer = client.recv_frame()
    assert (answer.opcode, answer.data[:2]) == (CLOSE, code.to_bytes(2, "big"))
    assert source.elements("in") == []
