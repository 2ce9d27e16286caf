"""Other systems' descriptors and messages, and what their consumers look for in ours."""

import asyncio
import json
import re
import threading

import pytest
import websockets
from rdflib import ConjunctiveGraph, Graph, Namespace, URIRef

from support.elements import EX, numbers_in, reading, stamp, total
from support.program import json_lines, shared, wait_for, wesp

TREE = Namespace("https://w3id.org/tree#")


@pytest.fixture
def serve_frames():
    """A WebSocket server that sends some frames to each client. Returns its URL and its answers."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def start(frames):
        async def send(client, *_):
            for frame in frames:
                await client.send(frame)
            answers.append(await client.recv())

        async def listen():
            return await websockets.serve(send, "127.0.0.1", 0)

        answers = []
        server = asyncio.run_coroutine_threadsafe(listen(), loop).result()
        return f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", answers
    yield start
    loop.call_soon_threadsafe(loop.stop)


def captured(name):
    return shared(f"data/triplewave/{name}").read_text()


def triplewave(mode, ws, mqtt):
    text = re.sub(r"ws://[\d.:]+", ws, captured(f"{mode}.descriptor.json"))
    return re.sub(r"mqtt://[\d.:]+", mqtt, text)


@pytest.mark.parametrize("mode", ["replay", "transform"])
def test_triplewave_is_consumed(mode, web, serve_frames, start_node):
    frames = captured(f"{mode}.frames.txt").splitlines()
    url, answers = serve_frames(['"primus::ping::7"', *frames])
    web.routes["/"] = triplewave(mode, url, web.url.replace("http", "mqtt"))
    node = start_node(f"streams: {{in: {{from: '{web.url}/'}}}}")
    names = [json.loads(frame)["@id"] for frame in frames if frame.startswith("{")]
    elements = node.elements("in", len(names))
    assert [element["@id"] for element in elements] == names
    assert mode == "replay" or elements[0]["@graph"][0][EX + "value"] == 21
    assert wait_for(lambda: answers)[0] == '"primus::pong::7"'
    wait_for(lambda: node.metric("duplicates_total", "in"))
    assert node.metric("rejected_total", "in") == 0 and len(node.elements("in")) == len(names)


def test_a_dead_channel_gives_way_to_the_next(web, broker, start_node):
    web.routes["/"] = triplewave("replay", web.url.replace("http", "ws"), broker.url)
    node = start_node(f"streams: {{in: {{from: '{web.url}/'}}}}")
    wait_for(lambda: "connected" in node.log())
    broker.publish("configured-topic", reading(1, 1))
    assert numbers_in(node.elements("in", 1)) == [1]


def test_an_endless_array_is_read_as_it_comes(web):
    text, finished = captured("replay.chunked.txt"), threading.Event()

    def dribble(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        for at in range(0, len(text), 7):
            request.wfile.write(text[at:at + 7].encode())
        finished.wait(30)

    web.routes = {"/": json.dumps({"dcat:accessURL": web.url + "/stream"}), "/stream": dribble}
    names = [element["@id"] for element in json.loads(text + "]")]
    done = wesp("sub", web.url + "/", "--count", len(names))
    finished.set()
    assert [element["@id"] for element in json_lines(done.stdout)] == names


@pytest.mark.parametrize("descriptor, media_type", [
    ('{"@context": {"rsd": "http://example.org/RdfStreamDescriptor#"}, "@id": "urn:s", '
     '"dcat:distribution": {"rsd:protocol": "ws", "dcat:accessURL": "SOCKET"}}',
     "application/json"),
    ("@prefix v: <https://w3id.org/rsp/vocals#> . <urn:s> a v:RDFStream ; v:hasEndpoint "
     "[ a v:StreamEndpoint ; <http://www.w3.org/ns/dcat#access> 'SOCKET' ] .", "text/turtle"), ],
                         ids=["c-sparql", "vocals"])
def test_other_producers_are_consumed(descriptor, media_type, web, serve_frames):
    lines = [reading(n, n).replace("generatedAtTime", "generatedAt").replace("Z", "")
             for n in (1, 2)]
    url, _ = serve_frames(["[" + lines[0], "," + lines[1]])
    web.routes["/"] = descriptor.replace("SOCKET", url), media_type
    elements = json_lines(wesp("sub", web.url + "/", "--count", 2).stdout)
    assert [element["prov:generatedAtTime"] for element in elements] == [stamp(1), stamp(2)]


def test_a_descriptor_cannot_name_a_local_file(web, write):
    web.routes["/"] = json.dumps({"dcat:accessURL": write("s.jsonl", reading(1, 1)).as_uri()})
    assert "offers no" in wesp("sub", web.url + "/", status=1).stderr


@pytest.mark.parametrize("pattern", [
    "?s dcat:distribution [ <http://something/RdfStreamDescription#protocol> 'ws' ; "
    "dcat:accessURL ?url ]",
    "?e a <http://w3id.org/rsp/vocals#StreamEndpoint> ; dcat:access ?url ; "
    "dcat:protocol 'WebSocket' ; dcat:format ?format ; dcat:license ?license",
    "?s <http://streamreasoning.org/ontologies/SLD4TripleWave#streamLocation> ?url",
], ids=["c-sparql", "rsp4j", "triplewave"])
def test_other_consumers_find_our_socket(pattern, source):
    graph = Graph().parse(data=source.get("/streams/in", headers={"Accept": "text/turtle"}).text)
    rows = graph.query(f"PREFIX dcat: <http://www.w3.org/ns/dcat#> SELECT ?url {{ {pattern} }}")
    assert [str(url) for url, in rows] == [source.url.replace("http", "ws") + "/streams/in/ws"]


def test_an_observer_gets_each_report_despite_failures_and_a_restart(source, web):
    taken, answers = [], iter([500, 500, 204, 503])

    def hook(request):
        if (status := next(answers, 204)) == 204:
            taken.append(json.loads(request.body)["prov:generatedAtTime"])
        return status

    web.routes["/hook"] = hook
    source.put("/queries/out", total())
    observer = source.post("/queries/out", web.url + "/hook", status=201).json()["id"]
    source.post(f"/streams/in?until={stamp(20)}", reading(1, 1) + reading(2, 11))
    wait_for(lambda: source.get("/queries/out/observers").json()[0]["next"] == 2)
    source.stop()
    source.start()
    source.post(f"/streams/in?until={stamp(30)}", reading(3, 21))
    wait_for(lambda: len(taken) >= 3)
    assert taken == [stamp(10), stamp(20), stamp(30)]
    source.delete(observer.removeprefix(source.url))
    assert source.get("/queries/out/observers").json() == []


def test_a_stream_can_name_its_webhook(start_node, web):
    web.routes["/hook"] = 204
    start_node(f"streams: {{in: {{webhook: '{web.url}/hook'}}}}").post("/streams/in", reading(1, 1))
    assert numbers_in([json.loads(wait_for(lambda: web.requests)[0].body)]) == [1]


def test_a_paused_query_catches_up_when_restarted(source):
    source.put("/queries/out", total())
    source.post("/queries/out", "action=pause")
    source.post(f"/streams/in?until={stamp(10)}", reading(1, 1))
    source.restart()
    assert source.status("out")["status"] == "paused" and source.elements("out") == []
    assert source.metric("query_lag_elements", "out") == 1
    source.post("/queries/out", {"action": "restart"})
    assert len(source.elements("out", 1)) == 1


def test_ldes_pages_hold_every_element_once(source):
    source.post("/streams/in", "".join(reading(n, n) for n in range(600)))
    url, members, caching = source.url + "/streams/in/ldes", [], []
    while url:
        reply = source.http.get(url)
        page = ConjunctiveGraph()
        page.parse(data=reply.text, format="trig")
        assert (None, TREE.view, URIRef(url)) in page
        members += [(m, len(page.get_context(m))) for m in page.objects(None, TREE.member)]
        caching.append("immutable" in reply.headers["Cache-Control"])
        url = next(page.objects(None, TREE.node), None)
    assert sorted(members) == sorted((URIRef(f"{EX}e{n}"), 2) for n in range(600))
    assert caching == [False, True, False]
