"""What a worker purges from JetStream as streams are deleted and the minutes pass."""

import json
import signal
import time
from itertools import count

from faults.nats import Nats
from support.elements import EX, numbers_in, reading
from support.program import wait_for

TURTLE = {"Content-Type": "text/turtle"}


def messages_in(nats, stream):
    return nats.servers[0].streams()[stream]["state"]["messages"]


def test_what_is_passed_goes_and_the_rest_stays(start_with_clock, start_node, running, tmp_path):
    running.append(nats := Nats(tmp_path / "nats"))
    worker, shift = start_with_clock(f"cluster: {nats.url}", steady_too=True)
    for name, retain in ("brief", "1s"), ("lasting", "1d"):
        worker.put(f"/streams/{name}", json.dumps(
            {"retain": retain, "partition": {"by": EX + "sensor", "count": 2}}))
    body = "".join(reading(n, n, 1, f"s{n}") for n in range(100))
    for name in "brief", "lasting":
        worker.post(f"/streams/{name}", body)
    for name, text in ("kept", "old"), ("gone", "old"), ("kept", "new"):
        worker.put(f"/graphs/{name}", f"<{EX}a> <{EX}is> '{text}' .", headers=TURTLE)
    worker.delete("/graphs/gone")
    before, rounds = messages_in(nats, "KV_wesp-catalog"), count(1)

    def is_purged():
        shift(31 * next(rounds))
        time.sleep(0.6)
        return (messages_in(nats, "wesp-lane-1") == 1
                and messages_in(nats, "KV_wesp-catalog") == before - 2)
    assert messages_in(nats, "wesp-lane-1") == 2
    wait_for(is_purged, 60)

    worker.stop()
    successor = start_node(f"cluster: {nats.url}")
    assert numbers_in(successor.elements("lasting")) == list(range(100))
    assert successor.post("/streams/brief", body).json()["duplicates"] == 100
    assert "new" in successor.get("/graphs/kept").text
    successor.get("/graphs/gone", status=404)


def test_deleted_streams_leave_few_markers_and_none_is_missed(cluster):
    worker, stalled = cluster.workers
    stalled.get("/streams/in")
    stalled.process.send_signal(signal.SIGSTOP)
    worker.delete("/streams/in")
    for n in range(100):
        worker.put(f"/streams/s{n}")
        worker.delete(f"/streams/s{n}")
    assert messages_in(cluster.nats, "KV_wesp-catalog") < 64
    stalled.process.send_signal(signal.SIGCONT)
    wait_for(lambda: not stalled.get("/streams").json()["dcat:dataset"])
    for name in "in", "s0", "s99":
        stalled.put(f"/streams/{name}", status=201)
        assert worker.post(f"/streams/{name}", reading(1, 1)).json()["next"] == 1


def test_a_stream_is_swept_though_the_worker_that_deleted_it_dies(start_cluster):
    cluster = start_cluster(workers=1)
    [worker] = cluster.workers
    worker.put("/streams/in")
    worker.post("/streams/in", "".join(reading(n, n) for n in range(100)))
    assert messages_in(cluster.nats, "wesp-lane-0")
    worker.delete("/streams/in")
    cluster.lose(worker)
    cluster.add_worker()
    wait_for(lambda: not messages_in(cluster.nats, "wesp-lane-0"))


def test_a_worker_that_was_cut_off_learns_that_a_graph_has_gone(start_with_clock, start_cluster):
    cluster = start_cluster(workers=1)
    [stalled] = cluster.workers
    worker, shift = start_with_clock(f"cluster: {cluster.nats.url}", steady_too=True)
    worker.put("/graphs/gone", f"<{EX}a> <{EX}is> 1 .", headers=TURTLE)
    stalled.get("/graphs/gone")
    stalled.process.send_signal(signal.SIGSTOP)
    worker.delete("/graphs/gone")
    for n in range(70):
        worker.put("/graphs/kept", f"<{EX}a> <{EX}is> {n} .", headers=TURTLE)
    rounds = count(1)

    def is_purged():
        shift(61 * next(rounds))
        time.sleep(0.6)
        return messages_in(cluster.nats, "KV_wesp-catalog") == 2  # the cluster's, and one graph
    wait_for(is_purged, 60)
    stalled.process.send_signal(signal.SIGCONT)
    wait_for(lambda: "69" in stalled.http.get(stalled.url + "/graphs/kept").text)
    stalled.get("/graphs/gone", status=404)
