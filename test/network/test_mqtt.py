"""Streams to a broker and from one."""

import base64
import json
import queue
import socket
import subprocess
import threading

import pytest
from paho.mqtt import client as paho

from support.elements import numbers_in, reading, stamp, total, totals_in
from support.program import json_lines, wait_for


def connected(node, times=1):
    wait_for(lambda: node.log().count("connected") >= times)
    return node


def test_streams_are_published_and_advertised(broker, start_node):
    node = start_node(f"mqtt: {broker.url}\nstreams: {{in: , private: {{mqtt: false}}}}")
    [channel] = [entry for entry in node.get("/streams/in").json()["dcat:distribution"]
                 if entry["wesp:protocol"] == "mqtt"]
    assert (channel["dcat:accessURL"], channel["wesp:mqttTopic"]) == (broker.url, "wesp/in")
    client, events = paho.Client(), queue.Queue()
    client.on_subscribe = client.on_message = lambda _, __, event, *rest: events.put(event)
    client.connect("127.0.0.1", broker.port)
    client.subscribe("wesp/#", 1)
    client.loop_start()
    events.get(timeout=20)
    node.post("/streams/private", reading(999, 1))
    node.post("/streams/in", "".join(reading(n, n) for n in range(600)))
    assert numbers_in(json.loads(events.get(timeout=20).payload) for _ in range(600)) == list(
        range(600))
    client.disconnect()


def test_a_topic_is_a_stream_whose_bad_messages_are_kept(broker, start_node):
    node = connected(start_node(f"streams: {{in: {{from: '{broker.url}/sensors/#'}}}}"))
    for message in [reading(1, 1), "hello", b"\xff\xfe", reading(2, 2)]:
        broker.publish("sensors/a", message)
    assert numbers_in(node.elements("in", 2)) == [1, 2]
    text, binary = json_lines(node.get("/streams/in/rejects").text)
    assert text["@graph"][0]["urn:wesp:node:message"] == "hello"
    assert base64.b64decode(binary["@graph"][0]["urn:wesp:node:message"]["@value"]) == b"\xff\xfe"
    assert "UTF-8" in binary["@graph"][0]["urn:wesp:node:reason"]
    assert node.metric("rejected_total", "in") == 2


def test_either_end_may_restart(broker, start_node):
    node = connected(start_node(f"streams: {{in: {{from: '{broker.url}/t'}}}}"))
    node.stop()
    broker.publish("t", reading(1, 1))
    node.start()
    node.elements("in", 1)
    broker.kill()
    wait_for(lambda: node.metric("origin_up", "in") == 0)
    broker.start()
    connected(node, 2)
    broker.publish("t", reading(2, 2))
    assert numbers_in(node.elements("in", 2)) == [1, 2]
    assert node.metric("last_arrival_age_seconds", "in") < 20


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_message_is_not_acknowledged_until_it_is_stored(ending, broker, start_node, web):
    release = threading.Event()
    web.routes["/context"] = lambda _: '{"@context": {}}' if release.wait(20) else None
    node = connected(start_node(
        f"context_hosts: [127.0.0.1]\nstreams: {{in: {{from: '{broker.url}/t', dedup: 0}}}}"))
    broker.publish("t", reading(1, 1))
    node.elements("in", 1)
    waits = json.loads(reading(2, 2))
    waits["@context"] = [web.url + "/context", waits["@context"]]
    broker.publish("t", json.dumps(waits))
    wait_for(lambda: web.requests)
    getattr(node, ending)()
    release.set()
    node.start()
    assert numbers_in(node.elements("in", 2)) == [1, 2]


def test_a_crash_in_a_burst_loses_nothing(start_broker, start_node):
    broker = start_broker("max_queued_messages 0")
    node = connected(start_node(f"streams: {{in: {{from: '{broker.url}/t'}}}}"))
    node.stop()
    subprocess.run(f"mosquitto_pub -h 127.0.0.1 -p {broker.port} -t t -q 1 -l".split(),
                   input="".join(reading(n, n) for n in range(5000)), text=True, check=True)
    node.start()
    wait_for(lambda: node.get("/streams/in").json()["node:next"])
    node.restart()
    assert numbers_in(node.elements("in", 5000)) == list(range(5000))


def test_a_gap_that_the_broker_caused_is_filled(start_broker, start_node, background):
    broker = start_broker("message_size_limit 1000")
    node = start_node(f"mqtt: {broker.url}\nstreams: {{in: }}")
    sub = background("sub", node.url + "/streams/in", "--via", "mqtt", "--from", 0, "--count", 50)
    wait_for(lambda: broker.log().count("New client") == 2)
    node.post("/streams/in", "".join(reading(n, n, "x" * (n % 7 * 200)) for n in range(50)))
    assert numbers_in(json_lines(sub.finish())) == list(range(50))


@pytest.mark.parametrize("via", ["ws", "mqtt", "http"])
def test_a_copy_has_the_watermarks_of_its_source(via, broker, start_node):
    node = start_node(f"mqtt: {broker.url}\nstreams: {{in: {{lateness: 0s}}}}")
    sink = start_node(f"streams:\n  in: {{from: '{node.url}/streams/in', via: {via}}}\n"
                      "  out: {query: q.rq, start: start}", {"q.rq": total()})
    for line in [reading(1, 5, 1), reading(2, 11, 10), reading(3, 6, 100)]:
        node.post("/streams/in", line)
    node.post(f"/streams/in?until={stamp(20)}")
    assert totals_in(sink.elements("out", 2)) == [(stamp(10), 1), (stamp(20), 10)]


def test_a_password_is_used_and_never_shown(start_broker, start_node, write):
    passwords = write("passwords", "me:s3cret\n")
    subprocess.run(["mosquitto_passwd", "-U", passwords], check=True)
    broker = start_broker(f"password_file {passwords}")
    url = broker.url.replace("//", "//me:%s@")
    node = start_node(f"mqtt: {url % 's3cret'}\nstreams:\n  in: {{from: '{url % 's3cret'}/t'}}\n"
                      f"  wrong: {{from: '{url % 'guess'}/t'}}")
    connected(node, 2)
    wait_for(lambda: "Not authorized" in node.get("/streams/wrong").text)
    assert "s3cret" not in node.log() + node.get("/").text


def test_an_older_broker_is_spoken_to_in_its_own_version(start_node):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        start_node(f"mqtt: mqtt://127.0.0.1:{server.getsockname()[1]}")
        for version in (5, 4):
            with server.accept()[0] as link:
                assert b"MQTT%c" % version in link.recv(999)
                link.sendall(b"\x20\x02\x00\x01")
