"""Windows worked out the slow way, with rdflib evaluating each one afresh."""

import re
from collections import Counter
from dataclasses import dataclass

from rdflib import XSD, BNode, ConjunctiveGraph, Literal, URIRef
from rdflib.plugins import sparql

from support.elements import EX
from support.results import NUMBERS

sparql.SPARQL_DEFAULT_GRAPH_UNION = False


@dataclass
class Element:
    name: URIRef
    time: int  # in seconds
    triples: list


@dataclass
class TimeWindow:
    name: str
    stream: str
    range: int
    step: int  # 0 for a report after each element
    offset: int = 0

    def __str__(self):
        extent = (f"FROM NOW-PT{self.range}S TO NOW-PT{self.offset}S" if self.offset
                  else f"RANGE PT{self.range}S")
        return extent + (f" STEP PT{self.step}S" if self.step else "")

    def holds(self, elements, close):
        return [e for e in elements if close - self.range < e.time <= close - self.offset]


@dataclass
class CountWindow:
    name: str
    stream: str
    range: int
    step: int

    def __str__(self):
        return f"ELEMENTS {self.range} STEP {self.step}"


def timed_reports(windows, streams):
    """The time of each report, with the elements that each window then holds."""
    times = [element.time for window in windows for element in streams[window.stream]]
    was_holding = True
    for time in range(min(times), max(times) + max(window.step for window in windows)):
        if all(time % window.step for window in windows):
            continue
        contents = [w.holds(streams[w.stream], time - time % w.step) for w in windows]
        if was_holding or any(contents):
            yield time, contents
        was_holding = any(contents)
        if time >= max(times):
            return


def reports(windows, streams):
    window, elements = windows[0], streams[windows[0].stream]
    if isinstance(window, CountWindow):
        return [(elements[end - 1].time, [elements[:end][-window.range:]])
                for end in range(window.step, len(elements) + 1, window.step)]
    if not window.step:
        return [(element.time, [window.holds(elements[:end], element.time)])
                for end, element in enumerate(elements, 1)]
    return timed_reports(windows, streams)


def plain(term):
    """Blank nodes are all alike, and so are equal numbers."""
    if isinstance(term, Literal):
        if term.datatype == XSD.boolean:
            return term.toPython()
        return round(float(term), 7) if term.datatype in NUMBERS else (str(term),)
    return "_" if isinstance(term, BNode) else str(term)


def plain_rows(rows):
    return Counter(frozenset((str(name), plain(term)) for name, term in row) for row in rows)


def evaluate(query, statics, windows, contents):
    dataset = ConjunctiveGraph()
    for triple in statics:
        dataset.default_context.add(triple)
    for window, elements in zip(windows, contents):
        for element in elements:
            for triple in element.triples:
                dataset.get_context(URIRef(EX + window.name)).add(triple)
                dataset.get_context(URIRef(f"{element.name}#{window.name}")).add(triple)
    return Counter(frozenset((name, term) for name, term in row.items() if term is not None)
                   for row in dataset.query(query).bindings)


def expected_reports(text, emit, statics, windows, streams):
    """What a SELECT query should print: the time and rows of each report that has any."""
    text = re.sub(r"WINDOW :(\w+) { GRAPH \?g {([^{}]*)} }",
                  r"{ GRAPH ?copy {\2} FILTER(STRENDS(STR(?copy), '#\1')) "
                  r"BIND(IRI(STRBEFORE(STR(?copy), '#')) AS ?g) }", text)
    query = sparql.prepareQuery(text.replace("WINDOW", "GRAPH"))
    before = Counter()
    for time, contents in reports(windows, streams):
        rows = evaluate(query, statics, windows, contents)
        emitted = {"RSTREAM": rows, "ISTREAM": rows - before, "DSTREAM": before - rows}[emit]
        before = rows
        if emitted:
            yield time, plain_rows(emitted.elements())
