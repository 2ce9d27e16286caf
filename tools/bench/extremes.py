"""Inputs unlike the usual ones, each at two sizes, and start-up on a large log."""

import base64
import math
import random
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from typing import Any

from bench.measure import BINARY, Cost, cost_of, header, query_text, rate, row, run_query
from bench.messages import EX, START, Streams, Style, compact, messages, observation, usual, utc
from bench.nodes import BATCH
from bench.running import READINGS, running_node

REQUEST_SIZE = 1 << 20


def noise(size: int, seed: int = 0) -> str:
    return base64.b64encode(random.Random(seed).randbytes(size * 3 // 4)).decode()


def with_observations(count: int) -> str:
    element = observation()
    one = element["@graph"][0]
    element["@graph"] = [{**one, "@id": f"{one['@id']}/{n}",
                          "sosa:madeBySensor": {"@id": f"{EX}sensor/{n % 1000}"}}
                         for n in range(count)]
    return compact(element)


def with_note(text: str) -> str:
    element = observation()
    element["@graph"][0][EX + "note"] = text
    return compact(element)


def wide() -> list[str]:
    return [with_observations(200)]


def uneven() -> list[str]:
    return [with_observations(n) for n in random.Random(3).sample(range(100, 300), 200)]


def huge() -> list[str]:
    return [with_observations(20_000)]


def keyed() -> list[str]:
    return [usual()[0].replace("%(sensor)d", "%(n)d")]


def wordy() -> list[str]:
    return [with_note("\n".join(f'"{noise(70, line)}" é' for line in range(1300)))]


def sparse() -> list[str]:
    return [usual()[0].replace("%(time)s", "%(slow_time)s")]


@contextmanager
def remote_style(folder: Path) -> Iterator[Style]:
    """Messages whose context, of 2,000 terms, is on a web server."""
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: Any) -> None:
            pass

    terms = {f"term{n}": {"@id": f"{EX}term{n}", "@type": "@id"} for n in range(2000)}
    (folder / "context.json").write_text(compact({"@context": observation()["@context"] | terms}))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever).start()

        def remote() -> list[str]:
            url = f"http://127.0.0.1:{server.server_port}/context.json"
            return [compact({**observation(), "@context": url})]

        try:
            yield remote
        finally:
            server.shutdown()


def through_a_node(streams: Streams, query: str, file: Path) -> Cost:
    """POST in requests of about a MiB, until the query has caught up."""
    step = int(query.split("STEP PT")[1].split("S")[0])
    with running_node(streams.folder, "context_hosts: [127.0.0.1]\n" + READINGS) as node, \
            file.open("rb") as lines:
        node.request("PUT", "/queries/mean?from=start", query.encode())
        with node.timed() as cost:
            while body := b"".join(lines.readlines(REQUEST_SIZE)):
                node.request("POST", "/streams/readings", body)
                last = body.rpartition(b'Z","@type"')[0][-23:].decode()
            close = math.ceil(datetime.fromisoformat(last + "Z").timestamp() / step) * step
            node.request("POST", f"/streams/readings?until={utc(close)}Z")
            node.wait_until_idle()
        assert node.request("GET", "/streams/mean/elements?limit=1")
        cost.memory = node.memory("VmHWM")
    return cost


def from_trig(streams: Streams, query: str, file: Path) -> Cost:
    cost_of([BINARY, "convert", str(file), "--format=trig"], streams.folder / "converted.trig")
    return run_query(streams, query, streams.folder / "converted.trig", runs=1)


def extremes(streams: Streams) -> None:
    header("query A on", "by", "triples", "per CPU-second", "memory",
           "time against a tenth", "memory against a tenth")
    mean, million = query_text("average"), streams.elements
    ways: dict[str, Callable[[Streams, str, Path], Cost]] = {
        "file": partial(run_query, runs=1), "TriG file": from_trig, "node": through_a_node}
    with remote_style(streams.folder) as remote:
        for label, style, count, triples, query in [
                ("elements of 1,000 triples", wide, million // 200, 1000, mean),
                ("of 500 to 1,500, seldom alike", uneven, million // 200, 1000, mean),
                ("of 100,000", huge, max(million // 20_000, 10), 100_000, mean),
                ("a new key in each, all in one window", keyed, million, 5,
                 mean.replace("PT10S STEP PT1S", "PT1H STEP PT3600S")),
                ("literals of 100 kB", wordy, million // 200, 6, mean),
                ("a remote context of 2,000 terms", remote, million // 2, 5, mean),
                ("a day's window, moved each minute", sparse, million, 5,
                 mean.replace("PT10S STEP PT1S", "P1D STEP PT60S"))]:
            files = [streams.file(style, size) for size in (count // 10, count)]
            for way, measure in ways.items():
                if way == "TriG file" and style not in (wide, huge, wordy):
                    continue
                tenth, whole = (measure(streams, query, file) for file in files)
                row(label, way, f"{count * triples:,}", rate(count * triples, whole.cpu),
                    f"{whole.memory:.0f} MiB", f"{whole.cpu / tenth.cpu:.1f}",
                    f"{whole.memory / tenth.memory:.1f}")
            for file in files:
                file.unlink()


def milliseconds(action: Callable[[], object]) -> str:
    start = time.monotonic()
    action()
    return f"{(time.monotonic() - start) * 1e3:.0f} ms"


def startup(streams: Streams) -> None:
    """The log is long literals that do not compress, and then the usual elements."""
    header("log", "elements", "ready after", "first POST", "a page from a time", "memory")
    data = streams.folder / "large"
    config = f"data: {data}\nstreams: {{readings: {{max_size: 100GiB}}}}"
    form, serial = with_note("NOTE"), 0
    ballast = noise(4_000_000).encode()
    small = (text.encode() for text in messages(usual, streams.elements + 2))
    stored = 0
    for count in (streams.elements // 10, streams.elements - streams.elements // 10):
        with running_node(streams.folder, config) as node:
            for serial in range(serial + 1, serial + 1 + count // 400):
                fields = {"n": -serial, "time": utc(START) + "Z", "sensor": 0, "value": 0}
                node.request("POST", "/streams/readings",
                             (form % fields).encode().replace(b"NOTE", ballast))
            rest = islice(small, count)
            for body in iter(lambda: b"".join(islice(rest, BATCH)), b""):
                node.request("POST", "/streams/readings", body)
        stored += count
        size, start = sum(file.stat().st_size for file in data.iterdir()), time.monotonic()
        with running_node(streams.folder, config) as node:
            node.request("GET", "/healthz")
            ready = f"{(time.monotonic() - start) * 1e3:.0f} ms"
            page = f"/streams/readings/elements?from={utc(START + stored // 2000)}Z"
            row(f"{size / 1e9:.1f} GB", f"{stored + serial:,}", ready,
                milliseconds(lambda: node.request("POST", "/streams/readings", next(small))),
                milliseconds(lambda: node.request("GET", page)), f"{node.memory():.0f} MiB")
    shutil.rmtree(data)


SUITES = {suite.__name__: suite for suite in (extremes, startup)}
