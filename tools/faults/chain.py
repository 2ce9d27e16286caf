"""One run of the pipeline: a source, a query over WebSocket, and a query over MQTT."""

import http.client
import json
import random
import subprocess
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from bench.measure import BINARY
from faults.broker import Broker, free_port
from faults.relay import Relay

REQUESTS, EACH = 40, 25
END = "2020-01-01T00:30:00Z"
SUMS = """PREFIX : <http://example.org/>
CONSTRUCT { ?sensor :sum ?sum } FROM NAMED WINDOW :w ON <%s/streams/in> [RANGE PT30S STEP PT5S]
{ SELECT ?sensor (SUM(?v) AS ?sum) { WINDOW :w { ?o :sensor ?sensor ; :value ?v } }
  GROUP BY ?sensor }"""
PEAKS = """PREFIX : <http://example.org/>
CONSTRUCT ISTREAM { ?sensor :peak ?peak } FROM NAMED WINDOW :w ON <in> [ELEMENTS 4 STEP 2]
{ SELECT ?sensor (MAX(?sum) AS ?peak) { WINDOW :w { ?sensor :sum ?sum } } GROUP BY ?sensor }"""


class Member:
    """A node, and the relay through which others reach it."""

    def __init__(self, folder: Path, stack: ExitStack, config: str, query: str = "") -> None:
        folder.mkdir()
        self.folder, self.port = folder, free_port()
        self.relay = Relay(self.port)
        stack.callback(self.relay.close)
        (folder / "wesp.yaml").write_text(f"listen: 127.0.0.1:{self.port}\n{config}")
        (folder / "query.rq").write_text(query)
        self.start()
        stack.callback(self.kill)

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen([Path(BINARY).resolve(), "serve", "wesp.yaml"],
                                            cwd=self.folder, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        if self.process.wait() != -9:
            raise RuntimeError((self.folder / "log").read_text())

    def request(self, method: str, path: str, body: str = "", key: str = "") -> str:
        """Tries until it is answered."""
        for _ in range(3000):
            link = http.client.HTTPConnection(self.relay.url.removeprefix("http://"), timeout=30)
            try:
                link.request(method, path, body, {"Idempotency-Key": key})
                reply = link.getresponse()
                if reply.status == 200:
                    return reply.read().decode()
            except (OSError, http.client.HTTPException):
                pass
            finally:
                link.close()
            time.sleep(0.01)
        raise RuntimeError(f"{path} never answered:\n" + (self.folder / "log").read_text())


def body(chance: random.Random, first: int) -> str:
    """Readings a second apart, some of them late."""
    def element(n: int) -> str:
        minute, second = divmod(max(n - chance.choice([0, 0, 0, 3, 40]), 0), 60)
        return json.dumps({
            "@context": {"@vocab": "http://example.org/"}, "@id": f"http://example.org/e{n}",
            "http://www.w3.org/ns/prov#generatedAtTime": f"2020-01-01T00:{minute:02}:{second:02}Z",
            "@graph": {"sensor": {"@id": f"urn:s{n % 7}"}, "value": chance.randrange(1000)}})
    return "\n".join(map(element, range(first, first + EACH)))


def disturb(chance: random.Random, members: list[Member], broker: Broker) -> None:
    victims: list[Member | Broker] = [*members, broker]
    for _ in range(8):
        time.sleep(chance.uniform(0, 0.15))
        victim = chance.choice(victims)
        if isinstance(victim, Member) and chance.random() < 0.3:
            victim.relay.cut()
        else:
            victim.kill()
            victim.start()


def reports(member: Member, name: str) -> list[tuple[str, list[str]]]:
    for _ in range(1200):
        descriptor = json.loads(member.request("GET", f"/streams/{name}"))
        if descriptor.get("node:watermark", "") >= END[:-1]:
            lines = member.request("GET", f"/streams/{name}/elements").splitlines()
            return [(element["prov:generatedAtTime"], sorted(map(json.dumps, element["@graph"])))
                    for element in map(json.loads, lines)]
        time.sleep(0.05)
    raise RuntimeError(f"{name} never finished:\n" + (member.folder / "log").read_text())


def run(folder: Path, seed: int | None) -> list[list[tuple[str, list[str]]]]:
    """What each query reported. The input is always the same; the seed chooses the faults."""
    folder.mkdir()
    with ExitStack() as stack:
        broker = Broker(folder / "broker")
        stack.callback(broker.kill)
        source = Member(folder / "source", stack, "streams: {in: {lateness: 5s}}")
        middle = Member(folder / "middle", stack, f"mqtt: {broker.url}\nstreams:\n"
                        "  sums: {query: query.rq, start: start}", SUMS % source.relay.url)
        sink = Member(folder / "sink", stack, "streams:\n"
                      f"  in: {{from: '{middle.relay.url}/streams/sums', via: mqtt}}\n"
                      "  peaks: {query: query.rq, start: start}", PEAKS)
        faults = threading.Thread(target=disturb,
                                  args=(random.Random(seed), [source, middle, sink], broker))
        sink.request("GET", "/healthz")
        if seed is not None:
            faults.start()
            stack.callback(faults.join)
        chance = random.Random(0)
        for number in range(REQUESTS):
            source.request("POST", "/streams/in", body(chance, number * EACH), str(number))
            time.sleep(0.01)
        source.request("POST", f"/streams/in?until={END}")
        found = [reports(middle, "sums"), reports(sink, "peaks")]
    return found
