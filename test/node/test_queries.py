"""Registered queries: watermarks, restarts, static graphs and limits."""

import json
import random
from datetime import datetime, timezone

import pytest

from support.elements import (EX, PREFIXES, reading, rows_of, stamp, total, totals_in, windowed)
from support.program import json_lines, wait_for


def until(node, seconds, name="in"):
    node.post(f"/streams/{name}?until={stamp(seconds)}")


def test_a_late_element_is_kept_counted_and_used_where_it_can_be(source):
    source.put("/queries/out", total("RANGE PT20S STEP PT10S"))
    source.post("/streams/in", reading(1, 5, 1) + reading(2, 15, 10))
    receipt = source.post("/streams/in", reading(3, 6, 100) + reading(4, 12, 1000)).json()
    until(source, 20)
    assert (receipt["late"], receipt["missed"]) == (2, 1)
    assert totals_in(source.elements("out", 2)) == [(stamp(10), 1), (stamp(20), 1111)]
    assert len(source.elements("in")) == 4 and source.metric("missed_total", "in") == 1
    wait_for(lambda: "2 elements were late" in source.log())


def test_a_new_query_fills_its_windows_or_replays(source):
    source.post("/streams/in", reading(1, 5, 1) + reading(2, 15, 10))
    source.put("/queries/now", total("RANGE PT20S STEP PT10S"))
    source.put("/queries/all?from=start", total("RANGE PT20S STEP PT10S"))
    until(source, 20)
    assert totals_in(source.elements("now", 1)) == [(stamp(20), 11)]
    assert totals_in(source.elements("all", 2)) == [(stamp(10), 1), (stamp(20), 11)]


@pytest.mark.parametrize("extent", ["RANGE PT7S STEP PT2S", "ELEMENTS 5 STEP 3", "RANGE PT3S"])
def test_crashes_change_no_report(extent, start_node):
    chance = random.Random(extent)
    bodies = ["".join(reading(n, n / 3 - chance.choice([0, 0, 4]), n) for n in range(k, k + 10))
              for k in range(0, 100, 10)]
    outputs = []
    for crashes in (False, True):
        node = start_node("streams: {in: {lateness: 1s}, out: {query: q.rq}}",
                          {"q.rq": total(extent)})
        for body in bodies:
            node.post("/streams/in", body)
            if crashes and chance.random() < 0.6:
                node.restart()
        until(node, 60)
        wait_for(lambda: node.get("/streams/out").json().get("node:watermark", "") > stamp(59))
        outputs.append(totals_in(node.elements("out")))
    assert len(outputs[0]) > 15 and outputs[1] == outputs[0]


def test_a_quiet_live_input_stalls_nothing(source):
    source.put("/streams/quiet")
    source.put("/queries/out", PREFIXES + """SELECT (SUM(?v) AS ?total)
        FROM NAMED WINDOW :a ON <in> [RANGE PT1S STEP PT1S]
        FROM NAMED WINDOW :b ON <quiet> [RANGE PT1S STEP PT1S]
        { { WINDOW :a { ?o :value ?v } } UNION { WINDOW :b { ?o :value ?v } } }""")
    source.post("/streams/in", reading(1, 0, 7, start=datetime.now(timezone.utc)))
    assert [value for _, value in totals_in(source.elements("out", 3))][:3] == [7, 0, 0]


def test_watermarks_cross_a_query_that_emits_nothing(source, start_node):
    source.put("/queries/none", PREFIXES + windowed("?v", "RANGE PT1S STEP PT1S", "?o :no ?v",
                                                    on="<in>"))
    sink = start_node()
    sink.put("/queries/out", PREFIXES + f"""SELECT (SUM(?v) AS ?total)
        FROM NAMED WINDOW :a ON <{source.url}/streams/in> [RANGE PT10S STEP PT10S]
        FROM NAMED WINDOW :b ON <{source.url}/streams/none> [RANGE PT10S STEP PT10S]
        {{ WINDOW :a {{ ?o :value ?v }} }}""")
    source.post("/streams/in", reading(1, 5, 3) + reading(2, 11, 4))
    assert totals_in(sink.elements("out", 1)) == [(stamp(10), 3)]


def test_a_query_waits_for_a_lost_input_and_says_so(source, start_node):
    sink = start_node()
    sink.put("/queries/out?from=start", total(on=f"<{source.url}/streams/in>"))
    source.post("/streams/in", reading(1, 5, 3))
    source.kill()
    wait_for(lambda: "disconnected" in sink.status("out").get("reason", ""))
    source.start()
    source.post("/streams/in", reading(2, 6, 4) + reading(3, 11))
    assert totals_in(sink.elements("out", 1)) == [(stamp(10), 7)]


def test_a_replaced_graph_is_seen_and_survives_a_restart(source):
    source.put("/graphs/weights", f"<{EX}a> <{EX}weight> 2 .", status=201)
    source.put("/queries/out", PREFIXES + """SELECT (SUM(?v * ?k) AS ?total)
        FROM NAMED WINDOW :w ON <in> [RANGE PT30S STEP PT10S]
        { WINDOW :w { ?o :sensor ?s ; :value ?v } ?s :weight ?k }""")
    source.post(f"/streams/in?until={stamp(10)}", reading(1, 5, 3))
    source.elements("out", 1)
    source.put("/graphs/weights", f"<{EX}a> <{EX}weight> 5 .", status=204)
    source.restart()
    until(source, 20)
    assert totals_in(source.elements("out", 2)) == [(stamp(10), 6), (stamp(20), 15)]
    assert '"5"' in source.get("/graphs/weights").text
    source.delete("/graphs/weights")
    source.get("/graphs/weights", status=404)


def test_state_goes_with_its_query(source):
    text = total("RANGE PT100S STEP PT10S").replace("SELECT", "SELECT ISTREAM")
    source.post(f"/streams/in?until={stamp(10)}", reading(1, 5, 3))
    for _ in range(3):
        source.put("/queries/out?from=start", text, status=201)
        assert totals_in(source.elements("out", 1)) == [(stamp(10), 3)]
        assert source.get("/queries/out").text == text
        assert "reads 'in'" in source.delete("/streams/in", status=409).text
        source.delete("/queries/out")


def test_queries_with_equal_windows_share_an_engine(source):
    for n in range(3):
        source.put(f"/queries/q{n}", total().replace("SUM(?v)", f"SUM(?v + {n})"))
    wait_for(lambda: source.status("q0")["shares_with"] == 2)
    source.post(f"/streams/in?until={stamp(10)}", reading(1, 5, 3))
    assert [totals_in(source.elements(f"q{n}", 1))[0][1] for n in range(3)] == [3, 4, 5]


@pytest.mark.parametrize("limit, projection, message", [
    ("query_memory: 8MiB", "*", "more memory than its limit of 8 MiB"),
    ("query_timeout: 300ms", "(COUNT(*) AS ?n)", "longer than the limit of 0.3 s")])
def test_a_query_past_a_limit_stops_alone(limit, projection, message, start_node):
    node = start_node(limit + "\nstreams: {in: }")
    greedy = "?a :value ?x . ?b :value ?y . ?c :value ?z FILTER(?x + ?y + ?z >= 0)"
    node.put("/queries/greedy", PREFIXES + windowed(projection, "RANGE PT10S STEP PT10S", greedy,
                                                    on="<in>"))
    node.put("/queries/out", total())
    node.post(f"/streams/in?until={stamp(10)}", "".join(reading(n, 1) for n in range(600)))
    wait_for(lambda: node.status("greedy")["status"] == "stopped")
    assert message in node.status("greedy")["reason"]
    assert totals_in(node.elements("out", 1)) == [(stamp(10), 600)]


@pytest.mark.parametrize("text, message", [
    (total(on="<inn>"), "the nearest known is 'in'"),
    (total(on="<out>"), "its own output"),
    (total(on="<file:///etc/hostname>"), "URL"),
    (total().replace("FROM", "FROM <file:///etc/hostname> FROM"), "no graph"),
    ("SELECT * {}", "has no window"),
], ids=range(5))
def test_a_query_that_cannot_run_is_refused(text, message, source):
    assert message in source.put("/queries/out", text, status=400).json()["detail"]
    source.get("/streams/out", status=404)


def test_a_large_report_is_split_between_rows(source):
    source.put("/queries/out", PREFIXES + windowed("?o ?v", "RANGE PT10S STEP PT10S", on="<in>"))
    source.post(f"/streams/in?until={stamp(10)}",
                "".join(reading(n, 1, f"{n}" + "x" * 2 ** 20) for n in range(20)))
    parts = source.elements("out", 2)
    assert {part["prov:generatedAtTime"] for part in parts} == {stamp(10)}
    assert [len(row) for part in parts for row in part["@graph"]] == [3] * 20
    assert max(len(json.dumps(part)) for part in parts) <= 2 ** 24


def test_the_command_line_follows_a_live_stream(source, background, write):
    command = background("query", write("q.rq", total(on=f"<{source.url}/streams/in>")),
                         "--from", "start")
    source.post(f"/streams/in?until={stamp(10)}", reading(1, 5, 3))
    assert rows_of(json_lines(wait_for(command.output))[0]) == [{"total": 3}]
