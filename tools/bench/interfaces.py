"""Every way in and out, in every syntax."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from urllib.parse import quote

from bench import clients, library
from bench.lifting import SHAPES
from bench.measure import BINARY, Cost, cost_of, header, query_text, rate, row, run_query
from bench.messages import Streams, Style, messages, nquads, trig, usual
from bench.nodes import BATCH
from bench.running import PATIENT, READINGS, Node, running_node
from faults.broker import Broker

SYNTAXES = {"jsonld": usual, "trig": trig, "nquads": nquads}

# An interface, how many elements went through it, and what they cost.
Timing = tuple[str, int, Cost]


def speeds(count: int, cost: Cost) -> str:
    return f"{rate(count, cost.cpu)} / {rate(count, cost.wall)}"


def pieces(style: Style, count: int, size: int) -> list[bytes]:
    texts = list(messages(style, count))
    return ["".join(texts[at:at + size]).encode() for at in range(0, count, size)]


def run(streams: Streams, *arguments: object) -> Cost:
    return cost_of([BINARY, *map(str, arguments)], streams.folder / "output")


def commands(streams: Streams, syntax: str, count: int) -> Iterator[Timing]:
    file = streams.file(SYNTAXES[syntax], count)
    yield "`wesp query`, A", count, run_query(streams, query_text("average"), file)
    yield "`wesp convert` from it", count, run(streams, "convert", file)
    yield "`wesp convert` to it", count, run(streams, "convert", streams.file(count=count),
                                             "--format", syntax)
    yield "`wesp validate`", count, run(streams, "validate", file, "--shapes", SHAPES)
    with running_node(streams.folder, READINGS) as node:
        url = f"{node.url}/streams/readings"
        with node.timed() as cost:
            cost.cpu += run(streams, "pub", url, file).cpu
        yield "`wesp pub`, with the node", count, cost
        for via in ("ws", "sse", "http"):
            with node.timed() as cost:
                cost.cpu += run(streams, "sub", url, "--from=start", f"--count={count}",
                                f"--via={via}", f"--format={syntax}").cpu
            yield f"`wesp sub --via {via}`, with the node", count, cost


def calls(streams: Streams, syntax: str, count: int) -> Iterator[Timing]:
    for size in (BATCH, 1):
        yield f"libwesp, A, {size:,} a call", count, library.feed(
            library.load(), query_text("average"), pieces(SYNTAXES[syntax], count, size))


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def taking(streams: Streams, count: int) -> Iterator[tuple[Node, Cost]]:
    """Times a new node while it is given this many elements."""
    with running_node(streams.folder, READINGS) as node:
        with node.timed() as cost:
            yield node, cost
        assert node.holds(count)


def requests(streams: Streams, syntax: str, count: int) -> Iterator[Timing]:
    singles, bodies = (pieces(SYNTAXES[syntax], count, size) for size in (1, BATCH))
    for label, sent, total, senders in [
            (f"POST, {BATCH:,} a request", bodies, count, 1),
            ("POST, one a request", singles[:count // 100], count // 100, 1),
            ("the same from 64 clients", singles[:count // 5], count // 5, 64)]:
        with taking(streams, total) as (node, cost):
            clients.post_each(node, sent, senders)
        yield label, total, cost
    frames = clients.websocket_frames(singles)
    with taking(streams, count) as (node, cost):
        clients.send_frames(node, frames, count)
    yield "WebSocket, one a message, with receipts", count, cost


def mqtt(streams: Streams, syntax: str, count: int) -> Iterator[Timing]:
    count //= 4
    packets = clients.mqtt_packets(b"readings", pieces(SYNTAXES[syntax], count, 1))
    with closing(Broker(streams.folder / f"broker-{syntax}", PATIENT)) as broker:
        config = f"streams: {{readings: {{from: '{broker.url}/readings'}}}}"
        with running_node(streams.folder, config) as node, \
                clients.connect(broker.url.removeprefix("mqtt://")) as link:
            wait_for(lambda: " readings" in broker.log())
            with node.timed() as cost:
                link.sendall(packets)
                wait_for(lambda: node.holds(count))
        yield "MQTT to a node, one a message", count, cost


def interfaces(streams: Streams) -> None:
    header("elements per CPU-second / per second", "JSON-LD", "TriG", "N-Quads")
    for group in (commands, calls, requests, mqtt):
        columns = [list(group(streams, syntax, streams.elements // 5)) for syntax in SYNTAXES]
        for timings in zip(*columns):
            row(timings[0][0], *(speeds(count, cost) for _, count, cost in timings))


def asked(node: Node, path: str, times: int, expected: bytes, accept: str = "*/*") -> Cost:
    with node.timed() as cost:
        for _ in range(times):
            assert expected in node.request("GET", path, headers={"Accept": accept})
    return cost


def to_a_broker(streams: Streams, count: int) -> Cost:
    bodies = pieces(usual, count, BATCH)
    with closing(Broker(streams.folder / "broker-out", PATIENT)) as broker, \
            running_node(streams.folder, f"mqtt: {broker.url}\n{READINGS}") as node, \
            clients.connect(broker.url.removeprefix("mqtt://")) as link:
        link.sendall(clients.mqtt_packets(b"", []) + b"\x82\x0b\x00\x01\x00\x06wesp/#\x00")
        wait_for(lambda: "wesp/#" in broker.log())
        last, text = b"/observation/%d" % (count - 1), b""
        with node.timed() as cost:
            clients.post_each(node, bodies, 1)
            while last not in text:
                text = text[-100:] + link.recv(1 << 20)
    return cost


def reading(streams: Streams) -> None:
    header("from a node", "per CPU-second / per second")
    count = streams.elements // 5
    window = query_text("average").replace("RANGE PT10S STEP PT1S", f"ELEMENTS {count}")
    every = window.replace("(AVG(?value) AS ?mean)", "?o ?value").replace("GROUP BY ?sensor", "")
    built = every.replace("SELECT ?sensor ?o ?value", "CONSTRUCT { ?o :is ?value }")
    with running_node(streams.folder, READINGS) as node:
        clients.post_each(node, pieces(usual, count, BATCH), 1)
        node.request("PUT", "/graphs/rooms", streams.rooms().read_bytes())
        for label, path in [
                ("a descriptor", "/streams/readings"),
                ("one element, by position", f"/streams/readings/elements/{count // 2}"),
                ("`/sparql`, one triple of a static graph",
                 "/sparql?query=" + quote("SELECT * { <http://example.org/sensor/7> ?p ?o }"))]:
            row(label, speeds(2000, asked(node, path, 2000, b"http:")) + " requests")
        for label, query, accept in [
                ("A", window, "*/*"), ("every row as JSON", every, "*/*"),
                ("as XML", every, "application/xml"), ("as CSV", every, "text/csv"),
                ("CONSTRUCT as Turtle", built, "text/turtle"),
                ("as JSON-LD", built, "application/ld+json")]:
            cost = asked(node, "/sparql?query=" + quote(query), 2, b"example.org", accept)
            row(f"`/sparql` on {count:,} elements, {label}", speeds(2 * count, cost) + " elements")
    row("POST, and on to a broker", speeds(count // 4, to_a_broker(streams, count // 4))
        + " elements")


SUITES = {suite.__name__: suite for suite in (interfaces, reading)}
