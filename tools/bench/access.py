"""Row rules and lineage."""

import json
import time

from bench.measure import header, rate, row
from bench.messages import SOSA, Streams
from bench.nodes import batches
from bench.running import running_node

CONFIG = f"""
streams: {{all: {{}}, ruled: {{}}}}
users:
  anonymous:
    write: all
    read: {{all: all, ruled: "?o <{SOSA}madeBySensor> ?sensor"}}
"""


def row_rules(streams: Streams) -> None:
    header("a rule that passes every element", "history, elements a second")
    bodies = batches(streams)
    with running_node(streams.folder, CONFIG) as node:
        for name in ("all", "ruled"):
            for body in bodies:
                node.request("POST", f"/streams/{name}", body)
            start, count = time.monotonic(), 0
            while count < streams.elements:
                count += node.request("GET", f"/streams/{name}/elements?from={count}").count(b"\n")
            row("without" if name == "all" else "with", rate(count, time.monotonic() - start))


def lineage(streams: Streams) -> None:
    header("queries of 50 fields", "ms for all their lineage, over HTTP")
    fields = " ; ".join(f"<urn:p{n}> ?v{n}" for n in range(50))
    query = f"SELECT * FROM STREAM <in> [RANGE PT1S STEP PT1S] {{ [] {fields} }}"
    with running_node(streams.folder) as node:
        node.request("PUT", "/streams/in")
        for number in range(200):
            node.request("PUT", f"/queries/q{number}", query.encode())
        start = time.monotonic()
        answers = [node.request("GET", f"/streams/q{number}/lineage") for number in range(200)]
        row(200, f"{(time.monotonic() - start) * 1e3:.0f}")
        assert len(json.loads(answers[-1])["lineage"]) == 50


SUITES = {suite.__name__: suite for suite in (row_rules, lineage)}
