"""Any worker takes writes and serves any stream, as one node would."""

import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from itertools import count

import requests
import websocket

from faults.broker import free_port
from support.elements import EX, PREFIXES, numbers_in, reading, stamp, total, totals_in, windowed
from support.program import json_lines, wait_for, wesp

TURTLE = {"Content-Type": "text/turtle"}


def readings(numbers):
    return "".join(reading(n, n) for n in numbers)


def test_writes_through_any_worker_have_one_order_and_no_repeats(cluster):
    holder, follower = cluster.holder("in"), cluster.follower("in")
    assert holder.post("/streams/in", readings([1, 2])).json()["next"] == 2
    assert follower.post("/streams/in", readings([2, 3, 1, 5])).json() == {
        "accepted": 2, "duplicates": 2, "late": 0, "missed": 0, "next": 4}
    assert follower.post("/streams/in", readings([4])).json()["late"] == 1
    assert holder.post("/streams/in", readings([3, 4])).json()["duplicates"] == 2
    follower.post("/streams/in", readings([6]) + "{", status=400)
    for worker in cluster.workers:
        assert numbers_in(worker.elements("in")) == [1, 2, 3, 5, 4]
        later = worker.get("/streams/in/elements", params={"from": stamp(3)})
        assert numbers_in(json_lines(later.text)) == [3, 5, 4]


def test_many_clients_at_once_lose_nothing(cluster):
    def publish(client):
        url = cluster.workers[client % 2].url + "/streams/in"
        return [requests.post(url, reading(n, n), timeout=60).json()["next"]
                for n in range(client * 100, client * 100 + 40)]
    with ThreadPoolExecutor(4) as pool:
        ends = list(pool.map(publish, range(4)))
    stored = numbers_in(cluster.workers[0].elements("in"))
    assert len(stored) == 160
    for client, own in enumerate(ends):
        assert [stored[end - 1] for end in own] == list(range(client * 100, client * 100 + 40))


def test_minted_names_hold_the_position_whoever_took_the_request(cluster):
    follower = cluster.follower("in")
    unnamed = json.dumps({"@context": {"@vocab": EX}, "@id": EX + "a", "value": 1}) + "\n"
    follower.post("/streams/in", readings([1]))
    follower.post("/streams/in", readings([1]) + unnamed + unnamed)
    base = cluster.workers[0].url
    for worker in cluster.workers:
        assert [element["@id"] for element in worker.elements("in")] == [
            EX + "e1", f"{base}/streams/in/elements/1", f"{base}/streams/in/elements/2"]


def test_what_is_larger_than_a_nats_message(start_cluster):
    cluster = start_cluster(settings="max_payload: 65536")
    noise = os.urandom(400_000).hex()
    cluster.workers[0].put("/streams/in", json.dumps({"description": noise}))
    holder, follower = cluster.holder("in"), cluster.follower("in")
    follower.post("/streams/in", reading(0, 0, noise) + readings(range(1, 6000)))
    holder.put("/graphs/g", f'<{EX}a> <{EX}b> "{noise}" .', headers=TURTLE)
    elements = holder.elements("in")
    assert numbers_in(elements) == list(range(6000)) and noise in json.dumps(elements[0])
    assert noise in follower.get("/graphs/g").text and noise in follower.get("/streams/in").text


def test_sockets_publish_and_subscribe_through_a_follower(cluster):
    address = cluster.follower("in").url.replace("http", "ws") + "/streams/in"
    subscriber = websocket.create_connection(address + "/ws", timeout=30)
    publisher = websocket.create_connection(address + "/publish", timeout=30)
    for n in range(300):
        publisher.send("not RDF" if n == 100 else reading(n, n))
    receipts = [json.loads(publisher.recv()) for _ in range(300)]
    assert receipts[100]["status"] == 400 and receipts[-1]["next"] == 299
    assert numbers_in(json.loads(subscriber.recv()) for _ in range(299)) == [
        n for n in range(300) if n != 100]
    wait_for(lambda: "not RDF" in cluster.holder("in").get("/streams/in/rejects").text)
    subscriber.close()
    publisher.close()


def test_repeats_and_keys_are_remembered_by_the_next_holder(cluster):
    holder, follower = cluster.holder("in"), cluster.follower("in")
    for n in range(300):  # enough for some to be gathered into a memo
        holder.post("/streams/in", reading(n, n))
    untimed = dict(body=f"<{EX}a> <{EX}b> 1 .", headers={**TURTLE, "Idempotency-Key": "k"})
    first = follower.post("/streams/in", **untimed).json()
    time.sleep(1.5)
    holder.post("/streams/in", readings([300]))
    cluster.lose(holder)
    assert follower.post("/streams/in", readings(range(302))).json()["duplicates"] == 301
    assert follower.post("/streams/in", **untimed).json() == first
    other = cluster.add_worker()
    other.post("/streams/in", **{**untimed, "body": f"<{EX}a> <{EX}b> 2 ."}, status=409)
    assert len(other.elements("in")) == 303


def test_definitions_are_the_clusters(cluster):
    one, other = cluster.workers
    other.put("/graphs/names", f"<{EX}a> <{EX}name> 'first' .", headers=TURTLE)
    named = windowed("?name", "RANGE PT10S STEP PT10S", on="<in>").replace(
        "WHERE {", "WHERE { ?sensor :name ?name")
    one.put("/queries/q", PREFIXES + named)
    other.post("/streams/in?until=" + stamp(10), readings([1]))
    assert "first" in json.dumps(one.elements("q", 1))
    one.put("/graphs/names", f"<{EX}a> <{EX}name> 'second' .", headers=TURTLE)
    other.post("/streams/in?until=" + stamp(20), readings([11]))
    assert "second" in json.dumps(other.elements("q", 2)[1])

    other.delete("/streams/in", status=409)
    other.put("/queries/q", total())
    one.post("/queries/q", "action=pause")
    assert other.status("q")["status"] == "paused"
    other.post("/streams/in?until=" + stamp(30), readings([21, 22]))
    other.post("/queries/q", "action=restart")
    assert totals_in(one.elements("q", 3)) == [(stamp(30), 2)]

    one.delete("/queries/q")
    other.delete("/streams/in")
    one.get("/streams/in", status=404)
    one.put("/streams/in")
    assert other.elements("in") == []
    other.delete("/graphs/names")
    one.get("/graphs/names", status=404)


def test_all_is_there_after_every_process_has_stopped(start_cluster):
    config = "streams: {in: {lateness: 0s}, sums: {query: q.rq}}"
    cluster = start_cluster(config=config, files={"q.rq": total("RANGE PT20S STEP PT10S")})
    cluster.workers[0].post("/streams/in", readings(range(1, 16)))
    cluster.workers[1].elements("sums", 1)
    cluster.workers.pop().stop()
    cluster.lose(cluster.workers[0])
    cluster.nats.servers[0].process.terminate()
    cluster.nats.servers[0].process.wait(60)
    cluster.nats.servers[0].start()
    worker = cluster.add_worker()
    worker.post("/streams/in", readings(range(10, 22)))
    assert totals_in(worker.elements("sums", 2)) == [(stamp(10), 10), (stamp(20), 20)]


def test_a_worker_that_wakes_without_its_lease_cannot_write(cluster):
    holder, follower = cluster.holder("in"), cluster.follower("in")
    holder.post("/streams/in", readings([1]))
    holder.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        stale = pool.submit(holder.post, "/streams/in", readings([3]), status=None)
        try:
            assert follower.post("/streams/in", readings([2])).json()["next"] == 2
        finally:
            holder.process.send_signal(signal.SIGCONT)
        # It either learns in time and passes the request on, or is fenced out and says so.
        is_taken = not stale.exception()
    assert is_taken or "another worker" in str(stale.exception())
    holder.post("/streams/in", readings([4]))
    for worker in cluster.workers:
        assert numbers_in(worker.elements("in")) == [1, 2, *([3] if is_taken else []), 4]


def test_origins_and_webhooks_run_once_and_move(start_cluster, source, web):
    web.routes["/hook"] = 204
    remote = f"{source.url}/streams/in"
    cluster = start_cluster(config=f"streams: {{copy: {{from: '{remote}', "
                                   f"webhook: '{web.url}/hook'}}}}")
    cluster.workers[0].put("/queries/q?from=start", total(on=f"<{remote}>"))
    holder, follower = cluster.holder("copy"), cluster.follower("copy")
    source.post("/streams/in", readings([1, 2, 11]))
    assert totals_in(follower.elements("q", 1)) == [(stamp(10), 2)]
    wait_for(lambda: len(web.requests) == 3)
    cluster.workers.remove(holder)
    holder.stop()
    source.post("/streams/in", readings([12, 21]))
    assert numbers_in(follower.elements("copy", 5)) == [1, 2, 11, 12, 21]
    assert totals_in(follower.elements("q", 2)) == [(stamp(10), 2), (stamp(20), 2)]
    wait_for(lambda: len(web.requests) >= 5)
    assert numbers_in(json.loads(request.body) for request in web.requests) == [1, 2, 11, 12, 21]


def test_retention_and_deletion(start_cluster):
    cluster = start_cluster()
    worker = cluster.workers[0]
    worker.put("/streams/in", '{"retain": "1s"}')
    worker.post("/streams/in", readings(range(100)))
    for each in cluster.workers:
        wait_for(lambda: each.get("/streams/in").json()["node:first"] == 100)
        each.get("/streams/in/elements?from=0", status=410)
    holder = cluster.holder("in")
    cluster.workers.remove(holder)
    holder.stop()
    worker = cluster.workers[0]
    assert worker.post("/streams/in", readings(range(101))).json()["duplicates"] == 100
    worker.delete("/streams/in")
    wait_for(lambda: not any(stream["state"]["messages"]
                             for name, stream in cluster.nats.servers[0].streams().items()
                             if name.startswith("wesp-")))


def test_without_nats(cluster, write):
    nowhere = write("wesp.yaml", f"cluster: nats://127.0.0.1:{free_port()}")
    assert "cannot connect to NATS" in wesp("serve", nowhere, "--listen", "127.0.0.1:0",
                                            status=1).stderr
    worker = cluster.workers[0]
    worker.post("/streams/in", readings([1]))
    server = cluster.nats.servers[0]
    server.process.terminate()
    server.process.wait(60)
    wait_for(lambda: worker.http.get(worker.url + "/healthz").status_code == 503)
    server.start()
    worker.post("/streams/in", readings([2]))
    assert numbers_in(cluster.workers[1].elements("in", 2)) == [1, 2]
    wait_for(lambda: worker.http.get(worker.url + "/healthz").ok)


def test_a_handover_loses_nothing_that_a_broker_was_told_had_come(start_cluster, start_broker):
    broker = start_broker("max_queued_messages 0\nset_tcp_nodelay true")
    names = [f"s{n}" for n in range(6)]
    cluster = start_cluster(1, "streams:\n" + "".join(
        f"  {name}: {{from: '{broker.url}/t'}}\n" for name in names))
    first = cluster.workers[0]
    wait_for(lambda: all(first.metric("origin_up", name) for name in names))
    publisher = subprocess.Popen(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(broker.port),
                                  "-t", "t", "-q", "1", "-l"], stdin=subprocess.PIPE, text=True)
    numbers, done = count(), threading.Event()

    def publish():
        while not done.wait(0.004):
            print(readings([next(numbers)]), end="", file=publisher.stdin, flush=True)
        publisher.communicate(timeout=60)
    with ThreadPoolExecutor() as pool:
        publishing = pool.submit(publish)
        try:
            for _ in range(2):
                other = cluster.add_worker()
                time.sleep(1.5)
                other.stop()
                time.sleep(1)
        finally:
            done.set()
        publishing.result()
    sent = next(numbers)
    for name in names:
        assert sorted(numbers_in(first.elements(name, sent))) == list(range(sent))


def test_a_message_is_taken_once_though_its_worker_stalls(cluster):
    holder, follower = cluster.holder("in"), cluster.follower("in")
    socket = websocket.create_connection(
        follower.url.replace("http", "ws") + "/streams/in/publish", timeout=60)
    holder.process.send_signal(signal.SIGSTOP)
    socket.send(f"<{EX}o> <{EX}value> 1 .")
    time.sleep(0.4)
    follower.process.send_signal(signal.SIGSTOP)
    holder.process.send_signal(signal.SIGCONT)
    time.sleep(21)  # longer than a request would wait
    follower.process.send_signal(signal.SIGCONT)
    assert json.loads(socket.recv())["next"] == len(holder.elements("in")) == 1
    socket.close()


def test_the_holder_tells_the_time_of_arrival(cluster):
    def publish(worker):
        return sum(requests.post(worker.url + "/streams/in", f"<{EX}o> <{EX}value> {n} .",
                                 headers=TURTLE, timeout=60).json()["late"] for n in range(100))
    before = datetime.now(timezone.utc)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(publish, cluster.workers)) == [0, 0]
    times = [datetime.fromisoformat(element["prov:generatedAtTime"])
             for element in cluster.workers[0].elements("in", 200)]
    assert times == sorted(times) and before < times[0] and times[-1] < datetime.now(timezone.utc)


def test_the_next_holder_waits_as_long_for_stragglers(start_cluster):
    cluster = start_cluster(config="streams: {in: }")
    holder, follower = cluster.holder("in"), cluster.follower("in")
    holder.post("/streams/in", readings([100]))
    holder.post("/streams/in", readings([40]))
    holder.stop()
    follower.post("/streams/in", readings([300]))
    assert follower.post("/streams/in", readings([270])).json()["late"] == 0


def test_a_request_with_a_key_waits_for_nats(start_cluster):
    cluster = start_cluster(1, "streams: {in: }")
    server = cluster.nats.servers[0].process
    server.send_signal(signal.SIGSTOP)
    waking = threading.Timer(4, server.send_signal, [signal.SIGCONT])
    waking.start()
    reply = cluster.workers[0].post("/streams/in", readings([1]), headers={"Idempotency-Key": "k"})
    assert reply.json()["accepted"] == 1
    waking.join()


def test_a_query_may_name_a_stream_by_any_workers_url(cluster):
    one, other = cluster.workers
    iri = other.get("/streams/in").json()["@id"]
    other.put("/queries/q", total(on=f"<{iri}>"))
    assert other.status("q")["status"] == "running"
    other.stop()
    one.post("/streams/in?until=" + stamp(10), readings([1, 2]))
    assert totals_in(one.elements("q", 1)) == [(stamp(10), 2)]
