"""Crashes, cut connections, a full disk, signals and an upstream that starts afresh."""

import resource
import signal
import socket

from faults import chain
from support.elements import numbers_in, reading, stamp, total, totals_in
from support.program import wait_for


def test_faults_change_no_report(tmp_path):
    expected = chain.run(tmp_path / "calm", None)
    assert min(map(len, expected)) > 50
    for seed in range(4):
        assert chain.run(tmp_path / str(seed), seed) == expected, seed


def test_a_consumer_notices_an_upstream_that_was_made_again(source, start_node):
    sink = start_node(f"streams: {{copy: {{from: '{source.url}/streams/in'}}}}")
    source.post("/streams/in", reading(1, 1))
    sink.elements("copy", 1)
    sink.kill()
    source.delete("/streams/in")
    source.put("/streams/in")
    source.post("/streams/in", reading(2, 2) + reading(3, 3))
    sink.start()
    assert numbers_in(sink.elements("copy", 3)) == [1, 2, 3] and "made again" in sink.log()


def test_a_consumer_that_retention_overtook_says_so(node, start_node):
    node.put("/streams/in", '{"retain": "1s"}')
    sink = start_node(f"streams: {{copy: {{from: '{node.url}/streams/in'}}}}")
    node.post("/streams/in", reading(1, 1))
    sink.elements("copy", 1)
    sink.kill()
    node.post("/streams/in", reading(2, 2))
    wait_for(lambda: not node.elements("in"))
    sink.start()
    wait_for(lambda: "retention removed positions 1 to 1" in sink.log())


def test_a_full_disk_refuses_writes_and_recovers(source):
    source.put("/queries/out", total())
    source.post("/streams/in", reading(1, 1, 1))
    client = source.socket("/streams/in/publish")
    size = (source.folder / "wesp-data/wesp.db-wal").stat().st_size
    resource.prlimit(source.process.pid, resource.RLIMIT_FSIZE, (size // 2, -1))
    assert "the store failed" in source.post("/streams/in", reading(2, 2, 10), status=503).text
    client.send(reading(3, 3, 100))
    assert numbers_in(source.elements("in")) == [1]

    resource.prlimit(source.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
    assert '"accepted":1' in client.recv()
    assert source.post(f"/streams/in?until={stamp(10)}", reading(2, 4, 10)).json()["next"] == 3
    assert totals_in(source.elements("out", 1)) == [(stamp(10), 111)]
    assert source.metric("elements_total", "in") == 3
    client.close()


def test_sigterm_finishes_a_request_and_its_delivery(source):
    client = source.socket("/streams/in/ws")
    body = reading(1, 1).encode()
    with socket.create_connection(source.url.removeprefix("http://").split(":")) as link:
        link.sendall(b"POST /streams/in HTTP/1.1\r\nExpect: 100-continue\r\n"
                     b"Content-Length: %d\r\n\r\n" % len(body))
        assert b"100" in link.recv(99)
        source.process.send_signal(signal.SIGTERM)
        wait_for(lambda: "stopping" in source.log())
        link.sendall(body)
        assert b"200 OK" in link.recv(999)
    assert "/e1" in client.recv()
    source.finish()


def test_sighup_leaves_unchanged_streams_alone(start_node):
    before = "streams:\n  in:\n  out: {query: q.rq}\n"
    node = start_node(before, {"q.rq": total()})
    client = node.socket("/streams/out/ws")
    node.post("/streams/in", reading(1, 1, 5))

    node.reload(before + "  bad: {lateness: x}", "the one before stays")
    node.reload(before + "base: http://elsewhere.example", "changing 'base' needs a restart")
    (node.folder / "g.ttl").write_text("<a:s> <a:p> 1 .")
    node.reload(before + "  new: {title: New}\ngraphs: {g: {file: g.ttl}}", "reloaded")
    node.post(f"/streams/in?until={stamp(10)}", reading(2, 2, 6))
    assert '#total":11' in client.recv()
    assert node.get("/streams/new").json()["dcterms:title"] == "New"
    assert "<a:p>" in node.get("/graphs/g").text
    client.close()
