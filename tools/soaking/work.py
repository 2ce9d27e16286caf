"""What is done to the nodes. No IRI, name or query text ever comes back."""

import json
import subprocess
import time
from datetime import datetime, timezone

import websocket

from bench.measure import BINARY
from bench.running import Node

RATE = 2000  # elements a second
TURNS = 10  # a second
RETAIN = "10s"
PREFIX = "PREFIX : <http://example.org/> "
QUERIES = [
    "SELECT ?s (AVG(?v) AS ?mean) FROM NAMED WINDOW :w ON <in> [RANGE PT5S STEP PT1S] "
    "{ WINDOW :w { ?o :sensor ?s ; :value ?v } FILTER(?o != :n%d) } GROUP BY ?s",
    "CONSTRUCT ISTREAM { ?site :saw ?o } FROM NAMED WINDOW :w ON <in> [RANGE PT2S STEP PT1S] "
    "{ WINDOW :w { ?o :value ?v } ?site :within+/:watches ?v FILTER(?o != :n%d) }",
    "SELECT ?o FROM NAMED WINDOW :w ON <in> [ELEMENTS 1000 STEP 500] "
    "{ WINDOW :w { ?o :value ?v } FILTER(!REGEX(STR(?o), 'n%d')) } ORDER BY DESC(?v) LIMIT 5",
]
RULES = """#prefix : <http://example.org/>.
#input value(S,V) from <in> { [] :sensor ?S ; :value ?V }.
high(S) :- value(S,V), V > 990, S != n%d.
alarm(S) :- high(S) in [5 sec].
#show alarm/1."""
CHANNELS = ["ws", "sse", "mqtt", "http"]


def reading(number: int, stamp: str) -> str:
    return (f'{{"@context":{{"@vocab":"http://example.org/"}},"@id":"urn:e{number}",'
            f'"http://www.w3.org/ns/prov#generatedAtTime":"{stamp}","@graph":[{{'
            f'"@id":"urn:o{number}","sensor":{{"@id":"urn:s{number // 200}"}},'
            f'"value":{number * 7919 % 1000},"key{number // 5000}":true}}]}}\n')


def origins(version: int) -> list[dict[str, str]]:
    return [*({"query": PREFIX + text % version} for text in QUERIES), {"rules": RULES % version}]


def define(node: Node, name: str, settings: dict[str, str]) -> None:
    node.request("PUT", f"/streams/{name}", json.dumps({"retain": RETAIN, **settings}).encode())


def replace_graph(node: Node, version: int) -> None:
    node.request("PUT", "/graphs/sites", (PREFIX + "".join(
        f":site{version}-{n} :within :area{version}-{n} . :area{version}-{n} :watches {n} .\n"
        for n in range(20))).encode())


class Work:
    """A source with queries, and a follower that copies it over each channel."""

    def __init__(self, source: Node, follower: Node, webhook: str) -> None:
        self.source, self.follower = source, follower
        self.sent = 0
        self.subscribers: list[subprocess.Popen[bytes]] = []
        define(source, "in", {"lateness": "500ms", "dedup": str(10 * RATE)})
        replace_graph(source, 0)
        for number, origin in enumerate(origins(0)):
            define(source, f"lasting{number}", {**origin, "webhook": webhook})
        define(follower, "in", {"from": f"{source.url}/streams/in"})
        define(follower, "lasting", origins(0)[0])
        for via in CHANNELS:
            define(follower, via, {"from": f"{source.url}/streams/lasting0", "via": via})
        self.publisher = websocket.create_connection(f"ws://{source.address}/streams/in/publish")

    def publish(self, turn: int) -> None:
        stamp = datetime.now(timezone.utc).isoformat()
        numbers = range(self.sent, self.sent + RATE // TURNS)
        body = "".join(reading(number, stamp) for number in [*numbers, self.sent])  # one repeat
        self.sent = numbers.stop
        if turn % 2:
            self.source.request("POST", "/streams/in", body.encode())
        else:
            self.publisher.send(body)
            if json.loads(self.publisher.recv()).get("accepted") != len(numbers):
                raise SystemExit("the source refused a message")

    def replace(self, second: int) -> None:
        """One stream gets a new origin, and others live briefly under new names."""
        origin = origins(second)[second % len(origins(0))]
        replace_graph(self.source, second)
        define(self.source, "replaced", origin)
        define(self.source, f"brief{second}", origin)
        define(self.follower, f"brief{second}",
               {"from": f"{self.source.url}/streams/lasting0", "via": CHANNELS[second % 4]})
        if second >= 3:
            for node in (self.source, self.follower):
                node.request("DELETE", f"/streams/brief{second - 3}")

    def read(self, second: int) -> None:
        """Subscribers end by themselves or are cut off."""
        self.subscribers.append(subprocess.Popen(
            [BINARY, "sub", f"{self.source.url}/streams/in", "--via", CHANNELS[second % 4],
             "--count", str(RATE * (100 if second % 3 else 1))],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        self.end_subscribers(keep=2)
        socket = websocket.create_connection(f"ws://{self.source.address}/streams/in/ws?order=time")
        socket.shutdown()
        for path in ("/", "/metrics", "/streams/in/ldes", "/streams/lasting1/lineage"):
            self.source.request("GET", path)
        self.source.request("GET", f"/sparql?query=ASK%7B%3Curn:n{second}%3E?p?o%7D")

    def end_subscribers(self, keep: int = 0) -> None:
        while len(self.subscribers) > keep:
            subscriber = self.subscribers.pop(0)
            subscriber.kill()
            subscriber.wait()

    def run_second(self, second: int) -> None:
        start = time.monotonic()
        self.replace(second)
        self.read(second)
        for turn in range(TURNS):
            self.publish(turn)
            time.sleep(max(0, start + (turn + 1) / TURNS - time.monotonic()))

    def positions(self) -> dict[str, int]:
        """How far each stream that lasts has come."""
        names = [(self.source, f"lasting{number}") for number in range(len(origins(0)))]
        names += [(self.follower, name) for name in ("in", "lasting", *CHANNELS)]
        return {name: json.loads(node.request("GET", f"/streams/{name}"))["node:next"]
                for node, name in names}
