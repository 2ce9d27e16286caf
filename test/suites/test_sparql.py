"""The W3C's SPARQL 1.0 and 1.1 query suites, through `wesp query` and `wesp explain`."""

import csv
import io
import json
import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from rdflib import RDF, BNode, Graph, Literal, Namespace
from rdflib.query import Result

from support.program import shared, wesp
from support.results import bag, canonical, quads, solutions, value

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
RS = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/result-set#")
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
REGIMES = {"http://www.w3.org/ns/entailment/RDFS", "http://www.w3.org/ns/owl-profile/QL"}
EXCEPTIONS = {"entailment/paper-sparqldl-Q1"}  # see docs/conformance.md


def regimes(manifest, action):
    """What a case is to be answered under: nothing, one regime, or a list of them."""
    return {str(item) for key in (SD.entailmentRegime, SD.EntailmentProfile)
            for given in manifest.objects(action, key) for item in [given, *manifest.items(given)]}


def cases(*kinds):
    for path, manifest in MANIFESTS.items():
        for entries in manifest.objects(None, MF.entries):
            for entry in manifest.items(entries):
                name = f"{path.parent.name}/{entry.split('#')[-1]}"
                under = regimes(manifest, manifest.value(entry, MF.action))
                kind = manifest.value(entry, RDF.type).split("#")[-1].removesuffix("11")
                if kind in kinds and (not under or under & REGIMES):
                    marks = [pytest.mark.xfail(strict=True)] * (name in EXCEPTIONS)
                    yield pytest.param(manifest, entry, id=name, marks=marks)


MANIFESTS = {path: Graph().parse(path)
             for path in sorted(shared("suites/sparql").glob("*/*/manifest.ttl"))}


def path_of(iri):
    return Path(unquote(urlparse(iri).path))


@pytest.mark.parametrize("manifest, entry", cases("PositiveSyntaxTest"))
def test_valid_syntax_is_accepted(manifest, entry):
    assert "Plan" in wesp("explain", path_of(manifest.value(entry, MF.action))).stdout


@pytest.mark.parametrize("manifest, entry", cases("NegativeSyntaxTest"))
def test_invalid_syntax_is_refused(manifest, entry):
    assert ", line " in wesp("explain", path_of(manifest.value(entry, MF.action)), status=1).stderr


def result_set(graph):
    """The rows of results that are written as RDF, or None if the graph is itself the result."""
    head = graph.value(None, RDF.type, RS.ResultSet)
    if head is None:
        return None
    if (answer := graph.value(head, RS.boolean)) is not None:
        return [{"ask": Literal(answer.toPython())}]
    rows = sorted(graph.objects(head, RS.solution),
                  key=lambda row: int(graph.value(row, RS["index"]) or 0))
    return [{str(graph.value(cell, RS.variable)): graph.value(cell, RS.value)
             for cell in graph.objects(row, RS.binding)} for row in rows]


def parsed_results(source, syntax):
    result = Result.parse(source, format=syntax)
    if result.type == "ASK":
        return [{"ask": Literal(result.askAnswer)}]
    return [{str(name): term for name, term in row.items() if term is not None}
            for row in result.bindings]


def csv_rows(text):
    return [{name: BNode(cell) if cell.startswith("_:") else cell for name, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text))]


def expected_and_actual(path, run):
    if path.suffix == ".csv":
        return csv_rows(path.read_text()), csv_rows(run("csv"))
    if path.suffix == ".srj":
        return solutions(json.loads(path.read_text())), solutions(json.loads(run("json")))
    if path.suffix in (".srx", ".tsv"):
        syntax = "xml" if path.suffix == ".srx" else "tsv"
        expected = re.sub(b"<!--.*?-->", b"", path.read_bytes())  # rdflib takes them for rows
        return [parsed_results(io.BytesIO(text), syntax)
                for text in (expected, run(syntax).encode())]
    if (rows := result_set(Graph().parse(path))) is not None:
        return rows, solutions(json.loads(run("json")))
    return quads(source=path), quads(data=run("nquads"), format="nquads")


@pytest.fixture
def localise(start_node, write):
    """Gives the case's endpoints to nodes, and returns what rewrites their IRIs in a file."""
    def start(manifest, action):
        urls = {}
        for service in manifest.objects(action, QT.serviceData):
            node = start_node()
            node.put("/graphs/data", path_of(manifest.value(service, QT.data)).read_bytes())
            urls[str(manifest.value(service, QT.endpoint))] = node.url + "/sparql"
        nowhere = start_node().url + "/nothing"

        def rewrite(iri):
            text = re.sub(r"http://[\w.]+\.org/sparql\b", lambda url: urls.get(url[0], nowhere),
                          path_of(iri).read_text())
            return write(path_of(iri).name, text)
        return rewrite
    return start


@pytest.mark.parametrize("manifest, entry", cases("QueryEvaluationTest", "CSVResultFormatTest"))
def test_evaluation(manifest, entry, localise):
    action = manifest.value(entry, MF.action)
    federated = "SERVICE" in path_of(manifest.value(action, QT.query)).read_text()
    local = localise(manifest, action) if federated else path_of
    query = local(manifest.value(action, QT.query))
    options = [f"--data={local(iri)}" for iri in manifest.objects(action, QT.data)]
    options += [f"--graph={iri}={local(iri)}" for iri in manifest.objects(action, QT.graphData)]
    if regimes(manifest, action):
        options += [f"--ontology={local(iri)}" for iri in manifest.objects(action, QT.data)]

    expected, actual = expected_and_actual(
        local(manifest.value(entry, MF.result)),
        lambda syntax: wesp("query", query, *options, "--format", syntax).stdout)

    if (entry, MF.resultCardinality, MF.LaxCardinality) in manifest:
        assert set(bag(actual, value)) == set(bag(expected, value))
    elif "ORDER BY" in query.read_text().upper().rpartition("}")[2]:
        assert canonical(actual, value) == canonical(expected, value)
    else:
        assert bag(actual, value) == bag(expected, value)
