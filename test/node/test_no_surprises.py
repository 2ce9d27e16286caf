"""Cases in which a node could give a wrong result without a word."""

import json
from datetime import datetime, timezone

from support.elements import EX, PREFIXES, numbers_in, reading, stamp, total, windowed
from support.program import json_lines, wait_for


def test_what_a_service_gave_is_retracted_after_a_restart(source, web):
    def answer(name):
        web.routes["/sparql"] = json.dumps({"head": {"vars": ["n"]}, "results": {"bindings": [
            {"n": {"type": "literal", "value": name}}]}}), "application/sparql-results+json"
    answer("old")
    for emit in ("ISTREAM", "DSTREAM"):
        source.put(f"/queries/{emit}?from=start", PREFIXES + f"""REGISTER {emit} <{emit}> AS
            SELECT ?v ?n ?unbound FROM NAMED WINDOW :w ON <in> [RANGE PT30S STEP PT1S]
            {{ WINDOW :w {{ ?o :value ?v }} SERVICE <{web.url}/sparql> {{ ?x :n ?n }} }}""")
    source.post(f"/streams/in?until={stamp(2)}", reading(1, 1))
    for path in ("/streams/ISTREAM", "/streams/DSTREAM"):
        wait_for(lambda: source.get(path).json().get("node:watermark", "") > stamp(2)[:19])
    answer("new")
    source.restart()
    source.post(f"/streams/in?until={stamp(4)}")
    assert [[(e["prov:generatedAtTime"], e["@graph"][0][f"{source.url}/streams/{emit}#n"])
             for e in source.elements(emit, count)]
            for emit, count in [("ISTREAM", 2), ("DSTREAM", 1)]] == [
        [(stamp(1), "old"), (stamp(3), "new")], [(stamp(3), "old")]]


def test_a_fast_clock_does_not_silence_an_alarm(source):
    source.put(
        "/queries/alarm", PREFIXES + windowed("(1 AS ?alarm)", "RANGE PT0.2S STEP PT0.2S",
                                              "FILTER NOT EXISTS { ?o :value ?v }", on="<in>"))
    now = datetime.now(timezone.utc)
    source.post("/streams/in", reading(1, 120, start=now))
    source.post("/streams/in", reading(2, 0, start=now))
    assert len(source.elements("alarm", 5)) >= 5


def test_a_query_stops_at_a_gap_in_a_remote_input(source, start_node):
    source.put("/streams/in", '{"lateness": "0s", "max_size": "100kB"}')
    reader = start_node()
    reader.put("/queries/q?from=start", total("RANGE PT30S STEP PT1S",
                                              f"<{source.url}/streams/in>"))
    source.post(f"/streams/in?until={stamp(1)}", reading(0, 1))
    reader.elements("q", 1)
    reader.kill()
    for second in range(2, 12):
        source.post("/streams/in", "".join(reading(second * 999 + n, second) for n in range(900)))
    wait_for(lambda: source.get("/streams/in").json()["node:first"] > 1)
    reader.start()
    wait_for(lambda: reader.status("q")["status"] == "stopped")
    assert "retention removed" in reader.status("q")["reason"] and len(reader.elements("q")) == 1


def test_a_key_is_for_one_request(source):
    key = {"headers": {"Idempotency-Key": "k"}}
    source.post("/streams/in", reading(1, 1), **key)
    source.post("/streams/in", reading(2, 2), status=409, **key)
    assert numbers_in(source.elements("in")) == [1]


def test_time_order_from_a_time_has_nothing_earlier(node):
    node.put("/streams/in", '{"lateness": "2s"}')
    for second in (5, 4, 10, 1, 9, 20):
        node.post("/streams/in", reading(second, second))
    page = node.get("/streams/in/elements", params={"order": "time", "from": stamp(9)})
    assert numbers_in(json_lines(page.text)) == [9, 10]


def test_a_graph_is_known_by_its_bare_name_after_graph(node):
    node.put("/graphs/g", f"<{EX}a> <{EX}b> 1 .")
    assert node.get("/sparql", params={"query": "ASK { GRAPH <g> { ?s ?p 1 } }"}).json()["boolean"]


def test_a_window_that_no_pattern_reads_is_named(run):
    done = run("SELECT * FROM NAMED WINDOW :w ON :s [RANGE PT1S] { ?s ?p ?o }", reading(1, 1))
    assert f"no pattern reads the window <{EX}w>" in done.stderr
