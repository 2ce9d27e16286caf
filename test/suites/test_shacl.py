"""The W3C's SHACL Core suite, through `wesp validate`."""

from collections import Counter
from urllib.parse import urlparse

import pytest
from rdflib import BNode, Graph, Namespace

from support.program import shared, wesp
from support.results import spelling

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SH = Namespace("http://www.w3.org/ns/shacl#")
SHT = Namespace("http://www.w3.org/ns/shacl-test#")
CASES = [path for path in sorted(shared("suites/shacl/core").glob("*/*.ttl"))
         if "sht:Validate" in path.read_text()]


def results(graph, report):
    def tree(node, deep):
        if not isinstance(node, BNode):
            return spelling(node)
        return frozenset((p, tree(o, deep)) for p, o in graph.predicate_objects(node) if deep)

    return Counter(frozenset((p, tree(o, p == SH.resultPath))
                             for p, o in graph.predicate_objects(result) if p.startswith(SH))
                   for result in graph.objects(report, SH.result))


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_validation(path):
    case = Graph().parse(path)
    [action], [expected] = case.objects(None, MF.action), case.objects(None, MF.result)
    data, shapes = (urlparse(case.value(action, role)).path
                    for role in (SHT.dataGraph, SHT.shapesGraph))
    conforms = case.value(expected, SH.conforms).toPython()
    actual = Graph().parse(data=wesp("validate", data, "--shapes", shapes,
                                     status=0 if conforms else 1).stdout)
    [(report, verdict)] = actual.subject_objects(SH.conforms)
    assert verdict.toPython() == conforms
    if (None, SH.resultMessage, None) not in case:  # a processor may add messages
        actual.remove((None, SH.resultMessage, None))
    assert results(actual, report) == results(case, expected)
