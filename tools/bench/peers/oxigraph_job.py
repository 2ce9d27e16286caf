"""Oxigraph parses each message, keeps the window in a store and queries it each second.

Usage: oxigraph_job.py SPARQL RANGE-SECONDS STREAM STATIC
"""

import math
import sys
from collections import deque
from datetime import datetime
from typing import Any

import pyoxigraph as ox


def main(query: str, seconds: str, stream: str, static: str) -> None:
    store = ox.Store()
    store.load(path=static)
    panes: deque[list[Any]] = deque()

    def report(pane: list[Any]) -> None:
        store.extend(pane)
        panes.append(pane)
        for quad in panes.popleft() if len(panes) > int(seconds) else []:
            store.remove(quad)
        text = store.query(query).serialize(format=ox.QueryResultsFormat.JSON)
        if b'"bindings":[]' not in text:
            print(text.decode())

    close = None
    pane: list[Any] = []
    for line in open(stream, "rb"):
        quads = list(ox.parse(line, ox.RdfFormat.JSON_LD))
        stamp = next(q.object.value for q in quads if isinstance(q.graph_name, ox.DefaultGraph))
        due = math.ceil(datetime.fromisoformat(stamp).timestamp())
        if close not in (None, due):
            report(pane)
            pane = []
        close = due
        pane += [ox.Quad(*q.triple) for q in quads if not isinstance(q.graph_name, ox.DefaultGraph)]
    report(pane)


if __name__ == "__main__":
    main(*sys.argv[1:])
