import argparse
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from bench.running import Node, running_node
from faults.broker import Broker
from soaking.work import Work

# What each measure may gain from the third quarter of a run to the last, beyond TOLERANCE.
SLACK = {"memory, MiB": 1, "descriptors": 2, "store, MiB": 0.5}
TOLERANCE = 0.03
Sample = dict[tuple[str, str], float]


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(204)
        self.end_headers()


def measure(node: Node) -> list[float]:
    process = Path(f"/proc/{node.process.pid}")
    store = sum(file.stat().st_size for file in process.glob("cwd/wesp-data/wesp.db*"))
    return [node.memory(), len(list(process.glob("fd/*"))), store / 2**20]


def soak(work: Work, seconds: float) -> list[Sample]:
    nodes = {"source": work.source, "follower": work.follower}
    samples: list[Sample] = []
    positions, end = work.positions(), time.monotonic() + seconds
    while time.monotonic() < end:
        work.run_second(len(samples))
        samples.append({(name, what): value for name, node in nodes.items()
                        for what, value in zip(SLACK, measure(node))})
        if len(samples) % 60 == 0:
            before, positions = positions, work.positions()
            if stalled := [name for name in before if positions[name] == before[name]]:
                raise SystemExit(f"nothing came for a minute on {', '.join(stalled)}")
            print(f"{work.sent:>9} elements:", *(f"{v:6.1f}" for v in samples[-1].values()),
                  flush=True)
    return samples


def is_flat(samples: list[Sample]) -> bool:
    """The first half is for caches and horizons to fill."""
    quarter, flat = len(samples) // 4, True
    print("| node | measure | third quarter | last quarter | |\n| --- | --- | --- | --- | --- |")
    for key in samples[0]:
        before, last = (statistics.median(sample[key] for sample in part)
                        for part in (samples[-2 * quarter:-quarter], samples[-quarter:]))
        grows = last > before * (1 + TOLERANCE) + SLACK[key[1]]
        flat &= not grows
        verdict = "GROWS" if grows else "flat"
        print(f"| {' | '.join(key)} | {before:.1f} | {last:.1f} | {verdict} |")
    return flat


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/soak")
    parser.add_argument("--minutes", type=float, default=30)
    minutes = parser.parse_args().minutes
    if minutes < 1:
        parser.error("it takes at least a minute, and caches grow for the first ten")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wesp-soak-")))
        broker = Broker(folder / "broker", "log_type information")
        stack.callback(broker.kill)
        webhook = stack.enter_context(HTTPServer(("127.0.0.1", 0), Webhook))
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        work = Work(stack.enter_context(running_node(folder, f"mqtt: {broker.url}")),
                    stack.enter_context(running_node(folder)),
                    f"http://127.0.0.1:{webhook.server_port}/")
        stack.callback(work.end_subscribers)
        raise SystemExit(not is_flat(soak(work, minutes * 60)))


main()
