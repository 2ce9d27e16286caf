"""Row rules and lineage."""

import time
from concurrent.futures import ThreadPoolExecutor

from bench.clients import open_channel, read_to_the_end
from bench.measure import header, rate, row
from bench.messages import SOSA, Streams
from bench.nodes import batches, last_close, publish
from bench.running import running_node

CONFIG = """streams: {readings: {lateness: 0s}}
users: {anonymous: {write: all, read: {readings: "%s"}}}"""


def deliver(streams: Streams, grant: str, subscribers: int) -> tuple[str, str]:
    """The rates live, from the first POST on, and then to one reader from the disk."""
    bodies, until = batches(streams)[:50 if subscribers > 1 else None], last_close(streams)
    count = sum(body.count(b"\n") for body in bodies)
    with running_node(streams.folder, CONFIG % grant) as node, ThreadPoolExecutor() as pool:
        links = [open_channel(node, "ws", f"until={until}Z") for _ in range(subscribers)]
        start = time.monotonic()
        publishing = pool.submit(publish, node, bodies, until)
        assert read_to_the_end(links) > subscribers * 400 * count
        live, start = time.monotonic() - start, time.monotonic()
        publishing.result()
        history = open_channel(node, "ws", f"from=start&until={until}Z")
        assert read_to_the_end([history]) > 400 * count
        return rate(subscribers * count, live), rate(count, time.monotonic() - start)


def row_rules(streams: Streams) -> None:
    header("deliveries a second", "live, to 100", "live, to one", "history, to one")
    for label, grant in [("no rule", "all"),
                         ("a rule that all pass", f"?o <{SOSA}madeBySensor> []")]:
        row(label, deliver(streams, grant, 100)[0], *deliver(streams, grant, 1))


def lineage(streams: Streams) -> None:
    header("200 queries of 50 fields", "ms, in 200 requests")
    fields = " ; ".join(f"<urn:p{n}> ?v{n}" for n in range(50))
    query = f"SELECT * FROM STREAM <in> [RANGE PT1S STEP PT1S] {{ [] {fields} }}"
    with running_node(streams.folder) as node:
        node.request("PUT", "/streams/in")
        for number in range(200):
            node.request("PUT", f"/queries/q{number}", query.encode())
        for syntax in ("text", "json"):
            start = time.monotonic()
            answers = [node.request("GET", f"/streams/q{n}/lineage?format={syntax}")
                       for n in range(200)]
            row(syntax, f"{(time.monotonic() - start) * 1e3:.0f}")
            assert b"#v49" in answers[-1]


SUITES = {suite.__name__: suite for suite in (row_rules, lineage)}
