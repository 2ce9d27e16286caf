"""A record that cannot be mapped is told of, and takes no other with it."""

import subprocess

import pytest

from support.program import json_lines, wait_for, wesp

MAPPING = """@prefix rml: <http://w3id.org/rml/> . @prefix node: <urn:wesp:node:> .
    @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
    <#m> rml:logicalSource [ rml:referenceFormulation rml:CSV ] ;
      node:timestamp [ rml:reference "t" ] ; rml:subjectMap [ rml:termType rml:BlankNode ] ;
      rml:predicateObjectMap [ rml:predicate <urn:v> ; rml:objectMap [ %s ] ] ."""
INTEGERS = MAPPING % 'rml:reference "v" ; rml:datatype xsd:integer'
ROWS = "t,v\n1577836801,1\n1577836802,N/A\n1577836803,2\n"


def values(elements):
    return [element["@graph"][0]["urn:v"] for element in elements]


@pytest.mark.parametrize("source", ["file", "poll", "mqtt"])
def test_only_the_bad_record_goes_to_the_rejects(source, start_node, web, broker):
    web.routes["/rows"] = ROWS, "text/csv"
    subprocess.run(["mosquitto_pub", "-p", str(broker.port), "-t", "rows", "-r", "-m", ROWS],
                   check=True, timeout=20)
    origin = {"file": "rows.csv", "poll": f"'{web.url}/rows', poll: 1h",
              "mqtt": f"'{broker.url}/rows'"}[source]
    node = start_node(f"streams: {{in: {{from: {origin}, mapping: m.ttl}}}}",
                      {"m.ttl": INTEGERS, "rows.csv": ROWS})
    assert values(node.elements("in", 2)) == [1, 2]
    [reject] = json_lines(wait_for(lambda: node.get("/streams/in/rejects").text))
    assert "line 3" in str(reject) and "1577836802" in str(reject)


def test_a_post_is_still_all_or_nothing(start_node):
    node = start_node("streams: {in: {mapping: m.ttl}}", {"m.ttl": INTEGERS})
    assert node.post("/streams/in", ROWS, status=400).json()["line"] == 3
    assert node.elements("in") == []


def test_an_expression_takes_numbers_as_text_or_says_that_it_cannot(write):
    def mapped(expression, status=0):
        return wesp("map", write("m.ttl", MAPPING % f'node:expression "{expression}"'),
                    write("r.csv", "t,v\n20270131100000,007\n20270131,x\n"), "--format", "jsonld",
                    status=status)
    elements = json_lines(mapped("CONCAT('id-', ?v)").stdout)
    assert sorted((e["prov:generatedAtTime"], *values([e])) for e in elements) == [
        ("2027-01-31T00:00:00.000Z", "id-x"), ("2027-01-31T10:00:00.000Z", "id-007")]
    assert "cannot be worked out for 'x'" in mapped("?v + 1", 1).stderr


def test_a_suggestion_joins_date_and_time_and_knows_what_means_no_value(write):
    sample = write("s.csv", "date,time,sensor,temp\n2027-01-31,10:05:00,a,1\n"
                            "2027-01-31,10:06:00,a,N/A\n")
    mapping = write("m.ttl", wesp("map", "--suggest", sample).stdout)
    elements = json_lines(wesp("map", mapping, sample, "--format", "jsonld").stdout)
    assert [(e["prov:generatedAtTime"][11:16], "hasSimpleResult" in str(e)) for e in elements] == [
        ("10:05", True), ("10:06", False)]


def test_a_mistyped_constraint_is_an_error(write):
    shapes = write("s.ttl", "<a:s> <http://www.w3.org/ns/shacl#maxinclusive> 100 .")
    assert "'maxInclusive'" in wesp("validate", shapes, "--shapes", shapes, status=1).stderr
