"""What wesp adds to SPARQL, how it refuses a query, and what its planner does."""

import json

import pytest

from support.elements import EX, PREFIXES, XSD, reading, windowed
from support.program import wesp

MATH = "http://www.w3.org/2005/xpath-functions/math#"


@pytest.mark.parametrize("expression, text, datatype", [
    ("0.1 + 0.2", "0.3", "decimal"),
    ("1 / 3", "0.333333333333333333", "decimal"),
    ("99999999999999999999 * 10", "999999999999999999990", "integer"),
    (f"<{MATH}pow>(2, 10)", "1.024E3", "double"),
    (f"<{MATH}atan2>(0, -1) = <{MATH}pi>()", "true", "boolean"),
    ("'2020-01-31T00:00:00Z'^^xsd:dateTime + 'P1M'^^xsd:duration", "2020-02-29T00:00:00Z",
     "dateTime"),
    ("'2020-03-01'^^xsd:date - '2020-02-01'^^xsd:date", "P29D", "dayTimeDuration"),
    ("'PT1H'^^xsd:dayTimeDuration * 1.5", "PT1H30M", "dayTimeDuration"),
    ("'PT1H'^^xsd:dayTimeDuration / 'PT1S'^^xsd:dayTimeDuration", "3600", "decimal"),
])
def test_expressions(expression, text, datatype, run):
    result = json.loads(run(f"SELECT ({expression} AS ?x) {{}}").stdout)["results"]["bindings"]
    assert result == [{"x": {"type": "literal", "value": text, "datatype": XSD + datatype}}]


@pytest.mark.parametrize("text, message", [
    ("SELECT ?x\nWHERE { ?x :p }", "line 2, column 15: expected a variable, an IRI or a literal, "
     "but found '}'\nWHERE { ?x :p }\n              ^"),
    ("SELECT * { ?s xds:p ?o }", "the nearest known is 'xsd:'"),
    ("SELECT (STRLENN('a') AS ?n) {}", "the nearest known is 'STRLEN'"),
    ("SELECT (:mine(1) AS ?n) {}", f"there is no function '{EX}mine'"),
    (windowed("*", "RANGE P1M STEP PT1S"), "'P1M' is not a fixed duration"),
    (windowed("*", "RANGE PT1S STEP PT0S"), "the STEP must be more than zero"),
    (windowed("*", "RANGE PT1S").replace("WINDOW :w {",
                                         "WINDOW :v {"), f"nearest known is '{EX}w'"),
    ("SELECT * " + "{" * 5000, "limit of 128 levels"),
    ("SELECT * { FILTER(" + "(" * 5000, "limit of 128 levels"),
    ("SELECT * { " + "?s ?p ?o . " * 5000 + "}", "limit of 4000"),
    ("CONSTRUCT { :s :p <o]> } {}", "expected a valid IRI, but found '<o]>'"),
    ("CONSTRUCT { :s :p 'o'@s1 } {}", "not a language tag"),
    ("#" * 2**20, "limit"), ], ids=range(13))
def test_errors_name_their_cause(text, message, run):
    assert message in run(text, status=1).stderr


@pytest.mark.parametrize("term", [{"type": "uri", "value": "near"}, {"type": "uri", "value": ""},
                                  {"type": "literal", "value": "1", "datatype": "int"}])
def test_a_service_cannot_answer_with_a_relative_iri(term, run, web):
    web.routes["/s"] = json.dumps({"results": {"bindings": [{"o": term}]}})
    query = f"SELECT * {{ SERVICE <{web.url}/s> {{ :s :p ?o }} }}"
    assert "invalid term" in run(query, status=1).stderr


def test_describe_takes_many_variables_and_iris(run, write):
    names = " ".join(f"?v{n}" for n in range(500))
    done = run(f"DESCRIBE {names} :c {{ ?v7 :p ?v499 {'{ SELECT ?v7 { ?v7 :p [] } }' * 150} }}", "",
               "--data",
               write("d.ttl", f"@prefix : <{EX}> . :a :p :b . :b :q 1 . :c :q 2 . :d :q 3 ."),
               "--format", "ntriples")
    assert sorted(line.split()[0] for line in done.stdout.splitlines()) == [
        f"<{EX}{name}>" for name in "abc"]


def test_an_unknown_stream_names_the_nearest(run):
    done = run(windowed("*", "RANGE PT1S", on=":t"), reading(1, 1), status=2)
    assert f"the nearest known is '{EX}t'" in done.stderr


def test_results_stay_text_in_a_spreadsheet(run):
    query = "SELECT * { VALUES ?x { '=1+1' -3 } }"
    assert run(query, "", "--format", "csv").stdout == "x\r\n'=1+1\r\n-3\r\n"
    assert run(query, "", "--format", "tsv").stdout == '?x\n"\\u003D1+1"\n-3\n'


def test_from_loads_files_beside_the_query(run, write):
    write("data.rdf", f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}">
        <r:Description r:about="{EX}a"><p>1</p></r:Description></r:RDF>""")
    assert json.loads(run("ASK FROM <data.rdf> { :a :p '1' }").stdout)["boolean"]


@pytest.fixture
def explain(write):
    return lambda text, syntax="json": wesp("explain", write("q.rq", PREFIXES + text),
                                            "--format", syntax).stdout


def test_filters_go_down_and_joins_avoid_cross_products(explain):
    plan = json.loads(explain(windowed(
        "*", "RANGE PT2S STEP PT1S", "?a :p ?b . ?c :q ?d . ?b :r ?c FILTER(?d > 1)")))["plan"]
    operators = [step["operator"] for step in plan]
    assert [step["detail"] for step in plan if step["operator"] == "join"] == ["on ?b", "on ?c"]
    assert operators[plan[operators.index("filter")]["inputs"][0] - 1] == "distinct"


def test_explain_gives_lineage_and_a_drawing(explain):
    text = windowed("?sensor (AVG(?v) AS ?mean)", "RANGE PT2S STEP PT1S", rest="GROUP BY ?sensor")
    assert json.loads(explain(text))["lineage"] == {
        "sensor": [{"stream": EX + "s", "predicate": EX + "sensor"}],
        "mean": [{"stream": EX + "s", "predicate": EX + "value"}]}
    assert "group AVG(?v) by ?sensor" in explain(text, "text")
    assert explain(text, "dot").startswith("digraph")
