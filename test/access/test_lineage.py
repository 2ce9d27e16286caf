"""Where fields come from."""

import json

import pytest
from rdflib import PROV, Graph

from support.elements import EX, PREFIXES, windowed
from support.program import ROOT, wesp


def short(origins):
    return " ".join(sorted(origin["predicate"].rpartition("/")[2] for origin in origins))


def explained(path, *options):
    found = json.loads(wesp("explain", path, "--format", "json", *options).stdout)
    return {name.removeprefix(EX): (short(origins), short(found["filters"][name]))
            for name, origins in found["lineage"].items()}


def test_the_papers_table_1(write):
    query = write("q.rq", PREFIXES + """CONSTRUCT { [] :f5 ?f1 ; :f6 ?both ; :f7 ?f4 }
        FROM NAMED WINDOW :a ON :A [RANGE PT1S] FROM NAMED WINDOW :b ON :B [RANGE PT1S]
        { WINDOW :a { ?k :f1 ?f1 ; :f2 ?f2 } WINDOW :b { ?k :f3 ?f3 ; :f4 ?f4 }
          BIND (?f2 + ?f3 AS ?both) }""")
    edges = json.loads(wesp("explain", query, "--lineage", "--format", "json").stdout)["edges"]
    assert [" ".join([*edge["from"].values(), edge["to"]["predicate"]]).replace(EX, "")
            for edge in edges if edge["role"] == "computes"] == [
        "A f1 f5", "A f2 f6", "B f3 f6", "B f4 f7"]


@pytest.mark.parametrize("projection, pattern, rest, expected", [
    ("?v", "?o :a ?v ; :b ?w FILTER(?w > 1)", "", {"v": ("a", "b")}),
    ("?v ?w", "?o :a ?v OPTIONAL { ?o :b ?w ; :c 1 }", "", {"v": ("a", ""), "w": ("b", "a c")}),
    ("?v", "?o :a ?v MINUS { ?o :b [] } FILTER NOT EXISTS { ?o :c [] }", "", {"v": ("a", "b c")}),
    ("(MAX(?n) AS ?m)", "{ SELECT (SUM(?v) AS ?n) { ?o :a ?v ; :b ?k } GROUP BY ?k }", "",
     {"m": ("a", "b")}),
    ("?v", "{ ?o :a/:b ?v } UNION { ?o :c ?v }", "", {"v": ("a b c", "")}),
])
def test_what_computes_and_what_filters(projection, pattern, rest, expected, write):
    text = PREFIXES + windowed(projection, "RANGE PT1S", pattern, rest)
    assert explained(write("q.rq", text)) == expected


def test_it_sees_through_rules_and_ontologies(write):
    program = write("p.rules", f"""#prefix : <{EX}>. #show total/1.
        #input v(X) from :s {{ [] :a ?X }}. #input off from :s {{ [] :b [] }}.
        total(X) :- v(X). total(X+Y) :- total(X) in {{1}}, v(Y), not off.""")
    ontology = write("o.ttl",
                     f"<{EX}c> <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> <{EX}a>.")
    assert explained(program, "--ontology", ontology) == {"total#1": ("a c", "b")}


def test_it_reaches_a_raw_column_on_another_node(start_node, write):
    mapping = (ROOT / "examples/sensor/climate.rml.ttl").read_text()
    result = "http://www.w3.org/ns/sosa/hasSimpleResult"

    def mean(on):
        return PREFIXES + windowed("(AVG(?v) AS ?m)", "RANGE PT1S STEP PT1S", f"[] <{result}> ?v",
                                   on=on)
    first = start_node("streams: {raw: {mapping: m.ttl}, local: {query: q.rq}}",
                       {"m.ttl": mapping, "q.rq": mean("<raw>")})
    second = start_node(
        f"streams: {{copy: {{from: '{first.url}/streams/raw'}}, mean: {{query: q.rq}}}}",
        {"q.rq": mean("<copy>")})
    edges = second.get("/streams/mean/lineage").json()["edges"]
    assert [(edge["role"], *edge["from"].values()) for edge in edges] == [
        ("computes", f"{second.url}/streams/copy", result),
        ("copies", f"{first.url}/streams/raw", result),
        ("computes", f"{first.url}/streams/raw", "$.celsius")]
    turtle = second.get("/streams/mean/lineage", headers={"Accept": "text/turtle"}).text
    assert len(list(Graph().parse(data=turtle).subject_objects(PROV.wasDerivedFrom))) == 3
    assert second.get("/streams/mean/lineage?format=dot").text.count(" -> ") == 3
    followed = wesp("explain", write("q.rq", mean(f"<{second.url}/streams/copy>")), "--follow")
    assert "computed from the column '$.celsius'" in followed.stdout

    for column, depends in [("$.celsius", True), ("$.room", False)]:
        text = first.get("/streams/raw/lineage", params={"of": column, "format": "text"}).text
        assert ("/streams/local#m" in text) == depends
    first.kill()
    assert second.get("/streams/mean/lineage").json()["unreachable"] == [f"{first.url}/streams/raw"]
