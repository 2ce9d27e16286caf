"""TLS on the node's port, and on each client's side."""

import ssl
import subprocess

import pytest
import websocket

from support.elements import numbers_in, reading
from support.program import json_lines, wait_for, wesp


@pytest.fixture
def pem(tmp_path):
    """A certificate for 127.0.0.1, with its key."""
    path = tmp_path / "node.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "group:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path,
                    "-out", path], check=True, capture_output=True)
    return path


@pytest.fixture
def secure(pem, start_node):
    node = start_node(f"tls: {{certificate: {pem}, key: {pem}}}\nstreams: {{in: }}")
    node.http.verify = pem
    node.post("/streams/in", reading(1, 1, "x" * 3000000) + reading(2, 2))
    return node


def test_one_port_serves_https_and_wss(secure, pem):
    url = secure.get("/streams/in").json()["dcat:distribution"][0]["dcat:accessURL"]
    client = websocket.create_connection(url + "?from=1", sslopt={
        "ca_certs": str(pem), "cert_reqs": ssl.CERT_REQUIRED})
    assert url.startswith("wss://") and "/e2" in client.recv()
    client.close()
    assert "use https" in secure.http.get(secure.url.replace("https", "http")).text


@pytest.mark.parametrize("via", ["ws", "sse", "http"])
def test_clients_verify(via, secure, pem, web, monkeypatch):
    web.routes["/"] = secure.get("/streams/in").text.replace("node:incarnation", "node:none")
    assert "certificate" in wesp("sub", web.url + "/", "--via", via, status=1).stderr
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    done = wesp("sub", secure.url + "/streams/in", "--via", via, "--from", 0, "--count", 2)
    assert numbers_in(json_lines(done.stdout)) == [1, 2]
    web.routes["/"] = web.routes["/"].replace("127.0.0.1", "localhost")
    assert "name" in wesp("sub", web.url + "/", "--via", via, status=1).stderr


def test_mqtt_over_tls(pem, start_broker, start_node, monkeypatch):
    broker = start_broker(f"certfile {pem}\nkeyfile {pem}")
    config = f"streams: {{in: {{from: 'mqtts://127.0.0.1:{broker.port}/t'}}}}"
    doubting = start_node(config)
    wait_for(lambda: "waiting for" in doubting.log())
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    node = start_node(config)
    wait_for(lambda: "connected" in node.log())
    broker.publish("t", reading(1, 1), "--cafile", str(pem))
    assert numbers_in(node.elements("in", 1)) == [1] and doubting.elements("in") == []


def test_behind_a_proxy_urls_have_the_base(start_node):
    node = start_node("base: https://city.example/wesp\nstreams: {in: }")
    descriptor = node.get("/streams/in", headers={"Host": "city.example"}).json()
    assert descriptor["dcat:distribution"][0]["dcat:accessURL"] == (
        "wss://city.example/wesp/streams/in/ws")
