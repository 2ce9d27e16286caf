"""Large bodies are parsed on other threads, with the results that one core gives."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from support.elements import CONTEXT, EX, reading, stamp, total, totals_in


def without(line, key):
    return json.dumps({k: v for k, v in json.loads(line).items() if k != key}) + "\n"


@pytest.fixture
def one_core(start_node):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return start_node()
    finally:
        os.sched_setaffinity(0, cores)


def test_one_core_and_many_store_and_refuse_the_same(node, one_core):
    lines = [reading(n, n / 10, n) for n in range(4000)]
    bodies = [lines[:1000],
              lines[500:1500],  # half are repeats
              lines[1500:2000] + ["{"],
              [without(line, "@id") for line in lines[1500:2500]],
              [line.replace("Z", "") for line in lines[2500:3500]],  # in the stream's zone
              lines[3500:] + [reading(0, 10**10)]]
    outcomes = []
    for target in node, one_core:
        target.put("/streams/in", '{"lateness": "0s", "timezone": "America/Lima"}')
        target.put("/queries/q", total())
        replies = [target.http.post(target.url + "/streams/in", "".join(body)) for body in bodies]
        assert [reply.status_code for reply in replies] == [200, 200, 400, 200, 200, 400]
        stored = target.get("/streams/in/elements?limit=10000").text.replace(target.url, "")
        outcomes.append(([reply.text for reply in replies[:5]], stored,
                         totals_in(target.elements("q", 35))))
    assert outcomes[0] == outcomes[1] and stamp(5 * 3600 + 250) in outcomes[0][1]


def test_clients_at_once_in_different_zones(node):
    zones = {"lima": ("America/Lima", 5), "tokyo": ("Asia/Tokyo", -9)}
    lines = "".join(json.dumps({"@context": CONTEXT, "@id": f"{EX}e{n}", "@graph": [],
                                "prov:generatedAtTime": stamp(n * 3600)[:-1]}) + "\n"
                    for n in range(2000))
    for name, (zone, _) in zones.items():
        node.put(f"/streams/{name}", json.dumps({"timezone": zone}))
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda name: requests.post(f"{node.url}/streams/{name}", lines,
                                                      timeout=60), list(zones) * 2)
        assert sum(reply.json()["accepted"] for reply in replies) == 4000
    for name, (_, hours) in zones.items():
        assert [element["prov:generatedAtTime"] for element in node.elements(name)] == [
            stamp((n + hours) * 3600) for n in range(2000)]
