"""Real road sensors, against answers that Oxigraph computed window by window."""

import gzip
import random

import pytest
from rdflib import ConjunctiveGraph, Literal

from support.elements import by_time, in_any_order
from support.program import json_lines, shared, wesp

STREAM = "http://example.org/traffic"
QUERIES = ["jams", "mean-speed"]


def unzipped(name):
    return gzip.decompress(shared(f"data/aarhus/{name}").read_bytes()).decode()


def expected(query):
    return by_time(json_lines(unzipped(f"{query}.expected.jsonl.gz")))


def shuffled():
    lines = unzipped("traffic.jsonl.gz").splitlines(keepends=True)
    lines += lines[:500]
    random.Random(1).shuffle(lines)
    return "".join(lines)


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("form", ["gzipped", "shuffled", "piped"])
def test_files_give_the_expected_reports(query, form, write):
    folder = shared("data/aarhus")
    path = {"gzipped": folder / "traffic.jsonl.gz", "piped": "-"}.get(form)
    done = wesp("query", folder / f"{query}.rq", "--data", folder / "roads.ttl", "--stream",
                f"{STREAM}={path or write('shuffled.jsonl', shuffled())}",
                stdin=unzipped("traffic.jsonl.gz") if form == "piped" else "")
    assert by_time(json_lines(done.stdout)) == expected(query)


def report_in(line):
    """The time and rows of a SELECT query's element, as rdflib reads it."""
    dataset = ConjunctiveGraph()
    dataset.parse(data=line, format="json-ld")
    rows, time = {}, None
    for subject, predicate, value in dataset:
        name = predicate.split("#")[-1]
        if name == "generatedAtTime":
            time = value.toPython().isoformat(timespec="milliseconds").replace("+00:00", "Z")
        else:
            is_number = isinstance(value, Literal) and value.datatype
            rows.setdefault(subject, {})[name] = round(float(value), 9) if is_number else str(value)
    return time, in_any_order(rows.values())


@pytest.mark.parametrize("query", QUERIES)
def test_three_nodes_give_the_expected_reports(query, start_node, background, write):
    source, relay, sink = start_node(), start_node(), start_node()
    source.put("/streams/traffic")
    relay.put("/queries/copy", f"""
        CONSTRUCT {{ ?s ?p ?o }}
        FROM NAMED WINDOW <w> ON <{source.url}/streams/traffic> [RANGE PT5M STEP PT5M]
        WHERE {{ WINDOW <w> {{ ?s ?p ?o }} }}""")
    sink.put("/graphs/roads", shared("data/aarhus/roads.ttl").read_bytes())
    text = shared(f"data/aarhus/{query}.rq").read_text()
    sink.put("/queries/out", text.replace(STREAM, f"{relay.url}/streams/copy"))
    wanted = expected(query)
    sub = background("sub", f"{sink.url}/streams/out", "--from", "start", "--count", len(wanted))
    wesp("pub", f"{source.url}/streams/traffic", write("shuffled.jsonl", shuffled()),
         "--until", "2015-01-01T00:00:00Z")
    assert [report_in(line) for line in sub.finish().splitlines()] == wanted
