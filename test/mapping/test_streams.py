"""Mappings, shapes and replay on a node's streams."""

import json
import time
from datetime import datetime, timezone

import pytest
from rdflib import Graph, Namespace

from support.elements import EX, XSD, numbers_in, reading, stamp, total, totals_in
from support.mappings import HEAD, SHAPES, mapping, records_in
from support.program import ROOT, json_lines, wait_for, wesp

SH = Namespace("http://www.w3.org/ns/shacl#")
TABLE = "time,sensor,value\n" + "".join(f"{stamp(n)},a,{n}\n" for n in (2, 1, 3))
SORTED = [(stamp(n), "a", str(n)) for n in (1, 2, 3)]


def test_every_way_in_is_mapped(node, write):
    node.put("/streams/in", json.dumps({"mapping": mapping()}))
    node.post("/streams/in", TABLE, headers={"Content-Type": "text/csv"})
    node.post("/streams/in", json={"time": stamp(4), "sensor": "b", "value": 4})
    assert "3 duplicates" in wesp("pub", node.url + "/streams/in", write("t.csv", TABLE)).stderr
    node.post("/streams/in", reading(5, 5, 5), headers={"Content-Type": "application/ld+json"})
    assert "the columns are: a, b" in node.post("/streams/in", "a,b\n1,2", status=400).text
    assert sorted(records_in(node.elements("in"))) == SORTED + [(stamp(4), "b", "4"),
                                                                (stamp(5), "a", 5)]


LOOKUP = mapping("rml:parentTriplesMap :rooms ; rml:joinCondition [ rml:child 'sensor' ; "
                 "rml:parent 'id' ]") + f""":rooms rml:logicalSource [ rml:source "rooms.csv" ] ;
                 rml:subjectMap [ rml:template "{EX}{{room}}" ] ."""


def test_only_a_configured_mapping_reads_files(start_node):
    node = start_node("streams: {in: {mapping: m.ttl}}",
                      {"m.ttl": LOOKUP, "rooms.csv": "id,room\na,hall\n"})
    node.post("/streams/in", TABLE)
    assert node.elements("in")[0]["@graph"][0][EX + "value"] == {"@id": EX + "hall"}
    node.put("/streams/other", json.dumps({"mapping": LOOKUP}), status=403)
    node.put("/streams/other", json.dumps({"from": "rooms.csv"}), status=400)


def test_a_url_is_polled(start_node, web):
    web.routes["/now"] = lambda _: json.dumps({"sensor": "a", "value": len(web.requests)})
    node = start_node(f"streams: {{in: {{from: '{web.url}/now', poll: 50ms, mapping: m.ttl}}}}",
                      {"m.ttl": mapping(more="")})
    assert [value for _, _, value in records_in(node.elements("in", 3))[:3]] == ["1", "2", "3"]


def test_a_file_is_replayed_once_in_order(start_node):
    node = start_node("streams:\n  in: {from: t.csv, mapping: m.ttl}\n"
                      "  out: {query: q.rq, start: start}",
                      {"m.ttl": mapping(), "t.csv": TABLE, "q.rq": total()})
    assert totals_in(node.elements("out", 1)) == [(stamp(10), {"@value": "6",
                                                               "@type": XSD + "decimal"})]
    node.restart()
    wait_for(lambda: "replayed" in node.log())
    assert records_in(node.elements("in")) == SORTED and node.metric("duplicates_total", "in") == 0


@pytest.mark.parametrize("by", ["pub", "node"])
def test_a_loop_is_shifted_to_now(by, start_node, background, write):
    path = write("s.jsonl", "".join(
        reading(n, n, {"@value": stamp(n), "@type": "xsd:dateTime"}) for n in (1, 2)))
    before = datetime.now(timezone.utc)
    node = start_node("streams: {in: {%s}}" % (f"from: {path}, loop: true, speed: 20"
                                               if by == "node" else ""))
    if by == "pub":
        background("pub", node.url + "/streams/in", path, "--loop", "--speed", 20)
    elements = node.elements("in", 5)[:5]
    times = [datetime.fromisoformat(time) for time, _, _ in records_in(elements)]
    assert numbers_in(elements) == [1, 2, 1, 2, 1]
    assert [(b - a).total_seconds() for a, b in zip(times, times[1:])] == [0.05] * 4
    assert before < times[0] and all(time == value for time, _, value in records_in(elements))


def test_a_time_annotated_dataset_is_paced(source, write):
    data = HEAD + "".join(f':o{n} :at "{stamp(n)}" ; :result [ :value {n} ] .' for n in (3, 1, 2))
    start = time.monotonic()
    wesp("pub", source.url + "/streams/in", write("d.ttl", data), "--timestamp", EX + "at",
         "--speed", 4)
    assert time.monotonic() - start >= 0.49
    assert [(e["prov:generatedAtTime"], len(e["@graph"])) for e in source.elements("in")] == [
        (stamp(n), 2) for n in (1, 2, 3)]


def test_a_post_that_breaks_the_shapes_gets_the_report(node, write):
    node.put("/streams/in", json.dumps({"shapes": SHAPES}))
    body = reading(1, 1, 5) + reading(2, 2, 500)
    problem = node.post("/streams/in", body, status=422).json()
    assert problem["line"] == 2 and "too hot" in problem["detail"]
    report = node.post("/streams/in", body, status=422, headers={"Accept": "text/turtle"}).text
    assert report == problem["report"]
    assert [v.toPython() for v in Graph().parse(data=report).objects(None, SH.value)] == [500]
    assert "line 2" in wesp("pub", node.url + "/streams/in", write("s", body), status=1).stderr
    assert node.elements("in") == []
    served = node.http.get(node.get("/streams/in").json()["wesp:streamTemplate"]).text
    assert (None, SH.targetSubjectsOf, None) in Graph().parse(data=served)
    assert "no shape has a target" in node.put("/streams/x", json.dumps({"shapes": HEAD}),
                                               status=400).text


def test_a_consumer_checks_its_source(web, start_node):
    web.routes["/"] = f"{SHAPES} :s <http://www.w3.org/ns/dcat#accessURL> </all> .", "text/turtle"
    web.routes["/all"] = reading(1, 1, 500) + reading(2, 2, 5)
    node = start_node(f"streams: {{in: {{from: '{web.url}/'}}}}")
    assert numbers_in(node.elements("in", 1)) == [2]
    assert "too hot" in node.get("/streams/in/rejects").text
    done = wesp("sub", web.url + "/", "--count", 1)
    assert numbers_in(json_lines(done.stdout)) == [2] and "/e1> was left out" in done.stderr


def test_descriptors_and_elements_fit_our_own_shapes(broker, start_node, write):
    node = start_node(
        f"mqtt: {broker.url}\nstreams: {{in: {{shapes: s.ttl}}, out: {{query: q.rq}}}}",
        {"s.ttl": SHAPES, "q.rq": total()})
    node.post("/streams/in", reading(1, 1))
    for path, shapes in [("/", "descriptor"), ("/streams/in", "descriptor"),
                         ("/streams/in/elements", "element")]:
        command = ["validate", "-", "--shapes", ROOT / f"shapes/{shapes}.ttl"]
        assert '"true"' in wesp(*command, stdin=node.get(path).text).stdout
    command[-1] = ROOT / "shapes/descriptor.ttl"
    broken = node.get("/").text.replace("accessURL", "x")
    assert "MinCountConstraint" in wesp(*command, stdin=broken, status=1).stdout
    assert '"true"' in wesp("validate", ROOT / "descriptors/example.jsonld", *command[2:]).stdout
