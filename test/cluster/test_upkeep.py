"""What a worker purges from JetStream as the minutes pass, which libfaketime hurries."""

import json
import time
from itertools import count

from faults.nats import Nats
from support.elements import EX, numbers_in, reading
from support.program import wait_for

TURTLE = {"Content-Type": "text/turtle"}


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

    def messages(stream):
        return nats.servers[0].streams()[stream]["state"]["messages"]
    before, rounds = messages("KV_wesp-catalog"), count(1)

    def is_purged():
        shift(31 * next(rounds))
        time.sleep(0.6)
        return messages("wesp-lane-1") == 1 and messages("KV_wesp-catalog") == before - 2
    assert messages("wesp-lane-1") == 2
    wait_for(is_purged, 60)

    worker.stop()
    successor = start_node(f"cluster: {nats.url}")
    assert numbers_in(successor.elements("lasting")) == list(range(100))
    assert successor.post("/streams/brief", body).json()["duplicates"] == 100
    assert "new" in successor.get("/graphs/kept").text
    successor.get("/graphs/gone", status=404)
