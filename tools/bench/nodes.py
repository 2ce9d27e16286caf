"""Through nodes, with the log on disk, in elements per second of wall time."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import websocket

from bench.measure import header, query_text, rate, row
from bench.messages import START, Streams, utc
from bench.running import Node, running_node

BATCH = 2000


def batches(streams: Streams) -> list[bytes]:
    with streams.file().open("rb") as lines:
        return list(iter(lambda: b"".join(islice(lines, BATCH)), b""))


def last_close(streams: Streams) -> str:
    return utc(START + (streams.elements + 998) // 1000)


def publish(node: Node, bodies: list[bytes], until: str) -> None:
    for body in bodies:
        node.request("POST", "/streams/readings", body)
    node.request("POST", f"/streams/readings?until={until}Z")


def time_to_last_report(streams: Streams, source: Node, sink: Node, name: str) -> float:
    """From the first POST until a WebSocket subscriber has the report of the last window."""
    bodies, until = batches(streams), last_close(streams)
    socket = websocket.create_connection(f"ws://{sink.address}/streams/{name}/ws", timeout=120,
                                         skip_utf8_validation=True)
    with ThreadPoolExecutor() as pool:
        start = time.monotonic()
        publishing = pool.submit(publish, source, bodies, until)
        while until.encode() not in socket.recv_data()[1][:1000]:
            pass
        seconds = time.monotonic() - start
        publishing.result()
    socket.close()
    return seconds


def node(streams: Streams) -> None:
    header("POST, query A, WebSocket", "per CPU-second of the node", "peak memory")
    with running_node(streams.folder) as only:
        only.request("PUT", "/streams/readings")
        only.request("PUT", "/queries/mean", query_text("average").encode())
        seconds = time_to_last_report(streams, only, only, "mean")
        row(rate(streams.elements, seconds), rate(streams.elements, only.cpu()),
            f"{only.memory('VmHWM'):.0f} MiB")


def threshold_query(number: int) -> bytes:
    """Queries that differ in a filter, and have little output."""
    return (query_text("average").replace("?sensor (AVG", "(AVG").replace("GROUP BY ?sensor", "")
            .replace("?value } }", f"?value }} FILTER(?value > {number}) }}").encode())


def sharing(streams: Streams) -> None:
    header("queries on one stream", "elements a second", "CPU seconds")
    for count in (1, 100):
        with running_node(streams.folder) as only:
            only.request("PUT", "/streams/readings")
            for number in range(count):
                only.request("PUT", f"/queries/q{number}", threshold_query(number))
            seconds = time_to_last_report(streams, only, only, f"q{count - 1}")
            queries = json.loads(only.request("GET", "/queries"))
            assert all(query["status"] == "running" for query in queries)
            row(count, rate(streams.elements, seconds), f"{only.cpu():.1f}")


SUITES = {suite.__name__: suite for suite in (node, sharing)}
