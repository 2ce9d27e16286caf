"""Mappings and shapes."""

import json
import time
from pathlib import Path

from bench.measure import BINARY, cost_of, header, query_text, rate, row, run_query
from bench.messages import EX, SOSA, Streams, Style
from bench.nodes import batches
from bench.running import running_node

MAPPING = Path(__file__).parent / "observation.rml.ttl"
SHAPES = Path(__file__).parents[2] / "examples/sensor/observation.ttl"


def as_csv() -> list[str]:
    return ["%(n)d,%(time)s,%(sensor)d,%(value).2f"]


def as_json() -> list[str]:
    return ['{"id": %(n)d, "time": "%(time)s", "sensor": %(sensor)d, "value": %(value).2f}']


def records(streams: Streams, style: Style, count: int = 0) -> Path:
    file = streams.file(style, count)
    if style is as_csv and not (text := file.read_text()).startswith("id,"):
        file.write_text("id,time,sensor,value\n" + text)
    return file


def mappings(streams: Streams) -> None:
    header("records, to five triples each", "into a query that counts them", "into query A",
           "`wesp map` to JSON-LD")
    counting = query_text("average").replace("?sensor (AVG(?value)", "(COUNT(*)").replace(
        "GROUP BY ?sensor", "").replace("sosa:madeBySensor ?sensor ; sosa:hasSimpleResult ?value",
                                        f"<{SOSA}observedProperty> <{EX}temperature>")
    for label, style in [("CSV", as_csv), ("JSON Lines", as_json)]:
        file = records(streams, style)
        costs = [run_query(streams, text, file, "--mapping", str(MAPPING))
                 for text in (counting, query_text("average"))]
        costs.append(cost_of([BINARY, "map", str(MAPPING), str(file), "--format", "jsonld"],
                             streams.folder / "results.jsonl"))
        row(label, *(rate(streams.elements, cost.cpu) for cost in costs))


def shapes(streams: Streams) -> None:
    header("POST", "elements a second", "per CPU-second")
    bodies = batches(streams)
    for label, settings in [("no shapes", {}), ("with shapes", {"shapes": SHAPES.read_text()})]:
        with running_node(streams.folder) as node:
            node.request("PUT", "/streams/readings", json.dumps(settings).encode())
            start = time.monotonic()
            for body in bodies:
                node.request("POST", "/streams/readings", body)
            row(label, rate(streams.elements, time.monotonic() - start),
                rate(streams.elements, node.cpu()))


SUITES = {suite.__name__: suite for suite in (mappings, shapes)}
