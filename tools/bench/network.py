"""Chains, fan-out, idle and stalled subscribers and latency, on loopback."""

import os
import resource
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice

from bench.clients import open_channel, read_to_the_end
from bench.measure import RUNS, Cost, header, median, query_text, rate, row
from bench.messages import Streams
from bench.nodes import batches, last_close, publish, time_to_last_report
from bench.running import PATIENT, READINGS, running_node
from faults.broker import Broker


def chain(streams: Streams) -> None:
    header("POST, copy, query A, WebSocket", "CPU seconds of each node")
    with ExitStack() as stack:
        nodes = [stack.enter_context(running_node(streams.folder, READINGS))]
        copy = f"streams: {{readings: {{from: '{nodes[0].url}/streams/readings'}}}}"
        nodes += [stack.enter_context(running_node(streams.folder, text)) for text in (copy, "")]
        query = query_text("average").replace("<readings>", f"<{nodes[1].url}/streams/readings>")
        nodes[2].request("PUT", "/queries/mean?from=start", query.encode())
        seconds = time_to_last_report(streams, nodes[0], nodes[2], "mean")
        row(rate(streams.elements, seconds), ", ".join(f"{node.cpu():.1f}" for node in nodes))


def mosquitto_rate(streams: Streams, subscribers: int, count: int) -> str:
    """At QoS 0, its fastest, with its own clients and no limit on its queues."""
    broker = Broker(streams.folder / "broker", PATIENT)
    address = ["-h", "127.0.0.1", "-p", str(broker.port), "-t", "readings"]
    try:
        clients = [subprocess.Popen(["mosquitto_sub", *address, "-C", str(count), "-W", "300"],
                                    stdout=subprocess.DEVNULL) for _ in range(subscribers)]
        while broker.log().count("readings") < subscribers:
            time.sleep(0.01)
        with streams.file().open("rb") as lines:
            text = b"".join(islice(lines, count))
        start = time.monotonic()
        subprocess.run(["mosquitto_pub", *address, "-l"], input=text, check=True)
        assert not any(client.wait() for client in clients)
        return rate(count * subscribers, time.monotonic() - start)
    finally:
        broker.kill()


def fan_out(streams: Streams, channel: str, bodies: list[bytes]) -> Cost:
    until = last_close(streams)
    with running_node(streams.folder, READINGS) as node, ThreadPoolExecutor() as pool:
        links = [open_channel(node, channel, f"until={until}Z") for _ in range(100)]
        with node.timed() as cost:
            publishing = pool.submit(publish, node, bodies, until)
            assert read_to_the_end(links) > 100 * sum(map(len, bodies))
        publishing.result()
    return cost


def fanout(streams: Streams) -> None:
    header("to 100 subscribers", "deliveries a second", "per CPU-second of the node")
    bodies = batches(streams)[:50]
    count = sum(body.count(b"\n") for body in bodies)
    for channel in ("ws", "sse"):
        cost = median([fan_out(streams, channel, bodies) for _ in range(RUNS)])
        row(channel, rate(100 * count, cost.wall), rate(100 * count, cost.cpu))
    row("Mosquitto", mosquitto_rate(streams, 100, count // 10), "")


def bystanders(streams: Streams) -> None:
    header("subscribers", "memory that they add", "POST to another stream", "peak memory after")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    for label, count, target in [("none", 0, "other"), ("10,000 idle", 10_000, "other"),
                                 ("one stalled, on that stream", 1, "readings")]:
        with running_node(streams.folder, "streams: {readings: , other: }") as node:
            before = node.memory()
            links = [open_channel(node, ("ws", "sse")[n % 2]) for n in range(count)]
            added, bodies, start = node.memory() - before, batches(streams), time.monotonic()
            for body in bodies:
                node.request("POST", f"/streams/{target}", body)
            row(label, f"{added:.0f} MiB", rate(streams.elements, time.monotonic() - start),
                f"{node.memory('VmHWM'):.0f} MiB")
            for link in links:
                link.close()


def percentiles(seconds: list[float]) -> list[str]:
    cuts = statistics.quantiles(seconds, n=100)
    return [f"{cuts[n] * 1000:.2f} ms" for n in (49, 98)]


def latency(streams: Streams) -> None:
    header("at 10k elements a second, in requests of 50", "median", "p99")
    with streams.file().open("rb") as lines:
        bodies = [b"".join(islice(lines, 50)) for _ in range(min(2000, streams.elements // 50))]
    syncs, delays = [], []
    with running_node(streams.folder, READINGS) as node, \
            (streams.folder / "sync").open("wb", buffering=0) as file:
        link, begin = open_channel(node, "sse"), time.monotonic()
        for number, body in enumerate(bodies):
            time.sleep(max(begin + number * 0.005 - time.monotonic(), 0))
            start, text = time.monotonic(), b""
            node.request("POST", "/streams/readings", body)
            while text.count(b"\ndata: ") < 50:
                text += link.recv(1 << 20)
            delays.append((middle := time.monotonic()) - start)
            file.write(body[:8192])
            os.fdatasync(file.fileno())
            syncs.append(time.monotonic() - middle)
        link.close()
    row("from POST to delivery", *percentiles(delays))
    row("a write and sync on the same disk", *percentiles(syncs))


SUITES = {suite.__name__: suite for suite in (chain, fanout, bystanders, latency)}
