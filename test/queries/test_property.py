"""For random streams, windows and queries, each report is what rdflib makes of that window."""

import os
import random

import pytest
from rdflib import BNode, Literal, Namespace

from support.elements import EX, stamp
from support.oracle import CountWindow, Element, TimeWindow, expected_reports, plain_rows
from support.program import json_lines, wesp
from support.results import solutions

ROUNDS = int(os.environ.get("WESP_ROUNDS", 8))
NS = Namespace(EX)
NODES = [NS[f"n{number}"] for number in range(5)]

# In these, <A> and <B> stand for the two windows, which may be one.
QUERIES = {
    "triples": "?s ?p ?o { <A> { ?s ?p ?o } }",
    "star": "?s ?v ?o { <A> { ?s :v ?v ; :p ?o } }",
    "star-twice": "?s ?v ?u { <A> { ?s :v ?v, ?u ; :q :n1 } }",
    "chain": "?a ?c ?v { <A> { ?a :p ?b . ?b :q ?c . ?c :v ?v } }",
    "loop": "?a ?b { <A> { ?a :p ?a . ?a :q ?b } }",
    "static": "?s ?v ?k { <A> { ?s :v ?v } ?s :kind ?k }",
    "two-windows": "?s ?v ?o { <A> { ?s :v ?v } <B> { ?o :p ?s } }",
    "filter": "?s ?v ?u { <A> { ?s :v ?v } <B> { ?s :v ?u } FILTER(?v < ?u || ?v = 2) }",
    "bind": "?s ?x { <A> { ?s :v ?v } BIND(IF(?v > 2, ?v * 2, -1) AS ?x) }",
    "optional": "?s ?o ?v { <A> { ?s :p ?o } OPTIONAL { <B> { ?o :v ?v } } }",
    "optional-filter": "?s ?v ?u { <A> { ?s :v ?v OPTIONAL { ?s :w ?u FILTER(?u > ?v) } } }",
    "optional-twice": "?s ?v { <A> { ?s :p ?o OPTIONAL { ?s :v ?v } OPTIONAL { ?s :w ?v } } }",
    "optional-nested": "?s ?o ?x ?v "
                       "{ <A> { ?s :p ?o OPTIONAL { ?o :q ?x OPTIONAL { ?x :v ?v } } } }",
    "static-optional": "?s ?k ?v { ?s :kind ?k OPTIONAL { <A> { ?s :v ?v } } }",
    "union": "?s ?o ?v { { <A> { ?s :p ?o } } UNION { <B> { ?s :v ?v } } }",
    "minus": "?s ?o { <A> { ?s :p ?o } MINUS { <B> { ?s :q ?x } } }",
    "exists": "?s ?o { <A> { ?s :p ?o FILTER EXISTS { ?o :v ?v } } }",
    "not-exists": "?s ?v { <A> { ?s :v ?v FILTER NOT EXISTS { ?s :v ?u FILTER(?u > ?v) } } }",
    "silent": "?s { ?s :kind ?k FILTER NOT EXISTS { <A> { ?s :v ?v } } }",
    "values": "?s ?v ?x { VALUES (?s ?x) { (:n0 1) (:n1 2) (:n1 3) } <A> { ?s :v ?v } }",
    "distinct": "DISTINCT ?s { <A> { ?s :p ?o } }",
    "top": "?v { <A> { ?s :v ?v } } ORDER BY DESC(?v) LIMIT 3",
    "page": "DISTINCT ?v { <A> { ?s :v ?v } } ORDER BY ?v LIMIT 2 OFFSET 1",
    "sum": "?s (SUM(?v) AS ?t) (AVG(?v) AS ?m) (COUNT(*) AS ?n) { <A> { ?s :v ?v } } "
           "GROUP BY ?s HAVING (COUNT(*) > 0)",
    "extremes": "?k (MIN(?v) AS ?l) (MAX(?v) AS ?h) { <A> { ?s :v ?v } ?s :kind ?k } "
                "GROUP BY ?k HAVING (COUNT(*) > 1)",
    "count": "(COUNT(*) AS ?n) (COUNT(DISTINCT ?o) AS ?d) { <A> { ?s :p ?o } }",
    "sum-distinct": "(SUM(DISTINCT ?v) AS ?t) { <A> { ?s :v ?v } }",
    "concat": "?s (STRLEN(GROUP_CONCAT(STR(?v))) AS ?n) { <A> { ?s :v ?v } } "
              "GROUP BY ?s HAVING (COUNT(*) > 0)",
    "top-groups": "(COUNT(*) AS ?n) { <A> { ?s ?p ?o } } GROUP BY ?s HAVING (COUNT(*) > 0) "
                  "ORDER BY DESC(?n) LIMIT 2",
    "subquery": "?s ?v { { SELECT (MAX(?u) AS ?h) { <B> { ?x :v ?u } } HAVING (COUNT(*) > 0) } "
                "<A> { ?s :v ?v } FILTER(?v >= ?h) }",
    "graph": "?g ?s ?v ?o { <A> { GRAPH ?g { ?s :v ?v ; :p ?o } } }",
    "sequence": "?a ?v { <A> { ?a ^:p/:v ?v } }",
    "alternative": "?a ?b { <A> { ?a :p|:q ?b } }",
    "negated": "?a ?b { <A> { ?a !(:v|:w) ?b } }",
    "plus": "DISTINCT ?a ?b { <A> { ?a :p+ ?b } }",
    "star-from": "DISTINCT ?b { <A> { :n0 (:p|:q)+ ?b } }",
    "star-to": "DISTINCT ?a { <A> { ?a :p ?x . ?x (:p/:q)* :n1 } }",
    "zero-or-one": "DISTINCT ?a ?b { <A> { ?a :v ?v . ?a :q? ?b } }",
}


def random_stream(chance, name):
    """Ties, times on window edges, gaps, repeated triples, blank nodes and shared subjects."""
    elements, time = [], chance.randrange(4)
    for number in range(chance.randint(8, 24)):
        time += chance.choice([0, 0, 1, 1, 1, 2, 3, 14])
        nodes = NODES + [BNode(f"{name}{number}")]
        triples = []
        for predicate in chance.choices("pqvw", [3, 2, 3, 1], k=chance.randint(1, 5)):
            value = chance.choice(nodes) if predicate in "pq" else Literal(chance.randrange(6))
            triples.append((chance.choice(nodes), NS[predicate], value))
        elements.append(Element(NS[f"{name}/{number}"], time, triples))
    return elements


def random_windows(chance):
    def timed(name, stream):
        offset = chance.choice([0, 0, 0, 1, 2])
        return TimeWindow(name, stream, chance.randint(1, 8) + offset, chance.randint(1, 4), offset)

    return chance.choice([
        [timed("a", "s")], [timed("a", "s")], [TimeWindow("a", "s", 3, 3)],
        [timed("a", "s"), timed("b", "s")], [timed("a", "s"), timed("b", "t")],
        [TimeWindow("a", "s", chance.randint(1, 6), 0)],
        [CountWindow("a", "s", chance.randint(1, 6), chance.randint(1, 4))]])


def turtle(triples):
    """Every blank node gets one label, which must still be a node of its own in each element."""
    return " ".join(" ".join("_:x" if isinstance(term, BNode) else term.n3() for term in triple)
                    + " ." for triple in triples)


def trig(elements):
    return "".join(f"{e.name.n3()} <http://www.w3.org/ns/prov#generatedAtTime> '{stamp(e.time)}' ."
                   f" {e.name.n3()} {{ {turtle(e.triples)} }}\n" for e in elements)


@pytest.mark.parametrize("name", QUERIES)
def test_reports_equal_a_fresh_evaluation(name, write):
    answered = 0
    for seed in range(ROUNDS):
        chance = random.Random(f"{name}{seed}")
        windows = random_windows(chance)
        emit = chance.choice(["RSTREAM", "RSTREAM", "ISTREAM", "DSTREAM"])
        streams = {window.stream: random_stream(chance, window.stream) for window in windows}
        statics = [(node, NS.kind, NS[chance.choice("xy")]) for node in chance.choices(NODES, k=4)]
        head, brace, body = (QUERIES[name].replace("<A>", f"WINDOW :{windows[0].name}")
                             .replace("<B>", f"WINDOW :{windows[-1].name}").partition("{"))
        clauses = "".join(f"FROM NAMED WINDOW :{w.name} ON :{w.stream} [{w}] " for w in windows)
        text = f"PREFIX : <{EX}> REGISTER {emit} :out AS SELECT {head} {clauses} {brace}{body}"

        done = wesp("query", write("query.rq", text), "--data", write("data.ttl", turtle(statics)),
                    *(f"--stream={EX}{stream}={write(stream + '.trig', trig(elements))}"
                      for stream, elements in streams.items()))

        actual = [(report["time"], plain_rows(row.items() for row in solutions(report)))
                  for report in json_lines(done.stdout)]
        expected = expected_reports(f"PREFIX : <{EX}> SELECT {head}{brace}{body}", emit, statics,
                                    windows, streams)
        assert actual == [(stamp(time), rows) for time, rows in expected], (seed, text)
        answered += len(actual)
    assert answered, "no round had a result, so nothing was compared"
