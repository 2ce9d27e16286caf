"""`wesp query` on files: from JSON-LD bytes to printed results, in elements per CPU-second."""

from bench import messages
from bench.measure import header, query_text, rate, row, run_query
from bench.messages import Streams

WORKLOADS = {"A": ("average", 10), "B": ("average", 60), "C": ("filter-join", 1)}
OPERATORS = ["average", "optional", "not-exists", "min-max", "count-distinct", "top-k",
             "two-streams", "path"]


def workloads(streams: Streams) -> None:
    header("workload", "per CPU-second", "peak memory")
    for label, (name, seconds) in WORKLOADS.items():
        cost = run_query(streams, query_text(name, seconds), streams.file())
        row(label, rate(streams.elements, cost.cpu), f"{cost.memory:.0f} MiB")


def memory(streams: Streams) -> None:
    header("elements", "peak memory on A")
    for count in (streams.elements // 2, 5 * streams.elements):
        file = streams.file(count=count)
        row(f"{count:,}", f"{run_query(streams, query_text('average'), file).memory:.1f} MiB")
        file.unlink()


def styles(streams: Streams) -> None:
    header("A, with messages that are", "rate")
    for label, style in [
            ("indented, with keys sorted", messages.indented),
            ("in another vocabulary, with aliases, escapes and blank nodes", messages.aliased),
            ("never shaped like their neighbours", messages.shapeless)]:
        file = streams.file(style)
        cost = run_query(streams, query_text("average"), file)
        row(label, rate(streams.elements, cost.cpu))
        file.unlink()


def operators(streams: Streams) -> None:
    header("query", "RANGE 10 s", "RANGE 100 s")
    for name in OPERATORS:
        file = streams.file(messages.chained if name == "path" else messages.usual)
        count = streams.elements * query_text(name).count(" ON <")
        row(name, *(rate(count, run_query(streams, query_text(name, seconds), file).cpu)
                    for seconds in (10, 100)))


SUITES = {suite.__name__: suite for suite in (workloads, memory, styles, operators)}
