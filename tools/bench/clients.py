"""Clients on bare sockets, so that their own speed is not what is measured."""

import selectors
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

from bench.running import Node

UPGRADE = ("Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
           "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n")


def connect(address: str) -> socket.socket:
    host, port = address.split(":")
    return socket.create_connection((host, int(port)))


def open_channel(node: Node, channel: str, parameters: str = "") -> socket.socket:
    link = connect(node.address)
    link.sendall(f"GET /streams/readings/{channel}?{parameters} HTTP/1.1\r\n"
                 f"{UPGRADE if channel != 'sse' else ''}\r\n".encode())
    assert link.recv(4096).startswith((b"HTTP/1.1 101", b"HTTP/1.1 200"))
    return link


def watch(links: list[socket.socket]) -> selectors.BaseSelector:
    selector = selectors.DefaultSelector()
    for link in links:
        selector.register(link, selectors.EVENT_READ, link)
    return selector


def read_to_the_end(links: list[socket.socket]) -> int:
    selector, space, total = watch(links), bytearray(1 << 18), 0
    while selector.get_map():
        for key, _ in selector.select():
            total += (size := key.data.recv_into(space))
            if not size:
                selector.unregister(key.data).data.close()
    return total


def post_each(node: Node, bodies: list[bytes], clients: int) -> None:
    """Each client waits for an answer before it sends again."""
    links = [connect(node.address) for _ in range(clients)]
    requests = (b"POST /streams/readings HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s"
                % (len(body), body) for body in bodies)
    selector = watch(links)
    for link in links:
        link.sendall(next(requests))
    while selector.get_map():
        for key, _ in selector.select():
            assert key.data.recv(4096).startswith(b"HTTP/1.1 200")
            if request := next(requests, None):
                key.data.sendall(request)
            else:
                selector.unregister(key.data).data.close()


def websocket_frames(messages: list[bytes]) -> bytes:
    """For messages of 126 bytes to 64 KiB. A mask of zeros leaves them as they are."""
    return b"".join(struct.pack("!BBHI", 0x81, 0xFE, len(text), 0) + text for text in messages)


def send_frames(node: Node, frames: bytes, count: int) -> None:
    """Returns when each has its receipt."""
    with open_channel(node, "publish") as link, ThreadPoolExecutor() as pool:
        pool.submit(link.sendall, frames)
        while count:
            assert (receipts := link.recv(1 << 20))
            count -= receipts.count(b"{")


def mqtt_packets(topic: bytes, messages: list[bytes]) -> bytes:
    """An MQTT 3.1.1 session at QoS 0, for messages of 128 bytes to 16 KiB."""
    bodies = (struct.pack("!H", len(topic)) + topic + text for text in messages)
    return b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00" + b"".join(
        bytes([0x30, len(body) & 127 | 128, len(body) >> 7]) + body for body in bodies)
