"""What a change of queries, configuration or retention does to those who depend on it."""

import json
import resource
from contextlib import closing
from pathlib import Path

import pytest
import websocket

from support.elements import EX, numbers_in, reading, stamp, total, totals_in
from support.program import wait_for


def test_replacing_a_query_leaves_nothing_behind(source):
    """The sanitizer also looks for leaks when the node stops."""
    def register(number):
        source.put("/queries/out?from=start", total().replace("(?v)", f"(?v * {number})"))
        wait_for(lambda: totals_in(source.elements("out"))[-1:] == [(stamp(10), 3 * number)])
        return (source.metric("query_memory_bytes", "out"), source.get("/metrics").text.count("\n"),
                len(list(Path(f"/proc/{source.process.pid}/fd").iterdir())))

    source.post(f"/streams/in?until={stamp(10)}", reading(1, 5, 3))
    first = register(11)
    for number in range(12, 20):
        source.put("/queries/out", total(f"RANGE PT{number}S"))
        source.delete("/queries/out")
        assert register(number) == first


def test_a_reload_keeps_what_a_webhook_is_still_owed(start_node, web):
    config = f"streams:\n  in: {{webhook: '{web.url}/hook'}}\n"
    node, taken = start_node(config), []
    node.post("/streams/in", reading(1, 1) + reading(2, 2))
    wait_for(lambda: web.requests)
    node.reload(config + "  new:")
    web.routes["/hook"] = lambda request: taken.append(json.loads(request.body)) or 204
    wait_for(lambda: len(taken) == 2)
    assert numbers_in(taken) == [1, 2]


def test_a_reload_gives_running_queries_the_new_limits(start_node):
    config = "streams: {in: {lateness: 0s}}\n"
    node = start_node(config)
    node.put("/queries/out?from=start", total())
    node.reload(config + "query_memory: 1kB")
    node.post(f"/streams/in?until={stamp(10)}", "".join(reading(n, 5) for n in range(2000)))
    wait_for(lambda: node.status("out")["status"] == "stopped")
    node.reload(config)
    assert totals_in(node.elements("out", 1)) == [(stamp(10), 2000)]


def test_a_reload_reads_a_changed_context(start_node):
    def context(vocabulary):
        return json.dumps({"@context": {"@vocab": vocabulary}})
    node = start_node(f"contexts: {{'{EX}c': c.jsonld}}\nstreams: {{in: }}",
                      {"c.jsonld": context(EX + "old/")})
    document = json.dumps({"@context": EX + "c", "@id": EX + "a", "value": 1})
    node.post("/streams/in", document)
    (node.folder / "c.jsonld").write_text(context(EX + "new/"))
    node.reload()
    node.post("/streams/in", document)
    assert [element["@graph"] for element in node.elements("in")] == [
        [{"@id": EX + "a", f"{EX}{age}/value": 1}] for age in ("old", "new")]


def test_an_older_element_does_not_bring_back_its_graph(node):
    node.put("/streams/maps", '{"replaces_graphs": true}')
    for seconds, value, kept in (1, 10, 10), (3, 30, 30), (1, 10, 30), (2, 20, 30), (4, 10, 10):
        node.post("/streams/maps", reading(1, seconds, value))
        if seconds == 3:
            node.restart()
        assert f'"{kept}"' in node.get("/graphs/maps.e1").text


def test_a_late_change_yields_to_a_newer_element_that_changed_nothing(node):
    node.put("/streams/maps", '{"replaces_graphs": true}')
    for seconds, value in (1, 10), (9, 10), (2, 10), (5, 50):
        node.post("/streams/maps", reading(1, seconds, value))
    assert '"10"' in node.get("/graphs/maps.e1").text


def test_a_graph_without_a_timestamp_is_as_new_as_its_arrival(node):
    node.put("/streams/maps", '{"replaces_graphs": true}')
    untimed = json.loads(reading(1, 2, 20))
    del untimed["prov:generatedAtTime"]
    for body in reading(1, 1, 10), json.dumps(untimed), reading(1, 1, 10):
        node.post("/streams/maps", body)
    assert '"20"' in node.get("/graphs/maps.e1").text


def test_a_query_that_the_store_cannot_delete_goes_on(source):
    source.put("/queries/out?from=start", total())
    source.post("/streams/in", reading(1, 5, 3))
    resource.prlimit(source.process.pid, resource.RLIMIT_FSIZE, (1, -1))
    source.delete("/queries/out", status=503)
    resource.prlimit(source.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
    source.post(f"/streams/in?until={stamp(10)}", reading(2, 6, 4))
    assert totals_in(source.elements("out", 1)) == [(stamp(10), 7)]


def test_a_subscriber_that_retention_overtakes_is_told(node):
    node.put("/streams/in", '{"max_size": "1kB"}')
    with closing(node.socket("/streams/in/ws")) as client:
        for n in range(12):
            node.post("/streams/in", reading(n, n, "x" * 2 ** 21))
        wait_for(lambda: node.get("/streams/in").json()["node:first"] == 12)
        numbers = []
        while (frame := client.recv_frame()).opcode != websocket.ABNF.OPCODE_CLOSE:
            numbers += numbers_in([json.loads(frame.data)])
    assert numbers == list(range(len(numbers))) and len(numbers) < 12
    assert frame.data[:2] == (4410).to_bytes(2, "big") and b"retention" in frame.data


def test_a_setting_that_would_do_nothing_is_refused(source):
    query = {"query": total()}
    for settings in [{"poll": "1s"}, {"via": "ws"}, {"speed": "2"}, {"loop": "true"},
                     {"start": "now"}, {"unit": "1s"}, {"ontology": "<a:s> <a:p> 1 ."},
                     {**query, "timezone": "+01:00"}, {**query, "lateness": "1s"},
                     {**query, "timestamp": "http://example.org/time"}, {"time_format": "%s"}]:
        reply = source.put("/streams/x", json.dumps(settings), status=400)
        assert f"'{list(settings)[-1]}'" in reply.json()["detail"]


@pytest.mark.parametrize("option", [("--date-order", "dmy"), ("--decimal-mark", ","),
                                    ("--encoding", "latin1")])
def test_an_option_that_would_do_nothing_is_refused(option, run):
    assert "--mapping" in run(total(on=":s"), reading(1, 1), *option, status=2).stderr
