"""/sparql, SERVICE and remote contexts."""

import json
import threading
from datetime import datetime, timezone

import pytest
from rdflib import Graph

from support.elements import (CONTEXT, EX, PREFIXES, reading, rows_of, stamp, total, totals_in)
from support.program import wait_for, wesp

SELECT = "SELECT ?o\n{ ?s ?p ?o } # ; & +"


@pytest.fixture
def endpoint(source):
    source.put("/graphs/one", f"<{EX}a> <{EX}weight> 2 .")
    source.put("/graphs/two", f"<{EX}b> <{EX}weight> 3 .")
    return source


def ask(node, query, status=200, **parameters):
    return node.get("/sparql", params={"query": query, **parameters}, status=status)


def test_the_three_ways_to_ask(endpoint):
    for reply in [ask(endpoint, SELECT), endpoint.post("/sparql", {"query": SELECT}),
                  endpoint.post("/sparql", SELECT,
                                headers={"Content-Type": "application/sparql-query"})]:
        assert rows_of(reply.json()) == [{"o": 2}, {"o": 3}]


@pytest.mark.parametrize("media_type, text", [
    ("text/csv", "o\r\n2\r\n3\r\n"), ("text/tab-separated-values", "?o\n2\n3\n"),
    ("application/sparql-results+xml", ">3</literal>")])
def test_result_formats(media_type, text, endpoint):
    reply = endpoint.get("/sparql", params={"query": SELECT}, headers={"Accept": media_type})
    assert reply.headers["Content-Type"].startswith(media_type) and text in reply.text


def test_datasets(endpoint):
    two = f"{endpoint.url}/graphs/two"
    for reply in [ask(endpoint, SELECT, **{"default-graph-uri": two}),
                  ask(endpoint, "SELECT ?o FROM <two> { ?s ?p ?o }"),
                  ask(endpoint, f"SELECT ?o {{ GRAPH <{two}> {{ ?s ?p ?o }} }}")]:
        assert rows_of(reply.json()) == [{"o": 3}]


def test_graphs_errors_and_the_service_description(endpoint):
    assert len(Graph().parse(data=ask(endpoint, "CONSTRUCT WHERE { ?s ?p ?o }").text)) == 2
    assert ask(endpoint, "SELECT ?o\n{ ?s }", 400).json()["excerpt"].endswith("^")
    assert endpoint.get("/sparql").json()["sd:endpoint"] == endpoint.url + "/sparql"


def test_windows_end_now(source):
    now = datetime.now(timezone.utc)
    source.post("/streams/in", "".join(reading(n, seconds, 10 ** n, start=now)
                                       for n, seconds in enumerate([-900, -200, -1, 200])))
    assert rows_of(ask(source, total("RANGE PT5M STEP PT1H")).json()) == [{"total": 110}]
    assert rows_of(ask(source, total("ELEMENTS 2 STEP 5")).json()) == [{"total": 1100}]


def weighted(url):
    return PREFIXES + f"""SELECT (SUM(?v * ?k) AS ?total)
        FROM NAMED WINDOW :w ON <in> [RANGE PT20S STEP PT10S]
        {{ WINDOW :w {{ ?o :sensor ?s ; :value ?v }} SERVICE <{url}> {{ ?s :weight ?k }} }}"""


def test_service_is_asked_for_each_report(endpoint):
    endpoint.put("/queries/out", weighted(endpoint.url + "/sparql"))
    endpoint.post(f"/streams/in?until={stamp(10)}", reading(1, 1, 5))
    endpoint.elements("out", 1)
    endpoint.put("/graphs/one", f"<{EX}a> <{EX}weight> 7 .")
    endpoint.post(f"/streams/in?until={stamp(20)}")
    assert totals_in(endpoint.elements("out", 2)) == [(stamp(10), 10), (stamp(20), 35)]


def test_a_slow_service_blocks_no_other_query(source, web):
    release = threading.Event()
    web.routes["/slow"] = lambda request: release.wait(30) and '{"results": {"bindings": []}}'
    source.put("/queries/slow", weighted(web.url + "/slow"))
    source.put("/queries/out", total("RANGE PT20S STEP PT10S"))
    source.post(f"/streams/in?until={stamp(10)}", reading(1, 1, 5))
    wait_for(lambda: web.requests)
    assert totals_in(source.elements("out", 1)) == [(stamp(10), 5)]
    assert source.elements("slow") == []
    release.set()
    assert totals_in(source.elements("slow", 1)) == [(stamp(10), 0)]


def naming(context, number):
    return json.dumps({**json.loads(reading(number, number)), "@context": context})


def test_a_context_is_fetched_once_and_only_where_allowed(start_node, web):
    web.routes["/context"] = json.dumps({"@context": CONTEXT})
    closed = start_node("streams: {in: }")
    closed.post("/streams/in", naming(web.url + "/context", 1), status=400)
    assert not web.requests
    node = start_node("context_hosts: [127.0.0.1]\nstreams: {in: , other: }")
    for n, name in enumerate(["in", "other", "in"]):
        assert node.post(f"/streams/{name}", naming(web.url + "/context",
                                                    n)).json()["accepted"] == 1
    assert len(web.requests) == 1


def test_a_context_can_be_a_local_file(start_node, write):
    context, url = json.dumps({"@context": CONTEXT}), "http://127.0.0.1:1/c"
    node = start_node(f"contexts: {{'{url}': c.jsonld}}\nstreams: {{in: }}", {"c.jsonld": context})
    node.post("/streams/in", naming(url, 1))
    assert node.elements("in")[0]["@graph"][0][EX + "value"] == 1
    assert f"<{EX}value>" in wesp("convert", "-", "--context", f"{url}={write('c', context)}",
                                  stdin=naming(url, 1)).stdout
