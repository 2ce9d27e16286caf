"""Workers on one NATS server, with query A over a stream that is partitioned by sensor."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path

from bench.measure import header, query_text, rate, row
from bench.messages import START, Streams, utc
from bench.nodes import batches, time_to_last_report
from bench.running import Node, cpu_of, running_node
from faults.nats import Nats

KEY = "http://www.w3.org/ns/sosa/madeBySensor"
PARTITIONS = 12


@contextmanager
def running_cluster(streams: Streams, count: int, partitions: int, query: str,
                    servers: int = 1) -> Iterator[tuple[Nats, list[Node]]]:
    with ExitStack() as stack:
        nats = Nats(Path(stack.enter_context(tempfile.TemporaryDirectory(dir=streams.folder))),
                    servers)
        stack.callback(nats.kill)
        workers = [stack.enter_context(running_node(streams.folder, f"cluster: {nats.url}"))
                   for _ in range(count)]
        time.sleep(1.5)  # for each to learn of the rest
        settings = {"partition": {"by": KEY, "count": partitions}} if partitions else {}
        workers[0].request("PUT", "/streams/readings", json.dumps(settings).encode())
        workers[0].request("PUT", "/queries/mean", query.encode())
        yield nats, workers


def nats_cpu(nats: Nats) -> float:
    return sum(cpu_of(server.process.pid) for server in nats.servers)


def worker(streams: Streams) -> None:
    header("NATS servers", "partitions", "POST, query A, WebSocket",
           "per CPU-second of the worker", "per CPU-second of NATS")
    for servers, partitions in (1, 0), (1, PARTITIONS), (3, 0), (3, PARTITIONS):
        query = query_text("average")
        with running_cluster(streams, 1, partitions, query, servers) as (nats, [only]):
            seconds = time_to_last_report(streams, only, only, "mean")
            row(servers, partitions or "none", rate(streams.elements, seconds),
                rate(streams.elements, only.cpu()), rate(streams.elements, nats_cpu(nats)))


def has_passed(node: Node, until: str) -> bool:
    status = json.loads(node.request("GET", "/queries"))[0]
    if status["cluster"]["plan"] == "whole" or status["status"] != "running":
        raise SystemExit(status)
    return bool(node.request("GET", f"/streams/mean/elements?from={until}Z"))


def scaling(streams: Streams) -> None:
    """Requests go to the workers in turn, as from a load balancer. The window holds 300,000. With
    a step of 1 s there is a row of output for each element, and one worker writes them all."""
    bodies, until = batches(streams), utc(START + -(-streams.elements // 20_000) * 20)
    header("STEP", "workers", "CPU-seconds each", "of the busiest",
           "MiB each, above idle", "of the largest")
    for step, count in product((1, 20), (1, 2, 3, 4)):
        query = query_text("average", 300).replace("STEP PT1S", f"STEP PT{step}S")
        with running_cluster(streams, count, PARTITIONS, query) as (_, workers):
            idle = [(node.cpu(), node.memory()) for node in workers]
            for turn, body in enumerate(bodies):
                workers[turn % count].request("POST", "/streams/readings", body)
            workers[0].request("POST", f"/streams/readings?until={until}Z")
            while not has_passed(workers[0], until):
                time.sleep(0.1)
            cpu = [node.cpu() - before for node, (before, _) in zip(workers, idle)]
            memory = [node.memory("VmHWM") - before for node, (_, before) in zip(workers, idle)]
            row(f"{step} s", count, f"{statistics.mean(cpu):.2f}", f"{max(cpu):.2f}",
                f"{statistics.mean(memory):.0f}", f"{max(memory):.0f}")


def clients(streams: Streams) -> None:
    """One node with SQLite and no query, to which some clients post at once."""
    bodies = batches(streams)
    header("clients", "POST")
    for count in (1, 4):
        with running_node(streams.folder, "streams: {readings: }") as only:
            def publish(first: int) -> None:
                own = Node(only.process, only.address)
                for body in bodies[first::count]:
                    own.request("POST", "/streams/readings", body)
            with only.timed() as cost, ThreadPoolExecutor(count) as pool:
                list(pool.map(publish, range(count)))
            row(count, rate(streams.elements, cost.wall))


SUITES = {suite.__name__: suite for suite in (worker, scaling, clients)}
